/* One end of the connection: an HTTP/2 session on a carrier's two descriptors, with heartbeats and
 * a lease. A resumable link keeps what it has sent until the other end has it, and so can go on
 * over another carrier without the session knowing. */
#ifndef EWI_PROVIDERS_REMOTE_LINK_H
#define EWI_PROVIDERS_REMOTE_LINK_H

#include <execworld/provider.h>

#include <nghttp2/nghttp2.h>
#include <stdbool.h>

typedef struct ewi_link ewi_link;

enum {
    EWI_LINK_LINE = 256 /* the room for text that goes ahead of HTTP/2 */
};

/* `self` is the link's owner, and `stream` the user data of an HTTP/2 stream. Streams without any
 * raise no events. No event but `lost` may close the link. */
typedef struct ewi_link_events {
    /* Sees each carrier's input until ewi_link_end_prelude, and returns how much was its own. */
    size_t (*prelude)(void *self, const uint8_t *data, size_t length);
    /* Server: returns the user data for a new stream, or NULL to reset it. */
    void *(*opened)(void *self, int32_t id);
    void (*header)(void *stream, const char *name, const char *value);
    /* Returns whether to give the stream's credit back now, rather than by ewi_link_credit. */
    bool (*data)(void *stream, const uint8_t *data, size_t length);
    /* Optional: all the headers have been sent, or have come; the other end has half-closed. */
    void (*headers_sent)(void *stream);
    void (*headers_came)(void *stream);
    void (*ended)(void *stream);
    /* The last event of a stream. */
    void (*closed)(void *stream, bool reset);
    /* A batch of input has been dealt with. */
    void (*received)(void *self);
    /* A resumable link has let go of its carrier. It runs straight from the loop. */
    void (*dropped)(void *self, const char *cause);
    /* Optional: a resumable link has heard nothing for the lease. It then keeps its carrier. */
    void (*silent)(void *self, const char *cause);
    /* Runs once, straight from the loop. No other event follows the fault that it reports. */
    void (*lost)(void *self, ew_code code, const char *cause);
} ewi_link_events;

/* Works on copies of the descriptors. On failure it records that in `op` and returns NULL. */
ewi_link *ewi_link_new(ew_op *op, int input_fd, int output_fd, const ewi_link_events *events,
                       void *self);

/* Sends `line`, and then speaks HTTP/2 with `window` as each stream's first credit. */
void ewi_link_begin(ewi_link *link, const char *line, uint32_t window);

/* The input is HTTP/2 from here on. */
void ewi_link_end_prelude(ewi_link *link);

/* Starts the heartbeats, and the watch for silence. */
void ewi_link_set_lease(ewi_link *link, uint64_t lease_ms);

/* Sends one heartbeat. Safe on any thread once the link has begun. */
void ewi_link_beat(ewi_link *link);

nghttp2_session *ewi_link_session(const ewi_link *link);
nghttp2_nv ewi_link_header(const char *name, const char *value);

/* Takes the result of a call on the session: a fatal one loses the link. Then sends what is due. */
void ewi_link_flush(ewi_link *link, int result);
void ewi_link_credit(ewi_link *link, int32_t id, size_t length);

/* For a data provider: where its frame will start in the output. */
uint64_t ewi_link_mark(const ewi_link *link);

/* How much of the output the carrier has taken. Stop the pulse first. */
uint64_t ewi_link_delivered(const ewi_link *link);

/* Gives the link up, so that `lost` will run. The first fault stands. `cause` is static. */
void ewi_link_fail(ewi_link *link, ew_code code, const char *cause);

/* ---- Resuming ---- */

/* From now on it keeps what it sends. False for want of memory. */
bool ewi_link_make_resumable(ewi_link *link);

/* Lets go of the carrier, if there is one, so that `dropped` will run. A link that is not resumable
 * is lost. `cause` is static. */
void ewi_link_drop(ewi_link *link, const char *cause);

/* Takes copies of a new carrier's descriptors, in place of any others, or records why not. */
bool ewi_link_attach(ewi_link *link, ew_op *op, int input_fd, int output_fd);

/* Sends text on a carrier that does not take HTTP/2 yet. */
void ewi_link_say(ewi_link *link, const char *text);

/* How many bytes of HTTP/2 have come, and how many the other end is known to have. */
uint64_t ewi_link_received(const ewi_link *link);
uint64_t ewi_link_receipts(ewi_link *link);

/* The other end has `offset` bytes. The second sends `line`, and then goes on from there. */
bool ewi_link_can_resume(ewi_link *link, uint64_t offset);
void ewi_link_resume(ewi_link *link, const char *line, uint64_t offset);

/* Just before a close, and with the pulse stopped: tries to tell the other end not to wait. */
void ewi_link_say_goodbye(ewi_link *link);

/* ---- Closing ---- */

/* Closes the descriptors. No event follows. Takes NULL. */
void ewi_link_close(ewi_link *link);

#endif
