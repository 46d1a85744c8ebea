/* ew_call from C, and the kinds of handles. test_methods.py covers the params and results. */
#include "harness.h"

#include <execworld/call.h>

#include <string.h>

static void an_answer_moves_the_handles_once(void **state)
{
    ewt *t = *state;
    ew_caller *caller = ew_caller_new(t->runtime, t->world);
    ew_op *op = ewt_ok(t, ew_call(caller, "fs.watch", "{\"path\":\".\"}", NULL));
    assert_string_equal(ew_op_name(op), "fs.watch");
    assert_string_equal(ew_call_answer(caller, op), "{\"handles\":{\"watch\":1}}");
    assert_string_equal(ew_call_answer(caller, op), "{\"handles\":{\"watch\":1}}");
    assert_null(ew_op_take_watch(op));

    ew_op *next = ewt_keep(t, ew_call(caller, "watch.next", "{\"handle\":1}", NULL));
    assert_null(ew_call_answer(caller, next));
    ew_caller_close(caller);
    ewt_fails(t, next, EW_CLOSED);
}

static void raw_content_goes_in_and_comes_out(void **state)
{
    ewt *t = *state;
    ew_caller *caller = ew_caller_new(t->runtime, t->world);
    ewt_ok(t, ew_call_raw(caller, "fs.write", "{\"path\":\"a\"}", "\xff\0z", 3, NULL));
    ew_op *read = ewt_ok(t, ew_call(caller, "fs.read", "{\"path\":\"a\",\"binary\":true}", NULL));
    const void *content;
    size_t length;
    assert_null(strstr(ew_call_answer_raw(caller, read, &content, &length), "\"data\""));
    assert_int_equal(length, 3);
    assert_memory_equal(content, "\xff\0z", 3);
    ewt_assert_contains(ew_call_answer(caller, read), "\"data\":{\"base64\":\"/wB6\"}");
    ew_caller_close(caller);
}

static void a_caller_without_a_world_says_how_to_get_one(void **state)
{
    ewt *t = *state;
    ew_caller *caller = ew_caller_new(t->runtime, NULL);
    ew_op *op = ewt_fails(t, ew_call(caller, "world.info", NULL, NULL), EW_INVALID);
    ewt_assert_contains(ew_op_message(op), "local.open");
    assert_string_equal(ew_call_answer(caller, op), "null");
    ewt_fails(t, ew_call(caller, NULL, NULL, NULL), EW_UNSUPPORTED);
    ewt_fails(t, ew_call(caller, "local.open", "{", NULL), EW_INVALID);
    ewt_assert_contains(ew_call_schema(caller), "\"local.open\":{");
    ew_caller_close(caller);
    assert_int_equal(ew_op_code(ew_call(NULL, "run", NULL, NULL)), EW_INVALID);
}

static void a_call_on_another_kind_of_handle_is_invalid(void **state)
{
    ewt *t = *state;
    ew_op *opened = ewt_ok(t, ew_shell_open(t->world, NULL, NULL));
    assert_null(ew_op_take_lsp(opened));
    assert_null(ew_op_take_frames(opened));
    void *shell = ew_op_take_shell(opened);
    void *watch = ew_op_take_watch(
        ewt_ok(t, ew_fs_watch(t->world, EW_ARGS(ew_watch_args, .path = "."), NULL)));
    ewt_assert_contains(ew_op_message(ewt_fails(t, ew_lsp_next(shell, NULL), EW_INVALID)), "shell");
    ewt_fails(t, ew_frames_read(shell, NULL), EW_INVALID);
    ewt_fails(t, ew_frames_open(shell, NULL, NULL), EW_INVALID);
    ewt_fails(t, ew_stream_read(shell, 0, NULL), EW_INVALID);
    ewt_fails(t, ew_shell_screen(watch, NULL), EW_INVALID);
    ew_shell_close(watch);
    ew_shell_close(shell);
}

EWT_MAIN(EWT_TEST(an_answer_moves_the_handles_once), EWT_TEST(raw_content_goes_in_and_comes_out),
         EWT_TEST(a_caller_without_a_world_says_how_to_get_one),
         EWT_TEST(a_call_on_another_kind_of_handle_is_invalid))
