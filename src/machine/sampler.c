#include "machine/sampler.h"

#include "core/runtime.h"

#include <time.h>

#define MS UINT64_C(1000000)
#define DELAY_MAX (50 * MS)
#define YOUNG (20 * MS)
#define OLD (5000 * MS) /* older waits rank as this old, so that none is left out for long */
#define BATCH (MS / 4)  /* of looking, after which the loop has its turn */
#define BURST (50 * MS) /* of rest that may be saved up */

enum {
    COST_RATIO = 25 /* looks take 4% of the time, which leaves 1% for waking up */
};

static uint64_t cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (uint64_t)time.tv_sec * 1000 * MS + (uint64_t)time.tv_nsec;
}

static void take(ewi_sample *sample)
{
    ewi_sample_cancel(sample);
    sample->look(sample);
}

/* The age is that of the last look. By the age of now, a new wait could never be more overdue than
 * it is old, and would stand behind all others once a round takes longer than OLD. */
static ewi_sample *most_overdue(ewi_sampling *sampling, uint64_t now)
{
    ewi_sample *best = NULL;
    double highest = -1;
    EWI_LIST_EACH (link, &sampling->due) {
        ewi_sample *sample = EWI_OWNER(link, ewi_sample, link);
        uint64_t age = sample->scheduled_at - sample->since;
        double rank = (double)(now - sample->scheduled_at) / (double)(age < OLD ? age : OLD);
        if (rank > highest) {
            highest = rank;
            best = sample;
        }
    }
    return best;
}

static void take_batch(ewi_timer *timer)
{
    ew_runtime *runtime = EWI_OWNER(timer, ew_runtime, sampling.timer);
    ewi_sampling *sampling = &runtime->sampling;
    uint64_t now = uv_hrtime();
    uint64_t began = cpu_time();
    uint64_t spent = 0;
    for (ewi_sample *next; spent < BATCH && (next = most_overdue(sampling, now));) {
        take(next);
        spent = cpu_time() - began;
    }
    if (sampling->rested_at + BURST < now)
        sampling->rested_at = now - BURST;
    sampling->rested_at += spent * COST_RATIO;
    if (!ewi_list_empty(&sampling->due))
        ewi_timer_set(&runtime->timers, timer, sampling->rested_at, take_batch);
}

static void on_due(ewi_timer *timer)
{
    ewi_sample *sample = EWI_OWNER(timer, ewi_sample, timer);
    ewi_sampling *sampling = &sample->runtime->sampling;
    if (sample->scheduled_at - sample->since < YOUNG) {
        take(sample);
        return;
    }
    if (!sampling->due.next)
        ewi_list_init(&sampling->due);
    if (ewi_list_empty(&sampling->due))
        ewi_timer_set(&sample->runtime->timers, &sampling->timer, sampling->rested_at, take_batch);
    ewi_list_append(&sampling->due, &sample->link);
}

void ewi_sample_schedule(ewi_sample *sample, ew_runtime *runtime, uint64_t since,
                         ewi_sample_fn look)
{
    ewi_sample_cancel(sample);
    uint64_t now = uv_hrtime();
    *sample = (ewi_sample){.runtime = runtime, .since = since, .scheduled_at = now, .look = look};
    ewi_list_init(&sample->link);
    uint64_t delay = (now - since) / 4 / MS * MS;
    delay = delay < MS ? MS : delay;
    ewi_timer_set(&runtime->timers, &sample->timer, now + (delay < DELAY_MAX ? delay : DELAY_MAX),
                  on_due);
}

void ewi_sample_cancel(ewi_sample *sample)
{
    ew_runtime *runtime = sample->runtime;
    if (!runtime)
        return;
    sample->runtime = NULL;
    ewi_timer_clear(&runtime->timers, &sample->timer);
    if (ewi_list_empty(&sample->link))
        return;
    ewi_list_remove(&sample->link);
    if (ewi_list_empty(&runtime->sampling.due))
        ewi_timer_clear(&runtime->timers, &runtime->sampling.timer);
}
