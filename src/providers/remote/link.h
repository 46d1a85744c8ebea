/* One end of the connection: an HTTP/2 session on two descriptors, with heartbeats and a lease. */
#ifndef EWI_PROVIDERS_REMOTE_LINK_H
#define EWI_PROVIDERS_REMOTE_LINK_H

#include <execworld/provider.h>

#include <nghttp2/nghttp2.h>
#include <stdbool.h>

typedef struct ewi_link ewi_link;

/* `self` is the link's owner, and `stream` the user data of an HTTP/2 stream. Streams without any
 * raise no events. No event but `lost` may close the link. */
typedef struct ewi_link_events {
    /* Client: sees all input until ewi_link_begin, and returns how much of it was its own. */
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
    /* Optional: a batch of input has been dealt with. */
    void (*received)(void *self);
    /* Runs once, straight from the loop. No other event follows the fault that it reports. */
    void (*lost)(void *self, ew_code code, const char *cause);
} ewi_link_events;

/* Works on copies of the descriptors. On failure it records that in `op` and returns NULL. */
ewi_link *ewi_link_new(ew_op *op, int input_fd, int output_fd, const ewi_link_events *events,
                       void *self);

/* Sends `prelude`, and then speaks HTTP/2 with `window` as each stream's first credit. */
void ewi_link_begin(ewi_link *link, const char *prelude, uint32_t window);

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

/* Closes the descriptors. No event follows. Takes NULL. */
void ewi_link_close(ewi_link *link);

#endif
