/* Whether a world can be reached. Its provider sets that, and hosts and stand-ins ask. All of this
 * is for use on the loop. */
#ifndef EWI_CORE_LINK_STATE_H
#define EWI_CORE_LINK_STATE_H

#include "util/list.h"

#include <execworld/remote.h>

typedef struct ewi_link_state {
    ew_link_state state;
    uint64_t changes;
    uint64_t changed_ns;
    uint64_t resume_ms;
    char reason[400];
    ewi_list waiters;
    ew_world *wrapper; /* a world in front of this one, which has the same link */
} ewi_link_state;

/* `reason` is copied. Nothing follows EW_LINK_LOST. */
void ewi_world_set_link(ew_world *world, ew_link_state state, const char *reason);

/* Gives the world that `opening` has published the link of `inner`, now and from now on. It must
 * shut `inner` down before it closes. */
void ewi_op_share_link(ew_op *opening, ew_world *inner);

/* The method of ew_remote_link. */
void ewi_link_state_ask(void *world, ew_op *op);

#endif
