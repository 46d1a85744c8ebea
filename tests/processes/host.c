/* host SCENARIO...: a host that puts itself in some awkward state and then uses a world. It exits
 * with 0 if all went well, and else with the reason on stderr. */
#include <execworld/execworld.h>

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define REQUIRE(condition) require(condition, #condition, __LINE__)

static int complaints = STDERR_FILENO;
static const char *keeper_path;
static ew_runtime *runtime;
static ew_world *world;

static void require(bool holds, const char *what, int line)
{
    if (holds)
        return;
    dprintf(complaints, "host.c:%d: %s\n", line, what);
    _exit(1);
}

/* The op lasts until the next call. */
static ew_op *expect(ew_op *op, ew_code code)
{
    static ew_op *last;
    require(ew_op_wait(op) == code, ew_op_message(op), __LINE__);
    ew_op_release(last);
    return last = op;
}

static void open_world(void)
{
    REQUIRE(ew_runtime_new(NULL, &runtime) == EW_OK);
    const ew_local_args *args = EW_ARGS(ew_local_args, .keeper_path = keeper_path);
    world = ew_op_take_world(expect(ew_local_open(runtime, args, NULL), EW_OK));
}

static void close_world(ew_code outcome)
{
    expect(ew_world_shutdown(world, NULL), outcome);
    ew_world_close(world);
    ew_runtime_close(runtime);
}

static const char *output_of(const char *line)
{
    return ew_op_run(expect(ew_run(world, EW_ARGS(ew_run_args, .command = line), NULL), EW_OK))
        ->out->data;
}

/* `line` prints a pid first. */
static ew_process *start(const char *line, int64_t grace_ms, pid_t *root, pid_t *printed)
{
    ew_op *op = expect(ew_spawn(world,
                                EW_ARGS(ew_spawn_args, .argv = LIST("sh", "-c", line),
                                        .grace_ms = grace_ms, .lifetime = EW_LIFETIME_HANDLE),
                                NULL),
                       EW_OK);
    *root = ew_op_spawned(op)->pid;
    ew_process *process = ew_op_take_process(op);
    op = expect(ew_process_output(process, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_MORE), NULL),
                EW_OK);
    *printed = (pid_t)strtol(ew_op_output(op)->data, NULL, 10);
    return process;
}

static const char daemon_line[] =
    "(setsid sh -c 'trap \"\" TERM HUP; echo $$; sleep 20; echo survived >&2' &); sleep 20";

/* ---- Ways to be awkward ---- */

static void ignore_sigchld(void)
{
    signal(SIGCHLD, SIG_IGN);
}

static void reap_all(int number)
{
    (void)number;
    int saved = errno;
    while (waitpid(-1, NULL, WNOHANG | __WALL) > 0) {
    }
    errno = saved;
}

static void reap_every_child(void)
{
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = reap_all}, NULL);
}

static void close_stdio(void)
{
    complaints = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 9);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        close(fd);
}

static void be_pid_1(void)
{
    REQUIRE(getpid() == 1);
}

static void litter(void)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_IGN);
    for (int fd = 3; fd < 40; fd++)
        REQUIRE(dup2(STDERR_FILENO, fd) == fd);
}

/* Makes a system call do nothing and give `error`, in this thread and all that it starts. With a
 * `second`, only when that is its second argument. */
static void intercept(uint32_t call, uint32_t second, uint32_t error)
{
    struct sock_filter code[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[1])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, second, 0, second != 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof code / sizeof code[0], code};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

static void forbid_close_range(void)
{
    intercept(SYS_close_range, 0, EPERM);
}

static void forbid_pidfd(void)
{
    intercept(SYS_pidfd_open, 0, EPERM);
}

static void forbid_memfd(void)
{
    intercept(SYS_memfd_create, 0, EPERM);
}

static void configure_keeper(void)
{
    keeper_path = KEEPER_PROGRAM;
}

/* ---- Things to do ---- */

static void work(void)
{
    open_world();
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "cat; echo err >&2; exit 5",
                .spawn = EW_ARGS(ew_spawn_args, .input = "in", .input_length = 2));
    const ew_run_result *result = ew_op_run(expect(ew_run(world, args, NULL), EW_OK));
    REQUIRE(result->status->exit_code == 5);
    REQUIRE(strcmp(result->out->data, "in") == 0 && strcmp(result->err->data, "err\n") == 0);
    REQUIRE(strcmp(output_of("ls /proc/self/fd"), "0\n1\n2\n3\n") == 0);
    args = EW_ARGS(ew_run_args, .argv = LIST("grep", "-c", "^Sig[BI]..:.0*$", "/proc/self/status"));
    REQUIRE(strcmp(ew_op_run(expect(ew_run(world, args, NULL), EW_OK))->out->data, "2\n") == 0);

    /* More at once than the pool keeps, so that some keepers are retired. */
    ew_process *processes[6];
    pid_t root, daemons[6];
    for (int i = 0; i < 6; i++)
        processes[i] = start(daemon_line, 1, &root, &daemons[i]);
    for (int i = 0; i < 6; i++) {
        expect(ew_process_terminate(processes[i], NULL), EW_OK);
        REQUIRE(kill(daemons[i], 0) < 0);
        const ew_output_args *errors = EW_ARGS(ew_output_args, .channel = EW_STDERR);
        REQUIRE(!strstr(
            ew_op_output(expect(ew_process_output(processes[i], errors, NULL), EW_OK))->data,
            "survived"));
        ew_process_close(processes[i]);
    }
    close_world(EW_OK);
    REQUIRE(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void keep_own_child(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(7);
    siginfo_t info;
    REQUIRE(waitid(P_PID, (id_t)child, &info, WEXITED | WNOWAIT) == 0);
    open_world();
    output_of("true");
    struct sigaction action;
    int subreaper;
    REQUIRE(sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    REQUIRE(prctl(PR_GET_CHILD_SUBREAPER, &subreaper) == 0 && !subreaper);
    close_world(EW_OK);
    REQUIRE(waitid(P_PID, (id_t)child, &info, WEXITED) == 0 && info.si_status == 7);
}

static void *spawn_and_leave(void *process)
{
    pid_t root, printed;
    *(ew_process **)process = start("echo $$; exec sleep 20", 0, &root, &printed);
    return NULL;
}

/* The keeper is that thread's child too. */
static void spawn_from_thread(void)
{
    open_world();
    ew_process *process = NULL;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, spawn_and_leave, &process) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    output_of("true");
    expect(ew_process_signal(process, SIGVTALRM, EW_SIGNAL_ROOT, NULL), EW_OK);
    ew_op *wait = expect(ew_process_wait(process, EW_EVENT_EXIT, NULL), EW_OK);
    REQUIRE(ew_op_status(wait)->signal == SIGVTALRM);
    ew_process_close(process);
    close_world(EW_OK);
}

static void inherit(void)
{
    open_world();
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .stdin_mode = EW_STDIO_INHERIT, .stdout_mode = EW_STDIO_INHERIT,
                .stderr_mode = EW_STDIO_MERGE);
    expect(
        ew_run(world, EW_ARGS(ew_run_args, .command = "cat; echo err >&2", .spawn = spawn), NULL),
        EW_OK);
    close_world(EW_OK);
}

static void have_no_terminal(void)
{
    REQUIRE(open("/dev/tty", O_RDWR) >= 0);
    open_world();
    REQUIRE(strcmp(output_of("(: >/dev/tty) 2>&- || echo none"), "none\n") == 0);
    close_world(EW_OK);
}

/* Prints the pids of the keeper and of a daemon under it. */
static void start_daemon(void)
{
    pid_t root, keeper, daemon;
    open_world();
    keeper = (pid_t)strtol(output_of("echo $PPID"), NULL, 10);
    start("(setsid sh -c 'trap \"\" TERM HUP; echo $$; sleep 20; : >survived' &); sleep 20", 10,
          &root, &daemon);
    dprintf(STDOUT_FILENO, "%d %d\n", keeper, daemon);
}

/* The fork holds the keeper's socket open, and the stop leaves the keeper deaf. */
static void hinder_keeper(void)
{
    pid_t root, keeper;
    open_world();
    start("trap '' TERM; echo $PPID; sleep 20; : >survived", 10, &root, &keeper);
    dprintf(STDOUT_FILENO, "%d %d\n", keeper, root);
    REQUIRE(kill(keeper, SIGSTOP) == 0);
    /* Unlike fork(), this runs no handlers, so the child keeps the keeper's socket open. */
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        sleep(30);
        _exit(0);
    }
}

static void die(void)
{
    raise(SIGKILL);
}

static void meet_survivor(uint32_t error, ew_code code)
{
    intercept(SYS_kill, SIGKILL, error);
    intercept(SYS_pidfd_send_signal, SIGKILL, error);
    open_world();
    pid_t root, member;
    ew_process *process = start("trap '' TERM; echo $$; exec sleep 20", 1, &root, &member);
    char name[32];
    snprintf(name, sizeof name, "%d (", member);
    REQUIRE(strstr(ew_op_message(expect(ew_process_terminate(process, NULL), code)), name));
    expect(ew_process_wait(process, EW_EVENT_QUIESCENT, NULL), code);
    ew_process_close(process);
    close_world(EW_OUTCOME_UNKNOWN);
}

static void meet_privileged_member(void)
{
    meet_survivor(EPERM, EW_PERMISSION_DENIED);
}

static void meet_wedged_member(void)
{
    meet_survivor(0, EW_IO);
}

/* In a pid namespace of its own, where it can choose the next pid. */
static void recycle_root_pid(void)
{
    open_world();
    pid_t root, leftover;
    ew_process *process = start("setsid sh -c 'echo $$; exec sleep 20' &", 0, &root, &leftover);
    expect(ew_process_wait(process, EW_EVENT_EXIT, NULL), EW_OK);
    int last = open("/proc/sys/kernel/ns_last_pid", O_WRONLY);
    REQUIRE(last >= 0 && dprintf(last, "%d", root - 1) > 0);
    pid_t stranger = fork();
    if (stranger == 0)
        _exit((int)sleep(20));
    REQUIRE(stranger == root && setpgid(stranger, stranger) == 0);

    expect(ew_process_signal(process, SIGKILL, EW_SIGNAL_ROOT, NULL), EW_NOT_FOUND);
    expect(ew_process_signal(process, SIGKILL, EW_SIGNAL_RANGE, NULL), EW_OK);
    expect(ew_process_terminate(process, NULL), EW_OK);
    int status = 0;
    REQUIRE(kill(stranger, SIGUSR1) == 0 && waitpid(stranger, &status, 0) == stranger);
    REQUIRE(WTERMSIG(status) == SIGUSR1);
    ew_process_close(process);
    close_world(EW_OK);
}

static void require_current(const char *key)
{
    char line[128], own[4096] = "";
    int fd = open("/proc/thread-self/status", O_RDONLY);
    REQUIRE(read(fd, own, sizeof own - 1) > 0 && close(fd) == 0);
    snprintf(line, sizeof line, "grep ^%s: /proc/self/status", key);
    const char *childs = output_of(line);
    require(*childs && strstr(own, childs), key, __LINE__);
}

/* As root, or in a user namespace, where there are no other ids to change to. */
static void change_state(void)
{
    open_world();
    require_current("Umask");
    umask(0137);
    require_current("Umask");
    REQUIRE(setrlimit(RLIMIT_CPU, &(struct rlimit){600, 600}) == 0);
    REQUIRE(strcmp(output_of("ulimit -t"), "600\n") == 0);
    REQUIRE(prctl(PR_CAPBSET_DROP, CAP_SYS_BOOT) == 0);
    require_current("CapBnd");
    REQUIRE(setgid(4321) == 0 || errno == EINVAL);
    require_current("Gid");
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    require_current("NoNewPrivs");
    for (int filters = 0; filters < 2; filters++) {
        intercept(SYS_reboot, 0, EPERM);
        require_current("Seccomp_filters");
    }
    close_world(EW_OK);
}

static void fall_back_to_installed_keeper(void)
{
    open_world();
    ew_op *op = ew_run(world, EW_ARGS(ew_run_args, .command = "true"), NULL);
    if (access(KEEPER_INSTALLED, X_OK) == 0)
        expect(op, EW_OK);
    else
        REQUIRE(strstr(ew_op_message(expect(op, EW_IO)), KEEPER_INSTALLED));
    close_world(EW_OK);
}

static void spill_past_file_size_limit(void)
{
    open_world();
    output_of("true");
    struct rlimit limit = {1000, RLIM_INFINITY};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "head -c 100000 /dev/zero",
                .spawn = EW_ARGS(ew_spawn_args, .spill = 1, .stderr_mode = EW_STDIO_NULL));
    const ew_output *out = ew_op_run(expect(ew_run(world, args, NULL), EW_OK))->out;
    REQUIRE(!out->spill_path && out->length == 100000);
    close_world(EW_OK);
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    SCENARIO(ignore_sigchld),
    SCENARIO(reap_every_child),
    SCENARIO(close_stdio),
    SCENARIO(be_pid_1),
    SCENARIO(litter),
    SCENARIO(forbid_close_range),
    SCENARIO(forbid_pidfd),
    SCENARIO(forbid_memfd),
    SCENARIO(configure_keeper),
    SCENARIO(work),
    SCENARIO(keep_own_child),
    SCENARIO(spawn_from_thread),
    SCENARIO(inherit),
    SCENARIO(have_no_terminal),
    SCENARIO(start_daemon),
    SCENARIO(hinder_keeper),
    SCENARIO(die),
    SCENARIO(meet_privileged_member),
    SCENARIO(meet_wedged_member),
    SCENARIO(recycle_root_pid),
    SCENARIO(change_state),
    SCENARIO(fall_back_to_installed_keeper),
    SCENARIO(spill_past_file_size_limit),
};

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        size_t which = 0, count = sizeof scenarios / sizeof scenarios[0];
        while (which < count && strcmp(scenarios[which].name, argv[i]) != 0)
            which++;
        require(which < count, argv[i], __LINE__);
        scenarios[which].run();
    }
    /* LeakSanitizer's check at exit cannot run in several of these states. */
    _exit(0);
}
