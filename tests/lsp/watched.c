/* Changes to files that are not open reach the server, and have open documents checked again. */
#include "support.h"

#include <string.h>

#define NOTIFICATION "\"method\":\"workspace/didChangeWatchedFiles\""

static void register_watchers(ewt *t, ew_lsp *lsp, const char *id, const char *watchers)
{
    emit(t, lsp,
         json(t,
              "{'id':1,'method':'client/registerCapability','params':{'registrations':[{'id':'%s',"
              "'method':'workspace/didChangeWatchedFiles','registerOptions':{'watchers':[%s]}}]}}",
              id, watchers));
    transcript(t, lsp);
}

static void expect_change(ewt *t, const char *seen, const char *name, int type)
{
    ewt_assert_contains(seen, json(t, "{'type':%d,'uri':'file://%s/%s'}", type, t->dir, name));
}

static void a_request_follows_every_change_that_the_server_registered_for(void **state)
{
    ewt *t = *state;
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_assert_contains(transcript(t, lsp),
                        json(t, "'didChangeWatchedFiles':{'dynamicRegistration':true"));
    register_watchers(t, lsp, "a", "{'globPattern':'**/*.{py,pyi}'}");
    ewt_sh(t, "mkdir -p 'a b/c' && touch 'a b/c/x.py' top.pyi other.txt");
    const char *seen = transcript(t, lsp);
    expect_change(t, seen, "a%20b/c/x.py", 1);
    expect_change(t, seen, "top.pyi", 1);
    assert_lacks(seen, "other.txt");
    for (int round = 0; round < 10; round++) {
        ewt_put(t, "top.pyi", ewt_format(t, "%d", round));
        expect_change(t, transcript(t, lsp), "top.pyi", 2);
    }
    ewt_sh(t, "rm top.pyi; mv 'a b' .git");
    seen = transcript(t, lsp);
    expect_change(t, seen, "top.pyi", 3);
    expect_change(t, seen, "a%20b", 3);
}

static void a_watchers_base_and_kinds_count_until_it_is_unregistered(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir in out");
    ew_lsp *lsp = open_fake(t, "", NULL);
    register_watchers(t, lsp, "a",
                      json(t,
                           "{'globPattern':{'baseUri':'file://%s/in/','pattern':'*'},'kind':1},"
                           "{'globPattern':'%s/out/named'}",
                           t->dir, t->dir));
    ewt_sh(t, "touch in/new out/unwanted out/named");
    const char *seen = transcript(t, lsp);
    expect_change(t, seen, "in/new", 1);
    expect_change(t, seen, "out/named", 1);
    assert_lacks(seen, "unwanted");
    ewt_sh(t, "echo more >in/new");
    assert_lacks(transcript(t, lsp), NOTIFICATION);

    emit(t, lsp,
         json(t, "{'id':2,'method':'client/unregisterCapability','params':{'unregisterations':"
                 "[{'id':'a','method':'workspace/didChangeWatchedFiles'}]}}"));
    transcript(t, lsp);
    ewt_sh(t, "touch in/later");
    assert_lacks(transcript(t, lsp), NOTIFICATION);
}

static void a_changed_source_has_related_documents_checked_again_unasked(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "echo c >a.cpp; echo py >b.py");
    ew_lsp *lsp = open_fake(t, "", NULL);
    open_document(t, lsp, "a.cpp");
    open_document(t, lsp, "b.py");
    transcript(t, lsp);
    ewt_put(t, "notes.txt", "");
    assert_lacks(transcript(t, lsp), "textDocument");
    ewt_put(t, "a.h", "");
    ewt_assert_contains(await_notification(t, lsp, "test/saw", "didChange"), "a.cpp");
    assert_lacks(transcript(t, lsp), "b.py");
}

static void an_edit_is_stale_once_a_file_that_is_not_open_has_changed(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a", "\nabc");
    ew_lsp *lsp = open_fake(t, "", NULL);
    const char *edit =
        ask(t, lsp, "test/echo",
            json(t,
                 "{'changes':{'file://%s/a':[{'newText':'','range':{'start':{'line':1,"
                 "'character':0},'end':{'line':1,'character':1}}}]}}",
                 t->dir));
    ewt_put(t, "a", "\n-abc");
    ewt_fails(t, ew_lsp_apply(lsp, EW_ARGS(ew_lsp_apply_args, .edit = edit), NULL),
              EW_STALE_VERSION);
}

/* The server has published for the open document. */
static void expect_reopening(ewt *t, ew_lsp *lsp, const ew_lsp_diagnostics_args *args)
{
    ewt_put(t, "a.c", "");
    const ew_lsp_document *doc = open_document(t, lsp, "a.c");
    emit(t, lsp,
         json(t,
              "{'method':'textDocument/publishDiagnostics','params':{'uri':'%s','version':%d,"
              "'diagnostics':[]}}",
              doc->uri, doc->version));
    ew_op *op = start_diagnosing(t, lsp, "a.c", args);
    await_notification(t, lsp, "test/saw", "didClose");
    assert_false(ew_op_settled(op));
}

static void without_a_watch_or_when_told_to_diagnostics_start_afresh(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    assert_int_equal(ew_delayed_inject(t->world, "fs.watch", 1, EW_HOLD_BEFORE, EW_LIMIT), EW_OK);
    ew_lsp *unwatched = open_fake(t, "", NULL);
    assert_lacks(transcript(t, unwatched), "didChangeWatchedFiles");
    expect_reopening(t, unwatched, NULL);
    expect_reopening(t, open_fake(t, "", NULL), EW_ARGS(ew_lsp_diagnostics_args, .recheck = 1));
}

EWT_GROUP(watched, EWT_TEST(a_request_follows_every_change_that_the_server_registered_for),
          EWT_TEST(a_watchers_base_and_kinds_count_until_it_is_unregistered),
          EWT_TEST(a_changed_source_has_related_documents_checked_again_unasked),
          EWT_TEST(an_edit_is_stale_once_a_file_that_is_not_open_has_changed),
          EWT_TEST(without_a_watch_or_when_told_to_diagnostics_start_afresh));
