/* What the tests of policy share. Their scratch directory holds the workspace, "work", and beside
 * it "outside", which has a file called "victim". t->world stays unconfined, to set up and to look.
 */
#ifndef EWT_POLICY_H
#define EWT_POLICY_H

#include "harness.h"

#define EWT_WORKSPACE_WRITE EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE)
#define EWT_READ_ONLY EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY)
#define EWT_NO_NETWORK EW_ARGS(ew_policy, .no_network = 1)

/* Makes those directories unless they are there, and opens a world in "work". */
ew_world *ewt_open_confined(ewt *t, const ew_policy *ceiling);

/* Fails unless "outside" is exactly as it was made. */
void ewt_assert_outside_untouched(ewt *t);

/* Runs a line with /bin/sh in the world's cwd, under `policy` (or NULL). It fails the test unless
 * the line exits with 0, and returns its stdout. */
const char *ewt_confined_sh(ewt *t, ew_world *world, const ew_policy *policy, const char *line);

/* The same on a terminal. */
const char *ewt_confined_pty(ewt *t, ew_world *world, const ew_policy *policy, const char *line);

/* Fails unless a file operation and a process both can, or both cannot, create a file in the
 * directory `name`. */
void ewt_assert_writable(ewt *t, ew_world *world, const ew_policy *policy, const char *name,
                         bool writable);

/* Runs a line, and returns a line of "KIND TARGET" for each denial; "KIND?" if it was inferred. */
const char *ewt_denials_of(ewt *t, ew_world *world, const ew_policy *policy, const char *line);

/* Starts children/web_server.c in `world`, and returns its "127.0.0.1:PORT". */
const char *ewt_web_server(ewt *t, ew_world *world);

enum {
    EWT_KINDS_OF_CHANGE = 9
};

/* Starts one kind of change beneath "swapped". It would harm "outside" if it were led there. */
ew_op *ewt_change_beneath_swapped(ew_world *world, size_t kind);

#endif
