/* Lists of ops that wait for something, and leave when they are stopped. */
#ifndef EWI_MACHINE_WAITER_H
#define EWI_MACHINE_WAITER_H

#include "util/list.h"

#include <execworld/provider.h>

/* It lives in its op's memory. */
typedef struct ewi_waiter {
    ewi_list link;
    ew_op *op;
    void *data; /* for the list's owner */
} ewi_waiter;

/* Appends `op`. Out of memory, it settles the op and returns NULL. */
ewi_waiter *ewi_waiter_add(ewi_list *list, ew_op *op);

/* The first of a list, or NULL. */
ewi_waiter *ewi_waiter_first(ewi_list *list);

/* Takes it off its list, and settles its op with what was recorded. */
void ewi_waiter_settle(ewi_waiter *waiter);

/* Settles each op for which `answer` returns true. */
void ewi_waiter_review(ewi_list *list, bool (*answer)(void *self, ew_op *op), void *self);

#endif
