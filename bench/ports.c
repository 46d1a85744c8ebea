/* `execworld forward` beside `ssh -L`, both through a real sshd on loopback to one server. */
#include "../tests/remote/sshd.h"
#include "bench.h"

#include "machine/tcp.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BULK_BYTES = 128 << 20,
    FAR_BYTES = 32 << 20,
    PIECE_BYTES = 256 << 10,
    REQUESTS = 100
};

/* A client's first bytes: how much more it will send, and how much it wants back. */
typedef struct exchange {
    size_t up;
    size_t down;
} exchange;

typedef struct route {
    uint16_t ours;
    uint16_t plain;
    exchange sizes;
} route;

static sshd server;

static void stop_server(void)
{
    sshd_stop(&server);
}

static void send_zeros(int fd, size_t length)
{
    static char zeros[PIECE_BYTES];
    for (ssize_t count; length > 0; length -= (size_t)count) {
        count = send(fd, zeros, length < sizeof zeros ? length : sizeof zeros, MSG_NOSIGNAL);
        bench_require(count > 0, "send");
    }
}

static void receive(int fd, size_t length)
{
    static _Thread_local char waste[PIECE_BYTES];
    for (ssize_t count; length > 0; length -= (size_t)count) {
        count = read(fd, waste, sizeof waste);
        bench_require(count > 0 && (size_t)count <= length, "bytes were lost or added");
    }
}

/* It ends when its listener is shut down. */
static void *serve(void *listener)
{
    for (int fd; (fd = accept4(*(int *)listener, NULL, NULL, SOCK_CLOEXEC)) >= 0; close(fd)) {
        exchange sizes;
        bench_require(recv(fd, &sizes, sizeof sizes, MSG_WAITALL) == sizeof sizes, "the request");
        receive(fd, sizes.up);
        send_zeros(fd, sizes.down);
    }
    return NULL;
}

static double time_exchange(uint16_t port, exchange sizes)
{
    double begun = bench_now();
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bench_require(ewi_tcp_connect(fd, AF_INET, port) == 0 &&
                      write(fd, &sizes, sizeof sizes) == sizeof sizes,
                  "connect");
    send_zeros(fd, sizes.up);
    receive(fd, sizes.down);
    close(fd);
    return bench_now() - begun;
}

static double rate(uint16_t port, exchange sizes)
{
    return (double)(sizes.up + sizes.down) / time_exchange(port, sizes);
}

static double rate_ours(void *state)
{
    return rate(((route *)state)->ours, ((route *)state)->sizes);
}

static double rate_plain(void *state)
{
    return rate(((route *)state)->plain, ((route *)state)->sizes);
}

static double request(uint16_t port)
{
    double total = 0;
    for (int i = 0; i < REQUESTS; i++)
        total += time_exchange(port, (exchange){0, 1000});
    return total / REQUESTS;
}

static double request_ours(void *state)
{
    return request(((route *)state)->ours);
}

static double request_plain(void *state)
{
    return request(((route *)state)->plain);
}

/* Each of the two prints its port once it listens. */
static ew_process *start_forward(const char *const *argv, uint16_t *port)
{
    ew_op *spawn = bench_wait(ew_spawn(
        bench_world(), EW_ARGS(ew_spawn_args, .argv = argv, .stdin_mode = EW_STDIO_STREAM), NULL));
    ew_process *process = ew_op_take_process(spawn);
    ew_op *line = bench_wait(
        ew_process_output(process, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_MORE), NULL));
    *port = (uint16_t)strtoul(ew_op_output(line)->data, NULL, 10);
    bench_require(*port != 0, argv[0]);
    ew_op_release(line);
    ew_op_release(spawn);
    return process;
}

static void stop_forward(ew_process *process)
{
    bench_finish(ew_process_terminate(process, NULL));
    ew_process_close(process);
}

static uint16_t free_port(void)
{
    int fd = ewi_tcp_listen(0);
    uint16_t port = ewi_tcp_own_port(fd);
    close(fd);
    return port;
}

static void measure_bulk(route *both, const char *prefix, size_t bytes, unsigned runs)
{
    for (int up = 0; up < 2; up++) {
        char name[80];
        snprintf(name, sizeof name, "%s: bulk %s the server", prefix, up ? "to" : "from");
        both->sizes = up ? (exchange){bytes, 1} : (exchange){0, bytes};
        bench_measure(&(bench_row){.name = name,
                                   .baseline_name = "ssh -L",
                                   .unit = "B/s",
                                   .ours = rate_ours,
                                   .baseline = rate_plain,
                                   .state = both,
                                   .at_least = 0.9,
                                   .runs = runs});
    }
}

static void measure_near(route *both)
{
    measure_bulk(both, "forwarded port", BULK_BYTES * bench_scale(), 0);
    bench_measure(&(bench_row){.name = "forwarded port: connect, ask and read 1 kB",
                               .baseline_name = "ssh -L",
                               .unit = "s",
                               .ours = request_ours,
                               .baseline = request_plain,
                               .state = both});
}

/* Here the windows decide, and not the processors. */
static void measure_far(route *both)
{
    measure_bulk(both, "forwarded port, 50 ms away", FAR_BYTES * bench_scale(), 3);
}

static void compare(const char *config, unsigned far, void (*measure)(route *both))
{
    char ours[32], plain[64], command[32];
    unsigned near = free_port();
    snprintf(ours, sizeof ours, "0:%u", far);
    snprintf(plain, sizeof plain, "127.0.0.1:%u:127.0.0.1:%u", near, far);
    snprintf(command, sizeof command, "echo %u; exec cat", near);
    route both;
    ew_process *ssh =
        start_forward((const char *const[]){"ssh", "-F", config, "-oExitOnForwardFailure=yes", "-L",
                                            plain, SSHD_HOST, command, NULL},
                      &both.plain);
    ew_process *forward =
        start_forward((const char *const[]){EXECWORLD, "--ssh", SSHD_HOST, "--ssh-config", config,
                                            "--remote-command", EXECWORLD, "forward", ours, NULL},
                      &both.ours);
    measure(&both);
    stop_forward(forward);
    stop_forward(ssh);
}

static void write_far_config(char *path, size_t capacity)
{
    snprintf(path, capacity, "%s/far_config", server.directory);
    FILE *file = fopen(path, "we");
    bench_require(file &&
                      fprintf(file,
                              "ProxyCommand python3 '%s' 25 /usr/sbin/sshd -i -f "
                              "'%s/sshd_config'\nInclude \"%s\"\n",
                              SLOW_WIRE, server.directory, server.config) > 0 &&
                      fclose(file) == 0,
                  path);
}

void bench_ports(void)
{
    int listener = ewi_tcp_listen(0);
    pthread_t thread;
    bench_require(listener >= 0 && fcntl(listener, F_SETFL, 0) == 0 &&
                      pthread_create(&thread, NULL, serve, &listener) == 0,
                  "the server");
    unsigned far = ewi_tcp_own_port(listener);
    bool started = sshd_start_permitting(&server, far);
    atexit(stop_server);
    bench_require(started, "sshd");
    char far_config[sizeof server.config];
    write_far_config(far_config, sizeof far_config);
    compare(server.config, far, measure_near);
    compare(far_config, far, measure_far);
    shutdown(listener, SHUT_RDWR);
    pthread_join(thread, NULL);
    close(listener);
}
