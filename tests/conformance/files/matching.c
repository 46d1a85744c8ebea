/* Edits by hunks and by ranges, and what is said when a text is not found. */
#include "changes.h"

#define EDIT_F(t, ...) APPLY(t, CHANGE(EDIT, "f", __VA_ARGS__))
#define RANGE(a, b, c, d, text)                                                                    \
    EW_ARGS(ew_range_edit, .start_line = (a), .start_column = (b), .end_line = (c),                \
            .end_column = (d), .new_text = (text))
#define RANGES(...) .ranges = ((const ew_range_edit *const[]){__VA_ARGS__, NULL})
#define OPEN "\\ No newline at end of file\n"

static void a_hunk_matches_as_closely_as_it_can_and_keeps_the_files_own_bytes(void **state)
{
    ewt *t = *state;
    const struct {
        const char *file, *hunk, *result;
        ew_looseness match;
    } cases[] = {
        {"a \nb\na\nb\n", " a\n-b\n+x\n", "a \nb\na\nx\n", EW_MATCH_EXACT},
        {" a\nb\na \nb\n", " a\n-b\n+x\n", " a\nb\na \nx\n", EW_MATCH_TRAILING_SPACE},
        {"\ta\nb\n", "     a\n-b\n+x\n", "\ta\nx\n", EW_MATCH_SURROUNDING_SPACE},
        {"“a” – b\xc2\xa0’\nb\n", " \"a\" - b '\n-b\n+x\n", "“a” – b\xc2\xa0’\nx\n",
         EW_MATCH_TYPOGRAPHY},
        {"a\r\nb\r\n", " a\n-b\n+x\n+y\n", "a\r\nx\r\ny\r\n", EW_MATCH_EXACT},
        {"a\nb\n", " a\r\n-b\r\n+x\r\n", "a\nx\n", EW_MATCH_EXACT},
        {"a\r\nb\nc\r\n", " a\n-b\n-c\n+x\n+y\n", "a\r\nx\ny\r\n", EW_MATCH_EXACT},
        {"a\nb\n", "-a\n-b\n+a\r\n+b\r\n", "a\r\nb\r\n", EW_MATCH_EXACT},
        {"a\rb\r", " a\n-b\n+x\n", "a\rx\r", EW_MATCH_EXACT},
        {"a\r\nb", " b\n+c\n", "a\r\nb\r\nc", EW_MATCH_EXACT},
        {"a\nb", "-b\n+x\n", "a\nx", EW_MATCH_EXACT},
        {"b\nb", "-b\n" OPEN "+b\n", "b\nb\n", EW_MATCH_EXACT},
        {"a\n", "-a\n+x\n" OPEN, "x", EW_MATCH_EXACT},
        {"", "+a\n", "a\n", EW_MATCH_EXACT},
        {"\xef\xbb\xbfq\n", "-q\n+x\n", "\xef\xbb\xbfx\n", EW_MATCH_EXACT},
        {"\xef\xbb\xbfq\n", "-\xef\xbb\xbfq\n+x\n", "x\n", EW_MATCH_EXACT},
        {"gr\xfcn\nb\n", " gr\xfcn\n-b\n+\xe4\n", "gr\xfcn\n\xe4\n", EW_MATCH_EXACT},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ewt_put_bytes(t, "f", cases[i].file, strlen(cases[i].file));
        const ew_applied *applied = APPLIED(t, EDIT_F(t, HUNKS(HUNK(cases[i].hunk, .line = 0))));
        assert_string_equal(ewt_get(t, "f", NULL), cases[i].result);
        assert_int_equal(applied->files[0]->match, cases[i].match);
    }
}

static void hunks_keep_a_files_encoding_and_never_mix_two(void **state)
{
    ewt *t = *state;
    ewt_put_bytes(t, "f", BYTES("\xff\xfex\0\r\0\n\0"));
    ewt_ok(t, EDIT_F(t, HUNKS(HUNK(" x\n+ü\n", .line = 1))));
    ASSERT_FILE(t, "f", "\xff\xfex\0\r\0\n\0\xfc\0\r\0\n\0");
    ewt_put_bytes(t, "f", BYTES("gr\xfcn\nb\n"));
    ASSERT_REFUSED(t, EDIT_F(t, HUNKS(HUNK("-b\n+ä\n", .line = 0))), EW_NOT_TEXT,
                   "name its encoding");
    ewt_ok(t, EDIT_F(t, HUNKS(HUNK(" grün\n-b\n+ä\n", .line = 0)), .encoding = "ISO-8859-1"));
    ASSERT_FILE(t, "f", "gr\xfcn\n\xe4\n");
    ewt_put(t, "f", "grün\nb\n");
    ewt_fails(t, EDIT_F(t, HUNKS(HUNK("-b\n+\xe4\n", .line = 0))), EW_NOT_TEXT);
    ewt_ok(t, EDIT_F(t, HUNKS(HUNK("-b\n+\xe4\n", .line = 0)), .binary = 1));
    ASSERT_FILE(t, "f", "grün\n\xe4\n");
}

static void a_line_number_an_anchor_or_the_order_chooses_between_equal_places(void **state)
{
    ewt *t = *state;
    const char *file = "class A:\n def run():\n  x\nclass B(A):\n def run():\n  x\n";
    const char *change = "-  x\n+  y\n";
    const ew_hunk *const choosing[] = {
        HUNK(change, .line = 5),
        HUNK(change, .line = 900),
        HUNK(change, .at_end = 1),
        HUNK(change, .anchors = EWT_LIST("class B")),
        HUNK(change, .anchors = EWT_LIST("class B(A):", "def run():")),
    };
    for (size_t i = 0; i < sizeof choosing / sizeof *choosing; i++) {
        ewt_put(t, "f", file);
        ewt_ok(t, EDIT_F(t, HUNKS(choosing[i])));
        ASSERT_FILE(t, "f", "class A:\n def run():\n  x\nclass B(A):\n def run():\n  y\n");
    }
    ewt_put(t, "f", file);
    ASSERT_REFUSED(t, EDIT_F(t, HUNKS(HUNK(change, .line = 0))), EW_AMBIGUOUS,
                   "line 3 and at line 6");
    ewt_fails(t, EDIT_F(t, HUNKS(HUNK(change, .anchors = EWT_LIST("def run():")))), EW_AMBIGUOUS);
    ASSERT_REFUSED(
        t,
        EDIT_F(t, HUNKS(HUNK(change, .line = 3), HUNK(change, .line = 3), HUNK(change, .line = 3))),
        EW_AMBIGUOUS, "overlap");
    ewt_ok(t, EDIT_F(t, HUNKS(HUNK("+ new\n", .anchors = EWT_LIST("class A:")),
                              HUNK("-  x\n+  1\n", .anchors = EWT_LIST("class A:")),
                              HUNK("-  x\n+  2\n", .line = 0))));
    ASSERT_FILE(t, "f", "class A:\n new\n def run():\n  1\nclass B(A):\n def run():\n  2\n");
    ewt_put(t, "f", "x\n-\nx\n");
    ewt_fails(t, EDIT_F(t, HUNKS(HUNK("-x\n", .line = 2))), EW_AMBIGUOUS);
}

static void ranges_count_columns_in_each_unit(void **state)
{
    ewt *t = *state;
    const uint64_t starts[] = {[EW_COLUMN_UTF16] = 3, [EW_COLUMN_UTF8] = 6, [EW_COLUMN_UTF32] = 2};
    for (uint32_t unit = 0; unit < 3; unit++) {
        ewt_put(t, "f", "\xef\xbb\xbfz\r\né😀old\r\nend");
        ewt_ok(t, EDIT_F(t, .unit = unit,
                         RANGES(RANGE(9, 0, 9, 0, "!"), RANGE(1, starts[unit], 1, 99, "new\nline"),
                                RANGE(0, 0, 0, 1, NULL), RANGE(0, 0, 0, 0, "1"),
                                RANGE(0, 0, 0, 0, "2"))));
        ASSERT_FILE(t, "f",
                    "\xef\xbb\xbf"
                    "12\r\né😀new\r\nline\r\nend!");
    }
    ASSERT_REFUSED(t, EDIT_F(t, RANGES(RANGE(0, 0, 1, 1, ""), RANGE(1, 0, 1, 2, ""))), EW_AMBIGUOUS,
                   "overlap");
    ewt_fails(t, EDIT_F(t, RANGES(RANGE(1, 0, 0, 0, ""))), EW_INVALID);
}

static const char program[] = "int main(void)\n{\n\tputs(\"cafe\xcc\x81 au lait\");\n"
                              "\tint total = 1;\t/* so far */\n\treturn\xc2\xa0total;\n}\n";

static void an_edit_that_does_not_match_shows_the_first_difference(void **state)
{
    ewt *t = *state;
    const char *const cases[][3] = {
        {"    int total = 1;", "x",
         "line 4, column 1 the file has a tab where the old text has 4 spaces: `<TAB>int total"},
        {"return total;", "x",
         "line 5, column 8 the file has a non-breaking space (U+00A0) where the old text has a "
         "space"},
        {"puts(\"café au lait\");", "x",
         "has a decomposed 'e\xcc\x81' (U+0065 U+0301) where the old text has 'é' (U+00E9)"},
        {"main(void)\n{\n\tint total = 1;\t/* so far */\n", "x",
         "starts at line 1, and at line 3, column 2 the file has 'p'"},
        {"int total = 0;", "int total = 1;", "there already, at line 4"},
        {"quite another thing", "x", "nothing like it"},
    };
    ewt_put(t, "f", program);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_REFUSED(t, EDIT_F(t, REPLACING(cases[i][0], cases[i][1])), EW_NO_MATCH, cases[i][2]);
        ASSERT_REFUSED(t, FS_EDIT(t, .path = "f", .old_text = cases[i][0], .new_text = cases[i][1]),
                       EW_NO_MATCH, cases[i][2]);
    }
}

static void a_hunk_that_does_not_match_says_why(void **state)
{
    ewt *t = *state;
    const struct {
        const ew_hunk *hunk;
        const char *hint;
    } cases[] = {
        {HUNK("-  int total = 1; /* so far */\n", .line = 0),
         "line 4, column 16 the file has a tab where the hunk has a space"},
        {HUNK(" {\n-  puts(\"café au lait\");\n", .line = 0),
         "line 3, column 11 the file has a decomposed"},
        {HUNK("-int main()\n+int main(void)\n {\n", .line = 1), "there already, at line 1"},
        {HUNK(" int main(void)\n+{\n+\tputs(\"cafe\xcc\x81 au lait\");\n", .line = 1),
         "there already"},
        {HUNK("-{\n", .at_end = 1), "at line 2, but the hunk says that they end the file"},
        {HUNK("-{\n", .anchors = EWT_LIST("int total")), "at line 2, before its anchor"},
        {HUNK("-{\n", .anchors = EWT_LIST("int main(int)")),
         "the file has 'v' where the anchor has 'i'"},
        {HUNK(" \treturn total;\n-}\n \n", .line = 5),
         "the file has its end where the hunk has the end of the line"},
        {HUNK("+x\n", .line = 9), "only 6 lines"},
    };
    ewt_put(t, "f", program);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_REFUSED(t, EDIT_F(t, HUNKS(cases[i].hunk)), EW_NO_MATCH, cases[i].hint);
    ASSERT_REFUSED(t, EDIT_F(t, HUNKS(HUNK("-}\n", .line = 0), HUNK("-{\n", .line = 0))),
                   EW_NO_MATCH,
                   "hunk 2 of 2 was not found; its lines are at line 2, before the hunk ahead");
    ewt_fails(t, EDIT_F(t, HUNKS(HUNK("}\n", .line = 0))), EW_INVALID);
}

EWT_GROUP(files_matching,
          EWT_TEST(a_hunk_matches_as_closely_as_it_can_and_keeps_the_files_own_bytes),
          EWT_TEST(hunks_keep_a_files_encoding_and_never_mix_two),
          EWT_TEST(a_line_number_an_anchor_or_the_order_chooses_between_equal_places),
          EWT_TEST(ranges_count_columns_in_each_unit),
          EWT_TEST(an_edit_that_does_not_match_shows_the_first_difference),
          EWT_TEST(a_hunk_that_does_not_match_says_why));
