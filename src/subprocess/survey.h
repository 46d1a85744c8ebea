/* The members of a range, as the library sees them from outside its keeper. */
#ifndef EWI_SUBPROCESS_SURVEY_H
#define EWI_SUBPROCESS_SURVEY_H

#include "keeper/tree.h"

#include <execworld/process.h>
#include <execworld/provider.h>

#include <sys/types.h>

/* ewi_tree_walk, with room for a whole range. */
int ewi_survey_walk(pid_t top, ewi_tree_visit visit, void *user);

/* Fills in the ew_members of `op`, or records a failure. With 0 for `keeper` there are none. */
void ewi_survey_list(ew_op *op, pid_t keeper);

/* Records a failure that lists the members which outlived SIGKILL. `error` is why, or 0. */
void ewi_survey_blame(ew_op *op, pid_t keeper, int error);

/* Now, in the unit of a process's start time. */
uint64_t ewi_survey_clock(void);

/* The best that can be done for a range whose keeper died while its root ran: kills the root's
 * session, and what descends from that. The root was running by `started`. */
void ewi_survey_salvage(pid_t root, uint64_t started);

#endif
