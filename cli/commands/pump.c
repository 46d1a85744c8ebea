/* One thread for each direction, so that a stalled one holds up no other, and so that descriptors
 * shared with other programs are never made non-blocking. */
#include "cli.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum {
    READ_BYTES = CLI_SMALL_WRITE,
    STREAM_BYTES = 256 * 1024,
    TICK_NS = 10 * 1000 * 1000,
    BACKGROUND_NS = 200 * 1000 * 1000,
    TICKS_AFTER_INTERRUPT = 50,
    NS_PER_SECOND = 1000 * 1000 * 1000
};

/* Waits for `op`. If it fails the pump keeps it. */
static bool succeeds(cli_pump *pump, ew_op *op)
{
    if (ew_op_wait(op) == EW_OK)
        return true;
    pump->failure = op;
    if (!op)
        pump->error = ENOMEM;
    return false;
}

static void *copy_out(void *self)
{
    cli_pump *pump = self;
    /* Lets the terminal stop a background job that writes to it, where the user asked for that. */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTTOU);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
    /* Each chunk is read while the one before it is written. */
    ew_op *op = ew_stream_read(pump->stream, STREAM_BYTES, pump->stop);
    while (!pump->error && succeeds(pump, op) && !ew_op_chunk(op)->eof) {
        ew_op *next = ew_stream_read(pump->stream, STREAM_BYTES, pump->stop);
        const ew_chunk *chunk = ew_op_chunk(op);
        pump->error = cli_write(pump->fd, chunk->data, chunk->length, pump->stop);
        ew_op_release(op);
        op = next;
    }
    if (op != pump->failure)
        ew_op_release(op);
    ew_stream_close(pump->stream);
    return NULL;
}

/* With SIGTTIN blocked, a background job's read of the terminal fails. It tries again later, which
 * is kinder than being stopped for input that the program may never want. */
static ssize_t read_in_foreground(const cli_pump *pump, char *data, size_t capacity)
{
    for (;;) {
        ssize_t count = cli_read(pump->fd, data, capacity, pump->stop);
        if (count >= 0 || errno != EIO)
            return count;
        pid_t foreground = tcgetpgrp(pump->fd);
        if (foreground <= 0 || foreground == getpgrp() || ew_cancel_reason(pump->stop) != EW_OK) {
            errno = foreground > 0 ? ECANCELED : EIO;
            return -1;
        }
        nanosleep(&(struct timespec){.tv_nsec = BACKGROUND_NS}, NULL);
    }
}

/* The failures that cut a program's input short, and that nothing else would report. */
static int errno_of_feeding(ew_code code)
{
    return code == EW_TOO_LARGE ? EMSGSIZE : code == EW_NO_MEMORY ? ENOMEM : 0;
}

static void *copy_in(void *self)
{
    cli_pump *pump = self;
    char data[READ_BYTES];
    for (ssize_t count = 1; count > 0;) {
        count = read_in_foreground(pump, data, sizeof data);
        if (count < 0)
            pump->error = errno;
        ew_op *op = count > 0 ? ew_stream_write(pump->stream, data, (size_t)count, pump->stop)
                              : ew_stream_end(pump->stream, pump->stop);
        if (!succeeds(pump, op))
            break;
        ew_op_release(op);
    }
    if (pump->failure && !pump->error)
        pump->error = errno_of_feeding(ew_op_code(pump->failure));
    ew_stream_close(pump->stream);
    return NULL;
}

static bool start(cli_pump *pump, ew_stream *stream, int fd, void *(*body)(void *))
{
    *pump = (cli_pump){.stop = ew_cancel_new(NULL, 0), .stream = stream, .fd = fd};
    int error = pump->stop ? cli_start_thread(&pump->thread, body, pump) : ENOMEM;
    if (error) {
        ew_stream_close(stream);
        ew_cancel_release(pump->stop);
        *pump = (cli_pump){0};
        errno = error;
    }
    return !error;
}

bool cli_pump_out(cli_pump *pump, ew_stream *stream, int fd)
{
    return start(pump, stream, fd, copy_out);
}

bool cli_pump_in(cli_pump *pump, ew_stream *stream, int fd)
{
    return start(pump, stream, fd, copy_in);
}

static bool joins_within_a_tick(pthread_t thread)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += TICK_NS;
    deadline.tv_sec += deadline.tv_nsec / NS_PER_SECOND;
    deadline.tv_nsec %= NS_PER_SECOND;
    return pthread_timedjoin_np(thread, NULL, &deadline) == 0;
}

void cli_join(pthread_t thread)
{
    do
        cli_nudge(thread);
    while (!joins_within_a_tick(thread));
}

static void halt(cli_pump *pump)
{
    ew_cancel_request(pump->stop);
    cli_join(pump->thread);
}

static void clear(cli_pump *pump)
{
    ew_op_release(pump->failure);
    ew_cancel_release(pump->stop);
    *pump = (cli_pump){0};
}

int cli_pump_finish(cli_context *cli, cli_pump *pump)
{
    if (!pump->stop)
        return CLI_OK;
    for (int ticks = 0; !joins_within_a_tick(pump->thread);) {
        if (cli_interrupted() && ++ticks > TICKS_AFTER_INTERRUPT) {
            halt(pump);
            clear(pump);
            return CLI_SIGNALLED + cli_interrupted();
        }
    }
    int status = CLI_OK;
    if (pump->failure)
        status = cli_fail_op(cli, pump->failure);
    else if (pump->error && pump->error != EPIPE)
        status = cli_fail_errno(cli, pump->error, pump->fd == STDERR_FILENO ? "stderr" : "stdout");
    clear(pump);
    return status;
}

int cli_pump_stop(cli_pump *pump)
{
    if (pump->stop)
        halt(pump);
    int error = pump->error == ECANCELED ? 0 : pump->error;
    clear(pump);
    return error;
}
