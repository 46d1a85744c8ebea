/* Paths as text. */
#include "harness.h"

#include <string.h>

static void a_uri_is_decoded_once_in_either_case_with_plus_literal(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"file:///a%20b+c", "/a b+c"}, {"file:///%2541", "/%41"}, {"file:///%c3%BC", "/\xc3\xbc"},
        {"FILE://LocalHost/a", "/a"},  {"file:/a#line", "/a"},    {"file:///a%3Fb?query", "/a?b"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char path[32];
        assert_int_equal(ew_uri_to_path(cases[i][0], path, sizeof path), strlen(cases[i][1]));
        assert_string_equal(path, cases[i][1]);
    }
}

static void what_is_no_local_path_is_refused(void **state)
{
    (void)state;
    char out[32];
    for (const char *const *uri =
             EWT_LIST("", "/a", "http:///a", "file:a", "file://", "file://host/a", "file:///a%",
                      "file:///a%zz", "file:///a%00b");
         *uri; uri++) {
        assert_int_equal(ew_uri_to_path(*uri, out, sizeof out), 0);
        assert_string_equal(out, "");
    }
    assert_int_equal(ew_uri_to_path(NULL, out, sizeof out), 0);
    assert_int_equal(ew_path_to_uri("relative", out, sizeof out), 0);
}

static void a_short_buffer_gets_the_start_and_the_whole_length(void **state)
{
    (void)state;
    const char whole[] = "file:///a%20b";
    assert_int_equal(ew_path_to_uri("/a b", NULL, 0), strlen(whole));
    for (size_t capacity = 1; capacity <= sizeof whole; capacity++) {
        char uri[sizeof whole + 1];
        memset(uri, '*', sizeof uri);
        assert_int_equal(ew_path_to_uri("/a b", uri, capacity), strlen(whole));
        assert_int_equal(strlen(uri), capacity - 1);
        assert_memory_equal(uri, whole, capacity - 1);
        assert_int_equal(uri[capacity], '*');
    }
}

static void containment_compares_whole_components(void **state)
{
    (void)state;
    assert_true(ew_path_contains("/work", "/work"));
    assert_true(ew_path_contains("/work/", "/work/a"));
    assert_true(ew_path_contains("/", "/"));
    assert_true(ew_path_contains("/", "/work"));
    assert_false(ew_path_contains("/work", "/workshop"));
    assert_false(ew_path_contains("/work/a", "/work"));
    assert_false(ew_path_contains("", "/work"));
    assert_false(ew_path_contains("/", ""));
}

EWT_MAIN(EWT_TEST(a_uri_is_decoded_once_in_either_case_with_plus_literal),
         EWT_TEST(what_is_no_local_path_is_refused),
         EWT_TEST(a_short_buffer_gets_the_start_and_the_whole_length),
         EWT_TEST(containment_compares_whole_components))
