/* What `execworld rpc` adds to a call, for a client that costs nothing itself. */
#include "bench.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RUNS = 200,
    STATS = 2000,
    BULK_MIB = 512,
    READS_AHEAD = 2,
    CHUNK = 1 << 20
};

typedef struct child {
    pid_t pid;
    int input;
    FILE *output;
} child;

static child start(const char *program, const char *argument)
{
    int in[2];
    int out[2];
    child made;
    posix_spawn_file_actions_t actions;
    bench_require(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0, "pipe");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
    char line[1024];
    snprintf(line, sizeof line, "exec '%s' %s", program, argument);
    char *argv[] = {(char[]){"sh"}, (char[]){"-c"}, line, NULL};
    bench_require(posix_spawnp(&made.pid, "sh", &actions, NULL, argv, environ) == 0, program);
    posix_spawn_file_actions_destroy(&actions);
    close(in[0]);
    close(out[1]);
    made.input = in[1];
    made.output = fdopen(out[0], "r");
    return made;
}

static void stop(const child *started)
{
    close(started->input);
    fclose(started->output);
    waitpid(started->pid, NULL, 0);
}

static void send_request(const child *server, const char *method, const char *params)
{
    char line[512];
    int length =
        snprintf(line, sizeof line,
                 "{\"jsonrpc\":\"2.0\",\"id\":1,\"raw\":true,\"method\":\"%s\",\"params\":%s}\n",
                 method, params);
    bench_require(write(server->input, line, (size_t)length) == length, "writing a request");
}

static const char *next_line(const child *server)
{
    static char line[4096];
    bench_require(fgets(line, sizeof line, server->output) && !strstr(line, "\"error\""), line);
    return line;
}

static long number_after(const char *line, const char *key)
{
    const char *found = strstr(line, key);
    return found ? strtol(found + strlen(key), NULL, 10) : 0;
}

static double exchanges(const child *server, const char *method, const char *params, size_t count)
{
    double begin = bench_now();
    for (size_t i = 0; i < count; i++) {
        send_request(server, method, params);
        next_line(server);
    }
    return (bench_now() - begin) / (double)count;
}

static double rpc_runs(void *server)
{
    return exchanges(server, "run", "{\"argv\":[\"/bin/true\"]}", RUNS * bench_scale());
}

static double c_runs(void *unused)
{
    (void)unused;
    const ew_run_args *args = EW_ARGS(ew_run_args, .argv = (const char *[]){"/bin/true", NULL});
    size_t count = RUNS * bench_scale();
    double begin = bench_now();
    for (size_t i = 0; i < count; i++)
        bench_finish(ew_run(bench_threaded_world(), args, NULL));
    return (bench_now() - begin) / (double)count;
}

static double rpc_stats(void *server)
{
    return exchanges(server, "fs.stat", "{\"path\":\"/bin/sh\"}", STATS * bench_scale());
}

static double echoes_and_c_stats(void *unused)
{
    (void)unused;
    size_t count = STATS * bench_scale();
    child echo = start("cat", "");
    exchanges(&echo, "start", "{}", 1);
    double seconds = exchanges(&echo, "fs.stat", "{\"path\":\"/bin/sh\"}", count);
    stop(&echo);
    double begin = bench_now();
    for (size_t i = 0; i < count; i++)
        bench_finish(
            ew_fs_stat(bench_threaded_world(), EW_ARGS(ew_path_args, .path = "/bin/sh"), NULL));
    return seconds + (bench_now() - begin) / (double)count;
}

static char chunk[CHUNK];

static double rpc_bulk(void *server)
{
    size_t bytes = (size_t)BULK_MIB * CHUNK * bench_scale();
    char params[160];
    snprintf(params, sizeof params,
             "{\"argv\":[\"head\",\"-c\",\"%zu\",\"/dev/zero\"],\"stdout_mode\":\"stream\"}",
             bytes);
    double begin = bench_now();
    send_request(server, "process.spawn", params);
    snprintf(params, sizeof params, "{\"handle\":%ld,\"max_bytes\":%d}",
             number_after(next_line(server), "\"stdout\":"), CHUNK);
    size_t total = 0;
    for (int i = 0; i < READS_AHEAD; i++)
        send_request(server, "stream.read", params);
    for (int pending = READS_AHEAD; pending;) {
        size_t length = (size_t)number_after(next_line(server), "\"content\":");
        if (length)
            send_request(server, "stream.read", params);
        else
            pending--;
        total += fread(chunk, 1, length, ((child *)server)->output);
    }
    bench_require(total == bytes, "all of the output");
    return (double)bytes / (bench_now() - begin);
}

static double pipe_bulk(void *unused)
{
    (void)unused;
    size_t bytes = (size_t)BULK_MIB * CHUNK * bench_scale();
    char argument[64];
    snprintf(argument, sizeof argument, "-c %zu /dev/zero", bytes);
    double begin = bench_now();
    child writer = start("head", argument);
    size_t total = 0;
    for (ssize_t count; (count = read(fileno(writer.output), chunk, CHUNK)) > 0;)
        total += (size_t)count;
    stop(&writer);
    bench_require(total == bytes, "all of the output");
    return (double)bytes / (bench_now() - begin);
}

void bench_rpc(void)
{
    child server = start(EXECWORLD, "rpc");
    const bench_row rows[] = {
        {"run `true` through rpc", "ew_run", "s", rpc_runs, c_runs, &server, .at_most = 1.3},
        {"stat through rpc", "a line echoed over pipes, plus ew_fs_stat", "s", rpc_stats,
         echoes_and_c_stats, &server, .at_most = 1.5},
        {"bulk output through rpc", "a pipe", "B/s", rpc_bulk, pipe_bulk, &server, .at_least = 0.7,
         .runs = 5},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++)
        bench_measure(&rows[i]);
    stop(&server);
}
