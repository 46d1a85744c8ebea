#include "providers/remote/link.h"

#include "machine/port.h"
#include "machine/system.h"
#include "providers/remote/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum {
    BATCH = 256 << 10,
    FRAME_ROOM = 17 << 10, /* more than any frame that nghttp2 makes */
    TICKS_PER_LEASE = 4,
    MOST_QUEUED_FRAMES = 4 * EWI_WIRE_MAX_STREAMS
};

/* One byte of connection credit: it is legal between any two frames, and asks for no answer, so
 * nothing piles up while the other end is not reading. */
static const uint8_t heartbeat[] = {0, 0, 4, NGHTTP2_WINDOW_UPDATE, 0, 0, 0, 0, 0, 0, 0, 0, 1};

/* Releases of nghttp2 after 1.70 give up on a session that has 5,000 frames queued. Ours are
 * bounded by the streams. The symbol is weak, since the library that runs may be newer than its
 * header. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void nghttp2_option_set_max_outbound_queue_size(nghttp2_option *option, size_t val)
    __attribute__((weak));

struct ewi_link {
    const ewi_link_events *events;
    void *self;
    nghttp2_session *session;
    ewi_port *input;
    ewi_port *output;
    uv_timer_t timer;
    unsigned silent_ticks;
    bool begun;
    bool in_session; /* nghttp2 is on the stack, and may not be entered again */
    ew_code fault;
    const char *cause;

    pthread_mutex_t lock; /* over what follows, which ewi_link_beat shares */
    bool mute;            /* a write has failed */
    uint64_t written;
    size_t start; /* `frames` ends at the end of a frame */
    size_t end;
    uint8_t frames[BATCH];

    uint8_t arrived[BATCH];
};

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
    ewi_port_await(link->input, EWI_READABLE, NULL, NULL);
    ewi_port_await(link->output, EWI_WRITABLE, NULL, NULL);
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

/* ---- Output ---- */

/* Returns whether all of it went. */
static bool write_frames(ewi_link *link)
{
    while (!link->mute && link->start < link->end) {
        ssize_t count =
            ewi_port_write(link->output, link->frames + link->start, link->end - link->start);
        if (count == -EAGAIN)
            return false;
        link->mute = count < 0;
        link->start += count < 0 ? 0 : (size_t)count;
        link->written += count < 0 ? 0 : (size_t)count;
    }
    if (!link->mute)
        link->start = link->end = 0;
    return !link->mute;
}

/* Returns whether there was no room for all that is due. */
static bool gather_frames(ewi_link *link)
{
    while (!link->fault && BATCH - link->end >= FRAME_ROOM) {
        const uint8_t *frame = NULL;
        link->in_session = true;
        ssize_t length = nghttp2_session_mem_send(link->session, &frame);
        link->in_session = false;
        if (length < 0 || length > FRAME_ROOM)
            fail_session(link, length);
        if (length == 0 || link->fault)
            return false;
        memcpy(link->frames + link->end, frame, (size_t)length);
        link->end += (size_t)length;
    }
    return !link->fault;
}

static void on_writable(void *link)
{
    ewi_link_flush(link, 0);
}

void ewi_link_flush(ewi_link *link, int result)
{
    if (nghttp2_is_fatal(result))
        fail_session(link, result);
    if (link->fault || link->in_session || !link->begun)
        return;
    pthread_mutex_lock(&link->lock);
    bool more = true;
    while (write_frames(link) && more)
        more = gather_frames(link);
    bool blocked = !link->mute && link->end > 0;
    pthread_mutex_unlock(&link->lock);
    if (blocked && !link->fault)
        ewi_port_await(link->output, EWI_WRITABLE, on_writable, link);
    if (!nghttp2_session_want_read(link->session) && !nghttp2_session_want_write(link->session))
        fail_session(link, NGHTTP2_ERR_PROTO);
}

void ewi_link_credit(ewi_link *link, int32_t id, size_t length)
{
    ewi_link_flush(link, nghttp2_session_consume_stream(link->session, id, length));
}

uint64_t ewi_link_mark(const ewi_link *link)
{
    return link->written + (link->end - link->start);
}

uint64_t ewi_link_delivered(const ewi_link *link)
{
    return link->written;
}

/* ---- Input ---- */

static void receive(ewi_link *link, const uint8_t *data, size_t length)
{
    size_t skipped = link->begun ? 0 : link->events->prelude(link->self, data, length);
    if (link->fault || skipped == length)
        return;
    link->in_session = true;
    ssize_t result = nghttp2_session_mem_recv(link->session, data + skipped, length - skipped);
    if (link->events->received)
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
        ewi_link_fail(link, EW_DISCONNECTED, "the other end closed it");
    }
    if (!link->fault)
        ewi_port_await(link->input, EWI_READABLE, on_readable, link);
}

/* ---- The lease ---- */

void ewi_link_beat(ewi_link *link)
{
    pthread_mutex_lock(&link->lock);
    if (write_frames(link)) {
        memcpy(link->frames, heartbeat, sizeof heartbeat);
        link->end = sizeof heartbeat;
        write_frames(link);
    }
    pthread_mutex_unlock(&link->lock);
}

/* It counts ticks, not time: a loop that was held up has not been listening, so it gets one tick
 * and then reads what has come. A failed write waits for a tick too, since answers may be unread.
 */
static void on_tick(uv_timer_t *timer)
{
    ewi_link *link = timer->data;
    pthread_mutex_lock(&link->lock);
    bool mute = link->mute;
    pthread_mutex_unlock(&link->lock);
    if (mute)
        ewi_link_fail(link, EW_DISCONNECTED, "the other end stopped reading");
    else if (link->silent_ticks++ >= TICKS_PER_LEASE)
        ewi_link_fail(link, EW_DISCONNECTED, "the other end was silent for the whole lease");
    else
        ewi_link_beat(link);
    ewi_link_flush(link, 0);
}

void ewi_link_set_lease(ewi_link *link, uint64_t lease_ms)
{
    uint64_t tick = lease_ms / TICKS_PER_LEASE;
    if (!link->fault)
        uv_timer_start(&link->timer, on_tick, tick, tick);
}

/* ---- The session's callbacks ---- */

static void *stream_of(ewi_link *link, int32_t id)
{
    return link->fault ? NULL : nghttp2_session_get_stream_user_data(link->session, id);
}

static int on_begin_headers(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    ewi_link *link = user;
    if (link->fault || frame->hd.type != NGHTTP2_HEADERS ||
        frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;
    void *stream = link->events->opened(link->self, frame->hd.stream_id);
    if (!stream)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    return nghttp2_session_set_stream_user_data(session, frame->hd.stream_id, stream);
}

/* nghttp2 ends both strings with a NUL, and lets none through inside them. */
static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags,
                     void *user)
{
    (void)session, (void)name_length, (void)value_length, (void)flags;
    ewi_link *link = user;
    void *stream = stream_of(link, frame->hd.stream_id);
    if (stream)
        link->events->header(stream, (const char *)name, (const char *)value);
    return 0;
}

/* Connection credit goes back at once, so that no stream can starve another. */
static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *data,
                   size_t length, void *user)
{
    (void)flags;
    ewi_link *link = user;
    void *stream = stream_of(link, id);
    bool consumed = !stream || link->events->data(stream, data, length);
    ewi_link_flush(link, consumed ? nghttp2_session_consume(session, id, length)
                                  : nghttp2_session_consume_connection(session, length));
    return 0;
}

static int on_frame_came(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    (void)session;
    ewi_link *link = user;
    if (frame->hd.type == NGHTTP2_GOAWAY && frame->goaway.error_code == NGHTTP2_NO_ERROR)
        ewi_link_fail(link, EW_DISCONNECTED, "the other end closed it");
    else if (frame->hd.type == NGHTTP2_GOAWAY)
        ewi_link_fail(link, EW_PROTOCOL, "the other end received bytes that are not valid HTTP/2");
    void *stream = stream_of(link, frame->hd.stream_id);
    if (!stream || (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA))
        return 0;
    if (frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST)
        link->events->headers_came(stream);
    if ((frame->hd.flags & NGHTTP2_FLAG_END_STREAM) && link->events->ended)
        link->events->ended(stream);
    return 0;
}

static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *user)
{
    (void)session;
    ewi_link *link = user;
    void *stream = stream_of(link, frame->hd.stream_id);
    if (stream && frame->hd.type == NGHTTP2_HEADERS && link->events->headers_sent)
        link->events->headers_sent(stream);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t id, uint32_t error, void *user)
{
    ewi_link *link = user;
    void *stream = stream_of(link, id);
    if (stream)
        link->events->closed(stream, error != NGHTTP2_NO_ERROR ||
                                         nghttp2_session_get_stream_remote_close(session, id) != 1);
    return 0;
}

/* ---- Opening and closing ---- */

static bool new_session(ewi_link *link)
{
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *option = NULL;
    bool made = nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&option) == 0;
    if (made) {
        nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_begin_headers);
        nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
        nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
        nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame_came);
        nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
        nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
        nghttp2_option_set_no_auto_window_update(option, 1);
        nghttp2_option_set_no_closed_streams(option, 1);
        if (nghttp2_option_set_max_outbound_queue_size)
            nghttp2_option_set_max_outbound_queue_size(option, MOST_QUEUED_FRAMES);
        made = (link->events->opened ? nghttp2_session_server_new2 : nghttp2_session_client_new2)(
                   &link->session, callbacks, link, option) == 0;
    }
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_option_del(option);
    return made;
}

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

ewi_link *ewi_link_new(ew_op *op, int input_fd, int output_fd, const ewi_link_events *events,
                       void *self)
{
    ewi_link *link = calloc(1, sizeof *link);
    if (!link) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    link->events = events;
    link->self = self;
    link->timer.data = link;
    uv_timer_init(ew_runtime_loop(ew_op_runtime(op)), &link->timer);
    pthread_mutex_init(&link->lock, NULL);
    if (!new_session(link))
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    else if ((link->input = open_port(op, input_fd)))
        link->output = open_port(op, output_fd);
    if (!link->output) {
        ewi_link_close(link);
        return NULL;
    }
    ewi_port_await(link->input, EWI_READABLE, on_readable, link);
    return link;
}

void ewi_link_begin(ewi_link *link, const char *prelude, uint32_t window)
{
    const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, EWI_WIRE_MAX_STREAMS},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, window}};
    link->end = strlen(prelude);
    memcpy(link->frames, prelude, link->end);
    link->begun = true;
    int result = nghttp2_submit_settings(link->session, NGHTTP2_FLAG_NONE, settings,
                                         sizeof settings / sizeof *settings);
    if (result == 0)
        result = nghttp2_session_set_local_window_size(link->session, NGHTTP2_FLAG_NONE, 0,
                                                       EWI_WIRE_OPEN_WINDOW);
    ewi_link_flush(link, result);
}

nghttp2_session *ewi_link_session(const ewi_link *link)
{
    return link->session;
}

nghttp2_nv ewi_link_header(const char *name, const char *value)
{
    /* nghttp2 copies these and never writes to them, but its struct has no const. */
    union {
        const char *given;
        uint8_t *taken;
    } key = {name}, text = {value};
    return (nghttp2_nv){key.taken, text.taken, strlen(name), strlen(value), NGHTTP2_NV_FLAG_NONE};
}

static void free_link(uv_handle_t *timer)
{
    ewi_link *link = timer->data;
    nghttp2_session_del(link->session);
    pthread_mutex_destroy(&link->lock);
    free(link);
}

void ewi_link_close(ewi_link *link)
{
    if (!link)
        return;
    link->fault = EW_CLOSED;
    ewi_port_release(link->input);
    ewi_port_release(link->output);
    uv_close((uv_handle_t *)&link->timer, free_link);
}
