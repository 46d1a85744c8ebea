/* World factories for the remote provider. */
#ifndef EWT_REMOTE_H
#define EWT_REMOTE_H

#include <execworld/local.h>
#include <execworld/remote.h>

/* All of `settings` that travels, which is all but the environment and the keepers. */
ew_remote_args ewt_remote_args(const ew_local_args *settings);

/* A world whose carrier is the server itself. `command` is the path of execworld; if it is NULL,
 * $EWT_EXECWORLD is. */
ew_op *ewt_open_remote(ew_runtime *runtime, const ew_local_args *settings, void *command);

/* The same, but with a `dropper` the link is resumable, and that program runs the server. */
ew_op *ewt_open_served(ew_runtime *runtime, const ew_local_args *settings, const char *command,
                       const char *dropper);

#endif
