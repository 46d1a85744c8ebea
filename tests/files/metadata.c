/* Owners, extended attributes, ACLs and file types that only the host can set up. */
#include "calls.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The kernel's form of "user::rw-, user:UID:r--, group::---, mask::r--, other::---". */
static void set_acl(const char *path, const char *name)
{
    const struct {
        uint32_t version;
        struct {
            uint16_t tag, permissions;
            uint32_t id;
        } entries[5];
    } acl = {2,
             {{0x01, 6, ~0U}, {0x02, 4, getuid()}, {0x04, 0, ~0U}, {0x10, 4, ~0U}, {0x20, 0, ~0U}}};
    assert_int_equal(setxattr(path, name, &acl, sizeof acl, 0), 0);
}

static void replacing_keeps_the_owner_the_attributes_and_the_acl(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "f", "old");
    uid_t uid = geteuid() ? geteuid() : 1234;
    gid_t gid = geteuid() ? getegid() : 5678;
    char before[64];
    char after[64];
    assert_int_equal(chown(path, uid, gid), 0);
    assert_int_equal(setxattr(path, "user.note", "a\0b", 3, 0), 0);
    set_acl(path, "system.posix_acl_access");
    assert_int_equal(chmod(path, 04740), 0);
    ssize_t length = getxattr(path, "system.posix_acl_access", before, sizeof before);
    assert_true(length > 0);

    assert_false(
        CHANGE_OF(t, FS_EDIT(t, .path = "f", .old_text = "old", .new_text = "new"))->owner_lost);
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(status.st_uid, uid);
    assert_int_equal(status.st_gid, gid);
    assert_int_equal(status.st_mode & ALLPERMS, 04740);
    assert_int_equal(getxattr(path, "user.note", after, sizeof after), 3);
    assert_memory_equal(after, "a\0b", 3);
    assert_int_equal(getxattr(path, "system.posix_acl_access", after, sizeof after), length);
    assert_memory_equal(after, before, (size_t)length);
}

static void a_replacement_gains_no_reader_from_the_default_acl(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "f", "old");
    set_acl(t->dir, "system.posix_acl_default");
    ewt_put(t, "f", "new");
    assert_int_equal(getxattr(path, "system.posix_acl_access", NULL, 0), -1);
    assert_int_equal(errno, ENODATA);
    assert_int_equal(removexattr(t->dir, "system.posix_acl_default"), 0);
}

/* Only root can set up a file that belongs to someone else. For others the owner is never lost. */
static void an_owner_that_cannot_be_kept_is_reported_and_its_group_gains_nothing(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "f", "old");
    assert_int_equal(chmod(path, 06672), 0);
    if (geteuid() != 0) {
        assert_false(CHANGE_OF(t, FS_WRITE(t, .path = "f", .text = "new"))->owner_lost);
        return;
    }
    assert_int_equal(chmod(t->dir, 0777), 0);
    assert_int_equal(chmod(ewt_path(t, ".."), 0711), 0);
    assert_string_equal(ewt_sh(t, "'%s' as '%s' 1234", WRITER, path), "1");
    assert_int_equal(ewt_lstat(t, "f")->mode, 0622);
}

static void a_pipe_behind_a_proc_link_is_a_fifo(void **state)
{
    ewt *t = *state;
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    const char *path = ewt_format(t, "/dev/fd/%d", ends[1]);
    assert_int_equal(STAT_OF(t, FS_STAT(t, .path = path))->type, EW_FILE_FIFO);
    ewt_fails(t, FS_READ(t, .path = path), EW_NOT_REGULAR);
    ewt_fails(t, FS_WRITE(t, .path = path, .text = ""), EW_NOT_REGULAR);
    close(ends[0]);
    close(ends[1]);
}

EWT_MAIN(EWT_TEST(replacing_keeps_the_owner_the_attributes_and_the_acl),
         EWT_TEST(a_replacement_gains_no_reader_from_the_default_acl),
         EWT_TEST(an_owner_that_cannot_be_kept_is_reported_and_its_group_gains_nothing),
         EWT_TEST(a_pipe_behind_a_proc_link_is_a_fifo))
