/* A walk on several threads, whose output comes in the order of walk.h.
 *
 * The threads always take the earliest work that is left, and may get only so far ahead of what has
 * been delivered. So a walk that is ended early has done little in vain, and its memory does not
 * grow with the tree. */
#ifndef EWI_MACHINE_WALK_PARALLEL_H
#define EWI_MACHINE_WALK_PARALLEL_H

#include "machine/walk/walk.h"

#include <stdatomic.h>

/* What a run of entries has given. */
typedef struct ewi_walk_output {
    ewi_buffer data;
    size_t count; /* the visitor's own */
} ewi_walk_output;

typedef struct ewi_visitor {
    void *user;
    size_t threads; /* at most; 0 for as many as the runtime has to spare */
    size_t batch;   /* how many entries a thread takes at a time */
    bool needs_dir; /* else an entry's `dir` is -1 */

    /* Optional: make and free what one thread needs, which `visit` then gets in place of `user`.
     * NULL is out of memory. Once `*over` is set, nothing more will be delivered. */
    void *(*begin)(void *user, const atomic_bool *over);
    void (*end)(void *state);

    /* On any thread, for each EWI_WALK_ENTRY and EWI_WALK_PROBLEM. An errno ends the walk. */
    int (*visit)(void *state, const ewi_walk_entry *entry, ewi_walk_output *output);

    /* In order and one at a time, for each output that has data. False ends the walk. */
    bool (*deliver)(void *user, ewi_walk_output *output);
} ewi_visitor;

/* Call it on a tree worker, with `args->op` set. Returns as ewi_walk_close does. */
int ewi_walk_parallel(const ewi_walk_args *args, const ewi_visitor *visitor);

#endif
