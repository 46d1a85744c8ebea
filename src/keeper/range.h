/* The life of the keeper's range. Every event has an outcome in every state; "-" is no change.
 *
 *             launch    terminate,  root     other      no child  timer        host gone
 *                       timeout     reaped   reaped     left
 *  IDLE       RUNNING   -           .        .          .         .            exit
 *  RUNNING    (1)       GRACE (2)   (3)      -          IDLE      .            GRACE
 *  LEFTOVERS  (1)       GRACE       .        -          IDLE      "lingered"   GRACE
 *  SETTLING   (1)       GRACE       .        (6)        IDLE      (6)          GRACE
 *  FINISHING  (1)       GRACE       .        orphans    IDLE      (7)          GRACE
 *  GRACE      (1)       -           orphans  orphans    IDLE      (4)          -
 *  KILLING    (1)       -           kill     kill       IDLE      kill, (5)    -
 *  STUCK      (1)       -           kill     kill       IDLE      exit         set the timer
 *
 *  (1) A breach of the protocol, which counts as the host being gone.
 *  (2) Without a grace, KILLING takes the place of SETTLING and GRACE, here and everywhere.
 *  (3) LEFTOVERS if the launch keeps them, else SETTLING, with which the grace begins.
 *  (4) First one more look for orphans; at the end of the grace, KILLING.
 *  (5) STUCK after five seconds, or as soon as every survivor refuses the signal.
 *  (6) FINISHING, once no leftover is starting, exiting or filling a pipe, or after a second. All
 * but those that read from a pipe are then asked to end, and so the readers' input ends.
 *  (7) First one more look for orphans; for the last tenth of the grace, GRACE.
 *
 *  A range that is found past a cap goes to KILLING from any earlier state.
 */
#ifndef EWI_KEEPER_RANGE_H
#define EWI_KEEPER_RANGE_H

#include "keeper/link.h"

typedef enum ewi_range_state {
    EWI_RANGE_IDLE,
    EWI_RANGE_RUNNING,
    EWI_RANGE_LEFTOVERS,
    EWI_RANGE_SETTLING,
    EWI_RANGE_FINISHING,
    EWI_RANGE_GRACE,
    EWI_RANGE_KILLING,
    EWI_RANGE_STUCK
} ewi_range_state;

/* Times are microseconds on the monotonic clock, and 0 is never. */
typedef struct ewi_range {
    const ewi_host_link *link;
    ewi_range_state state;
    uint32_t flags;
    pid_t root;    /* 0 once it is reaped */
    bool outlived; /* the root exited before anything was done to end the range */
    bool timed_out;
    bool host_gone;
    bool more_to_reap;
    uint64_t grace_ms;
    uint64_t deadline; /* when the state has lasted too long */
    uint64_t timer;    /* its next step before that */
    uint64_t settled;  /* when SETTLING has lasted long enough */
    uint64_t sample;   /* when to hold it to its caps next */
    uint64_t max_processes;
    uint64_t max_memory_bytes;
    ewi_cap cap;
    uint64_t cpu_us;
    uint64_t peak_rss_bytes;
} ewi_range;

void ewi_range_launch(ewi_range *range, const ewi_child *child);
void ewi_range_terminate(ewi_range *range);
void ewi_range_signal(ewi_range *range, const ewi_keeper_request *request);
void ewi_range_reap(ewi_range *range);
void ewi_range_lose_host(ewi_range *range);

/* How long the keeper may sleep, for poll, and what to do afterwards. */
int ewi_range_patience(const ewi_range *range);
void ewi_range_tick(ewi_range *range);

#endif
