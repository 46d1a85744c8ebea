/* First come, first served, for ops that each need any number of things at once.
 *
 * Each thing has a key and a queue. An op's turn comes when it is first in all of its queues. It
 * joins them all before any other op joins one, so no two can wait for each other. Nothing here
 * blocks or locks.
 */
#ifndef EWI_UTIL_TURNS_H
#define EWI_UTIL_TURNS_H

#include "util/list.h"

#include <execworld/provider.h>

enum {
    EWI_TURNS_BUCKETS = 1024
};

/* Zeroed, it is empty. */
typedef struct ewi_turns {
    struct ewi_ticket *buckets[EWI_TURNS_BUCKETS];
} ewi_turns;

/* One op's place in the queues. It must not move. */
typedef struct ewi_turn {
    ewi_turns *turns;
    ew_op *op; /* whose memory it uses */
    struct ewi_ticket *tickets;
    size_t waiting; /* in how many queues it is not yet first */
    ewi_list link;  /* for the `ready` lists below */
} ewi_turn;

void ewi_turn_init(ewi_turn *turn, ewi_turns *turns, ew_op *op);

/* Joins the queue for `key`, unless it is in it. False, recorded in the op, without memory. */
bool ewi_turn_join(ewi_turn *turn, uint64_t key);

/* The same for a path, by its text alone: it comes after all that have joined for the same path,
 * for a directory above it, or for anything below it. `cwd` may be NULL. */
bool ewi_turn_join_path(ewi_turn *turn, const ew_info *world, const char *cwd, const char *path);

/* Leaves every queue, and appends to `ready` the `link` of each other turn that has now come. */
void ewi_turn_leave(ewi_turn *turn, ewi_list *ready);

/* The same, but then joins the same queues again at their ends. It needs no memory. */
void ewi_turn_yield(ewi_turn *turn, ewi_list *ready);

#endif
