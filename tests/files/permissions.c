/* What the operating system refuses. Root would see none of it, so this runs as someone else. */
#include "calls.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_mode(ewt *t, const char *name, mode_t mode)
{
    assert_int_equal(chmod(ewt_path(t, name), mode), 0);
}

static void a_file_that_may_not_be_written_is_not_replaced(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "old");
    ewt_put(t, "other", "other");
    set_mode(t, "f", 0444);
    ewt_fails(t, FS_WRITE(t, .path = "f", .text = "new"), EW_PERMISSION_DENIED);
    ewt_fails(t, FS_OPEN_WRITE(t, .path = "f"), EW_PERMISSION_DENIED);
    ewt_fails(t, FS_EDIT(t, .path = "f", .old_text = "o", .new_text = ""), EW_PERMISSION_DENIED);
    ewt_fails(t, FS_COPY(t, .from = "other", .to = "f"), EW_PERMISSION_DENIED);
    ASSERT_FILE(t, "f", "old");
}

static void a_read_only_directory_names_the_in_place_option(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "old");
    set_mode(t, "d", 0555);
    ASSERT_REFUSED(t, FS_WRITE(t, .path = "d/f", .text = "new"), EW_PERMISSION_DENIED, "in_place");
    ewt_ok(t, FS_WRITE(t, .path = "d/f", .text = "new", .in_place = 1));
    ASSERT_FILE(t, "d/f", "new");
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "d/f", .in_place = 1));
    ewt_ok(t, ew_stream_write(stream, "streamed", 8, NULL));
    ewt_ok(t, ew_stream_end(stream, NULL));
    ASSERT_FILE(t, "d/f", "streamed");
    set_mode(t, "d", 0755);
}

static void writing_needs_no_permission_to_read(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "old");
    set_mode(t, "d/f", 0200);
    set_mode(t, "d", 0300);
    ewt_fails(t, FS_READ(t, .path = "d/f"), EW_PERMISSION_DENIED);
    ewt_ok(t, FS_WRITE(t, .path = "d/f", .text = "new"));
    assert_int_equal(ewt_lstat(t, "d/f")->mode, 0200);
    set_mode(t, "d", 0700);
    set_mode(t, "d/f", 0600);
    ASSERT_FILE(t, "d/f", "new");
}

static void a_child_that_cannot_be_examined_spoils_only_its_entry(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "");
    ewt_put(t, "d/g", "");
    set_mode(t, "d", 0400);
    const ew_listing *listing = LISTING_OF(t, FS_LIST(t, .path = "d"));
    assert_int_equal(listing->count, 2);
    assert_string_equal(listing->entries[0]->name, "f");
    assert_int_equal(listing->entries[0]->type, EW_FILE_UNKNOWN);
    assert_null(listing->entries[0]->version);
    ewt_fails(t, FS_STAT(t, .path = "d/f"), EW_PERMISSION_DENIED);
    set_mode(t, "d", 0700);
}

static void a_removal_that_is_refused_names_the_file(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/open/locked/sub/g", "");
    set_mode(t, "d/open/locked/sub", 0500);
    ew_op *op = FS_REMOVE(t, .path = "d", .recursive = 1);
    ASSERT_REFUSED(t, op, EW_PERMISSION_DENIED, "d/open/locked/sub/g");
    assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
    set_mode(t, "d/open/locked/sub", 0700);
}

static void a_watch_sees_through_an_unreadable_ancestor_but_not_into_one(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "closed/d");
    set_mode(t, "closed", 0100);
    ewt_fails(t, FS_WATCH(t, .path = "closed/absent"), EW_PERMISSION_DENIED);
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .path = "closed/d/f"))));
    const char *path = ewt_put(t, "closed/d/f", "");
    assert_string_equal(ew_op_watch_events(ewt_ok(t, ew_watch_next(watch, NULL)))->paths[0], path);
    set_mode(t, "closed", 0700);
}

static void a_file_size_limit_is_an_error_and_not_a_signal(void **state)
{
    ewt *t = *state;
    struct rlimit old;
    ewt_put(t, "f", "old");
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &old), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, old.rlim_max}), 0);
    ew_op *writes[] = {FS_WRITE(t, .path = "f", .text = "1234"),
                       FS_WRITE(t, .path = "f", .text = "12345"),
                       FS_WRITE(t, .path = "f", .text = "54321", .in_place = 1)};
    for (size_t i = 0; i < 3; i++)
        ewt_wait(t, writes[i]);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &old), 0);
    for (size_t i = 0; i < 3; i++)
        ewt_fails(t, writes[i], i ? EW_TOO_LARGE : EW_OK);
    ASSERT_FILE(t, "f", "1234");
}

__attribute__((constructor)) static void give_up_root(void)
{
    const uid_t nobody = 65534;
    if (geteuid() == 0 && (setgroups(0, NULL) || setgid(nobody) || setuid(nobody) ||
                           prctl(PR_SET_DUMPABLE, 1) || chdir("/")))
        _exit(2);
}

EWT_MAIN(EWT_TEST(a_file_that_may_not_be_written_is_not_replaced),
         EWT_TEST(a_read_only_directory_names_the_in_place_option),
         EWT_TEST(writing_needs_no_permission_to_read),
         EWT_TEST(a_child_that_cannot_be_examined_spoils_only_its_entry),
         EWT_TEST(a_removal_that_is_refused_names_the_file),
         EWT_TEST(a_watch_sees_through_an_unreadable_ancestor_but_not_into_one),
         EWT_TEST(a_file_size_limit_is_an_error_and_not_a_signal))
