/* The news of a watch that is not on a tree: a bounded set of names, in the order first heard. */
#ifndef EWI_FS_WATCH_QUEUE_H
#define EWI_FS_WATCH_QUEUE_H

#include "util/buffer.h"

#include <execworld/provider.h>

/* Zeroed but for `max`, it is empty. */
typedef struct ewi_name_queue {
    size_t max;
    void *known;      /* the names, as a search tree that owns them */
    ewi_buffer names; /* pointers to the same */
    bool rescan;
    bool has_child; /* some name is not "" */
} ewi_name_queue;

/* `name` is a child's, "" for the watched path itself, or NULL for a rescan. */
void ewi_name_queue_add(ewi_name_queue *queue, const char *name);

/* Moves all into the op's ew_watch_events, as paths from `base`; or records a failure. */
void ewi_name_queue_hand_over(ewi_name_queue *queue, const char *base, ew_op *op);

void ewi_name_queue_clear(ewi_name_queue *queue);

#endif
