/* What a policy costs: a spawn, a build, and bytes through the proxy. */
#include "bench.h"

#include <netinet/in.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    SPAWNS = 40,
    PIECE = 1 << 20,
    PIECES = 512
};

typedef struct job {
    ew_world *world;
    const char *const *argv;
    const char *const *rival; /* run by posix_spawn */
    size_t count;
} job;

static void run(ew_world *world, const char *const *argv)
{
    ew_op *op = bench_wait(ew_run(world, EW_ARGS(ew_run_args, .argv = argv), NULL));
    bench_require(ew_op_run(op)->status->exit_code == 0, ew_op_run(op)->err->data);
    ew_op_release(op);
}

static double ours(void *state)
{
    const job *self = state;
    double begun = bench_now();
    for (size_t i = 0; i < self->count; i++)
        run(self->world, self->argv);
    return (bench_now() - begun) / (double)self->count;
}

static double theirs(void *state)
{
    const job *self = state;
    char *const *words;
    memcpy(&words, &self->rival, sizeof words);
    double begun = bench_now();
    for (size_t i = 0; i < self->count; i++) {
        pid_t pid;
        int status = -1;
        bench_require(posix_spawnp(&pid, words[0], NULL, NULL, words, environ) == 0 &&
                          waitpid(pid, &status, 0) == pid && status == 0,
                      words[0]);
    }
    return (bench_now() - begun) / (double)self->count;
}

static ew_world *open_world(const char *workspace, const ew_policy *policy)
{
    ew_runtime *runtime = ew_world_runtime(bench_world());
    ew_op *op = bench_wait(
        ew_local_open(runtime, EW_ARGS(ew_local_args, .cwd = workspace, .policy = policy), NULL));
    ew_world *world = ew_op_take_world(op);
    ew_op_release(op);
    return world;
}

static void close_world(ew_world *world)
{
    bench_finish(ew_world_shutdown(world, NULL));
    ew_world_close(world);
}

static void compare(const char *name, const char *rival, bench_fn baseline, job *work,
                    double at_most)
{
    bench_measure(&(bench_row){.name = name,
                               .baseline_name = rival,
                               .unit = "s",
                               .ours = ours,
                               .baseline = baseline,
                               .state = work,
                               .at_most = at_most,
                               .runs = 15});
}

/* ---- The proxy ---- */

static void *serve(void *listener)
{
    static char piece[PIECE];
    for (int client; (client = accept4(*(int *)listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        char request[1024];
        size_t pieces = PIECES * bench_scale();
        if (read(client, request, sizeof request) > 0)
            dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", pieces * PIECE);
        while (pieces-- && send(client, piece, PIECE, MSG_NOSIGNAL) == PIECE) {
        }
        close(client);
    }
    return NULL;
}

static double our_rate(void *state)
{
    return (double)(PIECES * bench_scale()) * PIECE / ours(state);
}

static double their_rate(void *state)
{
    return (double)(PIECES * bench_scale()) * PIECE / theirs(state);
}

static void measure_proxy(const char *workspace)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    pthread_t server = pthread_self();
    bench_require(
        listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
            listen(listener, 8) == 0 &&
            getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
            pthread_create(&server, NULL, serve, &listener) == 0,
        "a server on loopback");
    char host[32];
    snprintf(host, sizeof host, "127.0.0.1:%d", ntohs(address.sin_port));
    job work = {.world = open_world(workspace, EW_ARGS(ew_policy, .allow_hosts = LIST(host))),
                .argv = LIST("curl", "-sSfp", "-o", "/dev/null", host),
                .rival = LIST("curl", "-sSf", "--noproxy", "*", "-o", "/dev/null", host),
                .count = 1};
    bench_measure(&(bench_row){.name = "download through the proxy",
                               .baseline_name = "a direct connection",
                               .unit = "B/s",
                               .ours = our_rate,
                               .baseline = their_rate,
                               .state = &work,
                               .at_least = 0.7});
    close_world(work.world);
    shutdown(listener, SHUT_RDWR);
    pthread_join(server, NULL);
    close(listener);
}

void bench_sandbox(void)
{
    char work[512], keys[512], env[528], git[528];
    snprintf(work, sizeof work, "%s/project", bench_directory());
    snprintf(keys, sizeof keys, "%s/keys", bench_directory());
    snprintf(env, sizeof env, "%s/.env", work);
    snprintf(git, sizeof git, "%s/.git", work);
    run(bench_world(),
        LIST("sh", "-c",
             "mkdir -p keys project/.git && cd project && touch .env && for i in $(seq 20); do "
             "printf '#include <stdio.h>\\nint f%s(void) { return puts(\"\"); }\\n' $i >$i.c; "
             "done"));

    job spawns = {.world = open_world(work, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                                    .no_network = 1)),
                  .argv = LIST("/bin/true"),
                  .rival = LIST("bwrap", "--unshare-pid", "--unshare-net", "--die-with-parent",
                                "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind",
                                work, work, "--ro-bind", git, git, "--ro-bind", "/dev/null", env,
                                "--tmpfs", keys, "/bin/true"),
                  .count = SPAWNS * bench_scale()};
    compare("confined spawn", "posix_spawn", bench_spawn_true, &spawns, 0);
    close_world(spawns.world);

    spawns.world =
        open_world(work, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                 .hide = LIST(keys, env), .protect = LIST(git), .loopback = 1));
    compare("spawn with paths and loopback", "posix_spawn", bench_spawn_true, &spawns, 2);
    compare("spawn with paths and loopback", "bubblewrap", theirs, &spawns, 1.0 / 3);

    const char *const *build = LIST("sh", "-c", "cd \"$0\" && cc -O2 -c *.c", work);
    job builds = {.world = spawns.world, .argv = build, .rival = build, .count = bench_scale()};
    /* Two builds differ by more than the target allows, so the medians need many. */
    bench_measure(&(bench_row){"build with paths and loopback", "outside", "s", ours, theirs,
                               &builds, .at_most = 1.03, .runs = 25});
    close_world(spawns.world);
    measure_proxy(work);
}
