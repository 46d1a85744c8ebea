/* Bytes, text and pages. */
#include "calls.h"

static void every_byte_value_comes_back(void **state)
{
    ewt *t = *state;
    unsigned char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(255 - i);
    ewt_put_bytes(t, "f", bytes, sizeof bytes);
    const ew_content *content = CONTENT_OF(t, FS_READ(t, .path = "f", .binary = 1));
    assert_int_equal(content->length, sizeof bytes);
    assert_memory_equal(content->data, bytes, sizeof bytes);
    assert_true(content->eof);
}

static void a_range_says_whether_it_reaches_the_end(void **state)
{
    ewt *t = *state;
    static const struct {
        uint64_t offset, length;
        const char *data;
        uint32_t eof;
    } cases[] = {{2, 3, "234", 0}, {7, 3, "789", 1},        {7, 0, "789", 1},      {0, 1, "0", 0},
                 {99, 5, "", 1},   {9, UINT64_MAX, "9", 1}, {UINT64_MAX, 1, "", 1}};
    ewt_put(t, "f", "0123456789");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ew_content *content =
            CONTENT_OF(t, FS_READ(t, .path = "f", .binary = 1, .offset = cases[i].offset,
                                  .length = cases[i].length));
        assert_string_equal(content->data, cases[i].data);
        assert_int_equal(content->eof, cases[i].eof);
    }
    ewt_fails(t, FS_READ(t, .path = "f", .offset = 1), EW_INVALID);
}

static void the_cap_holds_whatever_size_the_file_reports(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "12345");
    ewt_ok(t, FS_READ(t, .path = "f", .max_bytes = 5));
    ASSERT_REFUSED(t, FS_READ(t, .path = "f", .max_bytes = 4), EW_TOO_LARGE, "max_bytes");
    ewt_fails(t, FS_READ(t, .path = "/proc/version", .max_bytes = 4), EW_TOO_LARGE);
    ew_stream *stream = STREAM_OF(t, FS_OPEN_READ(t, .path = "f", .max_bytes = 4));
    ewt_fails(t, ew_stream_read(stream, 0, NULL), EW_TOO_LARGE);
    stream = STREAM_OF(t, FS_OPEN_READ(t, .path = "f", .max_bytes = 5));
    assert_string_equal(ewt_read_all(t, stream, NULL), "12345");
}

static void files_that_report_no_size_read_fully(void **state)
{
    ewt *t = *state;
    for (const char *const *path = EWT_LIST("/proc/version", "/proc/sys/kernel/pid_max"); *path;
         path++) {
        const char *expected = ewt_sh(t, "cat %s", *path);
        assert_int_equal(ewt_lstat(t, *path)->bytes, 0);
        assert_string_equal(CONTENT_OF(t, FS_READ(t, .path = *path))->data, expected);
        assert_string_equal(PAGE_OF(t, FS_LINES(t, .path = *path))->data, expected);
    }
}

static void unicode_files_come_out_as_utf8_without_the_bom(void **state)
{
    ewt *t = *state;
    static const struct {
        const char *data;
        size_t length;
        const char *encoding;
        uint32_t bom;
    } cases[] = {
        {BYTES("\xc3\xbc\r\n\xf0\x9f\x98\x80"), "UTF-8", 0},
        {BYTES("\xef\xbb\xbf\xc3\xbc\r\n\xf0\x9f\x98\x80"), "UTF-8", 1},
        {BYTES("\xff\xfe\xfc\0\r\0\n\0\x3d\xd8\0\xde"), "UTF-16LE", 1},
        {BYTES("\xfe\xff\0\xfc\0\r\0\n\xd8\x3d\xde\0"), "UTF-16BE", 1},
    };
    const char *text = "\xc3\xbc\r\n\xf0\x9f\x98\x80";
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ewt_put_bytes(t, "f", cases[i].data, cases[i].length);
        const ew_content *content = CONTENT_OF(t, FS_READ(t, .path = "f"));
        assert_string_equal(content->data, text);
        assert_string_equal(content->encoding, cases[i].encoding);
        assert_int_equal(content->bom, cases[i].bom);
        const ew_page *page = PAGE_OF(t, FS_LINES(t, .path = "f"));
        assert_string_equal(page->data, text);
        assert_string_equal(page->encoding, cases[i].encoding);
        ew_op *open = FS_OPEN_READ(t, .path = "f");
        assert_string_equal(ewt_read_all(t, STREAM_OF(t, open), NULL), text);
        assert_string_equal(ew_op_content(open)->encoding, cases[i].encoding);
    }
}

static void another_encoding_is_read_when_named(void **state)
{
    ewt *t = *state;
    ewt_put(t, "latin", "gr\xfcn");
    ewt_put(t, "sjis", "\x93\xfa\x96\x7b");
    ewt_put_bytes(t, "wide", BYTES("a\0b\0"));
    ewt_put_bytes(t, "wider", BYTES("\0\0\xfe\xff\0\0\0a"));
    const char *const cases[][3] = {{"latin", "ISO-8859-1", "gr\xc3\xbcn"},
                                    {"sjis", "SHIFT_JIS", "\xe6\x97\xa5\xe6\x9c\xac"},
                                    {"wide", "utf16le", "ab"},
                                    {"wider", "UTF-32", "a"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ew_op *read = FS_READ(t, .path = cases[i][0], .encoding = cases[i][1]);
        assert_string_equal(CONTENT_OF(t, read)->data, cases[i][2]);
    }
    assert_int_equal(CONTENT_OF(t, FS_READ(t, .path = "wide", .encoding = "UTF-8"))->length, 4);
    ASSERT_REFUSED(t, FS_READ(t, .path = "latin", .encoding = "nonesuch"), EW_UNSUPPORTED,
                   "nonesuch");
    ewt_fails(t, FS_READ(t, .path = "latin", .encoding = "ASCII//IGNORE"), EW_INVALID);
    ASSERT_REFUSED(t, FS_READ(t, .path = "latin", .encoding = "ASCII"), EW_NOT_TEXT, "offset 2;");
}

static void not_text_gives_the_offset_and_the_remedy(void **state)
{
    ewt *t = *state;
    static const struct {
        const char *data;
        size_t length;
        const char *where;
    } cases[] = {
        {BYTES("gr\xfcn and more"), "offset 2;"},
        {BYTES("\xef\xbb\xbfok\n\xed\xa0\x80"), "offset 6;"},
        {BYTES("cut \xe2\x82"), "offset 4;"},
        {BYTES("a\0b\0"), "offset 1;"},
        {BYTES("\xff\xfex\0\0\xd8y\0"), "offset 4;"},
        {BYTES("\xff\xfex\0y"), "offset 4;"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ewt_put_bytes(t, "f", cases[i].data, cases[i].length);
        ew_op *read = FS_READ(t, .path = "f");
        ASSERT_REFUSED(t, read, EW_NOT_TEXT, cases[i].where);
        ewt_assert_contains(ew_op_message(read), "name its encoding");
        ASSERT_REFUSED(t, FS_LINES(t, .path = "f"), EW_NOT_TEXT, cases[i].where);
    }
}

static void a_stream_gives_the_text_before_a_fault_and_then_the_fault(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "gr\xfcn and more");
    ew_stream *stream = STREAM_OF(t, FS_OPEN_READ(t, .path = "f"));
    assert_string_equal(ewt_read_until(t, stream, "gr"), "gr");
    ASSERT_REFUSED(t, ew_stream_read(stream, 0, NULL), EW_NOT_TEXT, "offset 2;");
}

static void stream_reads_keep_their_order_and_a_cancelled_one_loses_nothing(void **state)
{
    ewt *t = *state;
    const char *text = ewt_repeat(t, "0123456789abcde", 30000);
    ewt_put(t, "f", text);
    ew_stream *stream = STREAM_OF(t, FS_OPEN_READ(t, .path = "f", .binary = 1));
    ew_op *reads[12];
    for (size_t i = 0; i < 12; i++)
        reads[i] = ewt_keep(t, ew_stream_read(stream, i % 4 ? 7 : 5000, NULL));
    for (size_t i = 0; i < 12; i += 3)
        ew_op_cancel(reads[i]);
    for (size_t i = 0; i < 12; i++) {
        if (i % 3 == 0 && ewt_wait(t, reads[i]) == EW_CANCELLED)
            continue;
        const ew_chunk *chunk = ew_op_chunk(ewt_ok(t, reads[i]));
        assert_memory_equal(chunk->data, text, chunk->length);
        text += chunk->length;
    }
    assert_string_equal(ewt_read_all(t, stream, NULL), text);
}

static void pages_are_one_based_and_know_the_end(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "one\r\n\nthree\nfour");
    const ew_page *page = PAGE_OF(t, FS_LINES(t, .path = "f", .first = 2, .count = 2));
    assert_string_equal(page->data, "\nthree\n");
    assert_int_equal(page->first, 2);
    assert_int_equal(page->count, 2);
    assert_int_equal(page->lines[1]->offset, 1);
    assert_int_equal(page->lines[1]->length, 6);
    assert_false(page->eof);
    page = PAGE_OF(t, FS_LINES(t, .path = "f", .first = 4, .count = 1));
    assert_string_equal(page->data, "four");
    assert_true(page->eof);
    page = PAGE_OF(t, FS_LINES(t, .path = "f", .first = 9));
    assert_int_equal(page->count, 0);
    assert_true(page->eof);
    ewt_put(t, "f", "only\n");
    assert_true(PAGE_OF(t, FS_LINES(t, .path = "f", .count = 1))->eof);
}

static void a_bare_cr_ends_a_line_only_in_a_file_without_lf(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "one\rtwo\rthree");
    assert_string_equal(PAGE_OF(t, FS_LINES(t, .path = "f", .first = 2, .count = 1))->data,
                        "two\r");
    ewt_put(t, "f", ewt_format(t, "%s\ndone", ewt_repeat(t, "50%\r", 200000)));
    assert_string_equal(PAGE_OF(t, FS_LINES(t, .path = "f", .first = 2))->data, "done");
}

static void an_overlong_line_is_cut_between_characters_and_flagged(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "1234\r\n12345\r\n123\xc3\xbc\nend");
    const ew_page *page = PAGE_OF(t, FS_LINES(t, .path = "f", .max_line_bytes = 4));
    assert_string_equal(page->data, "1234\r\n1234\r\n123\nend");
    for (size_t i = 0; i < 4; i++)
        assert_int_equal(page->lines[i]->cut, i == 1 || i == 2);
}

static void a_page_ends_early_to_stay_within_its_bytes(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "abcd\nefgh\n");
    assert_true(PAGE_OF(t, FS_LINES(t, .path = "f", .max_bytes = 10))->eof);
    const ew_page *page = PAGE_OF(t, FS_LINES(t, .path = "f", .max_bytes = 9));
    assert_string_equal(page->data, "abcd\n");
    assert_false(page->eof);
    page = PAGE_OF(t, FS_LINES(t, .path = "f", .max_bytes = 3));
    assert_string_equal(page->data, "ab\n");
    assert_true(page->lines[0]->cut);
}

static void eight_reads_of_a_fifo_fail_at_once_beside_an_ordinary_one(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo fifo && printf ok >f");
    ew_op *reads[8];
    for (size_t i = 0; i < 8; i++)
        reads[i] = FS_READ(t, .path = "fifo", .binary = i % 2);
    assert_string_equal(ewt_get(t, "f", NULL), "ok");
    for (size_t i = 0; i < 8; i++)
        ASSERT_REFUSED(t, reads[i], EW_NOT_REGULAR, "FIFO");
}

static void nothing_but_a_regular_file_is_read_or_written(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo fifo && mkdir d && printf ok >f");
    for (const char *const *name = EWT_LIST("fifo", "d"); *name; name++) {
        ewt_fails(t, FS_OPEN_READ(t, .path = *name), EW_NOT_REGULAR);
        ewt_fails(t, FS_LINES(t, .path = *name), EW_NOT_REGULAR);
        ewt_fails(t, FS_WRITE(t, .path = *name, .text = "x"), EW_NOT_REGULAR);
        ewt_fails(t, FS_WRITE(t, .path = *name, .text = "x", .in_place = 1), EW_NOT_REGULAR);
        ewt_fails(t, FS_OPEN_WRITE(t, .path = *name), EW_NOT_REGULAR);
        ewt_fails(t, FS_EDIT(t, .path = *name, .old_text = "a", .new_text = ""), EW_NOT_REGULAR);
        ewt_fails(t, FS_COPY(t, .from = *name, .to = "f"), EW_NOT_REGULAR);
        ewt_fails(t, FS_COPY(t, .from = "f", .to = *name), EW_NOT_REGULAR);
    }
    ASSERT_REFUSED(t, FS_READ(t, .path = "/dev/zero"), EW_NOT_REGULAR, "device");
    ASSERT_REFUSED(t, FS_READ(t, .path = "missing"), EW_NOT_FOUND, "missing");
    ewt_fails(t, FS_READ(t, .path = "f/x"), EW_NOT_DIRECTORY);
}

EWT_GROUP(files_reading, EWT_TEST(every_byte_value_comes_back),
          EWT_TEST(a_range_says_whether_it_reaches_the_end),
          EWT_TEST(the_cap_holds_whatever_size_the_file_reports),
          EWT_TEST(files_that_report_no_size_read_fully),
          EWT_TEST(unicode_files_come_out_as_utf8_without_the_bom),
          EWT_TEST(another_encoding_is_read_when_named),
          EWT_TEST(not_text_gives_the_offset_and_the_remedy),
          EWT_TEST(a_stream_gives_the_text_before_a_fault_and_then_the_fault),
          EWT_TEST(stream_reads_keep_their_order_and_a_cancelled_one_loses_nothing),
          EWT_TEST(pages_are_one_based_and_know_the_end),
          EWT_TEST(a_bare_cr_ends_a_line_only_in_a_file_without_lf),
          EWT_TEST(an_overlong_line_is_cut_between_characters_and_flagged),
          EWT_TEST(a_page_ends_early_to_stay_within_its_bytes),
          EWT_TEST(eight_reads_of_a_fifo_fail_at_once_beside_an_ordinary_one),
          EWT_TEST(nothing_but_a_regular_file_is_read_or_written));
