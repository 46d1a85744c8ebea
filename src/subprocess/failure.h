/* Words for the ways in which a launch fails. */
#ifndef EWI_SUBPROCESS_FAILURE_H
#define EWI_SUBPROCESS_FAILURE_H

#include "keeper/protocol.h"

#include <execworld/process.h>
#include <execworld/provider.h>

/* EW_LIMIT or EW_NO_MEMORY if `error` is a shortage of something; else `otherwise`. */
ew_code ewi_shortage_code(int error, ew_code otherwise);

/* Each records a failure in `op`. Workers may call the first two. */
void ewi_fail_cwd(ew_op *op, const char *cwd, int error);
void ewi_fail_lookup(ew_op *op, const char *program, const char *found, int error);
void ewi_fail_launch(ew_op *op, const char *cwd, const ewi_report *report);

#endif
