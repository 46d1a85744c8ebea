/* The core's side of a cancellation token. */
#ifndef EWI_CANCEL_TOKEN_H
#define EWI_CANCEL_TOKEN_H

#include "util/list.h"

#include <execworld/cancel.h>

typedef struct ewi_token_listener {
    ewi_list link;
    /* Runs on the cancelling thread, under the tokens' lock. A deadline does not call it. */
    void (*fire)(struct ewi_token_listener *listener);
} ewi_token_listener;

/* Ask for the reason afterwards: a token that has already fired calls nobody. */
void ewi_cancel_listen(ew_cancel *cancel, ewi_token_listener *listener);

/* Once this returns, `fire` is not running and will not run. */
void ewi_cancel_unlisten(ewi_token_listener *listener);

/* On the clock of ewi_deadline_after; 0 for none. */
uint64_t ewi_cancel_deadline(const ew_cancel *cancel);

/* Monotonic nanoseconds, saturating. */
uint64_t ewi_deadline_after(uint64_t milliseconds);

#endif
