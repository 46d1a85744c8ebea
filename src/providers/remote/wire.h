/* The names and numbers that both ends share. docs/wire-protocol.md explains them. */
#ifndef EWI_PROVIDERS_REMOTE_WIRE_H
#define EWI_PROVIDERS_REMOTE_WIRE_H

#include <execworld/provider.h>

#include <stdbool.h>

#define EWI_WIRE_GREETING "execworld-wire"
#define EWI_WIRE_ANSWER "execworld-resume "
#define EWI_WIRE_SESSION "session"
#define EWI_WIRE_SHUTDOWN "world.shutdown"
#define EWI_WIRE_FLOW "stream.flow"
#define EWI_WIRE_HANDLE_HEADER "handle"
#define EWI_WIRE_OUTCOME_TRAILER "outcome"

enum {
    EWI_WIRE_VERSION = 1,
    EWI_WIRE_MAX_STREAMS = 65536,
    /* Credit for whatever is taken in as fast as it comes. */
    EWI_WIRE_OPEN_WINDOW = 1 << 30,
    EWI_WIRE_DEFAULT_MESSAGE = 128 << 20,
    EWI_WIRE_LEAST_MESSAGE = 64 << 10,
    EWI_WIRE_DEFAULT_LEASE_MS = 30000,
    EWI_WIRE_LEAST_LEASE_MS = 100,
    /* How long either end tries to save a link for the sake of a shutdown's answer. */
    EWI_WIRE_LAST_CHANCE_MS = 5000,
    EWI_WIRE_TOKEN_LENGTH = 32
};

/* The arguments of a session. */
typedef struct ewi_hello {
    uint32_t size;
    uint32_t version;
    uint64_t lease_ms;
    uint64_t max_message_bytes;
    const char *cwd;
    const ew_policy *policy;
    const char *const *env_drop;
    const char *const *env_keep;
    const char *proxy;
    uint64_t spill_bytes;
    const ew_policy *default_policy;
    uint64_t resume_ms;
} ewi_hello;

/* Its result. */
typedef struct ewi_welcome {
    uint32_t size;
    uint32_t reserved;
    uint64_t max_message_bytes;
    const ew_info *info;
    const char *const *methods; /* those that the world has; NULL from a server of API level 1 */
    uint64_t resume_ms;
    const char *name; /* these three are the tokens of a world that may be resumed */
    const char *secret;
    const char *proof;
} ewi_welcome;

/* Each is random, in hexadecimal. */
typedef struct ewi_tokens {
    char name[EWI_WIRE_TOKEN_LENGTH + 1];   /* finds the server, and is no secret */
    char secret[EWI_WIRE_TOKEN_LENGTH + 1]; /* shows the server that it is the client */
    char proof[EWI_WIRE_TOKEN_LENGTH + 1];  /* shows the client that it is the server */
} ewi_tokens;

/* What a client that comes back sends in place of HTTP/2's preface. */
typedef struct ewi_attach {
    uint32_t size;
    uint32_t reserved;
    const char *name;
    const char *secret;
    uint64_t attempt;
    uint64_t received;
    const ew_policy *ceiling; /* added by the server that passes it on */
} ewi_attach;

/* The numbers of the handles that an op published, by slot; 0 for none. */
typedef struct ewi_handle_ids {
    uint32_t size;
    uint32_t reserved;
    uint64_t ids[EW_SLOT_OBJECT];
} ewi_handle_ids;

/* What every response has beside its result. */
typedef struct ewi_outcome {
    uint32_t size;
    uint32_t effect;
    const char *code;
    const char *message;
    const char *errno_name;
    const ewi_handle_ids *handles;
    const ew_denial *denial;
} ewi_outcome;

extern const ew_type ewi_hello_type;
extern const ew_type ewi_welcome_type;
extern const ew_type ewi_attach_type;
extern const ew_type ewi_outcome_type;

/* Takes NULL. */
bool ewi_is_token(const char *text);

/* Whether `text`, which may be NULL, is that token. The time taken does not tell where they differ.
 */
bool ewi_token_matches(const char *token, const char *text);

/* The outcome of a settled op, which may be NULL. It borrows the op's strings. */
ewi_outcome ewi_outcome_of(const ew_op *op);

/* Records an outcome from the wire in a pending op, and returns its code. */
ew_code ewi_outcome_record(const ewi_outcome *outcome, ew_op *op);

/* The code with that name; EW_IO for one from a later release. */
ew_code ewi_wire_code(const char *name);

#endif
