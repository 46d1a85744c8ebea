/* An op's life: made, begun (pending), settled, finished (unhooked from everything, its callback
 * delivered), and freed with its last reference. Settling only marks it and queues the finish. */
#ifndef EWI_CORE_OP_H
#define EWI_CORE_OP_H

#include "cancel/token.h"
#include "core/arena.h"
#include "core/runtime.h"

typedef struct ewi_method ewi_method;

struct ew_op {
    atomic_size_t references;
    ew_runtime *runtime; /* NULL only in the shared op for a NULL target */
    const ew_op_type *type;
    const ewi_method *method; /* NULL unless it is a provider's */
    void *args;
    void *result;
    ewi_arena arena;

    ew_world *world; /* these two until it is finished */
    ew_handle *handle;
    ewi_list link; /* in its world's ops, or the runtime's */
    ewi_list handle_link;
    ewi_list queue_link; /* waiting for a worker, for a shutdown or for dispatch */
    bool from_provider;
    bool overdue;   /* its stand-in has settled without it */
    bool withdrawn; /* it was stopped before it was sent, and so will have no effect */
    ew_op *real;    /* the pending op that this one stands in for */

    atomic_bool settled;
    atomic_bool awaited;
    bool finished;
    ewi_task finish_task;
    ew_callback callback;
    void *callback_user;
    bool had_callback;
    bool callback_on_loop;

    ew_cancel *cancel;
    ewi_token_listener listener;
    ewi_timer deadline;
    atomic_int stop;
    ewi_task stop_task;
    ew_callback hook;
    void *hook_user;

    ewi_timer timer;
    ew_callback timer_callback;
    void *timer_user;
    ewi_task post_task;
    ew_callback post_callback;
    void *post_user;
    ew_callback work;
    ew_callback work_done;
    void *work_user;

    ew_handle *slots[EW_SLOT_LIMIT];
    ew_world *opened;
    ew_op *source; /* owns what `result` points to */
    const char *json;
    struct ewi_numbering *numbering; /* of the handles that a call by name took from it */

    ew_code code;
    ew_effect effect;
    bool effect_set;
    char errno_name[24];
    const ew_denial *denial;
    const char *message;
    char short_message[160];
};

/* With one reference, and neither pending nor settled. */
ew_op *ewi_op_new(ew_runtime *runtime, const ew_op_type *type);

/* Makes it pending, on the loop. `world` and `handle` may be NULL. */
void ewi_op_begin(ew_op *op, ew_world *world, ew_handle *handle);

/* The shared op for a call on a NULL target. */
ew_op *ewi_op_no_target(void);

/* op_stop.c */
void ewi_op_init_stop(ew_op *op);
void ewi_op_watch_token(ew_op *op, ew_cancel *cancel);
void ewi_op_drop_token(ew_op *op);

/* op_error.c. For an error from a machine that may number them differently. */
void ewi_op_set_errno_name(ew_op *op, const char *name);

/* errno_linux.c: such as "ENOENT", or NULL. */
const char *ewi_errno_name(int errnum);

/* code.c */
ew_code ewi_code_from_errno(int errnum);

/* False for a name that no code has. */
bool ewi_code_from_name(const char *name, ew_code *code);

#endif
