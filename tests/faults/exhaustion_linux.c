/* Each scenario with descriptors, processes or PTYs used up. Every limit is this program's own: its
 * rlimits, counted in a user namespace of its own, and a devpts that only it has mounted. */
#include "replay.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_DESCRIPTORS = 128,
    MOST_PROCESSES = 32,
    NOBODY = 65534
};

/* ---- What the test takes for itself, so as to leave only the allowance ---- */

static int plugs[MOST_DESCRIPTORS];
static size_t plug_count;

static void unplug(size_t count)
{
    while (count-- && plug_count)
        close(plugs[--plug_count]);
}

static void plug_with(const char *path, int exhausted, size_t allowance)
{
    for (int fd; (fd = open(path, O_RDWR | O_NOCTTY | O_CLOEXEC)) >= 0;)
        plugs[plug_count++] = fd;
    assert_int_equal(errno, exhausted);
    assert_in_range(allowance, 0, plug_count);
    unplug(allowance);
}

static void take_descriptors(size_t allowance)
{
    plug_with("/dev/null", EMFILE, allowance);
}

static void take_ptys(size_t allowance)
{
    plug_with("/dev/ptmx", ENOSPC, allowance);
}

static bool unplug_all(bool failed)
{
    unplug(plug_count);
    return failed;
}

/* A thread counts as a process. */
typedef struct parked {
    pthread_t thread;
    sem_t leave;
    pid_t id;
} parked;

static parked crowd[MOST_PROCESSES];
static size_t crowd_count;

static void *park(void *user)
{
    parked *self = user;
    self->id = gettid();
    while (sem_wait(&self->leave) != 0) {
    }
    return NULL;
}

/* A join returns just before the kernel takes the thread off the count. */
static void dismiss(size_t count)
{
    while (count-- && crowd_count) {
        parked *last = &crowd[--crowd_count];
        sem_post(&last->leave);
        pthread_join(last->thread, NULL);
        while (tgkill(getpid(), last->id, 0) == 0)
            sched_yield();
    }
}

static void take_processes(size_t allowance)
{
    for (;; crowd_count++) {
        assert_in_range(crowd_count, 0, MOST_PROCESSES - 1);
        parked *next = &crowd[crowd_count];
        sem_init(&next->leave, 0, 0);
        if (pthread_create(&next->thread, NULL, park, next) != 0)
            break;
    }
    assert_in_range(allowance, 0, crowd_count);
    dismiss(allowance);
}

static bool dismiss_all(bool failed)
{
    dismiss(crowd_count);
    return failed;
}

static const shortage descriptors = {take_descriptors, unplug_all, EW_LIMIT, 0};
static const shortage ptys = {take_ptys, unplug_all, EW_LIMIT, 0};
static const shortage processes = {take_processes, dismiss_all, EW_LIMIT, 1000};

/* ---- The private limits ---- */

static bool set(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool written = fd >= 0 && write(fd, text, strlen(text)) >= 0;
    if (fd >= 0)
        close(fd);
    return written;
}

static bool map_id(const char *path, unsigned id)
{
    char line[64];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    return set(path, line);
}

/* No process limit binds root. A change of user also takes /proc/self away, until it is undone. */
static bool leave_root(void)
{
    return getuid() != 0 || (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 &&
                             setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
}

static bool enter_namespaces(void)
{
    unsigned user = getuid();
    unsigned group = getgid();
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && set("/proc/self/setgroups", "deny") &&
           map_id("/proc/self/uid_map", user) && map_id("/proc/self/gid_map", group) &&
           mount("devpts", "/dev/pts", "devpts", 0, "newinstance,ptmxmode=0666,max=4") == 0 &&
           mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL) == 0 &&
           setenv("TMPDIR", "/dev/shm", 1) == 0 && setenv("PATH", "/usr/bin:/bin", 1) == 0 &&
           chdir("/") == 0;
}

/* The namespace gave this process every capability, which would hide it from its own children. */
static bool drop_capabilities(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
    return syscall(SYS_capset, &header, none) == 0;
}

static bool set_limits(void)
{
    return setrlimit(RLIMIT_NOFILE, &(struct rlimit){MOST_DESCRIPTORS, MOST_DESCRIPTORS}) == 0 &&
           setrlimit(RLIMIT_NPROC, &(struct rlimit){MOST_PROCESSES, MOST_PROCESSES}) == 0;
}

EWT_GROUP(descriptors, REPLAY_TEST(run, descriptors), REPLAY_TEST(burst, descriptors),
          REPLAY_TEST(confined, descriptors), REPLAY_TEST(isolated, descriptors),
          REPLAY_TEST(terminal, descriptors), REPLAY_TEST(edit, descriptors),
          REPLAY_TEST(find, descriptors), REPLAY_TEST(search, descriptors),
          REPLAY_TEST(patch, descriptors), REPLAY_TEST(streams, descriptors),
          REPLAY_TEST(shell, descriptors), REPLAY_TEST(bash_tool, descriptors),
          REPLAY_TEST(lsp, descriptors), REPLAY_TEST(call, descriptors),
          REPLAY_TEST(ports, descriptors), REPLAY_TEST(remote, descriptors));
EWT_GROUP(processes, REPLAY_TEST(run, processes), REPLAY_TEST(burst, processes),
          REPLAY_TEST(terminal, processes), REPLAY_TEST(isolated, processes),
          REPLAY_TEST(search, processes), REPLAY_TEST(lsp, processes),
          REPLAY_TEST(shell, processes), REPLAY_TEST(remote, processes));
EWT_GROUP(ptys, REPLAY_TEST(terminal, ptys), REPLAY_TEST(shell, ptys), REPLAY_TEST(remote, ptys));

int main(int argc, char **argv)
{
    if (!leave_root() || !enter_namespaces() || !drop_capabilities() || !set_limits()) {
        perror("cannot set up private limits");
        return 1;
    }
    const ewt_group *const groups[] = {&ewt_group_descriptors, &ewt_group_processes,
                                       &ewt_group_ptys, NULL};
    return ewt_main(argc, argv, groups);
}
