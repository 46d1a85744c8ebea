/* Cancellation tokens. Every function here is safe on any thread, and takes NULL as "no token".
 *
 * A token is one-shot and keeps its first reason. It can be shared by any number of ops on any
 * runtimes, and governs only those: once a spawn has published a process, the process owns its
 * lifetime. An op that it stops fails with that reason and reports its true effect; work that had
 * already committed still succeeds.
 */
#ifndef EXECWORLD_CANCEL_H
#define EXECWORLD_CANCEL_H

#include <execworld/base.h>

/* A token with one reference, or NULL when out of memory. It fires when `parent` does, and by
 * itself with EW_TIMED_OUT after `timeout_ms`, unless that is 0. */
EW_API ew_cancel *ew_cancel_new(ew_cancel *parent, uint64_t timeout_ms);

/* Fires the token and its descendants with EW_CANCELLED. Not async-signal-safe. */
EW_API void ew_cancel_request(ew_cancel *cancel);

/* EW_OK until it has fired; then EW_CANCELLED or EW_TIMED_OUT. */
EW_API ew_code ew_cancel_reason(ew_cancel *cancel);

EW_API ew_cancel *ew_cancel_retain(ew_cancel *cancel);

/* Ops and children hold references of their own, so a token may be released right after use. */
EW_API void ew_cancel_release(ew_cancel *cancel);

#endif
