/* Current diagnostics and unsaved text, with a server that says only what the test has it say. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

#define BRIEFLY EW_ARGS(ew_lsp_diagnostics_args, .timeout_ms = 300, .quiet_ms = 1)

static ew_lsp *open_with(ewt *t, const char *capabilities)
{
    const char *variable = json(t, "FAKE_INITIALIZE={'capabilities':%s}", capabilities);
    const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .env = EWT_LIST(variable));
    ewt_put(t, "a.c", "one");
    return open_fake(t, "", EW_ARGS(ew_lsp_args, .spawn = spawn));
}

/* A version of 0 is left out. */
static void publish(ewt *t, ew_lsp *lsp, int version, const char *set)
{
    emit(t, lsp,
         json(t,
              "{'method':'textDocument/publishDiagnostics','params':{'uri':'file://%s/%%61.c',%s"
              "'diagnostics':%s}}",
              t->dir, version ? json(t, "'version':%d,", version) : "", set));
}

static void announce(ewt *t, ew_lsp *lsp, const char *token, const char *kind)
{
    emit(t, lsp,
         json(t, "{'method':'$/progress','params':{'token':'%s','value':{'kind':'%s'}}}", token,
              kind));
}

static int number_after(const char *text, const char *key)
{
    ewt_assert_contains(text, key);
    return (int)strtol(strstr(text, key) + strlen(key), NULL, 10);
}

/* Waits for the server to be sent a document's text, and returns the version. */
static int await_text(ewt *t, ew_lsp *lsp, const char *part)
{
    return number_after(await_notification(t, lsp, "test/saw", part), "\"version\":");
}

static void answer_pull(ewt *t, ew_lsp *lsp, const char *member)
{
    int id = number_after(await_notification(t, lsp, "test/asked", "/diagnostic"), "\"id\":");
    emit(t, lsp, json(t, "{'id':%d,%s}", id, member));
}

static void expect_set(ewt *t, ew_op *op, const char *set, ew_lsp_basis basis)
{
    const ew_lsp_diagnosis *diagnosis = ew_op_lsp_diagnosis(ewt_ok(t, op));
    assert_string_equal(diagnosis->diagnostics, set);
    assert_int_equal(diagnosis->basis, basis);
}

static void no_answer_is_a_timeout_and_never_clean(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{}");
    open_document(t, lsp, "a.c");
    ewt_fails(t, start_diagnosing(t, lsp, "a.c", BRIEFLY), EW_TIMED_OUT);
    ewt_fails(t, start_diagnosing(t, lsp, "missing.c", NULL), EW_NOT_FOUND);
    ew_op *cancelled = start_diagnosing(t, lsp, "a.c", NULL);
    transcript(t, lsp); /* it holds up no other call */
    ew_op_cancel(cancelled);
    ewt_fails(t, cancelled, EW_CANCELLED);
    ew_op *orphaned = start_diagnosing(t, lsp, "a.c", NULL);
    ewt_fails(t, ew_lsp_request(lsp, "test/crash", NULL, NULL), EW_CLOSED);
    ewt_fails(t, orphaned, EW_CLOSED);
}

static void only_a_publish_for_the_current_version_counts(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{}");
    int first = open_document(t, lsp, "a.c")->version;
    publish(t, lsp, first, "[]");
    ewt_put(t, "a.c", "two");
    ew_op *op = start_diagnosing(t, lsp, "a.c", NULL);
    publish(t, lsp, first, "[1]");
    publish(t, lsp, 0, "[]");
    ewt_fails(t, start_diagnosing(t, lsp, "a.c", BRIEFLY), EW_TIMED_OUT);
    publish(t, lsp, open_document(t, lsp, "a.c")->version, "[2]");
    expect_set(t, op, "[2]", EW_LSP_VERSIONED);
    assert_string_equal(ew_op_lsp_diagnosis(op)->document->text, "two");
}

static void announced_work_is_waited_for(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{}");
    ew_op *op = start_diagnosing(t, lsp, "a.c", NULL);
    int version = await_text(t, lsp, "didOpen");
    announce(t, lsp, "backgroundIndexProgress", "begin");
    announce(t, lsp, "check", "begin");
    announce(t, lsp, "other", "end");
    publish(t, lsp, version, "[]");
    ewt_assert_contains(
        ew_op_message(ewt_fails(t, start_diagnosing(t, lsp, "a.c", BRIEFLY), EW_TIMED_OUT)),
        "the work that it announced");
    publish(t, lsp, version, "[1]");
    announce(t, lsp, "check", "end");
    expect_set(t, op, "[1]", EW_LSP_VERSIONED);
}

static void without_versions_the_last_set_before_a_quiet_spell_counts(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{}");
    ew_op *op = start_diagnosing(t, lsp, "a.c", EW_ARGS(ew_lsp_diagnostics_args, .quiet_ms = 30));
    await_text(t, lsp, "didOpen");
    publish(t, lsp, 0, "[1]");
    expect_set(t, op, "[1]", EW_LSP_QUIET);
    const ew_lsp_diagnostics_args *longer =
        EW_ARGS(ew_lsp_diagnostics_args, .quiet_ms = 50000, .timeout_ms = 50);
    ewt_fails(t, start_diagnosing(t, lsp, "a.c", longer), EW_TIMED_OUT);
    ew_op *patient =
        start_diagnosing(t, lsp, "a.c", EW_ARGS(ew_lsp_diagnostics_args, .quiet_ms = 50000));
    ewt_ok(t, ew_lsp_close_document(lsp, EW_ARGS(ew_lsp_document_args, .path = ewt_path(t, "a.c")),
                                    NULL));
    ewt_fails(t, patient, EW_NOT_FOUND);
}

static void diagnostics_are_pulled_where_they_can_be(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{'diagnosticProvider':{}}");
    ewt_assert_contains(transcript(t, lsp), "\"diagnostic\":{}");
    /* Such a server no longer publishes, so its answers are made into events. */
    open_document(t, lsp, "a.c");
    answer_pull(t, lsp, "'result':{'items':[1]}");
    await_notification(t, lsp, "textDocument/publishDiagnostics", "\"diagnostics\":[1]");

    ew_op *op = start_diagnosing(t, lsp, "a.c", NULL);
    answer_pull(t, lsp, "'error':{'code':-32802,'message':'busy'}");
    answer_pull(t, lsp, "'result':{'kind':'full','items':[2]}");
    expect_set(t, op, "[2]", EW_LSP_PULLED);

    op = start_diagnosing(t, lsp, "a.c", NULL);
    answer_pull(t, lsp, "'result':null");
    ewt_fails(t, op, EW_IO);
}

static void a_server_that_refuses_the_pull_is_listened_to(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{'diagnosticProvider':{}}");
    ew_op *op = start_diagnosing(t, lsp, "a.c", NULL);
    int version = await_text(t, lsp, "didOpen");
    for (int pulls = 0; pulls < 2; pulls++) /* for the events, and for the call */
        answer_pull(t, lsp, "'error':{'code':-32601,'message':'unhandled'}");
    publish(t, lsp, version, "[1]");
    expect_set(t, op, "[1]", EW_LSP_VERSIONED);
}

static void unsaved_text_stands_in_for_the_file_until_it_is_given_up(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_with(t, "{'textDocumentSync':1}");
    open_document(t, lsp, "a.c");
    assert_string_equal(give_text(t, lsp, "a.c", "typed")->text, "typed");
    ewt_put(t, "a.c", "on disk");
    const char *seen = transcript(t, lsp);
    ewt_assert_contains(seen, "[{\"text\":\"typed\"}]");
    assert_lacks(seen, "on disk");
    assert_lacks(seen, "textDocument/didSave");

    ewt_put(t, "a.c", "typed");
    open_document(t, lsp, "a.c");
    ewt_assert_contains(transcript(t, lsp), "textDocument/didSave");
    ewt_put(t, "a.c", "followed");
    ewt_assert_contains(transcript(t, lsp), "followed");
}

static void unsaved_text_needs_no_file_but_must_be_utf_8(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .max_message_bytes = 4096));
    give_text(t, lsp, "new.py", "");
    ewt_assert_contains(transcript(t, lsp), "\"languageId\":\"python\",\"text\":\"\"");
    assert_false(ewt_exists(t, "new.py"));
    ew_lsp_document_args *args = EW_ARGS(ew_lsp_document_args, .path = ewt_path(t, "new.py"));
    ewt_fails(t, ew_lsp_open_document(lsp, args, NULL), EW_NOT_FOUND);
    args->text = "gr\xfcn";
    ewt_fails(t, ew_lsp_open_document(lsp, args, NULL), EW_NOT_TEXT);
    args->text = ewt_format(t, "%4097d", 0);
    ewt_fails(t, ew_lsp_open_document(lsp, args, NULL), EW_TOO_LARGE);
    assert_lacks(transcript(t, lsp), "textDocument");
}

EWT_GROUP(diagnostics, EWT_TEST(no_answer_is_a_timeout_and_never_clean),
          EWT_TEST(only_a_publish_for_the_current_version_counts),
          EWT_TEST(announced_work_is_waited_for),
          EWT_TEST(without_versions_the_last_set_before_a_quiet_spell_counts),
          EWT_TEST(diagnostics_are_pulled_where_they_can_be),
          EWT_TEST(a_server_that_refuses_the_pull_is_listened_to),
          EWT_TEST(unsaved_text_stands_in_for_the_file_until_it_is_given_up),
          EWT_TEST(unsaved_text_needs_no_file_but_must_be_utf_8));
