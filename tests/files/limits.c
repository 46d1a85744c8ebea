/* Each default limit, just under and just over. */
#include "calls.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MIB = 1024 * 1024
};

static void resize(ewt *t, off_t size)
{
    assert_int_equal(truncate(ewt_path(t, "f"), size), 0);
}

static void a_read_takes_64_mib(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "");
    resize(t, (off_t)64 * MIB);
    ewt_drop(t, ewt_ok(t, FS_READ(t, .path = "f", .binary = 1)));
    resize(t, (off_t)64 * MIB + 1);
    ewt_fails(t, FS_READ(t, .path = "f", .binary = 1), EW_TOO_LARGE);
}

static void an_edit_takes_256_mib(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "");
    resize(t, (off_t)256 * MIB);
    ewt_fails(t, FS_EDIT(t, .path = "f", .old_text = "a", .new_text = ""), EW_NOT_TEXT);
    resize(t, (off_t)256 * MIB + 1);
    ewt_fails(t, FS_EDIT(t, .path = "f", .old_text = "a", .new_text = ""), EW_TOO_LARGE);
}

static void an_edits_matches_are_bounded_by_its_max_bytes(void **state)
{
    ewt *t = *state;
    const ew_edit_args *args = EW_ARGS(ew_edit_args, .path = ewt_path(t, "f"), .old_text = "a",
                                       .new_text = "b", .all = 1, .max_bytes = 70000UL * 64);
    ewt_put(t, "f", ewt_repeat(t, "a", 70000));
    assert_int_equal(CHANGE_OF(t, ew_fs_edit(t->world, args, NULL))->replacements, 70000);
    ewt_put(t, "f", ewt_repeat(t, "a", 70001));
    ASSERT_REFUSED(t, ew_fs_edit(t->world, args, NULL), EW_LIMIT, "max_bytes");
}

static void the_thousandth_range_covers_all_further_ones(void **state)
{
    ewt *t = *state;
    for (size_t extra = 0; extra < 2; extra++) {
        ewt_put(t, "f", ewt_repeat(t, "a-", 2 * (1000 + extra)));
        const ew_change *change =
            CHANGE_OF(t, FS_EDIT(t, .path = "f", .old_text = "a", .new_text = "bb", .all = 1));
        assert_int_equal(change->count, 1000);
        assert_int_equal(change->ranges[999]->offset, 2997);
        assert_int_equal(change->ranges[999]->length, 2 + 3 * extra);
        assert_int_equal(change->ranges[999]->old_length, 1 + 2 * extra);
    }
}

static void a_page_holds_2000_lines_of_64_kib_in_4_mib(void **state)
{
    ewt *t = *state;
    for (size_t extra = 0; extra < 2; extra++) {
        ewt_put(t, "f", ewt_repeat(t, "\n", 2000 + extra));
        assert_int_equal(PAGE_OF(t, FS_LINES(t, .path = "f"))->eof, !extra);
        ewt_put(t, "f", ewt_repeat(t, "x", 65536 + extra));
        assert_int_equal(PAGE_OF(t, FS_LINES(t, .path = "f"))->lines[0]->cut, extra);
        const char *line = ewt_format(t, "%s\n", ewt_repeat(t, "x", 4095));
        ewt_put(t, "f", ewt_repeat(t, line, (size_t)4 * MIB + extra));
        assert_int_equal(PAGE_OF(t, FS_LINES(t, .path = "f"))->eof, !extra);
    }
}

static void more_listings_than_snapshots_still_page_correctly(void **state)
{
    ewt *t = *state;
    const char *cursors[12];
    ewt_put(t, "a", "");
    ewt_put(t, "b", "");
    for (size_t i = 0; i < 12; i++)
        cursors[i] = LISTING_OF(t, FS_LIST(t, .path = ".", .max_entries = 1))->cursor;
    for (size_t i = 0; i < 12; i++)
        assert_string_equal(
            LISTING_OF(t, FS_LIST(t, .path = ".", .cursor = cursors[i]))->entries[0]->name, "b");
}

static size_t open_descriptors(void)
{
    size_t count = 0;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

static void watches_share_one_descriptor(void **state)
{
    ewt *t = *state;
    size_t before = open_descriptors();
    for (int i = 0; i < 300; i++)
        ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .path = ewt_format(t, "%d", i)))));
    assert_int_equal(open_descriptors(), before + 1);
}

static void a_watch_queues_1024_paths(void **state)
{
    ewt *t = *state;
    for (int extra = 0; extra < 2; extra++) {
        const char *dir = ewt_mkdir(t, ewt_format(t, "%d", extra));
        ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .path = dir))));
        ew_watch *probe = ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .path = "probe"))));
        for (int i = 0; i < 1024 + extra; i++)
            assert_int_equal(symlink("x", ewt_format(t, "%s/%d", dir, i)), 0);
        /* Watches hear in order, so once the probe has heard, the other has heard it all. */
        ewt_put(t, "probe", "");
        ewt_ok(t, ew_watch_next(probe, NULL));
        ewt_drop(t, probe);
        const ew_watch_events *events = ew_op_watch_events(ewt_ok(t, ew_watch_next(watch, NULL)));
        assert_int_equal(events->rescan, extra);
        assert_int_equal(events->count, extra ? 0 : 1024);
    }
}

static void a_path_takes_4095_bytes(void **state)
{
    ewt *t = *state;
    const char *unit = ewt_format(t, "/%s", ewt_repeat(t, "n", 99));
    const char *path = ewt_format(t, "%s%s", t->dir, ewt_repeat(t, unit, 4094 - strlen(t->dir)));
    ewt_put(t, ewt_format(t, "%sf", path), "deep");
    ASSERT_FILE(t, ewt_format(t, "%sf", path), "deep");
    ewt_fails(t, FS_WRITE(t, .path = ewt_format(t, "%sff", path), .text = ""), EW_INVALID);
}

/* On an attached runtime, nothing reads the kernel's queue until the test waits. */
static void an_overflow_in_the_kernel_is_a_rescan(void **state)
{
    ewt *t = *state;
    char line[32] = "";
    FILE *setting = fopen("/proc/sys/fs/inotify/max_queued_events", "re");
    assert_non_null(fgets(line, sizeof line, setting));
    fclose(setting);
    int fds[] = {open(ewt_put(t, "a", ""), O_WRONLY | O_CLOEXEC),
                 open(ewt_put(t, "b", ""), O_WRONLY | O_CLOEXEC)};
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .path = "."))));
    for (long left = strtol(line, NULL, 10) + 1; left; left--)
        assert_int_equal(pwrite(fds[left % 2], "x", 1, 0), 1);
    close(fds[0]);
    close(fds[1]);
    while (!ew_op_watch_events(ewt_ok(t, ew_watch_next(watch, NULL)))->rescan)
        continue;
}

EWT_MAIN(EWT_TEST(a_read_takes_64_mib), EWT_TEST(an_edit_takes_256_mib),
         EWT_TEST(an_edits_matches_are_bounded_by_its_max_bytes),
         EWT_TEST(the_thousandth_range_covers_all_further_ones),
         EWT_TEST(a_page_holds_2000_lines_of_64_kib_in_4_mib),
         EWT_TEST(more_listings_than_snapshots_still_page_correctly),
         EWT_TEST(watches_share_one_descriptor), EWT_TEST(a_watch_queues_1024_paths),
         EWT_TEST(a_path_takes_4095_bytes), EWT_TEST(an_overflow_in_the_kernel_is_a_rescan))
