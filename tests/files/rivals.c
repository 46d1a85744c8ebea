/* Several processes that change one file. */
#include "calls.h"

#include <fcntl.h>
#include <unistd.h>

static void no_edit_is_lost_among_six_processes(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "|");
    ewt_link(t, "link", "f");
    assert_string_equal(ewt_sh(t,
                               "for name in f f f link link link; do"
                               " '%s' edit \"$PWD/$name\" 100 2>&1 & done; wait",
                               WRITER),
                        "");
    assert_int_equal(ewt_lstat(t, "f")->bytes, 601);
    assert_string_equal(ewt_names(t, "."), "f link ");
}

static void no_edit_in_place_is_lost_through_hard_links(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a", "|");
    assert_string_equal(ewt_sh(t,
                               "ln a b; ln a c; for name in a b c; do"
                               " '%s' edit \"$PWD/$name\" 200 2>&1 & done; wait",
                               WRITER),
                        "");
    assert_int_equal(ewt_lstat(t, "a")->bytes, 601);
}

static void locks_of_other_programs_hold_nothing_up(void **state)
{
    ewt *t = *state;
    int fd = open(ewt_put(t, "f", "|"), O_RDWR | O_CLOEXEC);
    assert_int_equal(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}), 0);
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "|", .new_text = "x|", .in_place = 1));
    close(fd);
    ewt_sh(t, "flock . flock f '%s' edit \"$PWD/f\" 1", WRITER);
    ASSERT_FILE(t, "f", "xx|");
}

static void a_change_waits_ten_seconds_for_another_process(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "old");
    int dir = open(ewt_path(t, "d"), O_RDONLY | O_CLOEXEC);
    struct flock every_name = {.l_type = F_RDLCK, .l_start = (off_t)1 << 62};
    assert_int_equal(fcntl(dir, F_OFD_SETLK, &every_name), 0);
    ASSERT_REFUSED(t, FS_WRITE(t, .path = "d/f", .text = "new"), EW_BUSY, "another process");
    close(dir);
    ASSERT_FILE(t, "d/f", "old");
}

EWT_MAIN(EWT_TEST(no_edit_is_lost_among_six_processes),
         EWT_TEST(no_edit_in_place_is_lost_through_hard_links),
         EWT_TEST(locks_of_other_programs_hold_nothing_up),
         EWT_TEST(a_change_waits_ten_seconds_for_another_process))
