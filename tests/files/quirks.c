/* Filesystems that are less obliging than ext4, imitated at the system calls. */
#include "calls.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define UNLESS(test, value, skip) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, skip)
#define FAIL_WITH(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | (error))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)

/* Each rule holds for all threads, and for all the tests that follow. */
#define IMPOSE(...)                                                                                \
    do {                                                                                           \
        struct sock_filter rule[] = {LOAD(nr), __VA_ARGS__, ALLOW};                                \
        struct sock_fprog program = {sizeof rule / sizeof *rule, rule};                            \
        assert_int_equal(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);                               \
        assert_int_equal(                                                                          \
            syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program),    \
            0);                                                                                    \
    } while (0)

static atomic_bool full_at_close;

/* Takes the place of libc's, for the library too. */
int close(int fd)
{
    struct stat status;
    bool fails = full_at_close && fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_size && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
    int result = (int)syscall(SYS_close, fd);
    if (!fails)
        return result;
    errno = ENOSPC;
    return -1;
}

static void a_full_disk_that_only_close_reports_is_no_space(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "old");
    ewt_put(t, "other", "other");
    full_at_close = true;
    for (uint32_t no_sync = 0; no_sync < 2; no_sync++) {
        ewt_fails(t, FS_WRITE(t, .path = "f", .text = "new", .no_sync = no_sync), EW_NO_SPACE);
        ewt_fails(t, FS_WRITE(t, .path = "g", .text = "new", .no_sync = no_sync), EW_NO_SPACE);
        ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .in_place = no_sync));
        ewt_ok(t, ew_stream_write(stream, "new", 3, NULL));
        ewt_fails(t, ew_stream_end(stream, NULL), EW_NO_SPACE);
    }
    ewt_fails(t, FS_EDIT(t, .path = "f", .old_text = "old", .new_text = "new"), EW_NO_SPACE);
    ewt_fails(t, FS_COPY(t, .from = "other", .to = "f"), EW_NO_SPACE);
    ASSERT_FILE(t, "f", "old");
    assert_string_equal(ewt_names(t, "."), "f other ");
    ew_op *in_place = FS_WRITE(t, .path = "f", .text = "new", .in_place = 1, .no_sync = 1);
    assert_int_equal(ew_op_effect(ewt_fails(t, in_place, EW_NO_SPACE)), EW_EFFECT_PARTIAL);
    full_at_close = false;
}

/* As virtiofs on a Mac, which has no O_TMPFILE either. */
static void files_are_written_where_none_can_be_created_that_its_owner_cannot_open(void **state)
{
    ewt *t = *state;
    IMPOSE(UNLESS(BPF_JEQ, SYS_openat, 3), LOAD(args[2]),
           UNLESS(BPF_JSET, O_TMPFILE & ~O_DIRECTORY, 1), FAIL_WITH(EOPNOTSUPP));
    IMPOSE(UNLESS(BPF_JEQ, SYS_openat, 6), LOAD(args[2]), UNLESS(BPF_JSET, O_CREAT, 4),
           LOAD(args[3]), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, 0600),
           BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0600, 1, 0), FAIL_WITH(EACCES));
    assert_true(CHANGE_OF(t, FS_WRITE(t, .path = "f", .text = "old", .mode = 0600))->created);
    assert_false(CHANGE_OF(t, FS_WRITE(t, .path = "f", .text = "new"))->created);
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "new", .new_text = "newer"));
    ASSERT_FILE(t, "f", "newer");
    ewt_ok(t, ew_stream_end(STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .in_place = 1)), NULL));
    ewt_ok(t, FS_WRITE(t, .path = "read-only", .text = "x", .mode = 0400));
    assert_int_equal(ewt_lstat(t, "read-only")->mode, 0400);
    assert_string_equal(ewt_names(t, "."), "f read-only ");
}

static void rename_without_replacing(ewt *t)
{
    ewt_put(t, "d/f", "f");
    ewt_put(t, "taken", "taken");
    ewt_mkdir(t, "empty");
    ewt_fails(t, FS_RENAME(t, .from = "d", .to = "empty", .no_replace = 1), EW_EXISTS);
    ewt_fails(t, FS_RENAME(t, .from = "d/f", .to = "taken", .no_replace = 1), EW_EXISTS);
    ewt_ok(t, FS_RENAME(t, .from = "d", .to = "e", .no_replace = 1));
    ewt_ok(t, FS_RENAME(t, .from = "e/f", .to = "g", .no_replace = 1));
    ewt_ok(t, FS_WRITE(t, .path = "h", .text = "h", .if_absent = 1));
    assert_string_equal(ewt_names(t, "."), "e empty g h taken ");
    ASSERT_FILE(t, "g", "f");
    ASSERT_FILE(t, "taken", "taken");
}

static void no_replace_works_without_the_kernels_flag(void **state)
{
    IMPOSE(UNLESS(BPF_JEQ, SYS_renameat2, 3), LOAD(args[4]), UNLESS(BPF_JGT, 0, 1),
           FAIL_WITH(EINVAL));
    rename_without_replacing(*state);
}

static void no_replace_works_without_hard_links_too(void **state)
{
    IMPOSE(UNLESS(BPF_JEQ, SYS_linkat, 1), FAIL_WITH(EPERM));
    rename_without_replacing(*state);
}

EWT_MAIN(EWT_TEST(a_full_disk_that_only_close_reports_is_no_space),
         EWT_TEST(files_are_written_where_none_can_be_created_that_its_owner_cannot_open),
         EWT_TEST(no_replace_works_without_the_kernels_flag),
         EWT_TEST(no_replace_works_without_hard_links_too))
