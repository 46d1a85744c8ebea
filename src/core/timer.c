/* A pairing heap. */
#include "core/timer.h"
#include "util/list.h"

static ewi_timer *meld(ewi_timer *a, ewi_timer *b)
{
    if (!a || !b)
        return a ? a : b;
    bool a_first = a->due < b->due || (a->due == b->due && a->order < b->order);
    ewi_timer *parent = a_first ? a : b;
    ewi_timer *child = a_first ? b : a;
    child->previous = parent;
    child->next = parent->child;
    if (child->next)
        child->next->previous = child;
    parent->child = child;
    return parent;
}

static ewi_timer *shift(ewi_timer **siblings)
{
    ewi_timer *first = *siblings;
    if (first) {
        *siblings = first->next;
        first->next = NULL;
        first->previous = NULL;
    }
    return first;
}

static ewi_timer *meld_siblings(ewi_timer *siblings)
{
    ewi_timer *pairs = NULL;
    while (siblings) {
        ewi_timer *first = shift(&siblings);
        ewi_timer *pair = meld(first, shift(&siblings));
        pair->next = pairs;
        pairs = pair;
    }
    ewi_timer *heap = NULL;
    while (pairs)
        heap = meld(heap, shift(&pairs));
    return heap;
}

static void on_timeout(uv_timer_t *handle);

/* `least_ms` is 1 inside our own callback: libuv would run a timer of 0 again without polling. */
static void arm(ewi_timers *timers, uint64_t least_ms)
{
    if (timers->firing)
        return;
    if (!timers->first) {
        uv_timer_stop(&timers->handle);
        return;
    }
    uv_update_time(timers->handle.loop);
    uint64_t now = uv_hrtime();
    uint64_t due = timers->first->due;
    uv_timer_start(&timers->handle, on_timeout, due > now ? (due - now) / 1000000 + 1 : least_ms,
                   0);
}

static void on_timeout(uv_timer_t *handle)
{
    ewi_timers *timers = EWI_OWNER(handle, ewi_timers, handle);
    uint64_t now = uv_hrtime();
    uint64_t last_order = timers->last_order;
    timers->firing = true;
    for (ewi_timer *timer;
         (timer = timers->first) && timer->due <= now && timer->order <= last_order;) {
        ewi_timer_clear(timers, timer);
        timer->fire(timer);
    }
    timers->firing = false;
    arm(timers, 1);
}

void ewi_timer_set(ewi_timers *timers, ewi_timer *timer, uint64_t due, void (*fire)(ewi_timer *))
{
    ewi_timer_clear(timers, timer);
    *timer = (ewi_timer){.due = due, .order = ++timers->last_order, .fire = fire};
    timers->first = meld(timers->first, timer);
    if (timers->first == timer)
        arm(timers, 0);
}

void ewi_timer_clear(ewi_timers *timers, ewi_timer *timer)
{
    if (!timer->order)
        return;
    timer->order = 0;
    ewi_timer *children = meld_siblings(timer->child);
    if (timer == timers->first) {
        timers->first = children;
        arm(timers, 0);
        return;
    }
    if (timer->previous->child == timer)
        timer->previous->child = timer->next;
    else
        timer->previous->next = timer->next;
    if (timer->next)
        timer->next->previous = timer->previous;
    timers->first = meld(timers->first, children);
}
