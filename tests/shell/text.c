/* From a terminal's bytes to plain text and a screen, and from key names to bytes. */
#include "harness.h"
#include "tools/shell/display.h"

#include <libtsm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BAD "\xEF\xBF\xBD"

#define MARKER "\033]" EWI_MARKER_PREFIX

static void dispose(void *display)
{
    ewi_display_free(display);
    free(display);
}

static ewi_display *new_display(ewt *t, size_t head_limit, size_t limit)
{
    ewi_display *display = ewt_defer(t, calloc(1, sizeof *display), dispose);
    display->transcript = (ewi_transcript){.head_limit = head_limit, .limit = limit};
    assert_int_equal(ewi_screen_open(&display->screen, 4, 10), EW_OK);
    return display;
}

static ewi_display *feed(ewi_display *display, const char *bytes)
{
    assert_true(ewi_display_add(display, bytes, strlen(bytes)));
    return display;
}

static const char *text_of(ewt *t, ewi_transcript_span span)
{
    return ewt_format(t, "%.*s", (int)span.length, span.data);
}

static const char *take_text(ewt *t, ewi_display *display)
{
    const char *text = text_of(t, ewi_transcript_unread(&display->transcript).tail);
    ewi_transcript_mark_read(&display->transcript);
    return text;
}

/* The rows with '|' after each, and then the cursor. */
static const char *picture(ewt *t, ewi_display *display)
{
    ewi_buffer rows = {0};
    ew_screen view = {0};
    assert_true(ewi_screen_draw(&display->screen, &rows, &view));
    for (size_t i = 0; i < rows.length; i++)
        if (!rows.data[i])
            rows.data[i] = '|';
    const char *text = ewt_format(t, "%.*s%u,%u", (int)rows.length, rows.data, view.cursor_row,
                                  view.cursor_column);
    ewi_buffer_free(&rows);
    return text;
}

static void text_is_the_same_wherever_a_chunk_ends(void **state)
{
    static const char *const cases[][2] = {
        {"a\r\nb\r\r\n\rc\td", "a\nb\nc\td"},
        {"\033[1;38;2;1;2;3mred\033[m\033[K\033(B\033=\0337.", "red."},
        {"a\033]0;title\007b\033]8;;http://x\033\\c\033Pq#0\033\\d\033ktitle\033\\e", "abcde"},
        {"gr\xC3\xBCn \xE2\x82\xAC \xF0\x9F\x98\x80", "gr\xC3\xBCn \xE2\x82\xAC \xF0\x9F\x98\x80"},
        {"gr\xFCn \xE2\x82x \xED\xA0\x80", "gr" BAD "n " BAD "x " BAD BAD BAD},
        {"x\xC2\x9By\007\177\001z", "xyz"},
        {"10%\r20%\r\n", "10%\r20%\n"},
        {"b\bb_\b\xC3\xA9 \xE2\x82\xAC\b \b!\n\b", "b\xC3\xA9 !\n"},
        {"a\033]never ended\r\nb\033[12\030c\033\xC3\xA9", "a\nbc\xC3\xA9"},
        {"\033[1;2;3;4;5;6;7;8;9;10;11;12;13;14;15;16;17;18;19;20;21;22;23;24;25;26mok", "ok"},
    };
    ewt *t = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *bytes = cases[i][0];
        for (size_t cut = 0; cut <= strlen(bytes); cut++) {
            ewi_display *display = new_display(t, 0, 1000);
            assert_true(ewi_display_add(display, bytes, cut));
            assert_string_equal(take_text(t, feed(display, bytes + cut)), cases[i][1]);
            ewt_drop(t, display);
        }
    }
}

static void a_backspace_takes_nothing_from_an_earlier_reply(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, 0, 1000);
    assert_string_equal(take_text(t, feed(display, "> ")), "> ");
    assert_string_equal(take_text(t, feed(display, "\b\bx")), "x");
}

static void a_marker_is_seen_after_any_unfinished_sequence(void **state)
{
    static const char *const unfinished[] = {"",         "\033",  "\033[1;",
                                             "\033]0;x", "\033P", "\xE2\x82"};
    for (size_t i = 0; i < sizeof unfinished / sizeof *unfinished; i++) {
        ewi_display *display = new_display(*state, 0, 1000);
        display->marker = "123";
        feed(display, MARKER "12\n" MARKER "1234\n" MARKER "123\a\033]123\n123");
        assert_false(feed(display, unfinished[i])->marked);
        assert_true(feed(display, MARKER "123\n")->marked);
    }
}

static void no_marker_shows_its_line_end(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, 0, 1000);
    display->marker = "2";
    feed(display, "a" MARKER "1\r\nb" MARKER "2\r");
    assert_false(display->marked);
    assert_true(feed(display, "\nc")->marked);
    assert_string_equal(take_text(t, display), "abc");
}

static void unread_text_keeps_a_head_and_a_tail_of_whole_characters(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, 4, 8);
    ewi_unread unread = ewi_transcript_unread(&feed(display, "abcdefghijkl")->transcript);
    assert_int_equal(unread.head.length + unread.tail.length, 12);
    assert_int_equal(unread.dropped, 0);
    assert_int_equal(ewi_transcript_unread(&feed(display, "m")->transcript).dropped, 1);

    ewi_transcript_mark_read(&display->transcript);
    for (int i = 0; i < 1000; i++)
        feed(display, "\xE2\x82\xAC");
    unread = ewi_transcript_unread(&display->transcript);
    assert_string_equal(text_of(t, unread.head), "\xE2\x82\xAC");
    assert_string_equal(text_of(t, unread.tail), "\xE2\x82\xAC\xE2\x82\xAC");
    assert_int_equal(unread.dropped, 997 * 3);
    assert_true(display->transcript.text.capacity <= 64);
}

static void pages_number_their_lines_from_the_start(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, 0, 15);
    assert_int_equal(ewi_transcript_page(&display->transcript, 0, 2).total_lines, 0);
    for (int line = 1; line <= 100; line++)
        feed(display, ewt_format(t, "%03d\r\n", line));
    const ewi_transcript *transcript = &feed(display, "end")->transcript;

    ewi_text_page page = ewi_transcript_page(transcript, 0, 2);
    assert_string_equal(text_of(t, page.text), "100\nend");
    assert_int_equal(page.first_line, 100);
    assert_int_equal(page.total_lines, 101);
    assert_string_equal(text_of(t, ewi_transcript_page(transcript, 99, 2).text), "099\n100\n");
    page = ewi_transcript_page(transcript, 1, 1);
    assert_string_equal(text_of(t, page.text), "098\n");
    assert_int_equal(page.first_line, 98);
    assert_int_equal(ewi_transcript_page(transcript, 101, 9).lines, 1);
    assert_int_equal(ewi_transcript_page(transcript, 102, 9).text.length, 0);
}

static void the_screen_does_what_its_terminfo_entry_promises(void **state)
{
    static const char *const cases[][2] = {
        {"0123456789ab", "0123456789|ab|||1,2"},
        {"junk\033[H\033[Ja\033[3;4Hb\033[2Gc\033[4dd", "a|| c b|  d|3,3"},
        {"abc\033[2D\033[2@X\033[P", "aXbc||||0,2"},
        {"a\r\nb\r\nc\033[2H\033[L", "a||b|c|1,0"},
        {"a\r\nb\r\nc\r\nd\033[2;3r\033[3H\nx", "a|c|x|d|2,1"},
        {"a\r\nb\033[1;3rx", "x|b|||0,1"},
        {"a\033Mb", " b|a|||0,2"},
        {"main\033[?1049h\033[Halt\033[?1049l", "main||||0,4"},
        {"\033(B\033)0\016q\017q\xC3\xA9", "\xE2\x94\x80q\xC3\xA9||||0,3"},
        {"a\033[s\033[3;3Hb\033[uc\033[2Ed", "ac||d b||2,1"},
        {"\xE6\x97\xA5\xE6\x9C\xAC.", "\xE6\x97\xA5\xE6\x9C\xAC.||||0,5"},
        {"012345678\xE6\x97\xA5\033[Zx", "01234567x\xE6\x97\xA5||||0,9"},
        {"\033[?1049h\033[>4;2m\033[?1;2r\033[?2$p\033[>1p\033[2 q\xC3\xA9", "\xC3\xA9||||0,1"},
    };
    ewt *t = *state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(picture(t, feed(new_display(t, 0, 100), cases[i][0])), cases[i][1]);
}

static void skipping_text_that_scrolls_away_changes_no_screen(void **state)
{
    static const char *const starts[] = {"", "\033[4Hlow\033[H", "top\033[2;3r", "\033[?7l\033[4h"};
    static const char *const pieces[] = {"\r\n", "\r\n", "\n",     "\r",
                                         "\t",   "ab",   "\033[K", "wraps.."};
    ewt *t = *state;
    unsigned seed = 1;
    for (size_t round = 0; round < 200; round++) {
        ewi_display *lazy = feed(new_display(t, 0, 100), starts[round % 4]);
        ewi_display *eager = feed(new_display(t, 0, 100), starts[round % 4]);
        for (size_t i = 0; i < round; i++) {
            const char *piece = pieces[rand_r(&seed) % 8];
            feed(lazy, piece);
            assert_true(ewi_emulator_input(eager->screen.emulator, piece, strlen(piece)));
        }
        assert_string_equal(picture(t, lazy), picture(t, eager));
        ewt_drop(t, lazy);
        ewt_drop(t, eager);
    }
}

static bool resizes_as_newer_libtsm;

int __real_tsm_screen_resize(struct tsm_screen *screen, unsigned columns, unsigned rows);
int __wrap_tsm_screen_resize(struct tsm_screen *screen, unsigned columns, unsigned rows);

/* From 4.4 on, libtsm cuts rows from the top only to keep the cursor, and otherwise from the
 * bottom. An older one can be made to do the same. */
int __wrap_tsm_screen_resize(struct tsm_screen *screen, unsigned columns, unsigned rows)
{
    unsigned height = tsm_screen_get_height(screen);
    unsigned y = tsm_screen_get_cursor_y(screen);
    if (!resizes_as_newer_libtsm || rows >= height)
        return __real_tsm_screen_resize(screen, columns, rows);
    unsigned cut_above = y >= rows ? y + 1 - rows : 0;
    tsm_screen_scroll_down(screen, height - rows - cut_above);
    tsm_screen_move_down(screen, height, false);
    int result = __real_tsm_screen_resize(screen, columns, rows);
    tsm_screen_move_up(screen, rows - 1 - (y - cut_above), false);
    return result;
}

static void shrinking_keeps_the_rows_up_to_the_cursor(void **state)
{
    static const char *const cases[][2] = {{"a\r\nb\r\nc", "b|c|1,1"},
                                           {"a\r\nb\r\nc\033[H", "a|b|0,0"},
                                           {"a\r\nb\r\nc\r\nd", "c|d|1,1"},
                                           {"a", "a||0,1"}};
    ewt *t = *state;
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        resizes_as_newer_libtsm = i % 2 == 0;
        ewi_display *display = feed(new_display(t, 0, 100), cases[i / 2][0]);
        assert_true(ewi_screen_resize(&display->screen, 2, 5));
        assert_string_equal(picture(t, display), cases[i / 2][1]);
    }
}

static void each_query_is_answered_once_and_a_flood_is_bounded(void **state)
{
    ewi_display *display = feed(new_display(*state, 0, 100), "ab\r\nc\005\033[6n\033[5n");
    assert_string_equal(display->screen.answers.data, "\033[2;2R\033[0n");
    for (int i = 0; i < 10000; i++)
        feed(display, "\033[c");
    assert_true(display->screen.answers.length <= 2048);
}

static void modes_end_with_the_command(void **state)
{
    ewt *t = *state;
    ewi_display *display = new_display(t, 0, 100);
    display->marker = "1";
    feed(display, "main\033[?1049;1;2004h\033[1;2r\033(0");
    assert_true(display->screen.modes.keys.application_cursor);
    assert_true(display->screen.modes.keys.bracketed_paste);
    assert_string_equal(picture(t, feed(display, MARKER "1\r\nq\r\n\r\nx")), "mainq||x||2,1");
    assert_false(display->screen.modes.keys.bracketed_paste);
}

static void keys_send_what_the_terminfo_entry_says(void **state)
{
    static const char *const cases[][2] = {{"Enter", "\r"},
                                           {"escape", "\033"},
                                           {"Backspace", "\177"},
                                           {"C-c", "\003"},
                                           {"C-[", "\033"},
                                           {"M-x", "\033x"},
                                           {"M-C-a", "\033\001"},
                                           {"S-Tab", "\033[Z"},
                                           {"Up", "\033OA"},
                                           {"C-Left", "\033[1;5D"},
                                           {"Home", "\033[1~"},
                                           {"PageDown", "\033[6~"},
                                           {"F1", "\033OP"},
                                           {"S-F12", "\033[24;2~"},
                                           {"\xC3\xA9", "\xC3\xA9"},
                                           {"C", "C"},
                                           {"S-a", "A"},
                                           {"M--", "\033-"}};
    (void)state;
    ewi_buffer out = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++, out.length = 0) {
        assert_int_equal(ewi_keys_press(&out, cases[i][0], (ewi_key_modes){true, false}), EW_OK);
        assert_string_equal(out.data, cases[i][1]);
    }
    assert_int_equal(ewi_keys_press(&out, "Up", (ewi_key_modes){0}), EW_OK);
    assert_string_equal(out.data, "\033[A");
    for (const char *const *name = EWT_LIST("", "C-", "F13", "ab", "C-1", "\xFF"); *name; name++)
        assert_int_equal(ewi_keys_press(&out, *name, (ewi_key_modes){0}), EW_INVALID);
    ewi_buffer_free(&out);
}

static void a_paste_is_bracketed_only_when_asked_for_and_cannot_break_out(void **state)
{
    (void)state;
    ewi_buffer out = {0};
    assert_int_equal(ewi_keys_paste(&out, "a", (ewi_key_modes){0}), EW_OK);
    assert_int_equal(ewi_keys_paste(&out, "b", (ewi_key_modes){false, true}), EW_OK);
    assert_int_equal(ewi_keys_paste(&out, "\033[201~", (ewi_key_modes){false, true}), EW_INVALID);
    assert_string_equal(out.data, "a\033[200~b\033[201~");
    ewi_buffer_free(&out);
}

static void a_responder_answers_a_query_once_wherever_it_is_cut(void **state)
{
    (void)state;
    ew_responder *responder;
    assert_int_equal(ew_responder_new(5, 0, &responder), EW_OK);
    assert_string_equal(ew_responder_feed(responder, "a\r\nbc\033[", 7), "");
    assert_string_equal(ew_responder_feed(responder, "6n", 2), "\033[2;3R");
    assert_string_equal(ew_responder_feed(responder, NULL, 0), "");
    assert_string_equal(ew_responder_feed(responder, "\033[999;999H\033[6n", 14), "\033[5;80R");
    ew_responder_close(responder);
    ew_responder_close(NULL);
}

EWT_MAIN(EWT_TEST(text_is_the_same_wherever_a_chunk_ends),
         EWT_TEST(a_backspace_takes_nothing_from_an_earlier_reply),
         EWT_TEST(a_marker_is_seen_after_any_unfinished_sequence),
         EWT_TEST(no_marker_shows_its_line_end),
         EWT_TEST(unread_text_keeps_a_head_and_a_tail_of_whole_characters),
         EWT_TEST(pages_number_their_lines_from_the_start),
         EWT_TEST(the_screen_does_what_its_terminfo_entry_promises),
         EWT_TEST(skipping_text_that_scrolls_away_changes_no_screen),
         EWT_TEST(shrinking_keeps_the_rows_up_to_the_cursor),
         EWT_TEST(each_query_is_answered_once_and_a_flood_is_bounded),
         EWT_TEST(a_responder_answers_a_query_once_wherever_it_is_cut),
         EWT_TEST(modes_end_with_the_command), EWT_TEST(keys_send_what_the_terminfo_entry_says),
         EWT_TEST(a_paste_is_bracketed_only_when_asked_for_and_cannot_break_out))
