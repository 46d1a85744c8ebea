/* The loop that serves one client: its input, its output, and the lock on both. */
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
                                     max_message_bytes ? max_message_bytes : CLI_RPC_MAX_MESSAGE,
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .main_thread = pthread_self()};
    ewi_list_init(&transport->output.queue);
    cli->json = false;
    int *flags = transport->flags;
    int null = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool moved = null >= 0 && move_aside(STDIN_FILENO, null, &transport->input.fd, &flags[0]) &&
                 move_aside(STDOUT_FILENO, STDERR_FILENO, &transport->output.fd, &flags[1]) &&
                 fcntl(transport->input.fd, F_SETFL, flags[0] | O_NONBLOCK) == 0 &&
                 fcntl(transport->output.fd, F_SETFL, flags[1] | O_NONBLOCK) == 0 &&
                 pipe2(transport->wake, O_CLOEXEC | O_NONBLOCK) == 0;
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
    close(transport->wake[0]);
    close(transport->wake[1]);
}

/* The main thread delivers before it sleeps, and a full pipe has woken it already. */
void cli_transport_wake(cli_transport *transport)
{
    if (!pthread_equal(pthread_self(), transport->main_thread))
        (void)!write(transport->wake[1], "", 1);
}

void cli_transport_enter(cli_transport *transport)
{
    pthread_mutex_lock(&transport->lock);
}

bool cli_transport_try_enter(cli_transport *transport)
{
    return pthread_mutex_trylock(&transport->lock) == 0;
}

void cli_transport_leave(cli_transport *transport)
{
    cli_output_flush(&transport->output);
    if (transport->output.bytes || transport->output.error || transport->awaits_answers)
        cli_transport_wake(transport);
    pthread_mutex_unlock(&transport->lock);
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
    cli_output *output = &transport->output;
    struct pollfd fds[] = {
        {.fd = reading || watching ? transport->input.fd : -1, .events = reading ? POLLIN : 0},
        {.fd = output->error ? -1 : output->fd, .events = output->bytes ? POLLOUT : 0},
        {.fd = transport->wake[0], .events = POLLIN}};
    transport->awaits_answers = !reading;
    pthread_mutex_unlock(&transport->lock);
    int count = poll(fds, sizeof fds / sizeof *fds, timeout_ms);
    pthread_mutex_lock(&transport->lock);
    if (count <= 0)
        return false;
    if (fds[1].revents & (POLLERR | POLLHUP))
        cli_output_drop(output, EPIPE);
    char wakes[256];
    if (fds[2].revents)
        (void)!read(transport->wake[0], wakes, sizeof wakes);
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
    const cli_service *service = transport->service;
    /* An answer that is written can let a waiting call start, and that may settle at once. */
    for (bool first = true; (service->deliver && service->deliver(service->self)) || first;
         first = false)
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
    pthread_mutex_lock(&transport->lock);
    transport->service = service;
    serve_requests(transport);
    service->cancel_all(service->self);
    for (;;) {
        if (cli_interrupted())
            cli_output_drop(output, EPIPE);
        deliver_answers(transport);
        if (service->idle(service->self) && !output->bytes)
            break;
        wait_for_events(transport, false, false, -1);
    }
    pthread_mutex_unlock(&transport->lock);
    if (output->error && output->error != EPIPE && output->error != ECONNRESET)
        return cli_fail_errno(transport->cli, output->error, "answering the client");
    return cli_interrupted() ? CLI_FAILED : CLI_OK;
}
