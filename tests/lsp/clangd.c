/* A real clangd, in a folder with an awkward name, on lines with emoji. */
#include "support.h"

#include <string.h>

#define FOLDER "my project 100% %41+\xc3\xa9"
#define SMILE "\xf0\x9f\x98\x80"

/* Counting characters from 0, `twice` is at 12 on line 1, and at 31 on line 2. */
static const char source[] = "#include \"limit.h\"\n"
                             "/* " SMILE " */ int twice(int n) { return 2 * n; }\n"
                             "int main(void) { /*" SMILE SMILE "*/ return twice(LIMIT); }\n";

typedef struct session {
    ewt *t;
    ew_lsp *lsp;
    const ew_lsp_server *server;
    const ew_lsp_document *doc;
} session;

static session start(ewt *t, const char *option)
{
    ewt_put(t, FOLDER "/limit.h", "#define LIMIT 21\n");
    ewt_put(t, FOLDER "/main.c", source);
    const ew_lsp_args *args =
        EW_ARGS(ew_lsp_args, .argv = EWT_LIST("clangd", "--background-index=false", option),
                .root = ewt_path(t, FOLDER), .shutdown_ms = 60000);
    ew_op *opening = ew_lsp_open(t->world, args, NULL);
    session s = {.t = t, .lsp = take_server(t, opening)};
    s.server = ew_op_lsp_server(opening);
    s.doc = open_document(t, s.lsp, FOLDER "/main.c");
    return s;
}

static const char *place(const session *s, unsigned line, unsigned character)
{
    uint64_t column = ew_lsp_column(s->doc->text, s->doc->length, line, character, EW_LSP_UTF32,
                                    (ew_lsp_unit)s->server->unit);
    return ewt_format(s->t, "{\"character\":%u,\"line\":%u}", (unsigned)column, line);
}

static const char *query(const session *s, const char *what, unsigned line, unsigned character)
{
    return ask(s->t, s->lsp, ewt_format(s->t, "textDocument/%s", what),
               ewt_format(s->t,
                          "{\"textDocument\":{\"uri\":\"%s\"},\"position\":%s,"
                          "\"context\":{\"includeDeclaration\":true}}",
                          s->doc->uri, place(s, line, character)));
}

static void assert_starts_at(const session *s, const char *json, unsigned line, unsigned character)
{
    ewt_assert_contains(json, ewt_format(s->t, "\"start\":%s", place(s, line, character)));
}

static const char *path_in(ewt *t, const char *json)
{
    ewt_assert_contains(json, "file://");
    const char *uri = strstr(json, "file://");
    char *path = ewt_alloc(t, 4096);
    assert_true(ew_uri_to_path(ewt_format(t, "%.*s", (int)strcspn(uri, "\""), uri), path, 4096));
    return path;
}

static void clangd_gives_definition_references_and_hover(void **state)
{
    ewt *t = *state;
    session s = start(t, NULL);
    const char *definition = query(&s, "definition", 2, 32);
    assert_starts_at(&s, definition, 1, 12);
    assert_string_equal(path_in(t, definition), ewt_path(t, FOLDER "/main.c"));
    assert_string_equal(path_in(t, query(&s, "definition", 2, 39)), ewt_path(t, FOLDER "/limit.h"));
    const char *references = query(&s, "references", 1, 12);
    assert_starts_at(&s, references, 1, 12);
    assert_starts_at(&s, references, 2, 31);
    ewt_assert_contains(query(&s, "hover", 2, 31), "int twice(int n)");
    const ew_lsp_ending *ending = ew_op_lsp_ending(ewt_ok(t, ew_lsp_shutdown(s.lsp, NULL)));
    assert_true(ending->orderly);
    assert_int_equal(ending->exit_code, 0);
    assert_true(ewt_gone(t, s.server->pid));
}

static void clangd_is_followed_when_it_counts_bytes(void **state)
{
    session s = start(*state, "--offset-encoding=utf-8");
    assert_int_equal(s.server->unit, EW_LSP_UTF8);
    ewt_assert_contains(query(&s, "definition", 2, 31), "\"start\":{\"character\":15,\"line\":1}");
}

static void edit(const session *s, const char *old_text, const char *new_text)
{
    const ew_edit_args *args = EW_ARGS(ew_edit_args, .path = s->doc->path, .old_text = old_text,
                                       .new_text = new_text, .no_sync = 1);
    ewt_ok(s->t, ew_fs_edit(s->t->world, args, NULL));
}

static void clangd_sees_edits_made_through_the_world(void **state)
{
    static const char method[] = "textDocument/publishDiagnostics";
    session s = start(*state, NULL);
    ewt_assert_contains(await_notification(s.t, s.lsp, method, ""), "\"diagnostics\":[]");
    edit(&s, "2 * n", "2 * missing");
    assert_starts_at(&s, await_notification(s.t, s.lsp, method, "identifier 'missing'"), 1, 38);
    edit(&s, "(int n) { return 2 * missing", "(long m) { return 2 * m");
    ewt_assert_contains(query(&s, "hover", 2, 31), "int twice(long m)");
}

static void clangd_finds_what_a_change_to_a_header_broke(void **state)
{
    ewt *t = *state;
    session s = start(t, NULL);
    for (int round = 0; round < 2; round++) { /* with nothing new, clangd would say nothing */
        const ew_lsp_diagnosis *clean = diagnose(t, s.lsp, FOLDER "/main.c");
        assert_string_equal(clean->diagnostics, "[]");
        assert_int_equal(clean->basis, EW_LSP_VERSIONED);
        ewt_put(t, FOLDER "/notes.txt", "");
    }
    ewt_put(t, FOLDER "/limit.h", "#define RENAMED 21\n");
    ewt_assert_contains(diagnose(t, s.lsp, FOLDER "/main.c")->diagnostics, "identifier 'LIMIT'");
}

static void clangd_follows_a_header_unasked_and_in_its_answers(void **state)
{
    ewt *t = *state;
    static const char method[] = "textDocument/publishDiagnostics";
    session s = start(t, NULL);
    await_notification(t, s.lsp, method, "");
    ewt_put(t, FOLDER "/limit.h", "#define LIMIT 4321\n");
    ewt_assert_contains(query(&s, "hover", 2, 39), "4321");
    ewt_put(t, FOLDER "/limit.h", "#define GONE 2\n");
    await_notification(t, s.lsp, method, "identifier 'LIMIT'");
}

static void clangd_answers_about_unsaved_text(void **state)
{
    ewt *t = *state;
    session s = start(t, NULL);
    give_text(t, s.lsp, FOLDER "/main.c", "int a = missing;\n");
    ewt_assert_contains(diagnose(t, s.lsp, FOLDER "/main.c")->diagnostics, "identifier 'missing'");
    open_document(t, s.lsp, FOLDER "/main.c");
    assert_string_equal(diagnose(t, s.lsp, FOLDER "/main.c")->diagnostics, "[]");
}

static void clangd_formats_and_fixes_through_change_sets(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "a.c", "int f(void) {\n\treturn   1\n}\n");
    const ew_lsp_args *args =
        EW_ARGS(ew_lsp_args, .argv = EWT_LIST("clangd", "--background-index=false"), .root = t->dir,
                .edits = 1);
    ew_lsp *lsp = take_server(t, ew_lsp_open(t->world, args, NULL));
    const ew_lsp_diagnosis *found = diagnose(t, lsp, "a.c");
    const char *document = json(t, "'textDocument':{'uri':'%s'}", found->document->uri);
    const char *range =
        json(t, "'range':{'start':{'line':1,'character':0},'end':{'line':2,'character':0}}");
    const char *actions =
        ask(t, lsp, "textDocument/codeAction",
            ewt_format(t, "{%s,%s,\"context\":{\"only\":[\"quickfix\"],\"diagnostics\":%s}}",
                       document, range, found->diagnostics));
    const char *fix = ewt_format(t, "%.*s", (int)strlen(actions) - 2, actions + 1);
    ewt_ok(t, ew_lsp_apply(lsp, EW_ARGS(ew_lsp_apply_args, .edit = fix), NULL));
    const char *layout = ask(t, lsp, "textDocument/formatting",
                             json(t, "{%s,'options':{'tabSize':2,'insertSpaces':true}}", document));
    ewt_ok(t, ew_lsp_apply(lsp, EW_ARGS(ew_lsp_apply_args, .edit = layout, .path = path), NULL));
    assert_string_equal(ewt_get(t, "a.c", NULL), "int f(void) { return 1; }\n");
}

EWT_GROUP(clangd, EWT_TEST(clangd_gives_definition_references_and_hover),
          EWT_TEST(clangd_is_followed_when_it_counts_bytes),
          EWT_TEST(clangd_sees_edits_made_through_the_world),
          EWT_TEST(clangd_finds_what_a_change_to_a_header_broke),
          EWT_TEST(clangd_follows_a_header_unasked_and_in_its_answers),
          EWT_TEST(clangd_answers_about_unsaved_text),
          EWT_TEST(clangd_formats_and_fixes_through_change_sets));
