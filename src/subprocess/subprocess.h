/* The process side of a local world. */
#ifndef EWI_SUBPROCESS_SUBPROCESS_H
#define EWI_SUBPROCESS_SUBPROCESS_H

#include "subprocess/bases.h"
#include "subprocess/collector.h"
#include "subprocess/keeper.h"

typedef struct ewi_subprocess {
    ewi_bases bases;
    ewi_pool pool;
    ewi_collecting collecting;
    ewi_list processes; /* whose ranges have not ended */
    ew_op *shutdown;    /* while ranges are left */
    ew_callback after_shutdown;
    size_t unseen; /* ranges that were lost or given up before they were seen empty */
    bool namespaces_tried;
    bool namespaces_refused;
} ewi_subprocess;

/* The methods. `self` is the ewi_local. */
void ewi_which(void *self, ew_op *op);
void ewi_spawn(void *self, ew_op *op);
void ewi_spawn_terminal(void *self, ew_op *op);
void ewi_connect(void *self, ew_op *op);
void ewi_check_connect(void *self, ew_op *op);

#endif
