/* A server's edits, applied as change sets. */
#include "support.h"

#include <string.h>

static const char *replace(ewt *t, int line, int from, int to, const char *text)
{
    return json(t,
                "{'range':{'start':{'line':%d,'character':%d},'end':{'line':%d,'character':%d}},"
                "'newText':'%s'}",
                line, from, line, to, text);
}

static const char *uri(ewt *t, const char *name)
{
    return json(t, "'file://%s/%s'", t->dir, name);
}

static const char *edit_of(ewt *t, const char *name, const char *text_edits)
{
    return json(t, "{'changes':{%s:[%s]}}", uri(t, name), text_edits);
}

/* As if the server had just made it. */
static const char *from_server(ewt *t, ew_lsp *lsp, const char *edit)
{
    return ask(t, lsp, "test/echo", edit);
}

static ew_op *apply(ewt *t, ew_lsp *lsp, ew_lsp_apply_args *args)
{
    args->cwd = t->dir;
    args->no_sync = 1;
    return ewt_keep(t, ew_lsp_apply(lsp, args, NULL));
}

#define APPLY(...) apply(t, lsp, EW_ARGS(ew_lsp_apply_args, __VA_ARGS__))

static void an_edit_is_one_change_set_with_a_preview_and_an_undo(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a.c", "\xf0\x9f\x98\x80 old old\r\n");
    ewt_put(t, "b c.c", "\nold\n");
    ew_lsp *lsp = open_fake(t, "", NULL);
    open_document(t, lsp, "a.c");
    const char *edit = from_server(t, lsp,
                                   json(t, "{'changes':{%s:[%s,%s],%s:[%s]}}", uri(t, "a.c"),
                                        replace(t, 0, 7, 10, "x\\ny"), replace(t, 0, 3, 6, "new"),
                                        uri(t, "b%20c.c"), replace(t, 1, 0, 3, "new")));
    transcript(t, lsp);
    const ew_applied *preview = ew_op_applied(ewt_ok(t, APPLY(.edit = edit, .dry_run = 1)));
    ewt_assert_contains(preview->diff, "-old\n+new\n");
    assert_string_equal(ewt_get(t, "b c.c", NULL), "\nold\n");

    ew_op *op = APPLY(.edit = edit, .if_version = preview->version);
    ewt_assert_contains(transcript(t, lsp), " new x\\r\\ny\\r\\n");
    const ew_applied *applied = ew_op_applied(ewt_ok(t, op));
    assert_int_equal(applied->count, 2);
    assert_string_equal(ewt_get(t, "b c.c", NULL), "\nnew\n");
    from_server(t, lsp, edit_of(t, "other.c", replace(t, 0, 0, 0, "later")));
    ewt_fails(t, APPLY(.edit = edit), EW_STALE_VERSION);

    ewt_ok(t, ew_fs_apply(t->world, EW_ARGS(ew_apply_args, .changes = applied->undo), NULL));
    assert_string_equal(ewt_get(t, "a.c", NULL), "\xf0\x9f\x98\x80 old old\r\n");
}

static void files_are_created_renamed_and_deleted_in_order(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "echo one >a; echo kept >k; mkdir d; touch d/x");
    ew_lsp *lsp = open_fake(t, "", NULL);
    const char *edit = json(
        t,
        "{'title':'Move','edit':{'documentChanges':[{'kind':'rename','oldUri':%s,'newUri':%s},"
        "{'textDocument':{'uri':%s,'version':null},'edits':[%s]},{'kind':'create','uri':%s},"
        "{'textDocument':{'uri':%s},'edits':[%s,%s]},"
        "{'kind':'create','uri':%s,'options':{'ignoreIfExists':true}},"
        "{'kind':'delete','uri':%s,'options':{'recursive':true}}]}}",
        uri(t, "a"), uri(t, "sub/b"), uri(t, "sub/b"), replace(t, 0, 0, 3, "two"), uri(t, "c"),
        uri(t, "c"), replace(t, 0, 0, 0, "1"), replace(t, 0, 0, 0, "2"), uri(t, "k"), uri(t, "d"));
    ewt_ok(t, APPLY(.edit = edit));
    assert_string_equal(ewt_sh(t, "cat sub/b k c; test ! -e a && test ! -e d"), "two\nkept\n12");
}

static void formatting_needs_the_path_and_null_changes_nothing(void **state)
{
    ewt *t = *state;
    ewt_put(t, "old.c", "gr\xfcn  =1");
    ew_lsp *lsp = open_fake(t, "", NULL);
    ewt_ok(t, ew_lsp_open_document(
                  lsp,
                  EW_ARGS(ew_lsp_document_args, .path = ewt_path(t, "old.c"), .encoding = "latin1"),
                  NULL));
    const char *edits = json(t, "[%s]", replace(t, 0, 4, 7, " = "));
    ewt_assert_contains(ew_op_message(ewt_fails(t, APPLY(.edit = edits), EW_INVALID)), "`path`");
    ewt_ok(t, APPLY(.edit = edits, .path = "old.c"));
    assert_string_equal(ewt_get(t, "old.c", NULL), "gr\xfcn = 1");
    assert_int_equal(ew_op_applied(ewt_ok(t, APPLY(.edit = "null")))->count, 0);
}

static void an_edit_whose_positions_may_be_off_changes_nothing(void **state)
{
    ewt *t = *state;
    const char *change = replace(t, 0, 1, 2, "X");
    ewt_sh(t, "echo abc >open.c; echo abc >typed.c; printf '\\357\\273\\277abc\\n' >bom.c");
    ew_lsp *lsp = open_fake(t, "", NULL);
    int version = open_document(t, lsp, "open.c")->version;
    give_text(t, lsp, "typed.c", "xabc");

    const char *edit = from_server(t, lsp, edit_of(t, "open.c", change));
    ewt_put(t, "open.c", "-abc\n");
    ewt_assert_contains(ew_op_message(ewt_fails(t, APPLY(.edit = edit), EW_STALE_VERSION)),
                        "open.c");
    edit = json(t, "{'documentChanges':[{'textDocument':{'uri':%s,'version':%d},'edits':[%s]}]}",
                uri(t, "open.c"), version, change);
    ewt_fails(t, APPLY(.edit = from_server(t, lsp, edit)), EW_STALE_VERSION);
    ewt_fails(t, APPLY(.edit = edit_of(t, "typed.c", change)), EW_BUSY);
    ewt_fails(t, APPLY(.edit = edit_of(t, "bom.c", change)), EW_AMBIGUOUS);
    assert_string_equal(ewt_sh(t, "cat open.c typed.c bom.c"), "-abc\nabc\n\xef\xbb\xbf"
                                                               "abc\n");

    ewt_ok(t, APPLY(.edit = edit, .unchecked = 1));
    open_document(t, lsp, "bom.c");
    ewt_ok(t, APPLY(.edit = edit_of(t, "bom.c", change)));
    assert_string_equal(ewt_sh(t, "cat open.c bom.c"), "-Xbc\n\xef\xbb\xbf"
                                                       "aXc\n");
}

static void an_edit_that_cannot_be_applied_whole_is_not_applied_at_all(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "echo abc >a");
    ew_lsp *lsp = open_fake(t, "", NULL);
    const char *change = replace(t, 0, 0, 1, "X");
    const struct {
        const char *second;
        ew_code code;
    } cases[] = {
        {json(t, "%s:[%s]", uri(t, "missing"), change), EW_NOT_FOUND},
        {json(t, "'untitled:1':[%s]", change), EW_UNSUPPORTED},
        {json(t, "%s:[{'newText':''}]", uri(t, "b")), EW_INVALID},
        {json(t, "%s:[%s]", uri(t, "b"), replace(t, 0, 0, 0, "\\u0000")), EW_NOT_TEXT},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *edit =
            json(t, "{'changes':{%s:[%s],%s}}", uri(t, "a"), change, cases[i].second);
        ewt_fails(t, APPLY(.edit = edit), cases[i].code);
    }
    ewt_fails(t, APPLY(.edit = json(t, "{'title':'Fix','command':'fix'}")), EW_INVALID);
    ewt_fails(t,
              APPLY(.edit = edit_of(t, "a", change),
                    .policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY)),
              EW_POLICY_DENIED);
    assert_string_equal(ewt_get(t, "a", NULL), "abc\n");
}

static const ew_lsp_event *ask_host_to_apply(ewt *t, ew_lsp *lsp, const char *edit)
{
    emit(t, lsp, json(t, "{'id':'e','method':'workspace/applyEdit','params':{'edit':%s}}", edit));
    const ew_lsp_event *event;
    while ((event = next_event(t, lsp))->kind != EW_LSP_REQUEST) {
    }
    return event;
}

static void the_server_hears_what_became_of_its_apply_edit(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a.c", "abc");
    ew_lsp *lsp = open_fake(t, "", EW_ARGS(ew_lsp_args, .edits = 1));
    ewt_assert_contains(transcript(t, lsp), "\"applyEdit\":true");
    open_document(t, lsp, "a.c");
    const ew_lsp_event *event =
        ask_host_to_apply(t, lsp, edit_of(t, "a.c", replace(t, 0, 0, 1, "X")));
    ewt_ok(t, APPLY(.edit = event->params, .id = event->id));
    const char *seen = transcript(t, lsp);
    ewt_assert_contains(seen, "Xbc");
    ewt_assert_contains(strstr(seen, "Xbc"), json(t, "'id':'e','result':{'applied':true}"));

    event = ask_host_to_apply(t, lsp, edit_of(t, "gone.c", replace(t, 0, 0, 1, "X")));
    ewt_fails(t, APPLY(.edit = event->params, .id = event->id), EW_NOT_FOUND);
    ewt_assert_contains(transcript(t, lsp), json(t, "{'applied':false,'failureReason':'"));
}

static void a_change_set_under_way_tells_its_true_outcome(void **state)
{
    ewt *t = *state;
    t->world = ewt_open_delayed(t, NULL);
    ewt_put(t, "a", "abc");
    ew_lsp *lsp = open_fake(t, "", NULL);
    assert_int_equal(ew_delayed_hold(t->world, "fs.apply", EW_HOLD_AFTER), EW_OK);
    ew_op *op = APPLY(.edit = edit_of(t, "a", replace(t, 0, 0, 1, "X")));
    ewt_held(t, t->world, "fs.apply", EW_HOLD_AFTER);
    ewt_sh(t, "kill $(cat server.pid)");
    ewt_fails(t, ew_lsp_next(lsp, NULL), EW_CLOSED);
    ew_op_cancel(op);
    assert_int_equal(ew_op_applied(ewt_ok(t, op))->count, 1);
}

EWT_GROUP(edits, EWT_TEST(an_edit_is_one_change_set_with_a_preview_and_an_undo),
          EWT_TEST(files_are_created_renamed_and_deleted_in_order),
          EWT_TEST(formatting_needs_the_path_and_null_changes_nothing),
          EWT_TEST(an_edit_whose_positions_may_be_off_changes_nothing),
          EWT_TEST(an_edit_that_cannot_be_applied_whole_is_not_applied_at_all),
          EWT_TEST(the_server_hears_what_became_of_its_apply_edit),
          EWT_TEST(a_change_set_under_way_tells_its_true_outcome));
