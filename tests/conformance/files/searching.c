/* ew_fs_search. */
#include "matches.h"

static ewt *searching(void **state)
{
    ewt_need(*state, "search");
    return *state;
}

static void a_match_has_its_line_column_and_ranges(void **state)
{
    ewt *t = searching(state);
    ewt_put(t, "d/f", "one\n\xc3\xa9 two twoo\n");
    const ew_matches *found = MATCHES(t, .pattern = "two+");
    assert_int_equal(found->count, 1);
    assert_false(found->truncated);
    const ew_match *match = found->matches[0];
    assert_string_equal(match->path, "d/f");
    assert_int_equal(match->line, 2);
    assert_int_equal(match->column, 4);
    assert_string_equal(match->text, "\xc3\xa9 two twoo");
    assert_int_equal(match->range_count, 2);
    assert_int_equal(match->ranges[1]->start, 7);
    assert_int_equal(match->ranges[1]->end, 11);
    assert_int_equal(MATCHES(t, .pattern = "three")->count, 0);
}

static void a_pattern_may_be_literal_caseless_or_a_word(void **state)
{
    ewt *t = searching(state);
    ewt_put(t, "f",
            "a.b --x\naxb\n\xc3\x9c"
            "BER\n\xc3\xbc"
            "berall\n\xe2\x84\xaa"
            "elvin");
    assert_string_equal(SEARCHED(t, .pattern = "a.b", .literal = 1), "f:1:1:a.b --x\n");
    assert_string_equal(SEARCHED(t, .pattern = "--x", .word = 1), "f:1:5:a.b --x\n");
    assert_string_equal(SEARCHED(t,
                                 .pattern = "\xc3\xbc"
                                            "ber",
                                 .ignore_case = 1, .word = 1),
                        "f:3:1:\xc3\x9c"
                        "BER\n");
    assert_string_equal(SEARCHED(t, .pattern = "berall", .word = 1), "");
    assert_string_equal(SEARCHED(t, .pattern = "KELVIN", .ignore_case = 1, .counts = 1), "f:1\n");
}

static void files_as_people_save_them_give_the_same_matches(void **state)
{
    ewt *t = searching(state);
    const char *const *forms =
        EWT_LIST("cat", "sed 's/$/\\r/'", "tr '\\n' '\\r'", "(printf '\\357\\273\\277'; cat)",
                 "(printf '\\377\\376'; sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16LE)",
                 "(printf '\\376\\377'; iconv -f UTF-8 -t UTF-16BE)");
    for (; *forms; forms++) {
        ewt_sh(t, "printf 'caf\\303\\251\\nend\\n\\nlast\\n' | %s > f", *forms);
        assert_string_equal(SEARCHED(t, .pattern = "^caf.$|^$", .after = 1),
                            "f:1:1:caf\xc3\xa9\nf-2-end\nf:3:1:\nf-4-last\n");
        assert_string_equal(SEARCHED(t, .pattern = "d\\n\\nla", .multiline = 1),
                            "f:2:3:end\n\nlast\n");
    }
    ewt_put(t, "f", "unix\ndos\r\n");
    assert_string_equal(SEARCHED(t, .pattern = "\\r$"), "f:2:4:dos\r\n");
}

static void a_stray_byte_hides_no_match(void **state)
{
    ewt *t = searching(state);
    ewt_put(t, "f", "\xff\ncaf\xe9 noir\n");
    for (const char *const *pattern = EWT_LIST("caf", "caf.*noir", "c\\w+\\S n", "^c[^x]+$");
         *pattern; pattern++)
        assert_string_equal(SEARCHED(t, .pattern = *pattern), "f:2:1:caf\xe9 noir\n");
}

static void binary_files_and_fifos_are_skipped_and_never_in_silence_if_named(void **state)
{
    ewt *t = searching(state);
    ewt_sh(t, "printf 'x\\n\\0' > binary; mkfifo fifo; echo x > text; echo text > .ignore");
    assert_string_equal(SEARCHED(t, .pattern = "x"), "");
    assert_string_equal(SEARCHED(t, .pattern = "x", .paths = EWT_LIST("text", "binary", "missing")),
                        "text:1:1:x\n!binary\n!missing\n");
    ASSERT_REFUSED(t, FS_SEARCH(t, .pattern = "x", .paths = EWT_LIST("fifo")), EW_NOT_REGULAR,
                   "FIFO");
    ewt_fails(t, FS_SEARCH(t, .pattern = "x", .paths = EWT_LIST("missing")), EW_NOT_FOUND);
}

static void a_minified_line_is_cut_around_its_match(void **state)
{
    ewt *t = searching(state);
    ewt_sh(t, "e() { yes \"$(printf '\\303\\251')\" | head -n 50000 | tr -d '\\n'; };"
              "(e; printf needle; e; echo; e) > f");
    const ew_match *match = MATCHES(t, .pattern = "needle", .after = 1)->matches[0];
    assert_int_equal(match->column, 100001);
    assert_in_range(match->length, 1000, 1024);
    assert_true(match->cut_before && match->cut_after && match->after[0]->cut_after);
    assert_memory_equal(match->text, "\xc3\xa9", 2);
    assert_string_equal(match->text + match->length - 2, "\xc3\xa9");
    assert_memory_equal(match->text + match->ranges[0]->start, "needle", 6);
    assert_int_equal(match->after[0]->length, 1024);
}

static void pages_join_up_with_no_line_given_twice(void **state)
{
    ewt *t = searching(state);
    ewt_sh(t,
           "printf 'x\\n2\\nx\\nx\\n5\\n6\\n7\\n8\\nx\\n' > a; echo x > b; touch -d 2001-01-01 a");
    const char *a = "a:1:1:x\na-2-2\na:3:1:x\na:4:1:x\na-5-5\na-7-7\na-8-8\na:9:1:x\n";
    for (uint32_t size = 1; size <= 5; size += 2) {
        assert_string_equal(
            SEARCHED(t, .pattern = "x", .before = 2, .after = 1, .max_matches = size),
            ewt_format(t, "%sb:1:1:x\n", a));
        assert_string_equal(SEARCHED(t, .pattern = "x", .before = 2, .after = 1,
                                     .max_matches = size, .sort = EW_SORT_MTIME),
                            ewt_format(t, "b:1:1:x\n%s", a));
    }
    assert_string_equal(SEARCHED(t, .pattern = "x", .counts = 1, .max_bytes = 1), "a:4\nb:1\n");
    assert_string_equal(
        SEARCHED(t, .pattern = "x", .files_only = 1, .max_matches = 1, .paths = EWT_LIST("b", "a")),
        "b:1:1:x\na:1:1:x\n");
}

static void a_bad_pattern_gets_its_position_and_cause(void **state)
{
    ewt *t = searching(state);
    ASSERT_REFUSED(t, FS_SEARCH(t, .pattern = "ab)c", .word = 1), EW_INVALID,
                   "offset 2: unmatched closing parenthesis");
    ASSERT_REFUSED(t, FS_SEARCH(t, .pattern = "a\\nb"), EW_INVALID, "multiline");
    ASSERT_REFUSED(t, FS_SEARCH(t, .pattern = "a", .after = 1001), EW_INVALID, "1000");
}

static void endless_backtracking_stops_at_a_limit_and_names_the_file(void **state)
{
    ewt *t = searching(state);
    ewt_put(t, "bad", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!\n");
    ewt_put(t, "good", "aaa\n");
    const ew_matches *found = MATCHES(t, .pattern = "^(a+)+(?![a!])");
    assert_int_equal(found->count, 1);
    assert_int_equal(found->problem_count, 1);
    assert_int_equal(found->problems[0]->code, EW_LIMIT);
    assert_string_equal(found->problems[0]->path, "bad");
    ewt_assert_contains(found->problems[0]->message, "10 million");
}

static void a_search_that_would_take_hours_meets_its_deadline(void **state)
{
    ewt *t = searching(state);
    ewt_sh(t, "yes 'aaaaaaaaaaaaaaaaaaaa!' | head -n 100000 > f");
    const ew_search_args *args = EW_ARGS(ew_search_args, .pattern = "(a+)+(?![a!])", .cwd = t->dir);
    ewt_fails(t, ew_fs_search(t->world, args, ewt_token(t, 100)), EW_TIMED_OUT);
}

EWT_GROUP(files_searching, EWT_TEST(a_match_has_its_line_column_and_ranges),
          EWT_TEST(a_pattern_may_be_literal_caseless_or_a_word),
          EWT_TEST(files_as_people_save_them_give_the_same_matches),
          EWT_TEST(a_stray_byte_hides_no_match),
          EWT_TEST(binary_files_and_fifos_are_skipped_and_never_in_silence_if_named),
          EWT_TEST(a_minified_line_is_cut_around_its_match),
          EWT_TEST(pages_join_up_with_no_line_given_twice),
          EWT_TEST(a_bad_pattern_gets_its_position_and_cause),
          EWT_TEST(endless_backtracking_stops_at_a_limit_and_names_the_file),
          EWT_TEST(a_search_that_would_take_hours_meets_its_deadline));
