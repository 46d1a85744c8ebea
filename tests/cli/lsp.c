/* execworld lsp, with clangd and with the launcher's fake server. */
#include "support.h"

#include <signal.h>

#define FOLDER "a 100%:b"
#define CLANGD "ew lsp --server 'clangd --background-index=false' "
#define FAKE "ew lsp --server \"$FAKE_SERVER\" "

static void put_project(ewt *t)
{
    ewt_put(t, FOLDER "/twice.h", "/* \xf0\x9f\x98\x80 */ int twice(int n);\n");
    ewt_put(t, FOLDER "/main.c",
            "#include \"twice.h\"\r\n"
            "int main(void) { /*\xf0\x9f\x98\x80\xf0\x9f\x98\x80*/ return twice(1); }\r\n"
            "/*\xf0\x9f\x98\x80*/ int broken = missing;\r\n");
}

static void clangd_answers_in_characters_counted_from_1(void **state)
{
    ewt *t = *state;
    put_project(t);
    const char *folder = ewt_path(t, FOLDER);
    expect(t, CLANGD "definition '" FOLDER "/main.c:2:32'", 0,
           ewt_format(t, "%s/twice.h:1:13\n", folder));
    expect(t, CLANGD "references '" FOLDER "/main.c:2:32'", 0,
           ewt_format(t, "%s/main.c:2:32\n", folder));
    ewt_assert_contains(
        text_of(expect_json(t, CLANGD "--json hover '" FOLDER "/main.c:2:32'", 0), "text"),
        "int twice(int n)");
    expect(
        t, CLANGD "diagnostics '" FOLDER "/main.c'", 0,
        ewt_format(t, "%s/main.c:3:20: error: Use of undeclared identifier 'missing'\n", folder));
}

static const char *answering(ewt *t, const char *result, const char *rest)
{
    return ewt_format(t, "echo 'int a;' > a.c; FAKE_RESULT='%s' " FAKE "%s", result, rest);
}

#define RANGE "{\"start\":{\"line\":0,\"character\":4},\"end\":{\"line\":0,\"character\":5}}"

static void every_shape_of_answer_is_understood(void **state)
{
    ewt *t = *state;
    expect(t, answering(t, "null", "definition a.c:1:5"), 0, "");
    expect(t, answering(t, "{\"uri\":\"jar:/x\",\"range\":" RANGE "}", "definition a.c:1:5"), 0,
           "jar:/x:1:5\n");
    const char *links = ewt_format(
        t, "[{\"targetUri\":\"file://%s/a.c\",\"targetSelectionRange\":" RANGE "}]", t->dir);
    assert_members(t, expect_json(t, answering(t, links, "--json definition a.c:1:5"), 0),
                   ewt_format(t,
                              "{'locations':[{'path':'%s/a.c','line':1,'column':5,'end_line':1,"
                              "'end_column':6}]}",
                              t->dir));
    expect(t,
           answering(t,
                     "{\"contents\":[\"a\\\\b\\n\\u001b\",{\"language\":\"c\",\"value\":\"int\"}]}",
                     "hover a.c:1:5"),
           0, "a\\b\n\\x1b\n\nint\n");
    const char *pulled =
        answering(t, "{\"items\":[{\"range\":" RANGE ",\"severity\":2,\"message\":\"x\\ny\"}]}",
                  "diagnostics a.c");
    expect(t,
           ewt_format(t,
                      "export FAKE_INITIALIZE='{\"capabilities\":{\"diagnosticProvider\":{}}}'; %s",
                      pulled),
           0, ewt_format(t, "%s/a.c:1:5: warning: x\\ny\n", t->dir));
}

static void a_place_outside_the_file_is_an_error(void **state)
{
    ewt *t = *state;
    expect_error(t, answering(t, "null", "hover a.c:2:1"), 1, "last line is 1");
    expect_error(t, answering(t, "null", "hover a.c:1:8"), 1, "has 6 characters");
    expect_error(t, answering(t, "null", "hover b.c:1:1"), 1, "b.c");
}

static void a_server_that_fails_gives_one_clear_line(void **state)
{
    ewt *t = *state;
    expect_json_error(t, "touch a.c; ew --json lsp --server no-such-server hover a.c:1:1", 1,
                      "exec_not_found");
    expect_error(t, "ew lsp --server '\"$FAKE_SERVER\" crash' hover a.c:1:1", 1,
                 "status 3; its stderr ends: cannot load libparser.so");
    expect_json_error(t, FAKE "--json --timeout 0.1 diagnostics a.c", 1, "timed_out");
}

static void ctrl_c_leaves_no_server(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo up; touch a.c");
    ew_process *process = start(
        t, "exec ew lsp --server 'echo $$ > pid; echo > up; exec \"$FAKE_SERVER\"' hover a.c:1:1");
    ewt_sh(t, "cat up");
    ewt_ok(t, ew_process_signal(process, SIGINT, EW_SIGNAL_ROOT, NULL));
    ew_op *end = ewt_ok(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    assert_int_equal(ew_op_status(end)->exit_code, 130);
    assert_true(is_gone(t, "pid"));
}

static void references_waits_for_the_index(void **state)
{
    ewt *t = *state;
    const char *found = "{\"uri\":\"jar:/x\",\"range\":" RANGE "}";
    expect(t, answering(t, found, "--server \"$FAKE_SERVER indexing\" references a.c:1:5"), 0,
           "jar:/x:1:5\n");
    expect_json_error(t,
                      answering(t, found,
                                "--server \"$FAKE_SERVER indexing-for-ever\" --json "
                                "--timeout 0.3 references a.c:1:5"),
                      1, "timed_out");
}

static void a_bom_in_another_file_is_no_column_whether_or_not_the_server_counts_it(void **state)
{
    ewt *t = *state;
    ewt_put(t, "b.h", "\xef\xbb\xbfint twice(int);\n");
    ewt_put(t, "b.c", "#include \"b.h\"\nint b(void) { return twice(1); }\n");
    const char *place = ewt_format(t, "%s/b.h:1:5\n", t->dir);
    expect(t, CLANGD "definition b.c:2:22", 0, place);
    const char *uncounted =
        ewt_format(t, "{\"uri\":\"file://%s/b.h\",\"range\":" RANGE "}", t->dir);
    expect(t, answering(t, uncounted, "definition a.c:1:5"), 0, place);
}

static void an_empty_first_publish_is_not_taken_for_a_clean_file(void **state)
{
    ewt *t = *state;
    const char *found = "[{\"range\":" RANGE ",\"message\":\"broken\"}]";
    const char *rest = "--server \"$FAKE_SERVER hasty\" --json --quiet-for 1 diagnostics a.c";
    const json_t *answer = expect_json(t, answering(t, found, rest), 0);
    assert_members(t, answer, "{'basis':'quiet'}");
    assert_int_equal(json_array_size(json_object_get(answer, "diagnostics")), 1);
}

static void an_answer_given_during_announced_work_is_asked_for_again(void **state)
{
    ewt *t = *state;
    const char *found = "{\"uri\":\"jar:/x\",\"range\":" RANGE "}";
    expect(t, answering(t, found, "--server \"$FAKE_SERVER loading\" definition a.c:1:5"), 0,
           "jar:/x:1:5\n");
}

static void symbols_are_listed_at_their_names(void **state)
{
    ewt *t = *state;
    const char *path =
        ewt_put(t, "s.c", "/*\xf0\x9f\x98\x80*/ struct point { int x; };\nint f(void);\n");
    expect(t, CLANGD "symbols s.c", 0,
           ewt_format(t, "%s:1:14: class point\n%s:1:26: field x in point\n%s:2:5: function f\n",
                      path, path, path));
    const char *flat =
        "[{\"name\":\"a\",\"kind\":13,\"containerName\":\"m\",\"location\":{\"range\":" RANGE "}}]";
    assert_members(t, expect_json(t, answering(t, flat, "--json symbols a.c"), 0),
                   ewt_format(t,
                              "{'symbols':[{'path':'%s/a.c','line':1,'column':5,'end_line':1,"
                              "'end_column':6,'kind':'variable','name':'a','container':'m'}]}",
                              t->dir));
}

static void rename_changes_every_file_as_it_is_stored(void **state)
{
    ewt *t = *state;
    ewt_put(t, "t.h", "\xef\xbb\xbfint twice(int n);\r\n");
    ewt_put(t, "a.c",
            "#include \"t.h\"\n/*\xf0\x9f\x98\x80*/ int twice(int n) { return 2 * n; }\n");
    ewt_put(t, "b.c", "#include \"t.h\"\nint four(void) { return twice(2); }\n");
    ewt_put(t, "compile_commands.json",
            ewt_format(t,
                       "[{\"directory\":\"%s\",\"file\":\"a.c\",\"command\":\"cc -c a.c\"},"
                       "{\"directory\":\"%s\",\"file\":\"b.c\",\"command\":\"cc -c b.c\"}]",
                       t->dir, t->dir));
    const json_t *answer = expect_json(t, "ew --json lsp --server clangd rename a.c:2:11 dbl", 0);
    assert_int_equal(json_array_size(json_object_get(answer, "files")), 3);
    ewt_assert_contains(text_of(answer, "diff"), "+int four(void) { return dbl(2); }");
    assert_string_equal(ewt_get(t, "t.h", NULL), "\xef\xbb\xbfint dbl(int n);\r\n");
    ewt_assert_contains(ewt_get(t, "a.c", NULL), "*/ int dbl(int n)");
}

static void rename_can_be_previewed_and_says_when_there_is_nothing_to_do(void **state)
{
    ewt *t = *state;
    const char *edit = ewt_format(
        t, "{\"changes\":{\"file://%s/a.c\":[{\"range\":" RANGE ",\"newText\":\"b\"}]}}", t->dir);
    ewt_assert_contains(shell(t, answering(t, edit, "rename --dry-run a.c:1:5 b")).out,
                        "-int a;\n+int b;\n");
    assert_string_equal(ewt_get(t, "a.c", NULL), "int a;\n");
    expect(t, answering(t, edit, "rename a.c:1:5 b; cat a.c"), 0, "modified a.c\nint b;\n");
    expect_error(t, answering(t, "null", "rename a.c:1:1 b"), 1, "nothing to rename");
    expect_error(t, answering(t, "null", "rename a.c:1:5"), 2, "new name");
}

EWT_GROUP(world_lsp, EWT_TEST(clangd_answers_in_characters_counted_from_1),
          EWT_TEST(every_shape_of_answer_is_understood),
          EWT_TEST(a_place_outside_the_file_is_an_error),
          EWT_TEST(a_server_that_fails_gives_one_clear_line), EWT_TEST(ctrl_c_leaves_no_server),
          EWT_TEST(references_waits_for_the_index),
          EWT_TEST(rename_changes_every_file_as_it_is_stored),
          EWT_TEST(rename_can_be_previewed_and_says_when_there_is_nothing_to_do),
          EWT_TEST(an_empty_first_publish_is_not_taken_for_a_clean_file),
          EWT_TEST(an_answer_given_during_announced_work_is_asked_for_again),
          EWT_TEST(symbols_are_listed_at_their_names),
          EWT_TEST(a_bom_in_another_file_is_no_column_whether_or_not_the_server_counts_it));
