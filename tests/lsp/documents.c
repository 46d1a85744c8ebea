/* The server's copy of a document follows the file. */
#include "support.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static atomic_int seconds_skipped;

/* Takes the place of libc's, so that a test can move on the clock by which documents age. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    int result = (int)syscall(SYS_clock_gettime, clock_id, tp);
    if (result == 0 && clock_id == CLOCK_BOOTTIME)
        tp->tv_sec += seconds_skipped;
    return result;
}

static ew_op *start_opening(ewt *t, ew_lsp *lsp, const char *name)
{
    const ew_lsp_document_args *args = EW_ARGS(ew_lsp_document_args, .path = ewt_path(t, name));
    return ewt_keep(t, ew_lsp_open_document(lsp, args, NULL));
}

static ew_op *start_closing(ewt *t, ew_lsp *lsp, const char *name)
{
    const ew_lsp_document_args *args = EW_ARGS(ew_lsp_document_args, .path = ewt_path(t, name));
    return ewt_keep(t, ew_lsp_close_document(lsp, args, NULL));
}

/* With a world whose watches never start, only the look before a request can find a change. */
static ew_lsp *open_without_watches(ewt *t)
{
    t->world = ewt_open_delayed(t, NULL);
    assert_int_equal(ew_delayed_hold(t->world, "fs.watch", EW_HOLD_BEFORE), EW_OK);
    return open_fake(t, "", EW_ARGS(ew_lsp_args, .no_watch = 1));
}

static void a_document_is_read_through_the_world_and_sent_as_text(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_put_bytes(t, "a \"b\".py", "\xff\xfe\"\0\xe9\0\r\0\n\0", 10);
    const ew_lsp_document *doc = open_document(t, lsp, "a \"b\".py");
    assert_string_equal(doc->text, "\"\xc3\xa9\r\n");
    assert_string_equal(doc->uri, ewt_format(t, "file://%s/a%%20%%22b%%22.py", t->dir));
    ewt_assert_contains(transcript(t, lsp),
                        ewt_format(t,
                                   "{\"textDocument\":{\"uri\":\"%s\",\"version\":%d,\"languageId\""
                                   ":\"python\",\"text\":\"\\\"\xc3\xa9\\r\\n\"}}",
                                   doc->uri, doc->version));
}

static void a_lone_cr_is_sent_as_the_line_end_that_every_server_knows(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_put(t, "a.c", "a\rb\r\nc\\r\r");
    assert_string_equal(open_document(t, lsp, "a.c")->text, "a\rb\r\nc\\r\r");
    ewt_assert_contains(transcript(t, lsp), "\"text\":\"a\\nb\\r\\nc\\\\r\\n\"");
}

static void opening_again_or_through_an_alias_sends_nothing(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_sh(t, "echo one > a.c && ln -s a.c link.c");
    int32_t version = open_document(t, lsp, "a.c")->version;
    transcript(t, lsp);
    ewt_sh(t, "touch a.c");
    assert_int_equal(open_document(t, lsp, "link.c")->version, version);
    assert_lacks(transcript(t, lsp), "textDocument");
}

static void a_request_follows_every_change_made_before_it(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_without_watches(t);
    const char *path = ewt_put(t, "a.c", "v=99");
    open_document(t, lsp, "a.c");
    /* The same size and inode, and often the same timestamp. */
    for (int i = 10; i < 30; i++) {
        const char *text = ewt_format(t, "v=%d", i);
        const ew_write_args *args =
            EW_ARGS(ew_write_args, .path = path, .text = text, .in_place = 1, .no_sync = 1);
        ewt_ok(t, ew_fs_write(t->world, args, NULL));
        ewt_assert_contains(transcript(t, lsp),
                            ewt_format(t, "\"contentChanges\":[{\"text\":\"%s\"}]", text));
    }
}

static void a_change_reaches_the_server_without_any_request(void **state)
{
    ewt *t = *state;
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .env = EWT_LIST("FAKE_INITIALIZE={\"capabilities\":{\"textDocumentSy"
                                               "nc\":{\"save\":{\"includeText\":true}}}}"));
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .spawn = spawn));
    ewt_put(t, "a.c", "one");
    open_document(t, lsp, "a.c");
    ewt_put(t, "a.c", "two");
    ewt_assert_contains(await_notification(t, lsp, "test/saw", "didChange"), "\"text\":\"two\"");
    ewt_assert_contains(await_notification(t, lsp, "test/saw", "didSave"), "},\"text\":\"two\"}");
}

static void a_file_that_goes_is_withdrawn_until_it_is_back(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_without_watches(t);
    ewt_put(t, "a.c", "one");
    open_document(t, lsp, "a.c");
    ewt_sh(t, "rm a.c");
    ewt_assert_contains(transcript(t, lsp), "didClose");
    const ew_lsp_event *event;
    while ((event = next_event(t, lsp))->kind != EW_LSP_WITHDRAWN)
        assert_string_equal(event->method, "test/saw");
    ewt_assert_contains(event->text, "a.c");
    ewt_put(t, "a.c", "two");
    ewt_assert_contains(transcript(t, lsp), "\"version\":2,\"languageId\":\"c\",\"text\":\"two\"");
}

static void a_request_fails_rather_than_use_text_that_may_be_old(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_without_watches(t);
    ewt_put(t, "a.c", "one");
    open_document(t, lsp, "a.c");
    ewt_put(t, "a.c", "two");
    assert_int_equal(ew_delayed_inject(t->world, "fs.read", 1, EW_HOLD_BEFORE, EW_IO), EW_OK);
    ew_op *op = ewt_fails(t, ew_lsp_request(lsp, "test/echo", "[]", NULL), EW_IO);
    assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
    const char *seen = transcript(t, lsp);
    ewt_assert_contains(seen, "\"text\":\"two\"");
    assert_lacks(seen, "test/echo");
}

static void calls_reach_the_server_in_the_order_issued(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_without_watches(t);
    ewt_put(t, "a.c", "one");
    assert_int_equal(ew_delayed_hold(t->world, "fs.read", EW_HOLD_AFTER), EW_OK);
    start_opening(t, lsp, "a.c");
    ewt_keep(t, ew_lsp_notify(lsp, "test/second", NULL, NULL));
    ew_op *dropped = ewt_keep(t, ew_lsp_request(lsp, "test/dropped", NULL, NULL));
    ew_op *last = start_closing(t, lsp, "a.c");
    uint64_t held = ewt_held(t, t->world, "fs.read", EW_HOLD_AFTER);
    ew_op_cancel(dropped);
    assert_int_equal(ew_op_effect(ewt_fails(t, dropped, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_int_equal(ew_delayed_release(t->world, held), EW_OK);
    ewt_ok(t, last);
    const char *seen = transcript(t, lsp);
    assert_lacks(seen, "test/dropped");
    assert_lacks(seen, "cancelRequest");
    ewt_assert_contains(seen, "didOpen");
    ewt_assert_contains(strstr(seen, "didOpen"), "test/second");
    ewt_assert_contains(strstr(seen, "test/second"), "didClose");
}

static void a_file_that_is_not_text_needs_its_encoding(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    const char *path = ewt_put(t, "old.c", "gr\xfcn");
    ewt_fails(t, start_opening(t, lsp, "old.c"), EW_NOT_TEXT);
    ewt_fails(t, start_opening(t, lsp, "missing.c"), EW_NOT_FOUND);
    ewt_fails(t, start_closing(t, lsp, "old.c"), EW_NOT_FOUND);
    const ew_lsp_document_args *args =
        EW_ARGS(ew_lsp_document_args, .path = path, .encoding = "latin1", .language = "cpp");
    ewt_ok(t, ew_lsp_open_document(lsp, args, NULL));
    ewt_assert_contains(transcript(t, lsp), "\"languageId\":\"cpp\",\"text\":\"gr\xc3\xbcn\"");
}

static void documents_past_max_documents_are_refused(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .max_documents = 2));
    ewt_sh(t, "touch a b c");
    open_document(t, lsp, "a");
    open_document(t, lsp, "b");
    ewt_fails(t, start_opening(t, lsp, "c"), EW_LIMIT);
    ewt_ok(t, start_closing(t, lsp, "a"));
    open_document(t, lsp, "c");
}

static void a_document_that_has_long_been_the_same_is_not_read_until_it_changes(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_without_watches(t);
    ewt_put(t, "a.c", "one");
    open_document(t, lsp, "a.c");
    transcript(t, lsp);
    seconds_skipped = 3;
    transcript(t, lsp);
    seconds_skipped = 0;
    assert_int_equal(ew_delayed_inject(t->world, "fs.read", 1, EW_HOLD_BEFORE, EW_IO), EW_OK);
    assert_lacks(transcript(t, lsp), "textDocument");
    ewt_put(t, "a.c", "three");
    ewt_fails(t, ew_lsp_request(lsp, "test/echo", "[]", NULL), EW_IO);
    ewt_assert_contains(transcript(t, lsp), "\"text\":\"three\"");
}

EWT_GROUP(documents, EWT_TEST(a_document_is_read_through_the_world_and_sent_as_text),
          EWT_TEST(a_lone_cr_is_sent_as_the_line_end_that_every_server_knows),
          EWT_TEST(opening_again_or_through_an_alias_sends_nothing),
          EWT_TEST(a_request_follows_every_change_made_before_it),
          EWT_TEST(a_change_reaches_the_server_without_any_request),
          EWT_TEST(a_file_that_goes_is_withdrawn_until_it_is_back),
          EWT_TEST(a_request_fails_rather_than_use_text_that_may_be_old),
          EWT_TEST(calls_reach_the_server_in_the_order_issued),
          EWT_TEST(a_file_that_is_not_text_needs_its_encoding),
          EWT_TEST(documents_past_max_documents_are_refused),
          EWT_TEST(a_document_that_has_long_been_the_same_is_not_read_until_it_changes));
