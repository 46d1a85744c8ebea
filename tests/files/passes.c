/* How often a file is read. */
#include "calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LINES = 60000,
    PAGE = 5000
};

static size_t bytes_read(void)
{
    char text[64] = "";
    int fd = open("/proc/self/io", O_RDONLY | O_CLOEXEC);
    assert_in_range(read(fd, text, sizeof text - 1), 8, sizeof text);
    close(fd);
    return strtoul(text + strlen("rchar:"), NULL, 10);
}

/* No place is remembered in a file that could still change without getting a new ctime. */
static void let_it_rest(ewt *t)
{
    struct stat status;
    assert_int_equal(stat(ewt_path(t, "f"), &status), 0);
    struct timespec then = status.st_ctim;
    then.tv_nsec += 25000000;
    then.tv_sec += then.tv_nsec / 1000000000 + (status.st_ctim.tv_nsec ? 0 : 2);
    then.tv_nsec %= 1000000000;
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &then, NULL);
}

static void put_lines(ewt *t, const char *encoding, const char *rest)
{
    char *text = ewt_alloc(t, (size_t)LINES * 100);
    char *end = text;
    for (int i = 1; i <= LINES; i++)
        end += sprintf(end, "%060d%s", i, rest);
    ewt_ok(t, FS_WRITE(t, .path = "f", .text = text, .encoding = encoding, .no_sync = 1));
    ewt_drop(t, text);
    let_it_rest(t);
}

/* Returns how many times over it read the file. Its pages end for want of room. */
static size_t page_through(ewt *t, const char *encoding, const char *rest)
{
    put_lines(t, encoding, rest);
    size_t before = bytes_read();
    for (uint64_t first = 1; first <= LINES;) {
        ew_op *op = FS_LINES(t, .path = "f", .first = first, .count = LINES, .encoding = encoding,
                             .max_bytes = (uint64_t)PAGE * 64);
        const ew_page *page = PAGE_OF(t, op);
        const char *wanted = ewt_format(t, "%060d%s", (int)first, rest);
        assert_memory_equal(page->data, wanted, strlen(wanted));
        first += page->count;
        assert_int_equal(page->eof, first > LINES);
        ewt_drop(t, op);
    }
    return (bytes_read() - before) / ewt_lstat(t, "f")->bytes;
}

static void paging_forward_does_not_count_the_lines_again(void **state)
{
    assert_in_range(page_through(*state, NULL, "\xe6\x97\xa5\n"), 1, 2);
    assert_in_range(page_through(*state, NULL, "\r"), 1, 3);
    assert_in_range(page_through(*state, "UTF-16", "\xf0\x9f\x98\x80\r\n"), 1, 2);
    assert_in_range(page_through(*state, "CP932", "\xe6\x97\xa5\n"), 1, 2);
}

static void an_encoding_with_shift_states_is_paged_from_the_start(void **state)
{
    assert_in_range(page_through(*state, "ISO-2022-JP", "\xe6\x97\xa5\xe6\x9c\xac\n"), 5, 20);
}

static void a_change_of_the_same_size_is_not_paged_by_the_old_lines(void **state)
{
    ewt *t = *state;
    put_lines(t, NULL, "\n");
    ewt_ok(t, FS_LINES(t, .path = "f", .first = LINES / 2));
    ewt_sh(t, "cp -p f old; echo | dd of=f conv=notrunc 2>/dev/null; touch -r old f");
    const ew_page *page = PAGE_OF(t, FS_LINES(t, .path = "f", .first = LINES, .count = 1));
    assert_int_equal(strtol(page->data, NULL, 10), LINES - 1);
}

static void a_guarded_edit_reads_its_file_once(void **state)
{
    ewt *t = *state;
    put_lines(t, NULL, "\n");
    const ew_content *content = CONTENT_OF(t, FS_READ(t, .path = "f"));
    size_t before = bytes_read();
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "012345\n", .new_text = "\n",
                      .if_version = content->version));
    assert_int_equal((bytes_read() - before) / content->length, 1);
}

EWT_MAIN(EWT_TEST(paging_forward_does_not_count_the_lines_again),
         EWT_TEST(an_encoding_with_shift_states_is_paged_from_the_start),
         EWT_TEST(a_change_of_the_same_size_is_not_paged_by_the_old_lines),
         EWT_TEST(a_guarded_edit_reads_its_file_once))
