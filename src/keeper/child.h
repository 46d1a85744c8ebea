/* Starts the root of a range. */
#ifndef EWI_KEEPER_CHILD_H
#define EWI_KEEPER_CHILD_H

#include "keeper/protocol.h"

#include <sys/types.h>

typedef struct ewi_child {
    ewi_launch launch;
    int fds[EWI_FD_COUNT]; /* each -1, or above EWI_CONTROL_FD */
    char **words;          /* from ewi_launch_split */
} ewi_child;

/* Returns the pid once the program runs, and sets `listed` to what the host calls it, which differs
 * under a pid namespace. Otherwise -1, with no child left, and with the stage and
 * the cause in `failure`. */
pid_t ewi_child_start(const ewi_child *child, ewi_report *failure, pid_t *listed);

/* The keeper holds a child's mount namespace until this call. The kernel makes whoever lets go last
 * wait while it is taken down, and that is better done after the host has heard of the end. */
void ewi_child_release_mounts(void);

#endif
