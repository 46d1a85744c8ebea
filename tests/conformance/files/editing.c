/* edit. */
#include "calls.h"

#define REPLACE(old, new) EW_ARGS(ew_replacement, .old_text = (old), .new_text = (new))
#define SEVERAL(...) ((const ew_replacement *const[]){__VA_ARGS__, NULL})
#define EDIT(t, old, new) FS_EDIT(t, .path = "f", .old_text = (old), .new_text = (new))

static void new_text_takes_the_line_endings_of_what_it_replaces(void **state)
{
    ewt *t = *state;
    const char *const cases[][4] = {
        {"a\r\nb\r\nc\nd", "a\nb", "x\ny", "x\r\ny\r\nc\nd"},
        {"a\r\nb\nc\r\n", "a\nb\nc", "1\n2\n3\n4", "1\r\n2\n3\n4\r\n"},
        {"a\nb\r\nc\n", "b", "1\n2", "a\n1\r\n2\r\nc\n"},
        {"a\r\nb", "b", "1\n2", "a\r\n1\r\n2"},
        {"a\r\nb\r\n", "\nb", "", "a\r\n"},
        {"a\r\n\r\nb", "\n\n", "\n", "a\r\nb"},
        {"a\nb\n", "a\n", "1\r\n2\r\n", "1\n2\nb\n"},
        {"a\nb a\r\nb", "a\r\nb", "x", "a\nb x"},
        {"a\rb\rc", "a\nb", "1\r\n2\n3", "1\r2\r3\rc"},
        {"a\rb\n", "b", "1\n2", "a\r1\n2\n"},
        {"ab", "b", "1\r\n2\n3", "a1\r\n2\n3"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ewt_put(t, "f", cases[i][0]);
        ewt_ok(t, EDIT(t, cases[i][1], cases[i][2]));
        assert_string_equal(ewt_get(t, "f", NULL), cases[i][3]);
    }
}

static void an_ascii_edit_keeps_the_bytes_of_a_latin1_file(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "gr\xfcn\nn=1\n");
    ewt_ok(t, EDIT(t, "1", "2"));
    ASSERT_FILE(t, "f", "gr\xfcn\nn=2\n");
    ASSERT_REFUSED(t, EDIT(t, "2", "\xc3\xa4"), EW_NOT_TEXT, "name its encoding");
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "n=2", .new_text = "\xc3\xa4",
                      .encoding = "ISO-8859-1"));
    ASSERT_FILE(t, "f", "gr\xfcn\n\xe4\n");
    ewt_fails(t,
              FS_EDIT(t, .path = "f", .old_text = "g", .new_text = "\xe2\x82\xac",
                      .encoding = "ISO-8859-1"),
              EW_NOT_TEXT);
}

static void a_bom_and_utf16_survive_an_edit(void **state)
{
    ewt *t = *state;
    ewt_put_bytes(t, "f", BYTES("\xff\xfe\x3d\xd8\0\xde\r\0\n\0x\0"));
    ewt_ok(t, EDIT(t, "\nx", "\n\xc3\xbc\n"));
    ASSERT_FILE(t, "f", "\xff\xfe\x3d\xd8\0\xde\r\0\n\0\xfc\0\r\0\n\0");
    ewt_put(t, "f", "\xef\xbb\xbfx");
    ewt_ok(t, EDIT(t, "x", "y"));
    ASSERT_FILE(t, "f", "\xef\xbb\xbfy");
}

/* musl has only plain Shift JIS. It reads 0x5c as a backslash, which glibc does only in CP932. */
static bool lacks_cp932(ewt *t)
{
    ewt_put(t, "probe", "");
    ew_op *read = FS_READ(t, .path = "probe", .encoding = "CP932");
    ew_code code = ewt_wait(t, read);
    ew_op_release(read);
    return code == EW_UNSUPPORTED;
}

static void a_legacy_encoding_is_matched_by_character_and_kept_by_byte(void **state)
{
    ewt *t = *state;
    if (lacks_cp932(t)) {
        ewt_put(t, "f", "\x95\x5c\\");
        ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "\\", .new_text = "/", .encoding = "SJIS"));
        ASSERT_FILE(t, "f", "\x95\x5c/");
        return;
    }
    /* 0x95 0x5c ends in a backslash's byte, and 0xed 0x40 would be encoded again as 0xfa 0x5c. */
    ewt_put(t, "f", "\x95\x5c\xed\x40\\");
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "\\", .new_text = "/", .encoding = "CP932"));
    ASSERT_FILE(t, "f", "\x95\x5c\xed\x40/");
}

static void an_edit_that_would_garble_a_shifted_encoding_is_refused(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "\x1b$BF|K\\F|\x1b(B");
    ewt_fails(t,
              FS_EDIT(t, .path = "f", .old_text = "\xe6\x9c\xac", .new_text = "ab",
                      .encoding = "ISO-2022-JP"),
              EW_UNSUPPORTED);
    ASSERT_FILE(t, "f", "\x1b$BF|K\\F|\x1b(B");
}

static void a_binary_file_is_not_edited(void **state)
{
    ewt *t = *state;
    ewt_put_bytes(t, "f", BYTES("a\0b\0"));
    ASSERT_REFUSED(t, EDIT(t, "a", "xy"), EW_NOT_TEXT, "offset 1;");
}

static void ambiguous_gives_the_count_and_the_lines(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "x\naaa\r\nx x\n");
    ASSERT_REFUSED(t, EDIT(t, "x", "y"), EW_AMBIGUOUS, "3 times, at lines 1, 3, 3");
    ewt_fails(t, EDIT(t, "aa", "b"), EW_AMBIGUOUS);
    ew_op *all = FS_EDIT(t, .path = "f", .old_text = "x", .new_text = "xx", .all = 1);
    assert_int_equal(CHANGE_OF(t, all)->replacements, 3);
    ASSERT_FILE(t, "f", "xx\naaa\r\nxx xx\n");
}

static void several_replacements_apply_together_or_not_at_all(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "left right");
    ASSERT_REFUSED(t,
                   FS_EDIT(t, .path = "f",
                           .replacements = SEVERAL(REPLACE("left", "up"), REPLACE("up", "down"))),
                   EW_NO_MATCH, "replacement 2");
    ASSERT_REFUSED(
        t,
        FS_EDIT(t, .path = "f", .replacements = SEVERAL(REPLACE("left", ""), REPLACE("t r", ""))),
        EW_AMBIGUOUS, "overlap");
    ASSERT_FILE(t, "f", "left right");
    ewt_ok(t, FS_EDIT(t, .path = "f",
                      .replacements = SEVERAL(REPLACE("right", "left"), REPLACE("left", "right"))));
    ASSERT_FILE(t, "f", "right left");
}

static void the_result_gives_the_new_version_and_the_ranges(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "\xef\xbb\xbf-x\r\n--x");
    const ew_change *change =
        CHANGE_OF(t, FS_EDIT(t, .path = "f", .old_text = "x", .new_text = "1\n2", .all = 1));
    const ew_content *content = CONTENT_OF(t, FS_READ(t, .path = "f"));
    assert_string_equal(content->data, "-1\r\n2\r\n--1\r\n2");
    assert_string_equal(content->version, change->version);
    assert_int_equal(change->count, 2);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal(change->ranges[i]->line, 1 + 2 * i);
        assert_int_equal(change->ranges[i]->offset, 1 + 8 * i);
        assert_int_equal(change->ranges[i]->length, 4);
        assert_int_equal(change->ranges[i]->old_length, 1);
    }
}

static void the_version_is_checked_before_matching(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "one");
    const char *version = CONTENT_OF(t, FS_READ(t, .path = "f"))->version;
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "one", .new_text = "two", .if_version = version));
    ewt_fails(t,
              FS_EDIT(t, .path = "f", .old_text = "one", .new_text = "six", .if_version = version),
              EW_STALE_VERSION);
    ewt_fails(t, EDIT(t, "one", "six"), EW_NO_MATCH);
}

static void concurrent_edits_through_aliases_all_land(void **state)
{
    ewt *t = *state;
    const char *const *aliases = EWT_LIST("f", "./f", "link", "here/f");
    ewt_put(t, "f", "abcdefghijklmnopqrstuvwx");
    ewt_link(t, "link", "f");
    ewt_link(t, "here", ".");
    ew_op *edits[24];
    for (int i = 0; i < 24; i++)
        edits[i] = FS_EDIT(t, .path = aliases[i % 4], .old_text = ewt_format(t, "%c", 'a' + i),
                           .new_text = ewt_format(t, "%c", 'A' + i));
    for (int i = 0; i < 24; i++)
        ewt_ok(t, edits[i]);
    ASSERT_FILE(t, "f", "ABCDEFGHIJKLMNOPQRSTUVWX");
}

static void an_edit_in_place_reaches_every_hard_link(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "printf 'one two' >f && ln f twin");
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "one", .new_text = "1", .in_place = 1));
    ASSERT_FILE(t, "twin", "1 two");
}

static void a_bad_request_is_refused(void **state)
{
    ewt *t = *state;
    ewt_fails(t, FS_EDIT(t, .path = "no/f", .old_text = "a", .new_text = "b"), EW_NOT_FOUND);
    assert_false(ewt_exists(t, "no"));
    ewt_put(t, "f", "12345");
    ASSERT_REFUSED(t, EDIT(t, "", "x"), EW_INVALID, "empty");
    ASSERT_REFUSED(t, EDIT(t, "1", NULL), EW_INVALID, "new_text");
    ewt_fails(t, EDIT(t, "1", "\xff"), EW_NOT_TEXT);
    ewt_fails(t, FS_EDIT(t, .path = "f", .old_text = "1", .new_text = "", .max_bytes = 4),
              EW_TOO_LARGE);
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "1", .new_text = "", .max_bytes = 5));
}

static void an_ascii_edit_does_not_cut_a_double_byte_character(void **state)
{
    ewt *t = *state;
    /* In Shift JIS the second byte of the first character is that of a backslash. */
    ewt_put(t, "f", "\x95\\\x8e\xa6 a\\b n=1");
    ASSERT_REFUSED(t, FS_EDIT(t, .path = "f", .old_text = "\\", .new_text = "/", .all = 1),
                   EW_NOT_TEXT, "offset 0; name its encoding");
    ewt_ok(t, EDIT(t, "1", "2"));
    const char *name = lacks_cp932(t) ? "SJIS" : "CP932";
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "\\", .new_text = "/", .encoding = name));
    ASSERT_FILE(t, "f", "\x95\\\x8e\xa6 a/b n=2");
    ewt_put(t, "f", "gr\xfcn");
    ewt_ok(t, EDIT(t, "n", "ne"));
    ASSERT_FILE(t, "f", "gr\xfcne");
}

EWT_GROUP(files_editing, EWT_TEST(new_text_takes_the_line_endings_of_what_it_replaces),
          EWT_TEST(an_ascii_edit_keeps_the_bytes_of_a_latin1_file),
          EWT_TEST(a_bom_and_utf16_survive_an_edit),
          EWT_TEST(a_legacy_encoding_is_matched_by_character_and_kept_by_byte),
          EWT_TEST(an_edit_that_would_garble_a_shifted_encoding_is_refused),
          EWT_TEST(a_binary_file_is_not_edited), EWT_TEST(ambiguous_gives_the_count_and_the_lines),
          EWT_TEST(several_replacements_apply_together_or_not_at_all),
          EWT_TEST(the_result_gives_the_new_version_and_the_ranges),
          EWT_TEST(the_version_is_checked_before_matching),
          EWT_TEST(concurrent_edits_through_aliases_all_land),
          EWT_TEST(an_edit_in_place_reaches_every_hard_link), EWT_TEST(a_bad_request_is_refused),
          EWT_TEST(an_ascii_edit_does_not_cut_a_double_byte_character));
