/* The parts that need no server: framing, JSON text and columns. */
#include "harness.h"
#include "tools/lsp/framing.h"
#include "util/json_text.h"

#include <string.h>

/* Messages as <...>, stray lines as (...), and a fatal finding as !. */
static void describe(const char *input, size_t step, ewi_buffer *out)
{
    ewi_lsp_framer framer = {.max_bytes = 10};
    ewi_lsp_found found = EWI_LSP_FOUND_NOTHING;
    assert_true(ewi_buffer_reserve(out, 0));
    for (size_t left = strlen(input); left && found < EWI_LSP_FOUND_BAD_LENGTH;) {
        ewi_lsp_bytes part = {input, left < step ? left : step};
        ewi_lsp_bytes piece;
        input += part.length;
        left -= part.length;
        while ((found = ewi_lsp_framer_next(&framer, &part, &piece)) == EWI_LSP_FOUND_MESSAGE ||
               found == EWI_LSP_FOUND_STRAY)
            assert_true(ewi_buffer_printf(out, found == EWI_LSP_FOUND_STRAY ? "(%.*s)" : "<%.*s>",
                                          (int)piece.length, piece.data));
    }
    assert_true(ewi_buffer_append_text(out, found == EWI_LSP_FOUND_NOTHING ? "" : "!"));
    ewi_lsp_framer_free(&framer);
}

static void framing_gives_the_same_at_every_split(void **state)
{
    static const char *const cases[][2] = {
        {"Content-Length: 2\r\n\r\n{}Content-Length: 3\r\n\r\n[\n]", "<{}><[\n]>"},
        {"content-length:2\n\n{}\r\n", "<{}>"},
        {"Content-Type: a\r\nContent-Length: 2\r\nX-Trace: b\r\n\r\n{}", "<{}>"},
        {"hello\n\nwarn: x\r\nContent-Length: 2\r\n\r\n{}bye\n", "(hello)(warn: x)<{}>(bye)"},
        {"50%...Content-Length: 2\r\n\r\n{}", "(50%...)<{}>"},
        {"sent Content-Length: 9\n\nContent-Length: 2\r\n\r\n{}", "(sent Content-Length: 9)<{}>"},
        {"Content-Length: 2\r\nanother thread\n\r\n{}", "(another thread)<{}>"},
        {"Content-Length: 0\r\n\r\n", "<>"},
        {"Content-Length: 10\r\n\r\n0123456789", "<0123456789>"},
        {"Content-Length: 11\r\n\r\n", "!"},
        {"Content-Length: 18446744073709551618\r\n\r\n{}", "!"},
        {"Content-Length: 2x\r\n", "!"},
        {"Content-Length:\r\n", "!"},
    };
    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (size_t step = 1; step <= strlen(cases[i][0]); step++) {
            ewi_buffer seen = {0};
            describe(cases[i][0], step, &seen);
            assert_string_equal(seen.data, cases[i][1]);
            ewi_buffer_free(&seen);
        }
    }
}

static void a_header_is_found_after_a_log_line_of_any_length(void **state)
{
    (void)state;
    for (int length = EWI_LSP_MAX_LINE - 100; length < EWI_LSP_MAX_LINE + 10; length++) {
        ewi_buffer input = {0};
        ewi_buffer seen = {0};
        assert_true(ewi_buffer_printf(&input, "%0*dContent-Length: 2\r\n\r\n{}", length, 0));
        describe(input.data, 1000, &seen);
        assert_string_equal(seen.data + seen.length - 6, "0)<{}>");
        ewi_buffer_free(&input);
        ewi_buffer_free(&seen);
    }
}

static ewi_jtext parse(const char *text)
{
    return ewi_jtext_parse(text, strlen(text));
}

static void only_well_formed_json_is_accepted(void **state)
{
    const char *const *good =
        EWT_LIST("0", " -1.5E+3 ", "[]", "{ }", "[[],{},[{}]]", "{\"a\" : [1, null]}", "\"\\/\"");
    const char *const *bad = EWT_LIST("", " ", "01", "1.", "-", "1e", "[1,]", "[,1]", "{\"a\"}",
                                      "{\"a\":1,}", "{1:2}", "[}", "[1 2]", "[[]", "[]]", "nul",
                                      "\"\n\"", "\"\\x\"", "\"\\u12\"", "\"a", "1 1");
    (void)state;
    for (; *good; good++)
        assert_non_null(parse(*good).data);
    for (; *bad; bad++)
        assert_null(parse(*bad).data);
}

static void json_may_nest_as_deep_as_the_limit_and_no_deeper(void **state)
{
    char text[2 * (EWI_JTEXT_MAX_DEPTH + 1)];
    (void)state;
    memset(text, '[', sizeof text / 2);
    memset(text + sizeof text / 2, ']', sizeof text / 2);
    assert_non_null(ewi_jtext_parse(text + 1, sizeof text - 2).data);
    assert_null(ewi_jtext_parse(text, sizeof text).data);
}

static void json_members_strings_and_integers_are_read(void **state)
{
    ewi_jtext object = parse("{\"x\":{\"n\":1},\"\\u006e\":-42,\"big\":9223372036854775808,"
                             "\"s\":\"\\ud83d\\ude00\\ud83d\\n\\u00E9\"}");
    ewi_buffer text = {0};
    int64_t number = 0;
    (void)state;
    assert_true(ewi_jtext_integer(ewi_jtext_get(object, "n"), &number));
    assert_int_equal(number, -42);
    assert_false(ewi_jtext_integer(ewi_jtext_get(object, "big"), &number));
    assert_null(ewi_jtext_get(object, "bi").data);
    assert_true(ewi_jtext_decode(ewi_jtext_get(object, "s"), &text));
    assert_string_equal(text.data, "\xf0\x9f\x98\x80\xef\xbf\xbd\n\xc3\xa9");
    ewi_buffer_free(&text);
}

static uint64_t column(uint64_t line, uint64_t at, ew_lsp_unit from, ew_lsp_unit to)
{
    static const char text[] = "a\r\nb\rc\n\xc3\xa9\xf0\x9f\x98\x80z\r\n";
    return ew_lsp_column(text, sizeof text - 1, line, at, from, to);
}

static void columns_convert_between_the_three_units(void **state)
{
    (void)state;
    assert_int_equal(column(3, 2, EW_LSP_UTF32, EW_LSP_UTF16), 3);
    assert_int_equal(column(3, 2, EW_LSP_UTF32, EW_LSP_UTF8), 6);
    assert_int_equal(column(3, 6, EW_LSP_UTF8, EW_LSP_UTF16), 3);
    assert_int_equal(column(3, 3, EW_LSP_UTF16, EW_LSP_UTF32), 2);
    assert_int_equal(column(3, 2, EW_LSP_UTF16, EW_LSP_UTF32), 1);
    assert_int_equal(column(3, 99, EW_LSP_UTF16, EW_LSP_UTF32), 3);
    assert_int_equal(column(9, 5, EW_LSP_UTF16, EW_LSP_UTF32), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(framing_gives_the_same_at_every_split),
        cmocka_unit_test(a_header_is_found_after_a_log_line_of_any_length),
        cmocka_unit_test(only_well_formed_json_is_accepted),
        cmocka_unit_test(json_may_nest_as_deep_as_the_limit_and_no_deeper),
        cmocka_unit_test(json_members_strings_and_integers_are_read),
        cmocka_unit_test(columns_convert_between_the_three_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
