/* The names and numbers that both ends share. docs/wire-protocol.md explains them. */
#ifndef EWI_PROVIDERS_REMOTE_WIRE_H
#define EWI_PROVIDERS_REMOTE_WIRE_H

#include <execworld/provider.h>

#define EWI_WIRE_GREETING "execworld-wire"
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
    EWI_WIRE_LEAST_LEASE_MS = 100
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
} ewi_hello;

/* Its result. */
typedef struct ewi_welcome {
    uint32_t size;
    uint32_t reserved;
    uint64_t max_message_bytes;
    const ew_info *info;
    const char *const *methods; /* those that the world has; NULL from a server of API level 1 */
} ewi_welcome;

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
extern const ew_type ewi_outcome_type;

/* The outcome of a settled op, which may be NULL. It borrows the op's strings. */
ewi_outcome ewi_outcome_of(const ew_op *op);

/* Records an outcome from the wire in a pending op, and returns its code. */
ew_code ewi_outcome_record(const ewi_outcome *outcome, ew_op *op);

/* The code with that name; EW_IO for one from a later release. */
ew_code ewi_wire_code(const char *name);

#endif
