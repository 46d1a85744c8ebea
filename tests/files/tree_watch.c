/* A tree watch and the kernel: its watches, its limits, and a storm of changes. The program has a
 * user namespace of its own, where the limit on watches is its own to set. */
#include "calls.h"
#include "random.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char watch_limit[] = "/proc/sys/user/max_inotify_watches";

static bool put_line(const char *path, const char *line)
{
    FILE *file = fopen(path, "we");
    return file && fputs(line, file) >= 0 && fclose(file) == 0;
}

static ew_watch *watch_tree(ewt *t)
{
    return ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .path = "top", .recursive = 1))));
}

static const ew_watch_events *poll_events(ewt *t, ew_watch *watch)
{
    return ew_op_watch_events(ewt_ok(t, ew_watch_poll(watch, NULL)));
}

static size_t kernel_watches(ewt *t)
{
    size_t count = 0;
    for (int fd = 0; fd < 100; fd++) {
        FILE *info = fopen(ewt_format(t, "/proc/self/fdinfo/%d", fd), "re");
        for (char line[256]; info && fgets(line, sizeof line, info);)
            count += strncmp(line, "inotify wd:", 11) == 0;
        if (info)
            fclose(info);
    }
    return count;
}

/* A worker closes the kernel's instance, and then wakes the loop. */
static bool has_no_watches(void *t)
{
    return kernel_watches(t) == 0;
}

static void only_directories_that_are_in_the_tree_and_not_ignored_take_watches(void **state)
{
    ewt *t = *state;
    ewt_put(t, "top/.gitignore", "node_modules\n");
    ew_watch *watch = watch_tree(t);
    size_t base = kernel_watches(t);
    ewt_sh(t, "mkdir -p top/node_modules/a/b top/.git/objects top/src/x/y top/lib");
    poll_events(t, watch);
    assert_int_equal(kernel_watches(t), base + 4);
    ewt_sh(t, "mv top/src out; echo lib >> top/.gitignore");
    poll_events(t, watch);
    assert_int_equal(kernel_watches(t), base);
    ewt_drop(t, watch);
    ewt_until(t, has_no_watches, t);
}

static void the_kernels_limit_is_an_error_that_loses_nothing(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "top");
    ew_watch *watch = watch_tree(t);
    assert_true(put_line(watch_limit, ewt_format(t, "%zu", 2 * kernel_watches(t) + 2)));
    ewt_sh(t, "for i in $(seq 40); do mkdir -p top/d/$i; touch top/d/$i/f; done");
    ASSERT_REFUSED(t, ew_watch_poll(watch, NULL), EW_LIMIT, "fs.inotify.max_user_watches");
    ASSERT_REFUSED(t, FS_WATCH(t, .path = "top", .recursive = 1), EW_LIMIT, "max_user_watches");
    assert_true(put_line(watch_limit, "1000000"));
    const ew_watch_events *events = poll_events(t, watch);
    assert_false(events->rescan);
    assert_int_equal(events->count, 81);
}

static void an_overflow_of_the_kernels_queue_is_a_rescan(void **state)
{
    ewt *t = *state;
    int files[] = {open(ewt_put(t, "top/a", ""), O_RDONLY | O_CLOEXEC),
                   open(ewt_put(t, "top/b", ""), O_RDONLY | O_CLOEXEC)};
    long most = strtol(ewt_get(t, "/proc/sys/fs/inotify/max_queued_events", NULL), NULL, 10);
    const char *late = ewt_path(t, "top/late");
    ew_watch *watch = watch_tree(t);
    /* The loop stands still meanwhile. */
    for (long i = 0; i <= most; i++)
        futimens(files[i % 2], NULL);
    assert_int_equal(mkdir(late, 0700), 0);
    close(files[0]);
    close(files[1]);
    assert_true(poll_events(t, watch)->rescan);
    ewt_put(t, "top/late/f", "");
    assert_string_equal(poll_events(t, watch)->paths[0], ewt_path(t, "top/late/f"));
}

static void a_tree_deeper_than_any_path_is_watched(void **state)
{
    ewt *t = *state;
    int dir = open(ewt_mkdir(t, "top"), O_PATH | O_CLOEXEC);
    for (int depth = 0; depth < 1200; depth++) {
        assert_int_equal(mkdirat(dir, "deep", 0700), 0);
        int next = openat(dir, "deep", O_PATH | O_CLOEXEC);
        close(dir);
        dir = next;
    }
    ew_watch *watch = watch_tree(t);
    assert_int_equal(mkdirat(dir, "new", 0700), 0);
    assert_int_equal(mknodat(dir, "new/f", S_IFREG | 0600, 0), 0);
    close(dir);
    const ew_watch_events *events = poll_events(t, watch);
    assert_int_equal(events->count, 2);
    assert_int_equal(strlen(events->paths[1]), strlen(ewt_path(t, "top/new/f")) + (size_t)1200 * 5);
}

/* ---- Random changes, against a look at the disk ---- */

enum {
    PATHS = 3 + 9 + 27
};

static char paths[PATHS][8];

static void change_at_random(int top, uint64_t *seed)
{
    const char *path = paths[random_below(seed, PATHS) * random_below(seed, 3) / 2];
    const char *other = paths[random_below(seed, PATHS / 3)];
    size_t what = random_below(seed, 9);
    if (what < 3)
        mkdirat(top, path, 0700);
    else if (what < 5)
        mknodat(top, path, S_IFREG | 0600, 0);
    else if (what < 7 && unlinkat(top, path, 0) != 0)
        unlinkat(top, path, AT_REMOVEDIR);
    else if (what >= 7)
        syscall(SYS_renameat2, top, path, top, other, what == 7 ? 0 : 2 /* exchange */);
}

/* Applies a result to the inodes that a host would believe in, which it looks up when told to. */
static void believe(ewt *t, int top, const ew_watch_events *events, ino_t *believed)
{
    assert_false(events->rescan);
    for (size_t i = 0; i < events->count; i++) {
        const ew_watch_change *change = events->changes[i];
        for (size_t p = 0; p < PATHS; p++) {
            struct stat status;
            if (strcmp(change->path + strlen(t->dir) + strlen("/top/"), paths[p]) != 0)
                continue;
            assert_int_equal(change->kind == EW_WATCH_CREATED, !believed[p]);
            assert_int_equal(fstatat(top, paths[p], &status, 0) != 0,
                             change->kind == EW_WATCH_REMOVED);
            believed[p] = change->kind == EW_WATCH_REMOVED ? 0 : status.st_ino;
        }
    }
}

static void the_changes_add_up_to_what_is_on_the_disk(void **state)
{
    ewt *t = *state;
    for (int p = 0; p < PATHS; p++) {
        char *end = p < 3 ? paths[p] : stpcpy(stpcpy(paths[p], paths[p / 3 - 1]), "/");
        *end = (char)('a' + p % 3);
    }
    int top = open(ewt_mkdir(t, "top"), O_PATH | O_CLOEXEC);
    ew_watch *watch = watch_tree(t);
    ino_t believed[PATHS] = {0};
    uint64_t seed = random_seed();
    size_t reported = 0;
    for (size_t round = 0; round < 1000; round++) {
        for (size_t left = 1 + random_below(&seed, 12); left; left--)
            change_at_random(top, &seed);
        ew_op *op = ewt_ok(t, ew_watch_poll(watch, NULL));
        believe(t, top, ew_op_watch_events(op), believed);
        reported += ew_op_watch_events(op)->count;
        ewt_drop(t, op);
        for (size_t p = 0; p < PATHS; p++) {
            struct stat status;
            if (believed[p] != (fstatat(top, paths[p], &status, 0) == 0 ? status.st_ino : 0))
                fail_msg("EW_TEST_SEED=%" PRIu64 ", round %zu: %s", random_seed(), round, paths[p]);
        }
    }
    close(top);
    assert_in_range(reported, 500, SIZE_MAX);
}

/* Last, as it gives up the right to read any directory. Each runtime's threads start afresh. */
static void a_directory_that_cannot_be_read_is_named_until_it_can(void **state)
{
    ewt *t = *state;
    ewt_put(t, "top/locked/f", "");
    assert_int_equal(chmod(ewt_path(t, "top/locked"), 0), 0);
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {0};
    assert_int_equal(syscall(SYS_capset, &header, none), 0);
    ew_watch *watch = watch_tree(t);
    assert_string_equal(poll_events(t, watch)->unwatched[0], ewt_path(t, "top/locked"));
    assert_int_equal(chmod(ewt_path(t, "top/locked"), 0700), 0);
    const ew_watch_events *events = poll_events(t, watch);
    assert_true(events->rescan);
    assert_null(events->unwatched[0]);
}

/* Before any thread starts, as a user namespace requires. */
__attribute__((constructor)) static void enter_namespace(void)
{
    char uid_map[32];
    char gid_map[32];
    snprintf(uid_map, sizeof uid_map, "0 %u 1", geteuid());
    snprintf(gid_map, sizeof gid_map, "0 %u 1", getegid());
    if (unshare(CLONE_NEWUSER) != 0 || !put_line("/proc/self/setgroups", "deny") ||
        !put_line("/proc/self/uid_map", uid_map) || !put_line("/proc/self/gid_map", gid_map)) {
        perror("these tests need a user namespace");
        _exit(2);
    }
}

EWT_MAIN(EWT_TEST(only_directories_that_are_in_the_tree_and_not_ignored_take_watches),
         EWT_TEST(the_kernels_limit_is_an_error_that_loses_nothing),
         EWT_TEST(an_overflow_of_the_kernels_queue_is_a_rescan),
         EWT_TEST(a_tree_deeper_than_any_path_is_watched),
         EWT_TEST(the_changes_add_up_to_what_is_on_the_disk),
         EWT_TEST(a_directory_that_cannot_be_read_is_named_until_it_can))
