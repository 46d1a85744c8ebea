/* As much HTTP/1.1 as the proxy needs: heads, and where a request's body ends. No system calls.
 *
 * A connection carries one request, to the host that was checked. So whatever is passed on says
 * "Connection: close", and a request whose end is in doubt is refused. */
#ifndef EWI_SANDBOX_NETWORK_HTTP_H
#define EWI_SANDBOX_NETWORK_HTTP_H

#include "sandbox/network/hosts.h"
#include "util/buffer.h"

enum {
    EWI_HTTP_HEAD_MAX = 64 * 1024
};

typedef enum ewi_body_state {
    EWI_BODY_DONE,
    EWI_BODY_COUNTED,
    EWI_BODY_CHUNK_START,
    EWI_BODY_CHUNK_SIZE,
    EWI_BODY_CHUNK_EXTENSION,
    EWI_BODY_CHUNK_DATA,
    EWI_BODY_CHUNK_END,
    EWI_BODY_TRAILER_START,
    EWI_BODY_TRAILER,
    EWI_BODY_BROKEN
} ewi_body_state;

typedef struct ewi_body {
    ewi_body_state state;
    bool after_cr;
    uint64_t left;
} ewi_body;

typedef struct ewi_http_request {
    ewi_host host; /* always with a port */
    bool tunnel;   /* CONNECT */
    ewi_body body;
    size_t method_length;
    size_t path; /* offsets in the head */
    size_t path_end;
} ewi_http_request;

/* The length of the head that `data` starts with, or 0 if it is not complete. The first `seen`
 * bytes are known not to end it. */
size_t ewi_http_head_length(const char *data, size_t length, size_t seen);

/* For a complete head. NULL, or what is wrong with it. */
const char *ewi_http_parse_request(const char *head, size_t length, ewi_http_request *request);

/* Appends the head to send on. `credentials` is NULL for the host itself. For another proxy it is
 * its header of credentials, or "". False when out of memory. */
bool ewi_http_forward_request(const char *head, size_t length, const ewi_http_request *request,
                              const char *credentials, ewi_buffer *out);

/* The status of a complete head, or 0 if it is no response. */
unsigned ewi_http_status(const char *head, size_t length);
bool ewi_http_forward_response(const char *head, size_t length, ewi_buffer *out);

/* How many of these bytes still belong to the body. */
size_t ewi_body_take(ewi_body *body, const char *data, size_t length);

#endif
