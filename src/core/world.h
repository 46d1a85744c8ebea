/* The core's side of a world: what is open on it, and the order in which it shuts down. */
#ifndef EWI_CORE_WORLD_H
#define EWI_CORE_WORLD_H

#include "core/link_state.h"
#include "core/runtime.h"
#include "core/world_info.h"

typedef enum ewi_world_state {
    EWI_WORLD_OPEN,
    EWI_WORLD_SHUTTING_DOWN,
    EWI_WORLD_CLOSED /* the provider is gone; the struct stays for those who still hold it */
} ewi_world_state;

struct ew_world {
    size_t references;
    ew_runtime *runtime;
    const ew_provider *identity;
    ew_provider provider;
    void *self;
    bool (*send_tool)(void *self, ew_op *op); /* NULL but in a remote world */
    ew_info info;
    ewi_world_state state;
    ewi_link_state link_state;
    bool inner; /* a provider opened it for itself */
    ewi_list link;
    ewi_list ops;
    ewi_list handles;
    size_t unclosed_handles;
    size_t chores;
    ew_op *shutdown; /* the provider's op, made in advance so that closing needs no memory */
    ewi_list shutdown_waiters;
    ewi_task close_task;
};

/* These are all for use on the loop. */
ew_world *ewi_world_retain(ew_world *world);
void ewi_world_release(ew_world *world);

/* Its op has settled, so from now on the runtime's close may shut it down. */
void ewi_world_enrol(ew_world *world);

/* Takes the next step of a shutdown, if one is due. */
void ewi_world_advance(ew_world *world);
void ewi_world_handle_closed(ew_world *world);
void ewi_world_chore_done(ew_world *world);

/* Starts the shutdown of the host's worlds, and if `inner_too` of all the others. */
void ewi_worlds_shut(ew_runtime *runtime, bool inner_too);

#endif
