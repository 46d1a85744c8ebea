/* What cursor moves and erasures do to plain and to rendered text. */
#include "harness.h"
#include "tools/shell/display.h"

#include <stdlib.h>
#include <string.h>

#define CSI "\033["
#define WIDE "\xE6\x97\xA5"

static void dispose(void *display)
{
    ewi_display_free(display);
    free(display);
}

/* Four rows of ten columns. */
static ewi_display *new_display(ewt *t, bool rendered, size_t limit)
{
    ewi_display *display = ewt_defer(t, calloc(1, sizeof *display), dispose);
    display->transcript = (ewi_transcript){.limit = limit, .rendered = rendered};
    assert_int_equal(ewi_screen_open(&display->screen, 4, 10), EW_OK);
    return display;
}

static void feed(ewi_display *display, const char *bytes)
{
    assert_true(ewi_display_add(display, bytes, strlen(bytes)));
}

static const char *end_command(ewt *t, ewi_display *display)
{
    assert_true(ewi_display_end_command(display));
    ewi_transcript_span text = ewi_transcript_unread(&display->transcript).tail;
    ewi_transcript_mark_read(&display->transcript);
    return ewt_format(t, "%.*s", (int)text.length, text.data);
}

static void check_cases(ewt *t, bool rendered, const char *const *cases)
{
    for (; *cases; cases += 2) {
        for (size_t cut = 0; cut <= strlen(cases[0]); cut++) {
            ewi_display *display = new_display(t, rendered, 1000);
            assert_true(ewi_display_add(display, cases[0], cut));
            feed(display, cases[0] + cut);
            assert_string_equal(end_command(t, display), cases[1]);
            ewt_drop(t, display);
        }
    }
}

static void plain_text_is_set_apart_where_the_cursor_moved(void **state)
{
    // clang-format off
    check_cases(*state, false, EWT_LIST(
        "1" CSI "3C2\r\n", "1   2\n",
        "10" CSI "2D50" CSI "2D100\r\n", "10\r50\r100\n",
        "10" CSI "G50" CSI "1G" CSI "K100", "10\r50\r100",
        "\033710\033850" CSI "u100", "10\r50\r100",
        "a" CSI "5Gb" CSI "6Gc", "a   bc",
        "a" CSI "2;1Hb" CSI "Ac" CSI "Ed\r\n" CSI "Ae", "a\nb\nc\nd\ne",
        "a" CSI "2D" CSI "2Cb" CSI "C\r\n", "ab\n",
        "a" CSI "99999999999999999999Cb", "a          b"));
    // clang-format on
}

static void rendered_text_is_what_is_left_to_see(void **state)
{
    // clang-format off
    check_cases(*state, true, EWT_LIST(
        "1" CSI "3C2\r\n", "1   2\n",
        "10" CSI "2D50" CSI "2D100\r\n", "100\n",
        "longer\rab\r\n", "abnger\n",
        "longer\r      \rab\r\nkept  \r\n", "ab\nkept  \n",
        "longer\r" CSI "Kab" CSI "K", "ab",
        "a 1\r\nb 1\r\n" CSI "2Aa 2\r\nb 2\r\nend", "a 2\nb 2\nend",
        "a\r\nb\r\nc" CSI "2K" CSI "A" CSI "2K" CSI "Gd\r\n", "a\nd\n",
        "a\r\nb\r\nc\r\n" CSI "2F" CSI "Jd", "a\nd",
        "n=\03371\03382" CSI "u3", "n=3",
        "b\bb_\bu", "bu",
        "a\tb\rxyz", "xyz     b",
        WIDE WIDE "c\rx", "x " WIDE "c",
        "e\xCC\x81" "a\r" CSI "Cb", "e\xCC\x81" "b",
        "abcd" CSI "3D" CSI "P" CSI "2@" CSI "2C" CSI "X", "a   d",
        "a\r\nb\r\nc" CSI "A" CSI "L" "x" CSI "B" CSI "M", "a\nx\nc",
        "1\r\n2\r\n3\r\n4\r\n5" CSI "H" CSI "2Jnew" CSI "2;2Hx", "1\nnew\n x",
        "a" CSI "?1049h" CSI "Hvim\r\n" CSI "?1049lb", "ab",
        "\0337" CSI "0;3r\0338a\r\n\0337" CSI "4;0f50%\0338b\r\n", "a\nb\n"));
    // clang-format on
}

static void a_rendered_line_stays_whole_and_moves_count_its_rows(void **state)
{
    // clang-format off
    check_cases(*state, true, EWT_LIST(
        "0123456789abc\r\n", "0123456789abc\n",
        "0123456789 10%\r0123456789 20%", "0123456789 20%",
        "0123456789 \rab", "0123456789ab",
        "0123456789" CSI "K\rx", "x123456789",
        "keep\r\n0123456789abc" CSI "2K" CSI "A" CSI "2K" CSI "Gnew\r\n", "keep\nnew\n",
        "keep\r\n0123456789abc\r\n" CSI "2A" CSI "Jnew", "keep\nnew"));
    // clang-format on
}

static void a_command_cannot_change_what_an_earlier_one_printed(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, true, 1000);
    feed(display, "one\r\ntwo");
    end_command(t, display);
    feed(display, CSI "5A\r" CSI "2Jthree");
    assert_string_equal(end_command(t, display), "three");
    assert_string_equal(display->transcript.text.data, "one\ntwothree");
}

/* With no line too wide and none scrolled away, the text is the emulator's screen. */
static void rendered_text_agrees_with_the_screen(void **state)
{
    static const char *const pieces[] = {
        "a",      "bc",       "\b",    CSI "A", CSI "2D", CSI "K",  CSI "2K",   CSI "J",
        CSI "3G", CSI "3;2H", CSI "H", CSI "P", CSI "X",  CSI "1K", CSI "2;4H", "\r"};
    ewt *t = *state;
    unsigned seed = 18;
    for (int round = 0; round < 500; round++) {
        ewi_display *display = new_display(t, true, 1000);
        assert_true(ewi_screen_resize(&display->screen, 4, 80));
        for (int i = 0; i < 30; i++)
            feed(display, pieces[rand_r(&seed) % 16]);
        ewi_buffer rows = {0};
        ew_screen view = {0};
        assert_true(ewi_screen_draw(&display->screen, &rows, &view));
        const char *text = end_command(t, display);
        for (const char *row = rows.data; row < rows.data + rows.length; row += strlen(row) + 1) {
            size_t length = strcspn(text, "\n");
            size_t inked = length;
            while (inked && text[inked - 1] == ' ')
                inked--;
            assert_string_equal(ewt_format(t, "%.*s", (int)inked, text), row);
            text += length + (text[length] != '\0');
        }
        ewi_buffer_free(&rows);
        ewt_drop(t, display);
    }
}

static void awaited_text_is_found_across_chunks_replies_and_trimming(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, true, 8);
    ewi_transcript *transcript = &display->transcript;
    feed(display, "ready, rea");
    ewi_transcript_mark_read(transcript);
    ewi_transcript_await(transcript, "ready");
    feed(display, "d");
    assert_false(transcript->found);
    feed(display, "y, and then far more than is kept");
    assert_true(transcript->found);
}

EWT_MAIN(EWT_TEST(plain_text_is_set_apart_where_the_cursor_moved),
         EWT_TEST(rendered_text_is_what_is_left_to_see),
         EWT_TEST(a_rendered_line_stays_whole_and_moves_count_its_rows),
         EWT_TEST(a_command_cannot_change_what_an_earlier_one_printed),
         EWT_TEST(rendered_text_agrees_with_the_screen),
         EWT_TEST(awaited_text_is_found_across_chunks_replies_and_trimming))
