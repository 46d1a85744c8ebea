/* Tests that need filesystems of their own, in a mount namespace that this program makes. */
#include "calls.h"

#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_size_t directory_bytes_read;

/* Takes the place of libc's, for the library too. */
ssize_t getdents64(int fd, void *buffer, size_t length)
{
    ssize_t count = syscall(SYS_getdents64, fd, buffer, length);
    directory_bytes_read += count > 0 ? (size_t)count : 0;
    return count;
}

static void unmount(void *path)
{
    umount2(path, MNT_DETACH);
}

static char *mount_on(ewt *t, const char *path, const char *source, const char *options)
{
    assert_int_equal(mount(source, path, "tmpfs", options ? 0 : MS_BIND, options), 0);
    return ewt_defer(t, ewt_format(t, "%s", path), unmount);
}

static char *mount_disk(ewt *t, const char *options)
{
    return mount_on(t, ewt_mkdir(t, "disk"), "tmpfs", options);
}

/* A world that opens without /proc must give its temporary files names. */
static ew_world *open_without_proc(ewt *t)
{
    char *cover = mount_on(t, "/proc", "tmpfs", "size=4k");
    ew_world *world = ewt_open(t, NULL);
    ewt_drop(t, cover);
    return world;
}

static void a_full_disk_gives_no_space_the_old_content_and_no_temporary_file(void **state)
{
    ewt *t = *state;
    const char *big = ewt_repeat(t, "x", 2000000);
    mount_disk(t, "size=1m");
    ewt_put(t, "disk/f", "old");
    ewt_put(t, "big", big);
    for (int round = 0; round < 2; round++, t->world = open_without_proc(t)) {
        ew_op *ops[] = {FS_WRITE(t, .path = "disk/f", .text = big),
                        FS_WRITE(t, .path = "disk/f", .text = big, .in_place = 1),
                        FS_WRITE(t, .path = "disk/new", .text = big),
                        FS_EDIT(t, .path = "disk/f", .old_text = "l", .new_text = big),
                        FS_COPY(t, .from = "big", .to = "disk/f")};
        for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
            assert_int_equal(ew_op_effect(ewt_fails(t, ops[i], EW_NO_SPACE)), EW_EFFECT_NONE);
        ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "disk/f"));
        ewt_fails(t, ew_stream_write(stream, big, strlen(big), NULL), EW_NO_SPACE);
        ewt_fails(t, ew_stream_end(stream, NULL), EW_CLOSED);
        ASSERT_FILE(t, "disk/f", "old");
        assert_string_equal(ewt_names(t, "disk"), "f ");
    }
    ewt_ok(t, FS_WRITE(t, .path = "disk/f", .data = big, .length = 900000));
}

static void a_temporary_file_is_never_more_readable_than_the_original(void **state)
{
    ewt *t = *state;
    ewt_ok(t, FS_WRITE(t, .path = "f", .text = "old", .mode = 0640));
    t->world = open_without_proc(t);
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f"));
    ewt_ok(t, ew_stream_write(stream, "secret", 6, NULL));
    const ew_listing *listing = LISTING_OF(t, FS_LIST(t, .path = "."));
    assert_int_equal(listing->count, 2);
    assert_int_equal(ewt_lstat(t, listing->entries[0]->name)->mode & 0077, 0);
    ewt_ok(t, ew_stream_end(stream, NULL));
    ewt_ok(t, FS_WRITE(t, .path = "g", .text = "new", .if_absent = 1));
    assert_string_equal(ewt_names(t, "."), "f g ");
    ASSERT_FILE(t, "f", "secret");
}

static void a_bind_mounted_file_names_the_in_place_option(void **state)
{
    ewt *t = *state;
    mount_on(t, ewt_put(t, "f", ""), ewt_put(t, "source", "old"), NULL);
    ASSERT_REFUSED(t, FS_WRITE(t, .path = "f", .text = "new"), EW_BUSY, "in_place");
    assert_string_equal(ewt_names(t, "."), "f source ");
    ewt_ok(t, FS_EDIT(t, .path = "f", .old_text = "old", .new_text = "new", .in_place = 1));
    ASSERT_FILE(t, "source", "new");
}

static void edits_through_a_bind_mounted_directory_take_turns(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a/f", "|");
    mount_on(t, ewt_mkdir(t, "b"), ewt_path(t, "a"), NULL);
    ew_op *edits[100];
    for (size_t i = 0; i < 100; i++)
        edits[i] = FS_EDIT(t, .path = i % 2 ? "a/f" : "b/f", .old_text = "|", .new_text = "x|");
    for (size_t i = 0; i < 100; i++)
        ewt_ok(t, edits[i]);
    assert_int_equal(ewt_lstat(t, "a/f")->bytes, 101);
}

static void a_hard_linked_lower_file_of_an_overlay_is_changed_in_place(void **state)
{
    ewt *t = *state;
    const char *disk = mount_disk(t, "size=1m");
    ewt_sh(t,
           "cd disk && mkdir lower upper work all && printf old > lower/f && ln lower/f lower/g");
    char *all = ewt_format(t, "%s/all", disk);
    const char *layers = ewt_format(
        t, "lowerdir=%s/lower,upperdir=%s/upper,workdir=%s/work,index=off", disk, disk, disk);
    assert_int_equal(mount("overlay", all, "overlay", 0, layers), 0);
    ewt_defer(t, all, unmount);
    ew_op *edit =
        FS_EDIT(t, .path = "disk/all/f", .old_text = "old", .new_text = "new", .in_place = 1);
    assert_true(CHANGE_OF(t, edit)->link_split);
    ASSERT_FILE(t, "disk/all/f", "new");
    ASSERT_FILE(t, "disk/all/g", "old");
}

static void rename_and_remove_stop_at_a_mount(void **state)
{
    ewt *t = *state;
    mount_on(t, ewt_mkdir(t, "d/disk"), "tmpfs", "size=1m");
    ewt_put(t, "d/disk/kept", "kept");
    ASSERT_REFUSED(t, FS_RENAME(t, .from = "d/disk/kept", .to = "out"), EW_UNSUPPORTED, "copy");
    ASSERT_REFUSED(t, FS_REMOVE(t, .path = "d", .recursive = 1), EW_BUSY, "d/disk, a mount point");
    ASSERT_FILE(t, "d/disk/kept", "kept");
}

#define MOVE(t, ...) FS_CALL(t, ew_fs_rename, ew_move_args, .across_mounts = 1, __VA_ARGS__)

static void a_move_between_mounts_keeps_everything(void **state)
{
    ewt *t = *state;
    const char *describe =
        "find . -printf '%p %y %m %T@ %n %s %l\\n' -type f -exec cksum {} + | grep -v ' d ' | sort";
    mount_disk(t, "size=1m");
    ewt_sh(
        t,
        "mkdir -p d/sub && cd d && seq 50000 >f && ln f sub/twin && ln -s f link && chmod 604 f &&"
        " truncate -s 20M sparse && echo end >>sparse && truncate -s 30M sparse");
    const char *before = ewt_sh(t, "cd d && %s", describe);
    ewt_ok(t, MOVE(t, .from = "d", .to = "disk/e"));
    assert_string_equal(ewt_sh(t, "cd disk/e && %s", describe), before);
    assert_string_equal(ewt_names(t, "."), "disk ");
    assert_string_equal(ewt_names(t, "disk"), "e ");
    ewt_ok(t, MOVE(t, .from = "disk/e/link", .to = "link"));
    assert_string_equal(ewt_sh(t, "readlink link"), "f\n");
}

static void a_move_that_fails_leaves_the_source_and_nothing_else(void **state)
{
    ewt *t = *state;
    mount_disk(t, "size=64k");
    ewt_sh(
        t,
        "mkdir -p d/a d/m full disk/taken/x && seq 50000 >full/f && echo >d/a/f && chmod 500 d/a");
    mount_on(t, ewt_mkdir(t, "alias"), ewt_path(t, "d"), NULL);
    ew_op *ops[] = {ewt_fails(t, MOVE(t, .from = "full", .to = "disk/new"), EW_NO_SPACE),
                    ewt_fails(t, MOVE(t, .from = "d", .to = "disk/taken"), EW_NOT_EMPTY),
                    ewt_fails(t, MOVE(t, .from = "d/a", .to = "alias/a"), EW_INVALID),
                    ewt_fails(t, MOVE(t, .from = "d", .to = "alias/m/inside"), EW_INVALID)};
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        assert_int_equal(ew_op_effect(ops[i]), EW_EFFECT_NONE);
    mount_on(t, ewt_path(t, "d/m"), "tmpfs", "size=4k");
    ASSERT_REFUSED(t, MOVE(t, .from = "d", .to = "disk/new"), EW_BUSY, "d/m to another mount");
    assert_string_equal(ewt_sh(t, "chmod 700 d/a; find d full disk | sort | tr '\\n' ' '"),
                        "d d/a d/a/f d/m disk disk/taken disk/taken/x full full/f ");
}

static const char *_Atomic append_at_sync;

/* Takes the place of libc's, for the library too. */
int syncfs(int fd)
{
    FILE *file = append_at_sync ? fopen(append_at_sync, "ae") : NULL;
    append_at_sync = NULL;
    if (file && (fputs("late", file) < 0 || fclose(file) != 0))
        return -1;
    return (int)syscall(SYS_syncfs, fd);
}

static void a_source_that_changes_during_a_move_is_not_removed(void **state)
{
    ewt *t = *state;
    mount_disk(t, "size=1m");
    append_at_sync = ewt_put(t, "d/sub/log", "early ");
    ewt_fails(t, MOVE(t, .from = "d", .to = "disk/d"), EW_STALE_VERSION);
    ASSERT_FILE(t, "d/sub/log", "early late");
    assert_string_equal(ewt_names(t, "disk"), "");
}

static void a_removal_that_stops_halfway_is_partial(void **state)
{
    ewt *t = *state;
    /* tmpfs lists by age, one way or the other, so one of the files goes before the failure. */
    mount_disk(t, "size=1m");
    ewt_put(t, "disk/d/a", "");
    mount_on(t, ewt_mkdir(t, "disk/d/m"), "tmpfs", "size=4k");
    ewt_put(t, "disk/d/z", "");
    ew_op *op = ewt_fails(t, FS_REMOVE(t, .path = "disk/d", .recursive = 1), EW_BUSY);
    assert_int_equal(ew_op_effect(op), EW_EFFECT_PARTIAL);
}

static long peak_kib(void)
{
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss;
}

static void a_page_from_a_2_gib_file_needs_only_a_page_of_memory(void **state)
{
    ewt *t = *state;
    mount_disk(t, "size=1m");
    int fd = open(ewt_put(t, "disk/f", "first\n"), O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, "\nlast\n", 6, (off_t)2 << 30), 6);
    close(fd);
    long before = peak_kib();
    const ew_page *page = PAGE_OF(t, FS_LINES(t, .path = "disk/f", .count = 1));
    assert_string_equal(page->data, "first\n");
    assert_false(page->eof);
    page = PAGE_OF(t, FS_LINES(t, .path = "disk/f", .first = 2, .encoding = "UTF-8"));
    assert_true(page->eof && page->lines[0]->cut);
    assert_string_equal(page->data + page->lines[1]->offset, "last\n");
    assert_in_range(peak_kib() - before, 0, 8 * 1024);
}

static void a_directory_of_200000_entries_is_read_once_for_all_its_pages(void **state)
{
    ewt *t = *state;
    const size_t total = 200000;
    char name[24];
    int dir = open(mount_disk(t, "nr_inodes=300000"), O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < total; i++) {
        snprintf(name, sizeof name, "%06zu", i * 7919 % total);
        assert_int_equal(mknodat(dir, name, S_IFREG | 0600, 0), 0);
    }
    close(dir);
    directory_bytes_read = 0;
    size_t seen = 0;
    const char *cursor = NULL;
    do {
        const ew_listing *page = LISTING_OF(t, FS_LIST(t, .path = "disk", .cursor = cursor));
        assert_int_equal(page->count, 10000);
        for (size_t i = 0; i < page->count; i++) {
            snprintf(name, sizeof name, "%06zu", seen++);
            assert_string_equal(page->entries[i]->name, name);
        }
        cursor = page->cursor;
    } while (cursor);
    assert_int_equal(seen, total);
    /* Each of these names takes a record of 32 bytes. */
    assert_in_range(directory_bytes_read, total * 32, total * 33);
}

static void a_tree_deeper_than_any_path_is_copied_and_removed(void **state)
{
    ewt *t = *state;
    int dir = open(mount_disk(t, "size=1m"), O_PATH | O_CLOEXEC);
    for (int depth = 0; depth < 5000; depth++) {
        assert_int_equal(mkdirat(dir, "deep", 0700), 0);
        int next = openat(dir, "deep", O_PATH | O_CLOEXEC);
        close(dir);
        dir = next;
    }
    close(dir);
    ew_op *copy =
        FS_CALL(t, ew_fs_copy_tree, ew_copy_tree_args, .from = "disk/deep", .to = "disk/copy");
    assert_int_equal(ew_op_copied(ewt_ok(t, copy))->entries, 5000);
    ewt_ok(t, FS_REMOVE(t, .path = "disk/copy", .recursive = 1));
    ewt_ok(t, FS_REMOVE(t, .path = "disk/deep", .recursive = 1));
    assert_string_equal(ewt_names(t, "disk"), "");
}

static bool put_line(const char *path, const char *line)
{
    FILE *file = fopen(path, "we");
    return file && fputs(line, file) >= 0 && fclose(file) == 0;
}

/* Before any thread starts, as a user namespace requires. */
__attribute__((constructor)) static void enter_namespace(void)
{
    char uid_map[32];
    char gid_map[32];
    snprintf(uid_map, sizeof uid_map, "0 %u 1", geteuid());
    snprintf(gid_map, sizeof gid_map, "0 %u 1", getegid());
    bool entered =
        unshare(CLONE_NEWNS) == 0 ||
        (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && put_line("/proc/self/setgroups", "deny") &&
         put_line("/proc/self/uid_map", uid_map) && put_line("/proc/self/gid_map", gid_map));
    if (!entered || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0) {
        perror("these tests need a mount namespace");
        _exit(2);
    }
}

EWT_MAIN(EWT_TEST(a_full_disk_gives_no_space_the_old_content_and_no_temporary_file),
         EWT_TEST(a_temporary_file_is_never_more_readable_than_the_original),
         EWT_TEST(a_bind_mounted_file_names_the_in_place_option),
         EWT_TEST(edits_through_a_bind_mounted_directory_take_turns),
         EWT_TEST(a_hard_linked_lower_file_of_an_overlay_is_changed_in_place),
         EWT_TEST(rename_and_remove_stop_at_a_mount),
         EWT_TEST(a_move_between_mounts_keeps_everything),
         EWT_TEST(a_move_that_fails_leaves_the_source_and_nothing_else),
         EWT_TEST(a_source_that_changes_during_a_move_is_not_removed),
         EWT_TEST(a_removal_that_stops_halfway_is_partial),
         EWT_TEST(a_page_from_a_2_gib_file_needs_only_a_page_of_memory),
         EWT_TEST(a_directory_of_200000_entries_is_read_once_for_all_its_pages),
         EWT_TEST(a_tree_deeper_than_any_path_is_copied_and_removed))
