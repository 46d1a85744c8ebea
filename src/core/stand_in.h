/* On a world whose link may be resumed, the host is given a stand-in for each op. If the op is
 * stopped while the link is down, the stand-in settles, and the real op becomes *overdue*: it ends
 * in its own way once the link is back or lost. So tools and providers see only true outcomes, and
 * need not know of any of this. */
#ifndef EWI_CORE_STAND_IN_H
#define EWI_CORE_STAND_IN_H

#include "core/call.h"

bool ewi_needs_stand_in(const ewi_start *request);

/* As ewi_start_run. It takes over `real`, and returns the op for the host. */
ew_op *ewi_stand_in_start(const ewi_start *request, ew_op *real, ew_cancel *cancel);

/* An overdue op on `handle` has finished. */
void ewi_stand_ins_go_on(ew_handle *handle, ew_op *overdue);

#endif
