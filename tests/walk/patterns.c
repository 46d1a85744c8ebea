/* Globs, lists of patterns and git's config syntax, with no files. */
#include "harness.h"

#include "machine/walk/git.h"
#include "util/glob.h"

#include <errno.h>

static void globs_match_as_in_git(void **state)
{
    (void)state;
    static const struct {
        const char *glob;
        const char *text;
        bool matches;
    } cases[] = {
        {"*.c", "a.c", true},        {"*.c", "d/a.c", false},
        {"*", ".a", true},           {"a?c", "abc", true},
        {"a?c", "a/c", false},       {"a*b*c", "abbbc", true},
        {"**/a", "a", true},         {"**/a", "x/y/a", true},
        {"**/a", "xa", false},       {"a/**", "a/x/y", true},
        {"a/**", "a", false},        {"a/**/b", "a/b", true},
        {"a/**/b", "a/x/y/b", true}, {"a/**/b", "a/xb", false},
        {"a**b", "a/b", false},      {"**/a*/b", "ax/c/ay/b", true},
        {"*/*/c", "a/b/x/c", false}, {"[a-c]", "b", true},
        {"[!a-c]", "b", false},      {"[^a-c]", "d", true},
        {"a[!x]b", "a/b", false},    {"[]]", "]", true},
        {"[a-]", "-", true},         {"[[:digit:]x]", "7", true},
        {"[[:nope:]]", "n", false},  {"[a", "[a", false},
        {"\\*", "*", true},          {"\\*", "a", false},
        {"a\\", "a\\", false},       {"{a,b}", "{a,b}", true},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (ewi_glob_match(cases[i].glob, cases[i].text, strlen(cases[i].text), false) !=
            cases[i].matches)
            fail_msg("%s against %s", cases[i].glob, cases[i].text);
    }
}

static void a_wildcard_takes_a_character_or_as_in_git_a_byte(void **state)
{
    (void)state;
    assert_true(ewi_glob_match("caf?", "caf\xc3\xa9", 5, true));
    assert_false(ewi_glob_match("caf?", "caf\xc3\xa9", 5, false));
    assert_false(ewi_glob_match("*??", "\xc3\xa9", 2, true));
    assert_true(ewi_glob_match("[\xc3\xa0-\xc3\xbf]", "\xc3\xa9", 2, true));
    assert_true(ewi_glob_match("caf?", "caf\xe9", 4, true));
}

static void many_stars_do_not_backtrack_without_end(void **state)
{
    ewt *t = *state;
    char *glob = ewt_alloc(t, 1000);
    char *text = ewt_alloc(t, 4000);
    for (char *at = glob; at < glob + 900;)
        at = stpcpy(at, "**/*a*a*/");
    stpcpy(strchr(glob, '\0'), "b");
    for (char *at = text; at < text + 3900;)
        at = stpcpy(at, "aaaaaaaaa/");
    assert_false(ewi_glob_match(glob, text, strlen(text), false));
}

static void a_malformed_glob_gets_its_position(void **state)
{
    (void)state;
    size_t at;
    assert_null(ewi_glob_check("src/**/*.{c,[hH]}", &at));
    ewt_assert_contains(ewi_glob_check("ab[cd", &at), "class");
    assert_int_equal(at, 2);
    ewt_assert_contains(ewi_glob_check("{a}x{b,{c}", &at), "never closed");
    assert_int_equal(at, 4);
    ewt_assert_contains(ewi_glob_check("a\\", &at), "backslash");
}

static ewi_verdict verdict_on(const ewi_patterns *patterns, const char *path, bool is_directory)
{
    ewi_subject subject = ewi_subject_of(path, strlen(path), is_directory);
    return ewi_patterns_match(patterns, &subject, 0);
}

static void braces_nest_and_have_a_limit(void **state)
{
    (void)state;
    ewi_patterns globs = {0};
    assert_int_equal(ewi_patterns_add_glob(&globs, "{src/*.{c,h},*.md,x[,}]{,y}}", ""), 0);
    const char *const *yes = EWT_LIST("src/a.c", "src/a.h", "docs/a.md", "x,", "d/x}y");
    for (; *yes; yes++)
        assert_int_equal(verdict_on(&globs, *yes, false), EWI_MATCHED);
    assert_int_equal(verdict_on(&globs, "lib/src/a.c", false), EWI_UNMATCHED);
    assert_int_equal(
        ewi_patterns_add_glob(&globs, "{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b,c,d}{a,b}", ""),
        E2BIG);
    ewi_patterns_free(&globs);
}

static void an_ignore_file_may_have_a_bom_crlf_comments_and_escapes(void **state)
{
    (void)state;
    static const char text[] = "\xEF\xBB\xBF*.log\r\n# *.c\r\n\r\n!keep.log\r\nout/  \r\n"
                               "\\#a\r\n\\!b\r\nspace\\ \r\n/top";
    ewi_patterns rules = {0};
    assert_true(ewi_patterns_parse(&rules, text, sizeof text - 1));
    for (const char *const *path = EWT_LIST("d/a.log", "#a", "!b", "space ", "top"); *path; path++)
        assert_int_equal(verdict_on(&rules, *path, false), EWI_MATCHED);
    for (const char *const *path = EWT_LIST("# a.c", "out", "space", "d/top"); *path; path++)
        assert_int_equal(verdict_on(&rules, *path, false), EWI_UNMATCHED);
    assert_int_equal(verdict_on(&rules, "d/keep.log", false), EWI_MATCHED_NEGATED);
    assert_int_equal(verdict_on(&rules, "d/out", true), EWI_MATCHED);
    ewi_patterns_free(&rules);
}

static void git_settings_lose_their_quotes_and_comments(void **state)
{
    (void)state;
    char text[] =
        "; x = 1\r\n[core]\r\n\tbare\r\n\tone = a b  # c\r\n[include] two=\"a# \"\\\n\\\\z";
    char *at = text;
    const char *section = "";
    const char *key;
    const char *value;
    assert_true(ewi_git_next_setting(&at, &section, &key, &value));
    assert_string_equal(section, "core");
    assert_string_equal(key, "one");
    assert_string_equal(value, "a b");
    assert_true(ewi_git_next_setting(&at, &section, &key, &value));
    assert_string_equal(section, "include");
    assert_string_equal(value, "a# \\z");
    assert_false(ewi_git_next_setting(&at, &section, &key, &value));
}

EWT_MAIN(EWT_TEST(globs_match_as_in_git),
         EWT_TEST(a_wildcard_takes_a_character_or_as_in_git_a_byte),
         EWT_TEST(many_stars_do_not_backtrack_without_end),
         EWT_TEST(a_malformed_glob_gets_its_position), EWT_TEST(braces_nest_and_have_a_limit),
         EWT_TEST(an_ignore_file_may_have_a_bom_crlf_comments_and_escapes),
         EWT_TEST(git_settings_lose_their_quotes_and_comments))
