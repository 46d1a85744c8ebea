/* Blocking work that no op stands for, such as writing a spill file or closing a descriptor. A
 * chore cannot fail or be stopped, and its world does not close before it is over. A provider's
 * close may start one too, which the world's shutdown then waits for. */
#ifndef EWI_CORE_CHORE_H
#define EWI_CORE_CHORE_H

#include "core/runtime.h"

typedef struct ewi_chore ewi_chore;
typedef void (*ewi_chore_fn)(ewi_chore *chore);

/* It is embedded in its owner, so that it needs no memory. */
struct ewi_chore {
    ewi_task task; /* its link also serves to wait for a worker */
    ew_world *world;
    ewi_chore_fn work;
    ewi_chore_fn done;
};

/* Runs `work` on a worker, ahead of any op, and later `done` on the loop, which may free the chore
 * or start it again. If no thread can be started, `work` runs in this call. */
void ewi_chore_start(ewi_chore *chore, ew_world *world, ewi_chore_fn work, ewi_chore_fn done);

/* Closes `fd`, unless it is negative, in a chore; without memory for one, at once. */
void ewi_close_later(ew_world *world, int fd);

#endif
