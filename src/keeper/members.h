/* Signalling and reaping the members of the keeper's one range.
 *
 * `root` is the root's pid while it is unreaped, and 0 afterwards. Only until then does it pin the
 * id of its process group, which one call can reach whole, forks in progress included. */
#ifndef EWI_KEEPER_MEMBERS_H
#define EWI_KEEPER_MEMBERS_H

#include "keeper/leftover.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* The keeper's pid, as /proc numbers it. */
pid_t ewi_members_keeper(void);

void ewi_members_walk(ewi_tree_visit visit, void *user);

/* Returns 0 if some member got the signal; else EPERM if some refused it, or ESRCH. */
int ewi_members_signal(pid_t root, int signal);

/* Forgets the last range. `listed_root` is the new root's pid as /proc numbers it. */
void ewi_members_begin(pid_t listed_root, bool terminal, ewi_root_channels channels);

/* Whether it is too early to tell the leftovers that read from those that do not. Only those count
 * that started by the time of the first call, or a loop that forks would never be settled. */
bool ewi_members_unsettled(void);

/* Sends SIGTERM and SIGCONT to each member. If the root has a terminal, those in its session or on
 * any terminal get SIGHUP first. */
void ewi_members_ask_to_end(pid_t root);

/* The same, but leftovers that read from a pipe are spared, and so are their descendants. */
void ewi_members_ask_all_but_readers(void);

/* Asks those that were spared, and spares no more. */
void ewi_members_ask_readers(void);

/* Goes on with orphans that the last of these missed. Children of members that were asked are left
 * alone: they may be doing the cleanup that was asked for. */
void ewi_members_ask_orphans(void);

/* Sends SIGKILL to all, and returns as ewi_members_signal does. */
int ewi_members_kill(pid_t root);

/* How many members were asked to end, or killed. */
uint64_t ewi_members_ended(void);

/* As wait4 for any child, without blocking. With `kill_group`, it first kills what is left of that
 * child's process group, which catches a member that forks and exits faster than any walk. */
pid_t ewi_members_reap(bool kill_group, int *status, struct rusage *usage);

#endif
