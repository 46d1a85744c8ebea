/* Requests, notifications and responses, in both directions. */
#include "support.h"

#include <string.h>

static void initialize_has_the_worlds_uris_and_no_process_id(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir 'real 100%%' && ln -s real* link");
    const ew_lsp_args *args =
        EW_ARGS(ew_lsp_args, .root = ewt_path(t, "link"), .options = "{\"fast\":true}");
    ew_op *opening = start_fake(t, "", args, NULL);
    const char *seen = transcript(t, take_server(t, opening));
    const char *uri = ewt_format(t, "file://%s/real%%20100%%25", t->dir);
    assert_string_equal(ew_op_lsp_server(opening)->root_uri, uri);
    assert_string_equal(ew_op_lsp_server(opening)->result, "{\"capabilities\":{}}");
    ewt_assert_contains(seen, ewt_format(t, "\"processId\":null,\"rootUri\":\"%s\"", uri));
    ewt_assert_contains(seen, ewt_format(t, "[{\"uri\":\"%s\",\"name\":\"real 100%%\"}]", uri));
    ewt_assert_contains(seen, "\"initializationOptions\":{\"fast\":true}");
    ewt_assert_contains(seen, "\"method\":\"initialized\"");
    assert_true(ewt_exists(t, "link/server.pid"));
}

static ew_op *start_answering(ewt *t, const char *result)
{
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .env = EWT_LIST(ewt_format(t, "FAKE_INITIALIZE=%s", result)));
    return start_fake(t, "", EW_ARGS(ew_lsp_args, .spawn = spawn), NULL);
}

static uint32_t unit_after(ewt *t, const char *result)
{
    return ew_op_lsp_server(ewt_ok(t, start_answering(t, result)))->unit;
}

static void the_position_encoding_is_the_one_the_server_chose(void **state)
{
    ewt *t = *state;
    assert_int_equal(unit_after(t, "{\"capabilities\":{}}"), EW_LSP_UTF16);
    assert_int_equal(unit_after(t, "{\"capabilities\":{\"positionEncoding\":\"utf-32\"}}"),
                     EW_LSP_UTF32);
    assert_int_equal(unit_after(t, "{\"offsetEncoding\":\"utf-8\"}"), EW_LSP_UTF8);
    ewt_fails(t, start_answering(t, "{\"offsetEncoding\":\"utf-7\"}"), EW_PROTOCOL);
}

static void payloads_pass_byte_for_byte(void **state)
{
    ewt *t = *state;
    const char *odd = "{ \"lone\":\"\\ud83d\", \"nul\":\"\\u0000\",\n\"big\":18446744073709551616,"
                      "\"real\":1.10e+400,\"latin\":\"\xfc\",\"id\":\"}\"}";
    assert_string_equal(ask(t, open_fake(t, "", NULL), "test/echo", odd), odd);
}

static void a_method_name_stays_text(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_ok(t, ew_lsp_notify(lsp, "x\",\"id\":\"\r\n", NULL, NULL));
    ewt_assert_contains(transcript(t, lsp), "\"method\":\"x\\\",\\\"id\\\":\\\"\\r\\n\"}");
}

static void malformed_arguments_are_refused_and_never_sent(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "{},\"id\":7", NULL), EW_INVALID);
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "", NULL), EW_INVALID);
    ewt_fails(t, ew_lsp_request(lsp, NULL, NULL, NULL), EW_INVALID);
    ewt_fails(t, ew_lsp_notify(lsp, "test/echo", "7", NULL), EW_INVALID);
    ewt_fails(t, ew_lsp_respond(lsp, "1", NULL, NULL, NULL), EW_INVALID);
    ewt_fails(t, ew_lsp_respond(lsp, "{}", "1", NULL, NULL), EW_INVALID);
    ewt_fails(t, start_fake(t, "", EW_ARGS(ew_lsp_args, .capabilities = "[]"), NULL), EW_INVALID);
    ewt_fails(t, start_fake(t, "", EW_ARGS(ew_lsp_args, .spawn = &(ew_spawn_args){0}), NULL),
              EW_INVALID);
    assert_lacks(transcript(t, lsp), "test/echo");
}

static void many_requests_at_once_each_get_their_own_answer(void **state)
{
    enum {
        COUNT = 200
    };
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ew_op *ops[COUNT];
    ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    for (int i = 0; i < COUNT; i++)
        ops[i] = ewt_keep(t, ew_lsp_request(lsp, "test/echo", ewt_format(t, "[%d]", i), NULL));
    for (int i = COUNT; i-- > 0;)
        assert_string_equal(ew_op_lsp_reply(ewt_ok(t, ops[i]))->result, ewt_format(t, "[%d]", i));
}

static void an_error_answer_fails_the_request_alone(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    const char *error = "{\"code\":-32601,\"message\":\"never \\u0068eard of it\",\"data\":[1]}";
    ew_op *op = ewt_fails(t, ew_lsp_request(lsp, "test/error", error, NULL), EW_UNSUPPORTED);
    ewt_assert_contains(ew_op_message(op), "test/error: never heard of it");
    assert_string_equal(ew_op_lsp_reply(op)->error, error);
    ewt_fails(t, ew_lsp_request(lsp, "test/error", "{\"code\":-32801}", NULL), EW_STALE_VERSION);
    ewt_fails(t, ew_lsp_request(lsp, "test/error", "{\"code\":5}", NULL), EW_IO);
    assert_string_equal(ask(t, lsp, "test/echo", "[]"), "[]");
}

static void cancelling_tells_the_server_and_its_late_answer_is_dropped(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ew_op *op = ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    ewt_assert_contains(transcript(t, lsp), "\"id\":2,\"method\":\"test/silent\"");
    ew_op_cancel(op);
    assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_CANCELLED)), EW_EFFECT_UNKNOWN);
    ewt_assert_contains(transcript(t, lsp), "\"method\":\"$/cancelRequest\",\"params\":{\"id\":2}");
    assert_string_equal(ask(t, lsp, "test/emit", "{\"id\":2,\"result\":\"late\"}"), "null");
}

static const char *answer_to(ewt *t, ew_lsp *lsp, const char *method, const char *params)
{
    ask(t, lsp, "test/emit",
        ewt_format(t, "{\"id\":\"s\",\"method\":\"%s\",\"params\":%s}", method, params));
    return transcript(t, lsp);
}

static void every_server_request_gets_an_answer_and_edits_are_refused(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_assert_contains(answer_to(t, lsp, "workspace/applyEdit", "{}"),
                        "\"id\":\"s\",\"result\":{\"applied\":false");
    ewt_assert_contains(answer_to(t, lsp, "workspace/configuration", "{\"items\":[{},{}]}"),
                        "\"id\":\"s\",\"result\":[null,null]");
    ewt_assert_contains(answer_to(t, lsp, "workspace/workspaceFolders", "{}"),
                        ewt_format(t, "\"id\":\"s\",\"result\":[{\"uri\":\"file://%s\"", t->dir));
    ewt_assert_contains(answer_to(t, lsp, "client/registerCapability", "{}"),
                        "\"id\":\"s\",\"result\":null");
    ewt_assert_contains(answer_to(t, lsp, "vendor/odd", "{}"),
                        "\"id\":\"s\",\"error\":{\"code\":-32601");
}

static void the_host_answers_the_methods_that_it_handles(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp =
        open_fake(t, "", EW_ARGS(ew_lsp_args, .handled = EWT_LIST("a", "workspace/applyEdit")));
    assert_lacks(answer_to(t, lsp, "workspace/applyEdit", "{\"edit\":1}"), "applied");
    const ew_lsp_event *event = next_event(t, lsp);
    assert_int_equal(event->kind, EW_LSP_REQUEST);
    assert_string_equal(event->method, "workspace/applyEdit");
    assert_string_equal(event->params, "{\"edit\":1}");
    ewt_ok(t, ew_lsp_respond(lsp, event->id, "{\"applied\":true}", NULL, NULL));
    ewt_assert_contains(transcript(t, lsp), "\"id\":\"s\",\"result\":{\"applied\":true}");
}

static void a_cancelled_wait_for_an_event_loses_nothing(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_fails(t, ew_lsp_next(lsp, ewt_token(t, 1)), EW_TIMED_OUT);
    ask(t, lsp, "test/flood", "[2]");
    assert_string_equal(next_event(t, lsp)->params, "[0]");
    assert_string_equal(next_event(t, lsp)->params, "[1]");
}

static void a_flood_keeps_the_newest_events_and_counts_the_rest(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(
        t, "", EW_ARGS(ew_lsp_args, .max_queued_bytes = 2000, .handled = EWT_LIST("test/ask")));
    ask(t, lsp, "test/emit", "{\"id\":77,\"method\":\"test/ask\"}");
    ask(t, lsp, "test/flood", "[5000]");
    ewt_assert_contains(transcript(t, lsp), "\"id\":77,\"error\"");
    const ew_lsp_event *event = next_event(t, lsp);
    assert_in_range(event->dropped, 4950, 5000);
    for (uint64_t i = event->dropped - 1; i < 4999; i++, event = next_event(t, lsp))
        assert_string_equal(event->params, ewt_format(t, "[%d]", (int)i));
    assert_string_equal(event->params, "[4999]");
}

static void calls_past_max_pending_are_refused(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .max_pending = 2));
    ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    ask(t, lsp, "test/echo", "[]");
    ewt_keep(t, ew_lsp_request(lsp, "test/silent", NULL, NULL));
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "[]", NULL), EW_LIMIT);
    ewt_ok(t, ew_lsp_shutdown(lsp, NULL));
}

static void log_lines_on_stdout_are_skipped_and_reported(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "noisy", NULL);
    assert_string_equal(ask(t, lsp, "test/echo", "[1]"), "[1]");
    const ew_lsp_event *event = next_event(t, lsp);
    assert_int_equal(event->kind, EW_LSP_STRAY);
    assert_string_equal(event->text, "[info] about to answer");
    assert_string_equal(next_event(t, lsp)->text, "no line end here");
}

static void messages_may_arrive_a_byte_at_a_time(void **state)
{
    ewt *t = *state;
    assert_string_equal(ask(t, open_fake(t, "split", NULL), "test/echo", "[\"\xc3\xa9\"]"),
                        "[\"\xc3\xa9\"]");
}

static void a_message_may_be_as_large_as_the_limit_and_no_larger(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .max_message_bytes = 3000000));
    assert_in_range(strlen(ask(t, lsp, "test/padded", "[3000000]")), 2999900, 3000000);
    ew_op *op = ewt_fails(t, ew_lsp_request(lsp, "test/padded", "[3000001]", NULL), EW_TOO_LARGE);
    ewt_assert_contains(ew_op_message(op), "3000001 bytes; max_message_bytes is 3000000");
    assert_true(fake_is_gone(t));
}

EWT_GROUP(messages, EWT_TEST(initialize_has_the_worlds_uris_and_no_process_id),
          EWT_TEST(the_position_encoding_is_the_one_the_server_chose),
          EWT_TEST(payloads_pass_byte_for_byte), EWT_TEST(a_method_name_stays_text),
          EWT_TEST(malformed_arguments_are_refused_and_never_sent),
          EWT_TEST(many_requests_at_once_each_get_their_own_answer),
          EWT_TEST(an_error_answer_fails_the_request_alone),
          EWT_TEST(cancelling_tells_the_server_and_its_late_answer_is_dropped),
          EWT_TEST(every_server_request_gets_an_answer_and_edits_are_refused),
          EWT_TEST(the_host_answers_the_methods_that_it_handles),
          EWT_TEST(a_cancelled_wait_for_an_event_loses_nothing),
          EWT_TEST(a_flood_keeps_the_newest_events_and_counts_the_rest),
          EWT_TEST(calls_past_max_pending_are_refused),
          EWT_TEST(log_lines_on_stdout_are_skipped_and_reported),
          EWT_TEST(messages_may_arrive_a_byte_at_a_time),
          EWT_TEST(a_message_may_be_as_large_as_the_limit_and_no_larger));
