/* The loop that serves one client: its input, the callbacks of ops, and its output. */
#include "transport.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

enum {
    /* So that answers are seen to back up before many more requests have started. */
    MESSAGES_A_TURN = 32,
    BACKLOG_BYTES = 16 << 20,
    LAST_REQUESTS_MS = 1000
};

/* The standard descriptor is left on `stand_in`, so that a child that inherits it gets that. */
static bool move_aside(int standard, int stand_in, int *fd, int *flags)
{
    *fd = fcntl(standard, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    *flags = *fd < 0 ? -1 : fcntl(*fd, F_GETFL);
    return *flags >= 0 && dup2(stand_in, standard) >= 0;
}

bool cli_transport_open(cli_transport *transport, cli_context *cli, uint64_t max_message_bytes)
{
    *transport = (cli_transport){.cli = cli,
                                 .max_message_bytes =
                                     max_message_bytes ? max_message_bytes : CLI_RPC_MAX_MESSAGE};
    ewi_list_init(&transport->output.queue);
    cli->json = false;
    int *flags = transport->flags;
    int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool moved = null >= 0 && move_aside(STDIN_FILENO, null, &transport->input.fd, &flags[0]) &&
                 move_aside(STDOUT_FILENO, STDERR_FILENO, &transport->output.fd, &flags[1]) &&
                 fcntl(transport->input.fd, F_SETFL, flags[0] | O_NONBLOCK) == 0 &&
                 fcntl(transport->output.fd, F_SETFL, flags[1] | O_NONBLOCK) == 0;
    if (!moved)
        cli->status = cli_fail_errno(cli, errno, "stdin and stdout");
    if (null >= 0)
        close(null);
    return moved;
}

/* The descriptors stay open until the exit, so that a client that sees their end knows that the
 * worlds have been shut down. */
void cli_transport_close(cli_transport *transport)
{
    cli_output_drop(&transport->output, EPIPE);
    ewi_buffer_free(&transport->input.bytes);
    fcntl(transport->input.fd, F_SETFL, transport->flags[0]);
    fcntl(transport->output.fd, F_SETFL, transport->flags[1]);
}

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool has_room(const cli_transport *transport)
{
    const cli_service *service = transport->service;
    return transport->output.bytes < BACKLOG_BYTES &&
           !(service->full && service->full(service->self));
}

/* Returns whether more messages may be whole. */
static bool take_messages(cli_transport *transport)
{
    for (int i = 0; i < MESSAGES_A_TURN && has_room(transport); i++) {
        if (!cli_input_step(transport))
            return false;
    }
    return true;
}

/* The input is watched for its end even when it is not read. Returns whether that has come. */
static bool wait_for_events(cli_transport *transport, bool reading, bool watching, int timeout_ms)
{
    const cli_service *service = transport->service;
    cli_output *output = &transport->output;
    struct pollfd fds[] = {
        {.fd = reading || watching ? transport->input.fd : -1, .events = reading ? POLLIN : 0},
        {.fd = output->error ? -1 : output->fd, .events = output->bytes ? POLLOUT : 0},
        {.fd = ew_runtime_fd(transport->cli->runtime), .events = POLLIN},
        {.fd = service->wake ? service->wake_fd : -1, .events = POLLIN}};
    if (poll(fds, sizeof fds / sizeof *fds, timeout_ms) <= 0)
        return false;
    if (fds[1].revents & (POLLERR | POLLHUP))
        cli_output_drop(output, EPIPE);
    if (fds[3].revents && service->wake)
        service->wake(service->self);
    if (fds[0].revents && reading)
        cli_input_read(transport);
    return transport->input.ended || (fds[0].revents & (POLLERR | POLLHUP));
}

static bool must_stop(const cli_transport *transport)
{
    return transport->output.error || cli_interrupted();
}

static void deliver_answers(cli_transport *transport)
{
    ew_runtime_dispatch(transport->cli->runtime, 0);
    cli_output_flush(&transport->output);
}

/* The time for the last requests is for a script that pipes them in, and so closes its end at once.
 * It counts from the last one taken, so a client that leaves a long call behind does not wait. */
static void serve_requests(cli_transport *transport)
{
    const cli_service *service = transport->service;
    bool closed = false;
    int64_t deadline = now_ms() + LAST_REQUESTS_MS;
    while (!must_stop(transport)) {
        size_t start = transport->input.start;
        bool more = take_messages(transport);
        bool drained = transport->input.ended && !more;
        if (drained && service->cancel_waits)
            service->cancel_waits(service->self);
        deliver_answers(transport);
        if (transport->input.start != start)
            deadline = now_ms() + LAST_REQUESTS_MS;
        bool room = has_room(transport);
        int64_t left = closed && (drained || !room) ? deadline - now_ms() : INT_MAX;
        if ((drained && service->idle(service->self)) || left <= 0)
            return;
        bool closing = wait_for_events(transport, room && !more && !drained, !closed,
                                       room && more ? 0 : (int)left);
        /* Requests that are held back have not had their time yet. */
        if (closing && !closed && !room)
            deadline = now_ms() + LAST_REQUESTS_MS;
        closed |= closing;
    }
}

int cli_transport_serve(cli_transport *transport, const cli_service *service)
{
    cli_output *output = &transport->output;
    transport->service = service;
    serve_requests(transport);
    service->cancel_all(service->self);
    for (;;) {
        deliver_answers(transport);
        if (cli_interrupted())
            cli_output_drop(output, EPIPE);
        if (service->idle(service->self) && !output->bytes)
            break;
        wait_for_events(transport, false, false, -1);
    }
    if (output->error && output->error != EPIPE && output->error != ECONNRESET)
        return cli_fail_errno(transport->cli, output->error, "answering the client");
    return cli_interrupted() ? CLI_FAILED : CLI_OK;
}
