/* Tokens belong to no runtime, so a deadline is only a number here: it takes effect when somebody
 * asks for the reason, and each op that holds the token sets a timer to do so. */
#include "cancel/token.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

struct ew_cancel {
    atomic_size_t references;
    atomic_int reason;
    uint64_t deadline;
    ew_cancel *parent;
    ewi_list sibling;
    ewi_list children;
    ewi_list listeners;
};

/* One lock for every token's lists: it is held briefly, and a tree needs no lock order. */
static pthread_mutex_t lists_lock = PTHREAD_MUTEX_INITIALIZER;

uint64_t ewi_deadline_after(uint64_t milliseconds)
{
    uint64_t now = uv_hrtime();
    return milliseconds > (UINT64_MAX - now) / 1000000 ? UINT64_MAX : now + milliseconds * 1000000;
}

static ew_code keep_first_reason(ew_cancel *cancel, ew_code reason)
{
    int first = EW_OK;
    return atomic_compare_exchange_strong(&cancel->reason, &first, (int)reason) ? reason
                                                                                : (ew_code)first;
}

ew_code ew_cancel_reason(ew_cancel *cancel)
{
    if (!cancel)
        return EW_OK;
    ew_code reason = (ew_code)atomic_load(&cancel->reason);
    if (reason == EW_OK && cancel->deadline && uv_hrtime() >= cancel->deadline)
        return keep_first_reason(cancel, EW_TIMED_OUT);
    return reason;
}

static void adopt(ew_cancel *parent, ew_cancel *child)
{
    child->parent = ew_cancel_retain(parent);
    if (parent->deadline && (!child->deadline || parent->deadline < child->deadline))
        child->deadline = parent->deadline;
    pthread_mutex_lock(&lists_lock);
    atomic_store(&child->reason, (int)ew_cancel_reason(parent));
    ewi_list_append(&parent->children, &child->sibling);
    pthread_mutex_unlock(&lists_lock);
}

ew_cancel *ew_cancel_new(ew_cancel *parent, uint64_t timeout_ms)
{
    ew_cancel *cancel = calloc(1, sizeof *cancel);
    if (!cancel)
        return NULL;
    atomic_init(&cancel->references, 1);
    atomic_init(&cancel->reason, EW_OK);
    ewi_list_init(&cancel->sibling);
    ewi_list_init(&cancel->children);
    ewi_list_init(&cancel->listeners);
    cancel->deadline = timeout_ms ? ewi_deadline_after(timeout_ms) : 0;
    if (parent)
        adopt(parent, cancel);
    return cancel;
}

static void fire(ew_cancel *cancel)
{
    if (ew_cancel_reason(cancel) == EW_OK)
        keep_first_reason(cancel, EW_CANCELLED);
    for (ewi_list *link; (link = ewi_list_shift(&cancel->listeners));) {
        ewi_token_listener *listener = EWI_OWNER(link, ewi_token_listener, link);
        listener->fire(listener);
    }
}

/* Depth first without recursion, as a chain of tokens may be of any length. A fired child is
 * unlinked, so repeating a request costs nothing. */
void ew_cancel_request(ew_cancel *cancel)
{
    if (!cancel)
        return;
    pthread_mutex_lock(&lists_lock);
    fire(cancel);
    for (ew_cancel *at = cancel;;) {
        ewi_list *child = ewi_list_shift(&at->children);
        if (child) {
            at = EWI_OWNER(child, ew_cancel, sibling);
            fire(at);
        } else if (at != cancel) {
            at = at->parent;
        } else {
            break;
        }
    }
    pthread_mutex_unlock(&lists_lock);
}

ew_cancel *ew_cancel_retain(ew_cancel *cancel)
{
    if (cancel)
        atomic_fetch_add(&cancel->references, 1);
    return cancel;
}

void ew_cancel_release(ew_cancel *cancel)
{
    while (cancel && atomic_fetch_sub(&cancel->references, 1) == 1) {
        ew_cancel *parent = cancel->parent;
        if (parent) {
            pthread_mutex_lock(&lists_lock);
            ewi_list_remove(&cancel->sibling);
            pthread_mutex_unlock(&lists_lock);
        }
        free(cancel);
        cancel = parent;
    }
}

void ewi_cancel_listen(ew_cancel *cancel, ewi_token_listener *listener)
{
    pthread_mutex_lock(&lists_lock);
    ewi_list_append(&cancel->listeners, &listener->link);
    pthread_mutex_unlock(&lists_lock);
}

void ewi_cancel_unlisten(ewi_token_listener *listener)
{
    pthread_mutex_lock(&lists_lock);
    ewi_list_remove(&listener->link);
    pthread_mutex_unlock(&lists_lock);
}

uint64_t ewi_cancel_deadline(const ew_cancel *cancel)
{
    return cancel->deadline;
}
