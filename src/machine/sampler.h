/* Looks again and again for something that raises no event, such as a program that starts to read.
 *
 * A look comes after a quarter of the time waited so far, from 1 to 50 ms. Those of waits that have
 * just begun are taken on time. All others share one budget of CPU time for the runtime, and when
 * that is short, the wait that is most overdue for its age goes first. */
#ifndef EWI_MACHINE_SAMPLER_H
#define EWI_MACHINE_SAMPLER_H

#include "core/timer.h"
#include "util/list.h"

#include <execworld/runtime.h>

typedef struct ewi_sample ewi_sample;
typedef void (*ewi_sample_fn)(ewi_sample *sample);

/* One look to come, embedded in its owner. Zeroed, it is not scheduled. */
struct ewi_sample {
    ew_runtime *runtime; /* NULL unless scheduled */
    ewi_timer timer;
    ewi_list link; /* among those that wait for the budget */
    uint64_t since;
    uint64_t scheduled_at;
    ewi_sample_fn look;
};

/* Has `look` run once, in place of any earlier one, for a wait that began at the uv_hrtime `since`.
 */
void ewi_sample_schedule(ewi_sample *sample, ew_runtime *runtime, uint64_t since,
                         ewi_sample_fn look);
void ewi_sample_cancel(ewi_sample *sample);

#endif
