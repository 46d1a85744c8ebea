/* A handle has two ends, which come in either order: its provider's side is closed (by the owner,
 * or by the world's shutdown), and its owner lets go. It is freed after both. */
#ifndef EWI_CORE_HANDLE_H
#define EWI_CORE_HANDLE_H

#include "core/method.h"
#include "util/list.h"

#include <execworld/provider.h>

#include <stdatomic.h>

enum {
    EWI_CHANNEL_COUNT = EW_SLOT_CONTROL + 1
};

typedef enum ewi_handle_state {
    EWI_HANDLE_OPEN,
    EWI_HANDLE_DRAINING, /* its ops were told to stop */
    EWI_HANDLE_CLOSING,  /* the provider's close is running */
    EWI_HANDLE_CLOSED
} ewi_handle_state;

struct ew_handle {
    ew_world *world;
    const ew_handle_vtable *vtable;
    void *self;
    ewi_kind kind;
    ewi_list link; /* in its world's open handles */
    ewi_list ops;
    ew_handle *streams[EWI_CHANNEL_COUNT]; /* a process's, until they are taken */
    ewi_handle_state state;
    bool owned;

    /* For stand-ins. */
    size_t overdue;     /* how many of its ops are */
    ewi_list held_back; /* until none is */
    ew_op *unclaimed;   /* an overdue op whose result must not be lost */

    /* For a stream that writes a file. */
    const char *path; /* as given; else NULL */
    const char *cwd;
    atomic_int refusal; /* once a write has failed, the ew_code for all that follows; else EW_OK */
};

/* A file must never be published with a gap. So when an op settles that is a failed write to one,
 * this stops the writes and the end that are queued behind it. */
void ewi_handle_note_outcome(ew_op *op);

/* If `op` is such a write or end, or one issued later, records that and returns the code. Worker.
 */
ew_code ewi_handle_check_gap(ew_op *op);

/* Its op has settled, so from now on a shutdown may close it. */
void ewi_handle_enrol(ew_handle *handle);

/* Stops its ops, and closes the provider's side once they are finished. */
void ewi_handle_shut(ew_handle *handle);
void ewi_handle_advance(ew_handle *handle);

/* Takes the process in an op together with its streams, and later a stream from the process. */
ew_handle *ewi_handle_take_process(ew_op *op);
ew_handle *ewi_handle_take_stream(ew_handle *process, size_t channel);

#endif
