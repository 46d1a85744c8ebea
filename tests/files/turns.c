/* Syncing, and what happens while a change is held up in it. */
#include "calls.h"

#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_bool hold_next_sync;
static sem_t held;
static sem_t released;

/* For each sync: 'f' for a file or 'd' for a directory, then the size of `observed` at the time. */
static char syncs[32];
static const char *observed;

/* Takes the place of libc's, for the library too. */
int fsync(int fd)
{
    struct stat synced;
    struct stat seen;
    if (observed && fstat(fd, &synced) == 0)
        snprintf(strchr(syncs, '\0'), sizeof syncs - strlen(syncs), "%c%d ",
                 S_ISDIR(synced.st_mode) ? 'd' : 'f',
                 stat(observed, &seen) == 0 ? (int)seen.st_size : 0);
    if (atomic_exchange(&hold_next_sync, false)) {
        sem_post(&held);
        sem_wait(&released);
    }
    return (int)syscall(SYS_fsync, fd);
}

/* Starts an edit of "f" from "old" to "new", and returns once it is about to sync its draft. */
static ew_op *hold_edit(ewt *t)
{
    ewt_put(t, "f", "old");
    hold_next_sync = true;
    ew_op *edit =
        FS_CALL(t, ew_fs_edit, ew_edit_args, .path = "f", .old_text = "old", .new_text = "new");
    sem_wait(&held);
    return edit;
}

static void the_file_is_synced_before_it_shows_and_its_directories_after(void **state)
{
    ewt *t = *state;
    syncs[0] = '\0';
    observed = ewt_path(t, "d/f");
    ewt_ok(t, FS_WRITE(t, .path = "d/f", .text = "1"));
    ewt_ok(t, FS_WRITE(t, .path = "d/f", .text = "22"));
    ewt_ok(t, FS_WRITE(t, .path = "d/f", .text = "333", .no_sync = 1));
    ewt_ok(t, FS_WRITE(t, .path = "d/f", .text = "4444", .in_place = 1));
    observed = NULL;
    assert_string_equal(syncs, "d0 f0 d1 f1 d2 f4 ");
}

static void changes_that_wait_for_a_file_hold_no_worker(void **state)
{
    ewt *t = *state;
    ew_op *edit = hold_edit(t);
    ew_op *waiting[32];
    for (size_t i = 0; i < 32; i++)
        waiting[i] = FS_EDIT(t, .path = ewt_format(t, "%sf", ewt_repeat(t, "./", i % 16 * 2)),
                             .old_text = "new", .new_text = "new+");
    ASSERT_FILE(t, "f", "old");
    ewt_put(t, "other", "other");
    for (size_t i = 0; i < 32; i += 3) {
        ew_op_cancel(waiting[i]);
        assert_int_equal(ew_op_effect(ewt_fails(t, waiting[i], EW_CANCELLED)), EW_EFFECT_NONE);
    }
    sem_post(&released);
    ewt_ok(t, edit);
    for (size_t i = 0; i < 32; i++)
        ewt_fails(t, waiting[i], i % 3 ? EW_OK : EW_CANCELLED);
    assert_int_equal(ewt_lstat(t, "f")->bytes, 3 + 21);
}

static void changes_to_one_spelling_apply_in_the_order_issued(void **state)
{
    ewt *t = *state;
    ewt_keep(t, FS_WRITE(t, .path = "f", .text = "<0>"));
    for (int i = 0; i < 50; i++)
        ewt_keep(t, FS_EDIT(t, .path = "f", .old_text = ewt_format(t, "<%d>", i),
                            .new_text = ewt_format(t, "<%d>", i + 1)));
    ewt_ok(t, FS_RENAME(t, .from = "f", .to = "g"));
    ASSERT_FILE(t, "g", "<50>");
}

static void a_change_waits_only_for_changes_to_its_own_paths(void **state)
{
    ewt *t = *state;
    ew_op *edit = hold_edit(t);
    ew_op *rename = FS_RENAME(t, .from = "f", .to = "d/g");
    ewt_put(t, "d/other", "");
    ewt_put(t, "ff", "");
    sem_post(&released);
    ewt_ok(t, edit);
    ewt_ok(t, rename);
    ASSERT_FILE(t, "d/g", "new");
}

static void another_world_waits_for_a_file_without_a_worker_and_can_give_up(void **state)
{
    ewt *t = *state;
    ew_op *edit = hold_edit(t);
    t->world = ewt_open(t, NULL);
    ew_op *impatient =
        ew_fs_remove(t->world, EW_ARGS(ew_remove_args, .path = "f"), ewt_token(t, 30));
    assert_int_equal(ew_op_effect(ewt_fails(t, impatient, EW_TIMED_OUT)), EW_EFFECT_NONE);
    ew_op *second = FS_EDIT(t, .path = "f", .old_text = "new", .new_text = "newer");
    ewt_put(t, "other", "");
    sem_post(&released);
    ewt_ok(t, edit);
    ewt_ok(t, second);
    ASSERT_FILE(t, "f", "newer");
}

static void a_cancel_just_before_the_switch_leaves_the_old_content(void **state)
{
    ewt *t = *state;
    ew_op *edit = hold_edit(t);
    ew_op_cancel(edit);
    sem_post(&released);
    assert_int_equal(ew_op_effect(ewt_fails(t, edit, EW_CANCELLED)), EW_EFFECT_NONE);
    ASSERT_FILE(t, "f", "old");
    assert_string_equal(ewt_names(t, "."), "f ");
}

static void an_edit_does_not_undo_what_another_process_wrote_meanwhile(void **state)
{
    ewt *t = *state;
    ew_op *edit = hold_edit(t);
    int fd = open(ewt_path(t, "f"), O_WRONLY | O_APPEND | O_CLOEXEC);
    ssize_t written = write(fd, "er", 2);
    close(fd);
    sem_post(&released);
    assert_int_equal(written, 2);
    ewt_fails(t, edit, EW_STALE_VERSION);
    ASSERT_FILE(t, "f", "older");
}

static void if_absent_loses_to_a_file_that_appears_at_the_last_moment(void **state)
{
    ewt *t = *state;
    hold_next_sync = true;
    ew_op *write = FS_WRITE(t, .path = "f", .text = "late", .if_absent = 1);
    sem_wait(&held);
    close(creat(ewt_path(t, "f"), 0600));
    sem_post(&released);
    ewt_fails(t, write, EW_EXISTS);
    ASSERT_FILE(t, "f", "");
}

__attribute__((constructor)) static void make_semaphores(void)
{
    sem_init(&held, 0, 0);
    sem_init(&released, 0, 0);
}

EWT_MAIN(EWT_TEST(the_file_is_synced_before_it_shows_and_its_directories_after),
         EWT_TEST(changes_that_wait_for_a_file_hold_no_worker),
         EWT_TEST(changes_to_one_spelling_apply_in_the_order_issued),
         EWT_TEST(a_change_waits_only_for_changes_to_its_own_paths),
         EWT_TEST(another_world_waits_for_a_file_without_a_worker_and_can_give_up),
         EWT_TEST(a_cancel_just_before_the_switch_leaves_the_old_content),
         EWT_TEST(an_edit_does_not_undo_what_another_process_wrote_meanwhile),
         EWT_TEST(if_absent_loses_to_a_file_that_appears_at_the_last_moment))
