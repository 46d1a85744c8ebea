/* A link's bytes: to and from its carrier, kept for the next carrier, and watched for silence. */
#include "providers/remote/link_parts.h"

#include "machine/system.h"
#include "providers/remote/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BATCH = EWI_LINK_BATCH,
    FRAME_ROOM = 17 << 10, /* more than any frame that nghttp2 makes */
    /* Twice what ssh lets be in flight, so that this does not limit it. */
    KEPT = 4 << 20,
    /* Room that nghttp2's frames leave for ours, so that two full outboxes cannot wait for each
     * other's receipts. Heartbeats leave half of it. */
    RESERVE = 64 << 10,
    TICKS_PER_LEASE = 4
};

/* One byte of connection credit: it is legal between any two frames, and asks for no answer, so
 * nothing piles up while the other end is not reading. */
static const uint8_t heartbeat[] = {0, 0, 4, NGHTTP2_WINDOW_UPDATE, 0, 0, 0, 0, 0, 0, 0, 0, 1};
static const uint8_t goodbye[17] = {0, 0, 8, NGHTTP2_GOAWAY};

/* ---- Loss ---- */

static void report_loss(uv_timer_t *timer)
{
    ewi_link *link = timer->data;
    link->events->lost(link->self, link->fault, link->cause);
}

void ewi_link_fail(ewi_link *link, ew_code code, const char *cause)
{
    if (link->fault)
        return;
    link->fault = code;
    link->cause = cause;
    if (link->input) {
        ewi_port_await(link->input, EWI_READABLE, NULL, NULL);
        ewi_port_await(link->output, EWI_WRITABLE, NULL, NULL);
    }
    uv_timer_start(&link->timer, report_loss, 0, 0);
}

static void fail_session(ewi_link *link, ssize_t error)
{
    if (error == NGHTTP2_ERR_NOMEM)
        ewi_link_fail(link, EW_NO_MEMORY, "out of memory");
    else if (error == NGHTTP2_ERR_FLOODED)
        ewi_link_fail(link, EW_PROTOCOL, "the other end asks for more than it reads");
    else
        ewi_link_fail(link, EW_PROTOCOL, "the other end's bytes are not valid HTTP/2");
}

/* Takes NULLs. HTTP/2 does not flow on the new carrier yet. */
static void set_carrier(ewi_link *link, ewi_port *input, ewi_port *output)
{
    pthread_mutex_lock(&link->lock);
    ewi_port_release(link->input);
    ewi_port_release(link->output);
    link->input = input;
    link->output = output;
    link->in_prelude = true;
    link->flowing = link->mute = false;
    link->unsaid = "";
    pthread_mutex_unlock(&link->lock);
}

static void report_drop(uv_timer_t *timer)
{
    ewi_link *link = timer->data;
    link->events->dropped(link->self, link->cause);
}

void ewi_link_drop(ewi_link *link, const char *cause)
{
    if (!link->resumable || link->fault) {
        ewi_link_fail(link, EW_DISCONNECTED, cause);
        return;
    }
    set_carrier(link, NULL, NULL);
    link->cause = cause;
    uv_timer_start(&link->timer, report_drop, 0, 0);
}

/* ---- Output. The static functions need the lock ---- */

/* Returns how many went. */
static size_t write_some(ewi_link *link, const void *data, size_t length)
{
    ssize_t count = link->mute ? -EPIPE : ewi_port_write(link->output, data, length);
    link->mute = count < 0 && count != -EAGAIN;
    return count < 0 ? 0 : (size_t)count;
}

/* Returns whether all of it went. */
static bool write_out(ewi_link *link)
{
    ewi_outbox *outbox = &link->outbox;
    size_t count = 1;
    while (count && *link->unsaid)
        link->unsaid += count = write_some(link, link->unsaid, strlen(link->unsaid));
    while (count && link->flowing && outbox->next < outbox->end) {
        const uint8_t *data;
        size_t length = ewi_outbox_peek(outbox, &data);
        outbox->next += count = write_some(link, data, length);
    }
    if (outbox->next > link->delivered)
        link->delivered = outbox->next;
    if (!link->resumable)
        ewi_outbox_forget(outbox, outbox->next);
    return count > 0;
}

static bool has_frame_room(const ewi_link *link)
{
    const ewi_outbox *outbox = &link->outbox;
    return link->flowing && !link->fault && outbox->end - outbox->next + FRAME_ROOM <= BATCH &&
           ewi_outbox_room(outbox) >= FRAME_ROOM + RESERVE;
}

/* Returns whether there was no room for all that is due. */
static bool gather_frames(ewi_link *link)
{
    while (has_frame_room(link)) {
        const uint8_t *frame = NULL;
        link->in_session = true;
        ssize_t length = nghttp2_session_mem_send(link->session, &frame);
        link->in_session = false;
        if (length < 0 || length > FRAME_ROOM)
            fail_session(link, length);
        if (length == 0 || link->fault)
            return false;
        ewi_outbox_add(&link->outbox, frame, (size_t)length);
    }
    return true;
}

/* The answer to a PING that was never sent, which HTTP/2 lets through and does not answer. */
static void add_receipt(ewi_link *link)
{
    uint8_t frame[17] = {0, 0, 8, NGHTTP2_PING, NGHTTP2_FLAG_ACK};
    if (ewi_outbox_room(&link->outbox) < sizeof frame)
        return;
    for (size_t i = 0; i < 8; i++)
        frame[sizeof frame - 1 - i] = (uint8_t)(link->received >> 8 * i);
    ewi_outbox_add(&link->outbox, frame, sizeof frame);
    link->receipted = link->received;
}

static void on_writable(void *link)
{
    ewi_link_flush(link, 0);
}

void ewi_link_flush(ewi_link *link, int result)
{
    if (nghttp2_is_fatal(result))
        fail_session(link, result);
    if (link->fault || link->in_session || !link->input)
        return;
    pthread_mutex_lock(&link->lock);
    bool more = true;
    bool written;
    while ((written = write_out(link)) && more && has_frame_room(link))
        more = gather_frames(link);
    bool blocked = !written && !link->mute;
    pthread_mutex_unlock(&link->lock);
    if (blocked && !link->fault)
        ewi_port_await(link->output, EWI_WRITABLE, on_writable, link);
    if (!nghttp2_session_want_read(link->session) && !nghttp2_session_want_write(link->session))
        fail_session(link, NGHTTP2_ERR_PROTO);
}

static void set_line(ewi_link *link, const char *text)
{
    snprintf(link->line, sizeof link->line, "%s", text);
    link->unsaid = link->line;
}

void ewi_link_say(ewi_link *link, const char *text)
{
    pthread_mutex_lock(&link->lock);
    set_line(link, text);
    pthread_mutex_unlock(&link->lock);
    ewi_link_flush(link, 0);
}

void ewi_link_credit(ewi_link *link, int32_t id, size_t length)
{
    ewi_link_flush(link, nghttp2_session_consume_stream(link->session, id, length));
}

uint64_t ewi_link_mark(const ewi_link *link)
{
    return link->outbox.end;
}

uint64_t ewi_link_delivered(const ewi_link *link)
{
    return link->delivered;
}

/* ---- Input ---- */

void ewi_link_take_receipt(ewi_link *link, const uint8_t *count)
{
    uint64_t offset = 0;
    for (size_t i = 0; i < 8; i++)
        offset = offset << 8 | count[i];
    if (!link->resumable)
        return;
    pthread_mutex_lock(&link->lock);
    if (offset > link->outbox.next)
        ewi_link_fail(link, EW_PROTOCOL, "the other end has received more than was sent");
    else if (offset > link->outbox.first)
        ewi_outbox_forget(&link->outbox, offset);
    pthread_mutex_unlock(&link->lock);
}

static void count_received(ewi_link *link, size_t length)
{
    pthread_mutex_lock(&link->lock);
    link->received += length;
    if (link->resumable && link->received - link->receipted >= BATCH)
        add_receipt(link);
    pthread_mutex_unlock(&link->lock);
}

static void receive(ewi_link *link, const uint8_t *data, size_t length)
{
    size_t skipped = link->in_prelude ? link->events->prelude(link->self, data, length) : 0;
    if (link->fault || link->in_prelude || skipped == length)
        return;
    count_received(link, length - skipped);
    link->in_session = true;
    ssize_t result = nghttp2_session_mem_recv(link->session, data + skipped, length - skipped);
    link->events->received(link->self);
    link->in_session = false;
    ewi_link_flush(link, 0);
    if (result < 0)
        fail_session(link, result);
}

static void on_readable(void *user)
{
    ewi_link *link = user;
    ssize_t count = ewi_port_read(link->input, link->arrived, BATCH);
    if (count > 0) {
        link->silent_ticks = 0;
        receive(link, link->arrived, (size_t)count);
    } else if (count != -EAGAIN) {
        ewi_link_drop(link, "the other end closed it");
    }
    if (!link->fault && link->input)
        ewi_port_await(link->input, EWI_READABLE, on_readable, link);
}

void ewi_link_end_prelude(ewi_link *link)
{
    link->in_prelude = false;
}

uint64_t ewi_link_received(const ewi_link *link)
{
    return link->received;
}

uint64_t ewi_link_receipts(ewi_link *link)
{
    pthread_mutex_lock(&link->lock);
    uint64_t count = link->outbox.first;
    pthread_mutex_unlock(&link->lock);
    return count;
}

/* ---- The lease ---- */

void ewi_link_beat(ewi_link *link)
{
    pthread_mutex_lock(&link->lock);
    if (link->flowing && write_out(link) && ewi_outbox_room(&link->outbox) > RESERVE / 2) {
        if (link->resumable)
            add_receipt(link);
        else
            ewi_outbox_add(&link->outbox, heartbeat, sizeof heartbeat);
        write_out(link);
    }
    pthread_mutex_unlock(&link->lock);
}

/* It counts ticks, not time: a loop that was held up has not been listening, so it gets one tick
 * and then reads what has come. A failed write waits for a tick too, since answers may be unread.
 */
static void on_tick(uv_timer_t *timer)
{
    static const char silence[] = "the other end was silent for the whole lease";
    ewi_link *link = timer->data;
    pthread_mutex_lock(&link->lock);
    bool mute = link->mute;
    pthread_mutex_unlock(&link->lock);
    if (mute)
        ewi_link_drop(link, "the other end stopped reading");
    else if (link->silent_ticks++ != TICKS_PER_LEASE)
        ewi_link_beat(link);
    else if (link->resumable && link->events->silent)
        link->events->silent(link->self, silence);
    else
        ewi_link_drop(link, silence);
    ewi_link_flush(link, 0);
}

static void start_ticks(ewi_link *link)
{
    link->silent_ticks = 0;
    if (!link->fault && link->input)
        uv_timer_start(&link->timer, on_tick, link->tick_ms, link->tick_ms);
}

void ewi_link_set_lease(ewi_link *link, uint64_t lease_ms)
{
    link->tick_ms = lease_ms / TICKS_PER_LEASE;
    start_ticks(link);
}

/* ---- Carriers ---- */

static ewi_port *open_port(ew_op *op, int fd)
{
    struct stat status;
    if (fstat(fd, &status) == 0 && !S_ISFIFO(status.st_mode) && !S_ISSOCK(status.st_mode)) {
        ew_op_set_error(op, EW_INVALID, 0,
                        "descriptor %d is not a pipe or a socket; the protocol is binary, and "
                        "needs a carrier without a terminal",
                        fd);
        return NULL;
    }
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, 3);
    ewi_port *port = NULL;
    if (copy >= 0) {
        bool is_pipe = S_ISFIFO(status.st_mode);
        /* A pipe that holds a whole batch saves wake-ups. */
        if (is_pipe)
            ewi_widen_pipe(copy, BATCH);
        port = ewi_port_new(ew_op_runtime(op), copy, is_pipe ? EWI_PORT_PIPE : EWI_PORT_SOCKET);
    }
    if (!port)
        ew_op_set_error(op, EW_OK, errno, "descriptor %d", fd);
    if (!port && copy >= 0)
        close(copy);
    return port;
}

bool ewi_link_attach(ewi_link *link, ew_op *op, int input_fd, int output_fd)
{
    ewi_port *input = open_port(op, input_fd);
    ewi_port *output = input ? open_port(op, output_fd) : NULL;
    if (!output) {
        ewi_port_release(input);
        return false;
    }
    set_carrier(link, input, output);
    if (!link->fault)
        ewi_port_await(input, EWI_READABLE, on_readable, link);
    return true;
}

bool ewi_link_make_resumable(ewi_link *link)
{
    pthread_mutex_lock(&link->lock);
    link->resumable = ewi_outbox_grow(&link->outbox, KEPT + RESERVE);
    pthread_mutex_unlock(&link->lock);
    return link->resumable;
}

bool ewi_link_can_resume(ewi_link *link, uint64_t offset)
{
    pthread_mutex_lock(&link->lock);
    bool can = !link->fault && offset >= link->outbox.first && offset <= link->outbox.next;
    pthread_mutex_unlock(&link->lock);
    return can;
}

void ewi_link_resume(ewi_link *link, const char *line, uint64_t offset)
{
    pthread_mutex_lock(&link->lock);
    set_line(link, line);
    link->outbox.next = offset;
    ewi_outbox_forget(&link->outbox, offset);
    link->flowing = true;
    pthread_mutex_unlock(&link->lock);
    ewi_link_end_prelude(link);
    start_ticks(link);
    ewi_link_flush(link, 0);
}

/* ---- Opening and closing ---- */

ewi_link *ewi_link_new(ew_op *op, int input_fd, int output_fd, const ewi_link_events *events,
                       void *self)
{
    ewi_link *link = malloc(sizeof *link);
    if (!link) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    memset(link, 0, offsetof(ewi_link, arrived));
    link->events = events;
    link->self = self;
    link->timer.data = link;
    uv_timer_init(ew_runtime_loop(ew_op_runtime(op)), &link->timer);
    pthread_mutex_init(&link->lock, NULL);
    if (!ewi_link_new_session(link) || !ewi_outbox_grow(&link->outbox, BATCH + RESERVE))
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    else if (ewi_link_attach(link, op, input_fd, output_fd))
        return link;
    ewi_link_close(link);
    return NULL;
}

void ewi_link_begin(ewi_link *link, const char *line, uint32_t window)
{
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, EWI_WIRE_MAX_STREAMS},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window}};
    set_line(link, line);
    link->flowing = true;
    int result = nghttp2_submit_settings(link->session, NGHTTP2_FLAG_NONE, settings,
                                         sizeof settings / sizeof *settings);
    if (result == 0)
        result = nghttp2_session_set_local_window_size(link->session, NGHTTP2_FLAG_NONE, 0,
                                                       EWI_WIRE_OPEN_WINDOW);
    ewi_link_flush(link, result);
}

void ewi_link_say_goodbye(ewi_link *link)
{
    if (!link->resumable || !link->flowing || ewi_outbox_room(&link->outbox) < sizeof goodbye)
        return;
    ewi_outbox_add(&link->outbox, goodbye, sizeof goodbye);
    write_out(link);
}

static void free_link(uv_handle_t *timer)
{
    ewi_link *link = timer->data;
    nghttp2_session_del(link->session);
    ewi_outbox_free(&link->outbox);
    pthread_mutex_destroy(&link->lock);
    free(link);
}

void ewi_link_close(ewi_link *link)
{
    if (!link)
        return;
    link->fault = EW_CLOSED;
    set_carrier(link, NULL, NULL);
    uv_close((uv_handle_t *)&link->timer, free_link);
}
