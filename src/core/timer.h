/* Timers that are embedded in their owners: unlike libuv's they need no asynchronous close, so an
 * op can drop them as it settles. They share one libuv timer. Those due together run in the order
 * set. */
#ifndef EWI_CORE_TIMER_H
#define EWI_CORE_TIMER_H

#include <stdbool.h>
#include <uv.h>

typedef struct ewi_timer {
    struct ewi_timer *child;
    struct ewi_timer *next;
    struct ewi_timer *previous; /* the sibling before it, or else its parent */
    uint64_t due;
    uint64_t order; /* 0 while it is not set */
    void (*fire)(struct ewi_timer *timer);
} ewi_timer;

typedef struct ewi_timers {
    uv_timer_t handle;
    ewi_timer *first;
    uint64_t last_order;
    bool firing;
} ewi_timers;

/* `due` is on the clock of uv_hrtime. A zeroed timer is not set. */
void ewi_timer_set(ewi_timers *timers, ewi_timer *timer, uint64_t due, void (*fire)(ewi_timer *));
void ewi_timer_clear(ewi_timers *timers, ewi_timer *timer);

#endif
