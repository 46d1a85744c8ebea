/* A method, described once. Validation, both JSON forms, the check of a server's answer, the schema
 * and calls by name are all derived from its descriptor. */
#ifndef EWI_CORE_METHOD_H
#define EWI_CORE_METHOD_H

#include <execworld/provider.h>

#include <stdbool.h>

/* What a method acts on, or publishes. */
typedef enum ewi_kind {
    EWI_KIND_NONE, /* of a handle: one that a host's own op published */
    EWI_KIND_RUNTIME,
    EWI_KIND_WORLD,
    EWI_KIND_PROCESS,
    EWI_KIND_STREAM,
    EWI_KIND_WATCH,
    EWI_KIND_SHELL,
    EWI_KIND_LSP,
    EWI_KIND_FRAMES,
    EWI_KIND_FORWARD,
    EWI_KIND_COUNT
} ewi_kind;

/* Where a provider keeps a method. */
typedef enum ewi_vtable {
    EWI_VTABLE_NONE, /* it is no provider's */
    EWI_VTABLE_FS,
    EWI_VTABLE_SUBPROCESS,
    EWI_VTABLE_HANDLE
} ewi_vtable;

/* How a method changes files. It decides which ops keep their order. */
typedef enum ewi_writes {
    EWI_WRITES_NOTHING,
    EWI_WRITES_PATHS, /* those in its arguments' `path`, `from` and `to`, also inside lists */
    EWI_WRITES_PART,  /* a part of a stream, which may be a file */
    EWI_WRITES_END    /* the end of such a stream */
} ewi_writes;

typedef struct ewi_method {
    ew_op_type type;
    const char *description;
    uint32_t since; /* the API level that added it, if later than 1 */
    ewi_kind on;
    ewi_kind publishes; /* on success. A process comes with the streams that were asked for */
    bool consumes;      /* it takes over the world that it acts on */
    bool drains;        /* its result is taken from the handle, and no later call would give it */
    bool ends;          /* it is how a host closes the handle and sees the end */
    ewi_writes writes;

    /* A provider's method is in a vtable, and a tool's is a function. Its `self` is the world, or
     * what the handle was published with. */
    ewi_vtable vtable;
    uint32_t vtable_offset;
    ew_method function;
    bool sendable; /* a tool that a remote world may have its server carry out */

    /* For calls by name, if the public function does more than ewi_call. */
    ew_op *(*start)(void *target, const void *args, ew_cancel *cancel);

    /* Whether an untrusted result keeps the relations between its fields that callers rely on. Its
     * `present` fields have been checked. */
    bool (*check)(void *result, const void *args);
    bool result_on_failure; /* the result counts after a failure too */
} ewi_method;

/* Starts a method on a runtime, a world or a handle, as `method->on` says. A handle of another kind
 * is EW_INVALID. */
ew_op *ewi_call(void *target, const ewi_method *method, const void *args, ew_cancel *cancel);

/* Whether a provider's method would reach the world's provider. */
bool ewi_world_provides(ew_world *world, const ewi_method *method);

/* For the world that `opening` has published: `send` is offered each op of a `sendable` tool, and
 * returns whether it has taken that over. */
void ewi_op_offer_tools(ew_op *opening, bool (*send)(void *self, ew_op *op));

/* NULL for an op that was started without a descriptor. */
const ewi_method *ewi_op_method(const ew_op *op);

/* The handle that a pending op acts on; else NULL. */
ew_handle *ewi_op_handle(const ew_op *op);

/* Moves the handles of settled `source` to a pending op on the same world, which has none yet.
 * Takes a source that has failed, or NULL. */
void ewi_op_move_handles(ew_op *op, ew_op *source);

/* Moves a tool's handle out of a settled op, if it is of that kind. */
ew_handle *ewi_op_take_object(ew_op *op, ewi_kind kind);

ewi_kind ewi_handle_kind(const ew_handle *handle);

/* Says that a write to a stream was lost before it became an op. If the stream is a file, the
 * writes and the end that are issued from now on fail, so that it is not published with a gap. */
void ewi_handle_lose_write(ew_handle *handle);

/* Such as "process". Static. */
const char *ewi_kind_name(ewi_kind kind);

#endif
