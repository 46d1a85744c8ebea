/* The persistent shell: a command, noticing a reader, closing, and plain text in bulk. */
#include "bench.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    COMMANDS = 200,
    READERS = 20,
    CLOSES = 5,
    LOG_BYTES = 100 * 1024 * 1024
};

typedef struct build_log {
    ew_shell *shell;
    char path[4096];
    size_t bytes;
} build_log;

static ew_shell *open_shell(const ew_shell_args *args)
{
    ew_op *op = bench_wait(ew_shell_open(bench_world(), args, NULL));
    ew_shell *shell = ew_op_take_shell(op);
    ew_op_release(op);
    return shell;
}

static void expect(ew_op *op, ew_shell_state state)
{
    const ew_shell_reply *reply = ew_op_shell_reply(bench_wait(op));
    bench_require(reply->state == state && reply->exit_code <= 0, "the shell's reply");
    ew_op_release(op);
}

static ew_op *run(ew_shell *shell, const char *command)
{
    return ew_shell_run(shell, EW_ARGS(ew_shell_run_args, .command = command), NULL);
}

static ew_op *type(ew_shell *shell, const char *text)
{
    return ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .text = text), NULL);
}

static double run_true(void *shell)
{
    size_t count = COMMANDS * bench_scale();
    double start = bench_now();
    for (size_t i = 0; i < count; i++)
        expect(run(shell, "true"), EW_SHELL_DONE);
    return (bench_now() - start) / (double)count;
}

static double notice_first_line(void *shell)
{
    size_t count = READERS * bench_scale();
    double spent = 0;
    for (size_t i = 0; i < count; i++) {
        double start = bench_now();
        expect(run(shell, "cat"), EW_SHELL_WAITING);
        spent += bench_now() - start;
        expect(type(shell, "\004"), EW_SHELL_DONE);
    }
    return spent / (double)count;
}

static double notice_next_line(void *shell)
{
    size_t count = READERS * bench_scale();
    expect(run(shell, "cat"), EW_SHELL_WAITING);
    double start = bench_now();
    for (size_t i = 0; i < count; i++)
        expect(type(shell, "a line\n"), EW_SHELL_WAITING);
    double spent = bench_now() - start;
    expect(type(shell, "\004"), EW_SHELL_DONE);
    return spent / (double)count;
}

/* Until every process is proven gone. */
static double close_idle(void *unused)
{
    (void)unused;
    size_t count = CLOSES * bench_scale();
    double spent = 0;
    for (size_t i = 0; i < count; i++) {
        ew_shell *shell = open_shell(NULL);
        double start = bench_now();
        bench_finish(ew_shell_terminate(shell, NULL));
        ew_shell_close(shell);
        spent += bench_now() - start;
    }
    return spent / (double)count;
}

/* A tenth of the log, which is read ten times over. One line in ten is a coloured warning. */
static void write_log(build_log *log)
{
    snprintf(log->path, sizeof log->path, "%s/build.log", bench_directory());
    FILE *file = fopen(log->path, "we");
    bench_require(file != NULL, "creating the log");
    for (unsigned line = 0; log->bytes < LOG_BYTES / 10; line++) {
        int length =
            line % 10
                ? fprintf(file, "[%u/200000] cc -O2 -Iinclude -c src/part%u/unit.c -o unit.o\n",
                          line, line % 97)
                : fprintf(file,
                          "\033[01m\033[Ksrc/unit.c:%u:9:\033[m\033[K \033[01;35m\033[Kwarning:"
                          " \033[m\033[Kunused variable \xE2\x80\x98i\xE2\x80\x99\n",
                          line);
        bench_require(length > 0, "writing the log");
        log->bytes += (size_t)length;
    }
    bench_require(fclose(file) == 0, "writing the log");
    log->bytes *= 10 * bench_scale();
}

static void log_command(const build_log *log, char *command, size_t capacity)
{
    snprintf(command, capacity, "for ((i = 0; i < %zu; i++)); do cat '%s'; done",
             10 * bench_scale(), log->path);
}

static double log_through_shell(void *state)
{
    build_log *log = state;
    char command[sizeof log->path + 64];
    log_command(log, command, sizeof command);
    double start = bench_now();
    expect(run(log->shell, command), EW_SHELL_DONE);
    return (double)log->bytes / (bench_now() - start);
}

static double log_through_bare_pty(void *state)
{
    static char bash[] = "bash";
    static char option[] = "-c";
    static char chunk[64 * 1024];
    build_log *log = state;
    char command[sizeof log->path + 64];
    log_command(log, command, sizeof command);
    int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    bench_require(master >= 0 && unlockpt(master) == 0, "opening a PTY");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, ptsname(master), O_WRONLY | O_NOCTTY, 0);

    double start = bench_now();
    pid_t pid;
    char *const argv[] = {bash, option, command, NULL};
    bench_require(posix_spawnp(&pid, bash, &actions, NULL, argv, environ) == 0, "starting bash");
    size_t total = 0;
    for (ssize_t length; (length = read(master, chunk, sizeof chunk)) > 0;)
        total += (size_t)length;
    waitpid(pid, NULL, 0);
    double spent = bench_now() - start;

    bench_require(total >= log->bytes, "reading the whole log");
    posix_spawn_file_actions_destroy(&actions);
    close(master);
    return (double)log->bytes / spent;
}

static void measure_in_spawns(const char *name, bench_fn ours, ew_shell *shell, double at_most)
{
    bench_measure(&(bench_row){.name = name,
                               .baseline_name = "posix_spawn of /bin/true",
                               .unit = "s",
                               .ours = ours,
                               .baseline = bench_spawn_true,
                               .state = shell,
                               .at_most = at_most});
}

static void measure_log(const char *name, build_log *log)
{
    bench_measure(&(bench_row){.name = name,
                               .baseline_name = "read loop on a bare PTY",
                               .unit = "B/s",
                               .ours = log_through_shell,
                               .baseline = log_through_bare_pty,
                               .state = log,
                               .runs = 3,
                               .at_least = 0.9});
}

void bench_shell(void)
{
    ew_shell *shell = open_shell(NULL);
    measure_in_spawns("shell: true", run_true, shell, 1);
    measure_in_spawns("shell: start cat, and see it wait", notice_first_line, shell, 10);
    measure_in_spawns("shell: see cat want its next line", notice_next_line, shell, 10);
    measure_in_spawns("shell: close when idle", close_idle, NULL, 10);

    build_log log = {.shell = shell};
    write_log(&log);
    double before = bench_rss();
    measure_log("shell: 100 MiB of build log as text", &log);
    bench_report("shell: memory added by that log", bench_rss() - before, "B");
    ew_shell_close(shell);

    log.shell = open_shell(EW_ARGS(ew_shell_args, .rendered = 1, .restart = 1));
    measure_log("shell: 100 MiB of build log, rendered", &log);
    measure_in_spawns("shell: true, ready to restart", run_true, log.shell, 1);
    ew_shell_close(log.shell);
}
