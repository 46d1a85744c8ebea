/* Huge files, deep trees, what may not be read, and other work meanwhile. Root could read anything,
 * so this runs as someone else. */
#include "matches.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void put_at(int fd, off_t offset, const char *text)
{
    assert_int_equal(pwrite(fd, text, strlen(text), offset), strlen(text));
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void a_huge_line_is_searched_in_bounded_memory(void **state)
{
    ewt *t = *state;
    const off_t far = (off_t)256 << 20;
    ewt_sh(t, "yes text | head -n 20000 > f");
    int fd = open(ewt_path(t, "f"), O_WRONLY | O_CLOEXEC);
    put_at(fd, far - 3, "needle");
    put_at(fd, far + (20 << 20), "needle\nlast needle");
    close(fd);
    long before = peak_kib();
    const ew_matches *found = MATCHES(t, .pattern = "ne+dle");
    assert_in_range(peak_kib() - before, 0, 128 * 1024);
    assert_int_equal(found->count, 2);
    assert_int_equal(found->matches[0]->line, 20001);
    assert_int_equal(found->matches[0]->column, far - 3 - 100000 + 1);
    assert_true(found->matches[0]->cut_before && found->matches[0]->cut_after);
    assert_int_equal(found->matches[1]->line, 20002);
    assert_string_equal(found->matches[1]->text, "last needle");
}

/* A window ends at each multiple of 256 KiB, and one that is full gives way 1 MiB before its end.
 */
static void no_match_is_lost_or_doubled_between_windows(void **state)
{
    ewt *t = *state;
    const size_t length = (size_t)10 << 20;
    char *text = memset(ewt_alloc(t, length), '.', length);
    size_t count = 0;
    for (size_t at = 1 << 18; at < length; at += 1 << 18, count++)
        *stpcpy(text + at - 3, "ab\r\ncd\r\n") = '.';
    ewt_put_bytes(t, "f", text, length);
    const ew_match *match = MATCHES(t, .pattern = "b$", .counts = 1)->matches[0];
    assert_int_equal(match->count, count);
    const ew_matches *found = MATCHES(t, .pattern = "ab\\ncd$", .multiline = 1);
    assert_int_equal(found->count, count);
    assert_int_equal(found->matches[count - 1]->line, 2 * count - 1);
}

static void a_page_goes_on_at_its_line_when_the_file_has_changed(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "(echo x1; seq 100000; echo x2) > f; touch -d 2001-01-01 f");
    const char *cursor = MATCHES(t, .pattern = "x", .max_matches = 1)->cursor;
    assert_string_equal(SEARCHED(t, .pattern = "x", .cursor = cursor), "f:100002:1:x2\n");
    ewt_sh(t, "sed -i '1s/$/ is longer now/' f");
    assert_string_equal(SEARCHED(t, .pattern = "x", .cursor = cursor), "f:100002:1:x2\n");
}

static void large_utf16_is_searched_past_a_broken_character(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "u() { iconv -f UTF-8 -t UTF-16LE; }; (printf '\\377\\376'; echo x | u;"
              "printf '\\0\\330'; (seq 100000; echo x) | u; printf .) > f");
    assert_string_equal(SEARCHED(t, .pattern = "x|^\\W1$", .max_matches = 1),
                        "f:1:1:x\nf:2:1:\xef\xbf\xbd"
                        "1\nf:100002:1:x\n");
}

static void every_level_of_a_deep_tree_is_searched_in_order(void **state)
{
    ewt *t = *state;
    const size_t depth = 2500;
    int dir = open(t->dir, O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < depth; i++) {
        int fd = openat(dir, "f", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
        put_at(fd, 0, i % 100 == 99 ? "x" : "");
        close(fd);
        mkdirat(dir, "d", 0700);
        int next = openat(dir, "d", O_PATH | O_CLOEXEC);
        close(dir);
        dir = next;
    }
    close(dir);
    const ew_matches *found = MATCHES(t, .pattern = "x", .max_matches = 1);
    assert_int_equal(strlen(found->matches[0]->path), 2 * depth - 1);
    found = MATCHES(t, .pattern = "x", .cursor = found->cursor);
    assert_int_equal(found->count, depth / 100 - 1);
    for (size_t i = 0; i < found->count; i++)
        assert_int_equal(strlen(found->matches[i]->path), 2 * (depth - 100 * (i + 1)) - 1);
}

static void what_may_not_be_read_is_named_and_the_rest_is_searched(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir a b; echo x | tee a/f b/f c d b/.gitignore; chmod 0 a c b/.gitignore");
    const char *searched = SEARCHED(t, .pattern = "x");
    ewt_sh(t, "chmod 700 a");
    assert_string_equal(searched, "b/f:1:1:x\nd:1:1:x\n!a\n!b/.gitignore\n!c\n");
    ewt_sh(t, "cd a; touch $(seq 130); chmod 0 *");
    const ew_matches *found = MATCHES(t, .pattern = "x", .paths = EWT_LIST("a"));
    assert_int_equal(found->problems[0]->code, EW_PERMISSION_DENIED);
    assert_int_equal(found->problem_count, 100);
    assert_int_equal(found->more_problems, 31);
}

static void a_stat_does_not_wait_for_searches_and_they_can_all_be_cancelled(void **state)
{
    ewt *t = *state;
    ew_op *searches[6];
    ewt_sh(t, "yes 'aaaaaaaaaaaaaaaaaaaa!' | head -n 100000 > f");
    for (size_t i = 0; i < 6; i++)
        searches[i] = ewt_keep(t, FS_SEARCH(t, .pattern = "(a+)+(?![a!])"));
    ewt_ok(t, FS_STAT(t, .path = "f"));
    for (size_t i = 6; i--;) {
        ew_op_cancel(searches[i]);
        ewt_fails(t, searches[i], EW_CANCELLED);
    }
}

/* The quick tests rest on this, so it is asked of the PCRE2 that is in use. */
static void only_two_characters_past_ascii_match_it_without_case(void **state)
{
    ewt *t = *state;
    FILE *file = fopen(ewt_path(t, "f"), "we");
    fputs("\xff\xfe", file);
    for (unsigned unit = 0x80; unit < 0xD800; unit++)
        fwrite((char[]){(char)unit, (char)(unit >> 8), '\n', 0}, 4, 1, file);
    fclose(file);
    /* A backreference keeps the quick tests out of it. */
    assert_string_equal(SEARCHED(t, .pattern = "()\\1[\\x00-\\x7f]", .ignore_case = 1),
                        "f:256:1:\xc5\xbf\nf:8363:1:\xe2\x84\xaa\n");
}

__attribute__((constructor)) static void give_up_root(void)
{
    const uid_t nobody = 65534;
    if (geteuid() == 0 && (setgroups(0, NULL) || setgid(nobody) || setuid(nobody) ||
                           prctl(PR_SET_DUMPABLE, 1) || chdir("/")))
        _exit(2);
}

EWT_MAIN(EWT_TEST(a_huge_line_is_searched_in_bounded_memory),
         EWT_TEST(no_match_is_lost_or_doubled_between_windows),
         EWT_TEST(a_page_goes_on_at_its_line_when_the_file_has_changed),
         EWT_TEST(large_utf16_is_searched_past_a_broken_character),
         EWT_TEST(every_level_of_a_deep_tree_is_searched_in_order),
         EWT_TEST(what_may_not_be_read_is_named_and_the_rest_is_searched),
         EWT_TEST(a_stat_does_not_wait_for_searches_and_they_can_all_be_cancelled),
         EWT_TEST(only_two_characters_past_ascii_match_it_without_case))
