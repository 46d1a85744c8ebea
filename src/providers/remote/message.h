/* A message is one line of JSON, its head, and then as many raw bytes as the head's "content" says.
 */
#ifndef EWI_PROVIDERS_REMOTE_MESSAGE_H
#define EWI_PROVIDERS_REMOTE_MESSAGE_H

#include "providers/remote/wire.h"
#include "util/buffer.h"

#include <execworld/schema.h>

#include <jansson.h>

/* Zeroed is empty. */
typedef struct ewi_outgoing {
    ewi_buffer line;
    const char *content; /* borrowed */
    size_t content_length;
    size_t taken;
} ewi_outgoing;

/* Makes a request, or with an `outcome` an answer, that holds `value` unless `type` is NULL.
 * `value` must outlive the message. Returns EW_NO_MEMORY, or EW_TOO_LARGE if a receiver with this
 * `limit` would refuse it; the message is then empty. */
ew_code ewi_outgoing_build(ewi_outgoing *message, const ewi_outcome *outcome, const ew_type *type,
                           const void *value, uint64_t limit);

/* Copies out the next bytes, and returns how many. */
size_t ewi_outgoing_take(ewi_outgoing *message, uint8_t *out, size_t capacity);
bool ewi_outgoing_done(const ewi_outgoing *message);

/* Ends the message short. False if that is too late, or it has no content to leave out. */
bool ewi_outgoing_cut(ewi_outgoing *message);
void ewi_outgoing_free(ewi_outgoing *message);

/* Zeroed is empty. */
typedef struct ewi_incoming {
    ewi_buffer line;
    json_t *head;
    bool has_content;
    size_t content_length;
    ewi_buffer content;
    ew_code fault; /* once it is set, all further bytes are dropped */
    const char *cause;
} ewi_incoming;

/* Takes bytes up to the end of the message, and returns how many. */
size_t ewi_incoming_feed(ewi_incoming *message, const uint8_t *data, size_t length, uint64_t limit);

/* For a stream that holds just one message. */
void ewi_incoming_feed_all(ewi_incoming *message, const uint8_t *data, size_t length,
                           uint64_t limit);

/* Whether it is whole, or has a fault. */
bool ewi_incoming_ready(const ewi_incoming *message);

/* Records in `op` why the message cannot be used, if so, and returns that. */
ew_code ewi_incoming_check(const ewi_incoming *message, ew_op *op);

/* Fills in `value` from the head's member `key` and from the content, which passes to `op`, as do
 * all other memory and errors. `strict` refuses fields that `type` lacks. */
ew_code ewi_incoming_decode(ewi_incoming *message, ew_op *op, const char *key, const ew_type *type,
                            void *value, bool strict);

/* Leaves it empty. */
void ewi_incoming_free(ewi_incoming *message);

#endif
