#include "keeper/child.h"

#include "keeper/confine.h"
#include "keeper/lookup.h"
#include "keeper/mounts.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    BUSY_WAIT_MS = 128, /* the last and longest pause */
    THREADS_PER_PROCESS = 8,
    SPARE_THREADS = 256
};

/* The child shares this memory until it execs, which is how a failure gets back. */
typedef struct attempt {
    const ewi_child *child;
    ewi_report *failure;
    pid_t listed;
} attempt;

static int fail(ewi_report *failure, ewi_launch_stage stage, int error, const char *path)
{
    failure->stage = stage;
    failure->error = error;
    memcpy(failure->path, path, strnlen(path, sizeof failure->path - 1));
    return 127;
}

static int place_descriptors(const ewi_child *child)
{
    for (int slot = EWI_FD_STDIN; slot <= EWI_FD_CONTROL; slot++) {
        int target = slot == EWI_FD_CONTROL ? EWI_CONTROL_FD : slot;
        if (child->fds[slot] >= 0 && dup2(child->fds[slot], target) < 0)
            return -1;
    }
    return child->launch.flags & EWI_LAUNCH_TERMINAL ? ioctl(STDIN_FILENO, TIOCSCTTY, 0) : 0;
}

static int apply_limits(const ewi_launch *launch, ewi_report *failure)
{
    for (uint32_t resource = 0; resource < EWI_LIMIT_COUNT; resource++) {
        struct rlimit limit = {launch->limits[resource], launch->limits[resource]};
        if (launch->limited & (1U << resource) && setrlimit(resource, &limit) < 0) {
            failure->resource = resource;
            return -1;
        }
    }
    return 0;
}

/* The program is there, so what execve missed is its #! interpreter or its ELF loader. */
static int fail_on_interpreter(ewi_report *failure, const char *program)
{
    char line[sizeof failure->path] = "";
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, line, sizeof line - 1) < 2 || strncmp(line, "#!", 2) != 0)
        return fail(failure, EWI_STAGE_INTERPRETER, ENOENT, "");
    char *interpreter = line + 2 + strspn(line + 2, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    return fail(failure, EWI_STAGE_INTERPRETER, ENOENT, interpreter);
}

/* A program that was just written stays busy while any fork of its writer has yet to exec. */
static void execute(const char *program, char **argv, char **env)
{
    for (long ms = 1; execve(program, argv, env) < 0 && errno == ETXTBSY && ms <= BUSY_WAIT_MS;
         ms *= 2)
        nanosleep(&(struct timespec){.tv_nsec = ms * 1000000}, NULL);
}

/* The keeper's /proc is the host's, and has its numbers. */
static pid_t listed_pid(void)
{
    char text[16] = "";
    return readlink("/proc/self", text, sizeof text - 1) > 0 ? (pid_t)strtol(text, NULL, 10) : 0;
}

static int enter_mounts(const ewi_child *child, char **paths, ewi_report *failure)
{
    const uint32_t *counts = child->launch.path_counts;
    ewi_mount_rules rules = {.flags = child->launch.confinement,
                             .writable = (const char *const *)paths,
                             .writable_count = counts[EWI_PATHS_WRITABLE],
                             .protect_count = counts[EWI_PATHS_PROTECTED],
                             .hide_count = counts[EWI_PATHS_HIDDEN]};
    rules.protect = rules.writable + rules.writable_count;
    rules.hide = rules.protect + rules.protect_count;
    if (!ewi_keeper_isolation.isolated)
        return EPROTO;
    int error =
        ewi_mounts_apply(&rules, &ewi_keeper_isolation, failure->path, sizeof failure->path);
    return error ? error : ewi_confine_capabilities(rules.flags);
}

/* In the keeper's own user namespace the kernel counts this range alone, so it can stop a fork bomb
 * between two samples. It counts threads too, hence the room. */
static int bound_forks(uint64_t max_processes)
{
    struct rlimit limit;
    if (!max_processes || max_processes > UINT32_MAX || !ewi_keeper_isolation.own_users ||
        getrlimit(RLIMIT_NPROC, &limit) != 0)
        return 0;
    rlim_t most = max_processes * THREADS_PER_PROCESS + SPARE_THREADS;
    limit.rlim_cur = limit.rlim_cur < most ? limit.rlim_cur : most;
    limit.rlim_max = limit.rlim_max < most ? limit.rlim_max : most;
    return setrlimit(RLIMIT_NPROC, &limit);
}

static int become_program(void *user)
{
    const ewi_child *child = ((attempt *)user)->child;
    ewi_report *failure = ((attempt *)user)->failure;
    char **argv = child->words + 1;
    char **env = argv + child->launch.argument_count + 1;
    char program[PATH_MAX];

    /* Only a session leader can take a terminal. The root does not outlive a killed keeper. */
    if (setsid() < 0 || place_descriptors(child) < 0 || prctl(PR_SET_PDEATHSIG, SIGKILL) < 0)
        return fail(failure, EWI_STAGE_SETUP, errno, "");
    if (ewi_keeper_isolation.own_pids && !(((attempt *)user)->listed = listed_pid()))
        return fail(failure, EWI_STAGE_SETUP, errno, "");
    /* Before the change of directory, which would otherwise stay beneath the new mounts. */
    int error = child->launch.confinement & EWI_CONFINE_MOUNTS
                    ? enter_mounts(child, env + child->launch.variable_count + 1, failure)
                    : 0;
    if (error)
        return fail(failure, EWI_STAGE_MOUNTS, error, "");
    /* Before the lookup, because "./x" and relative entries of PATH start from there. */
    if (chdir(child->words[0]) < 0)
        return fail(failure, EWI_STAGE_CWD, errno, "");
    error = ewi_lookup(AT_FDCWD, argv[0], (const char *const *)env, NULL, program);
    if (error)
        return fail(failure, EWI_STAGE_LOOKUP, error, program);
    error = ewi_confine(child->launch.confinement, child->fds[EWI_FD_RULESET]);
    if (error)
        return fail(failure, EWI_STAGE_SANDBOX, error, "");
    if (bound_forks(child->launch.max_processes) < 0)
        return fail(failure, EWI_STAGE_SANDBOX, errno, "");
    /* After the sandbox, which a tight limit could otherwise keep from being set up. */
    if (apply_limits(&child->launch, failure) < 0)
        return fail(failure, EWI_STAGE_RLIMIT, errno, "");

    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execute(program, argv, env);
    if (errno == ENOENT)
        return fail_on_interpreter(failure, program);
    return fail(failure, EWI_STAGE_EXEC, errno, program);
}

static int held_mounts = -1;

/* If the child is gone already, it has taken them down itself. */
static void hold_mounts(pid_t listed)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/ns/mnt", listed);
    ewi_child_release_mounts();
    held_mounts = open(path, O_RDONLY | O_CLOEXEC);
}

void ewi_child_release_mounts(void)
{
    if (held_mounts >= 0)
        close(held_mounts);
    held_mounts = -1;
}

pid_t ewi_child_start(const ewi_child *child, ewi_report *failure, pid_t *listed)
{
    /* This is vfork with a stack of its own, so that the child may call functions. */
    static _Alignas(16) char stack[256 * 1024];
    attempt shared = {child, failure, 0};
    pid_t pid =
        clone(become_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &shared);
    *listed = shared.listed ? shared.listed : pid;
    if (pid < 0)
        fail(failure, EWI_STAGE_SETUP, errno, "");
    else if (failure->error)
        waitpid(pid, NULL, 0);
    else if (child->launch.confinement & EWI_CONFINE_MOUNTS)
        hold_mounts(*listed);
    return failure->error ? -1 : pid;
}
