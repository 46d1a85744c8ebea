/* Signalling and reaping the members of the keeper's one range.
 *
 * `root` is the root's pid while it is unreaped, and 0 afterwards. Only until then does it pin the
 * id of its process group, which one call can reach whole, forks in progress included. */
#ifndef EWI_KEEPER_MEMBERS_H
#define EWI_KEEPER_MEMBERS_H

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/* The keeper's pid, as /proc numbers it. */
pid_t ewi_members_keeper(void);

/* Returns 0 if some member got the signal; else EPERM if some refused it, or ESRCH. */
int ewi_members_signal(pid_t root, int signal);

/* Sends SIGTERM and SIGCONT to each member. Unless `terminal_session` is 0, those in that session
 * or on any terminal get SIGHUP first. */
void ewi_members_ask_to_end(pid_t root, pid_t terminal_session);

/* The same for orphans that the last ewi_members_ask_to_end missed. Children of members that were
 * asked are left alone: they may be doing the cleanup that was asked for. */
void ewi_members_ask_orphans(void);

/* As wait4 for any child, without blocking. With `kill_group`, it first kills what is left of that
 * child's process group, which catches a member that forks and exits faster than any walk. */
pid_t ewi_members_reap(bool kill_group, int *status, struct rusage *usage);

#endif
