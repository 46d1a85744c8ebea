/* The other end of a link, played from a fuzzer's input.
 *
 * The input is records that end in '|', each a letter, a digit N for HTTP/2 stream 2N+1, and bytes:
 *
 *     Q  a request's headers: "PATH" or "PATH HANDLE"     D  data
 *     A  a response's headers                             E  data that ends the stream
 *     T  a trailer with that outcome                      X  a reset
 *     any other letter: the bytes as they are
 *
 * So a mutation can lengthen a message without breaking the frame around it.
 */
#ifndef TESTS_REMOTE_FUZZ_PEER_H
#define TESTS_REMOTE_FUZZ_PEER_H

#include <execworld/provider.h>

#include <uv.h>

typedef struct peer {
    uv_loop_t loop;
    ew_runtime *runtime;
    int ours;
    int theirs; /* for the end under test */
} peer;

void peer_open(peer *self);

/* For a server to serve. */
ew_world *peer_inert_world(peer *self);

/* Sends `prelude`, empty settings and each record, running the loop in between, and hangs up. */
void peer_play(peer *self, const char *prelude, const uint8_t *data, size_t size);

/* Runs the loop until `op` has settled, and releases it. */
void peer_finish(peer *self, ew_op *op);

/* Aborts if anything is left on the loop. */
void peer_close(peer *self);

#endif
