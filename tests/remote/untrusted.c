/* A server that answers with what cannot be right. wire.test.js does the same to the server. */
#include "rig.h"

#include <string.h>

#define OK(rest) "{\"code\":\"ok\",\"effect\":\"done\"" rest
#define RESULT(fields) OK(",\"result\":{" fields "}}\n")

static ew_op *open_puppet(ewt *t, const char *welcome)
{
    const ew_remote_args *args =
        EW_ARGS(ew_remote_args, .carrier = EWT_LIST("node", SOURCE_DIR "/puppet.js", welcome));
    return ewt_keep(t, ew_remote_open(t->runtime, args, NULL));
}

static void prompt(ewt *t, ew_world *puppet, const char *answer)
{
    ewt_ok(t, ew_fs_mkdir(puppet, EW_ARGS(ew_mkdir_args, .path = answer), NULL));
}

static void assert_refused(ewt *t, ew_op *op)
{
    assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_PROTOCOL)), EW_EFFECT_UNKNOWN);
}

static void a_malformed_answer_is_protocol_and_spoils_only_its_op(void **state)
{
    ewt *t = *state;
    static const char *const answers[] = {
        "",
        "not json\n",
        "[]\n",
        "{}\n",
        OK("}"),
        OK("}\nmore"),
        OK(",\"code\":\"ok\"}\n"),
        OK(",\"content\":-1}\n"),
        OK(",\"content\":65536}\n"),
        OK(",\"content\":5,\"result\":{\"version\":\"v\"}}\nfour"),
        OK(",\"content\":5,\"result\":{\"version\":\"v\"}}\nfive!"),
        OK(",\"content\":1,\"result\":{\"version\":\"v\"},\"handles\":{\"watch\":1}}\nx"),
        OK(",\"content\":1,\"result\":{\"version\":\"%zz\"}}\nx"),
        OK(",\"content\":1,\"result\":{\"version\":7}}\nx"),
        RESULT("\"version\":\"v\""),
    };
    ew_world *puppet = rig_world(t, open_puppet(t, NULL));
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = "a", .binary = 1, .max_bytes = 4);
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        prompt(t, puppet, answers[i]);
        ew_op *read = ew_fs_read(puppet, args, NULL);
        assert_refused(t, read);
        assert_int_equal(ew_op_content(read)->length, 0);
    }
    prompt(t, puppet, OK(",\"content\":65536}\n"));
    ew_op *oversized = ewt_fails(t, ew_fs_read(puppet, args, NULL), EW_PROTOCOL);
    ewt_assert_contains(ew_op_message(oversized), "max_message_bytes");
    prompt(t, puppet, "RESET");
    ewt_fails(t, ew_fs_read(puppet, args, NULL), EW_OUTCOME_UNKNOWN);
    prompt(t, puppet, "{\"code\":\"from_the_future\",\"message\":\"why\"}\n");
    assert_string_equal(ew_op_message(ewt_fails(t, ew_fs_read(puppet, args, NULL), EW_IO)), "why");
    prompt(t, puppet, OK(",\"content\":2,\"new\":1,\"result\":{\"version\":\"v\",\"new\":1}}\nhi"));
    assert_string_equal(ew_op_content(ewt_ok(t, ew_fs_read(puppet, args, NULL)))->data, "hi");
}

static void a_runs_outputs_must_fit_the_content_and_each_other(void **state)
{
#define RAN(out) ",\"result\":{\"status\":{},\"out\":{" out "},\"err\":{}}"
    ewt *t = *state;
    static const char *const answers[] = {
        RESULT(""),
        OK(RAN("") ",\"parts\":{\"out\":1}}\n"),
        OK(RAN("") ",\"parts\":{\"out\":2,\"err\":2},\"content\":3}\nabc"),
        OK(RAN("") ",\"parts\":{\"out\":-1},\"content\":3}\nabc"),
        OK(RAN("\"gap\":4") ",\"parts\":{\"out\":3},\"content\":3}\nabc"),
        "{\"code\":\"io\",\"parts\":{\"out\":1},\"content\":1}\na",
        "{\"code\":\"io\",\"result\":{\"out\":{}}}\n",
    };
    const char *const *carrier = EWT_LIST(
        "env",
        "PUPPET_WELCOME={\"max_message_bytes\":134217728,\"methods\":[\"run\",\"fs.mkdir\"]}",
        "node", (SOURCE_DIR "/puppet.js"));
    ew_world *puppet =
        rig_world(t, ew_remote_open(t->runtime, EW_ARGS(ew_remote_args, .carrier = carrier), NULL));
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = "true");
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        prompt(t, puppet, answers[i]);
        assert_refused(t, ew_run(puppet, args, NULL));
    }
    prompt(t, puppet, OK(RAN("") ",\"parts\":{\"out\":2,\"err\":1},\"content\":3}\nabc"));
    const ew_run_result *result = ew_op_run(ewt_ok(t, ew_run(puppet, args, NULL)));
    assert_string_equal(result->out->data, "ab");
    assert_string_equal(result->err->data, "c");
}

static void a_result_that_would_mislead_its_reader_is_protocol(void **state)
{
    ewt *t = *state;
    ew_world *puppet = rig_world(t, open_puppet(t, NULL));
    prompt(t, puppet,
           RESULT("\"version\":\"v\",\"encoding\":\"UTF-8\",\"lines\":[{\"length\":1}]"));
    assert_refused(t, ew_fs_read_lines(puppet, EW_ARGS(ew_lines_args, .path = "a"), NULL));
    prompt(t, puppet, RESULT("\"entries\":[{\"name\":\"../a\"}]"));
    assert_refused(t, ew_fs_list(puppet, EW_ARGS(ew_list_args, .path = "a"), NULL));
    assert_refused(t, ew_fs_resolve(puppet, EW_ARGS(ew_path_args, .path = "a"), NULL));
    prompt(t, puppet, OK(",\"handles\":{\"stream\":1}}\n"));
    assert_refused(t, ew_fs_open_read(puppet, EW_ARGS(ew_read_args, .path = "a"), NULL));
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("a"));
    assert_refused(t, ew_spawn(puppet, args, NULL));
    prompt(t, puppet, OK(",\"handles\":{\"process\":1}}\n"));
    assert_refused(
        t, ew_spawn(puppet, EW_ARGS(ew_spawn_args, .argv = args->argv, .control = 1), NULL));

    prompt(t, puppet, OK(",\"handles\":{\"process\":1}}\n"));
    ew_process *process = ewt_own(t, ew_op_take_process(ewt_ok(t, ew_spawn(puppet, args, NULL))));
    prompt(t, puppet, RESULT("\"gap\":1"));
    assert_refused(t, ew_process_output(process, NULL, NULL));
    prompt(t, puppet, OK(",\"handles\":{\"stream\":1}}\n"));
    ew_op *opened = ewt_ok(t, ew_fs_open_write(puppet, EW_ARGS(ew_write_args, .path = "a"), NULL));
    assert_refused(t, ew_stream_end(ewt_own(t, ew_op_take_stream(opened)), NULL));
    prompt(t, puppet, RESULT("\"bytes\":2"));
    assert_refused(t, ew_terminal_write(process, "a", 1, NULL));
}

static void a_flow_that_ends_without_an_outcome_is_not_a_clean_end(void **state)
{
    ewt *t = *state;
    ew_world *puppet = rig_world(t, open_puppet(t, NULL));
    static const char *const flows[] = {"ab", "ab\nnot json", "ab\n{}"};
    for (size_t i = 0; i < sizeof flows / sizeof *flows; i++) {
        prompt(t, puppet, OK(",\"handles\":{\"stream\":1},\"result\":{\"version\":\"v\"}}\n"));
        const ew_read_args *args = EW_ARGS(ew_read_args, .path = "a", .binary = 1);
        ew_op *open = ewt_ok(t, ew_fs_open_read(puppet, args, NULL));
        ew_stream *stream = ewt_own(t, ew_op_take_stream(open));
        prompt(t, puppet, flows[i]);
        ewt_read_until(t, stream, "ab");
        ewt_fails(t, ew_stream_read(stream, 0, NULL), EW_PROTOCOL);
    }
}

static void a_list_that_is_left_out_is_empty(void **state)
{
    ewt *t = *state;
    ew_world *puppet = rig_world(t, open_puppet(t, NULL));
    prompt(t, puppet, OK(",\"handles\":{\"watch\":1}}\n"));
    ew_op *open = ewt_ok(t, ew_fs_watch(puppet, EW_ARGS(ew_watch_args, .path = "a"), NULL));
    ew_op *next = ewt_ok(t, ew_watch_next(ewt_own(t, ew_op_take_watch(open)), NULL));
    assert_non_null(ew_op_watch_events(next)->paths);
    assert_null(ew_op_watch_events(next)->paths[0]);
}

static void a_welcome_without_a_world_is_protocol(void **state)
{
    ewt *t = *state;
    ewt_fails(t, open_puppet(t, RESULT("\"max_message_bytes\":65536")), EW_PROTOCOL);
}

static void bytes_that_are_not_http2_end_the_link_from_either_side(void **state)
{
    ewt *t = *state;
    static const char noise[] = "a stray line from a background job\n";
    for (relay_way way = RELAY_UP; way <= RELAY_DOWN; way++) {
        rig *r = rig_open(t, NULL, NULL);
        int32_t pid;
        ew_process *process = rig_spawn(t, r->world, "exec sleep 20", &pid);
        ew_op *wait = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
        ewt_ok(t, ew_process_members(process, NULL));
        relay_inject(r->wire, way, noise, strlen(noise));
        assert_refused(t, wait);
        ewt_fails(t, ew_process_members(process, NULL), EW_DISCONNECTED);
        assert_int_equal(rig_await_server(r), 1);
        assert_true(ewt_gone(t, pid));
    }
}

EWT_GROUP(untrusted, EWT_TEST(a_malformed_answer_is_protocol_and_spoils_only_its_op),
          EWT_TEST(a_runs_outputs_must_fit_the_content_and_each_other),
          EWT_TEST(a_result_that_would_mislead_its_reader_is_protocol),
          EWT_TEST(a_flow_that_ends_without_an_outcome_is_not_a_clean_end),
          EWT_TEST(a_list_that_is_left_out_is_empty),
          EWT_TEST(a_welcome_without_a_world_is_protocol),
          EWT_TEST(bytes_that_are_not_http2_end_the_link_from_either_side));
