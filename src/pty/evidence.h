/* Kernel evidence of who is waiting on a terminal. */
#ifndef EWI_PTY_EVIDENCE_H
#define EWI_PTY_EVIDENCE_H

#include "pty/device.h"

/* What the threads of a group were seen to do. With no bit set, no thread waits. */
enum {
    EWI_SEEN_READ = 1,
    EWI_SEEN_POLL = 2,
    EWI_SEEN_OPAQUE = 4,     /* one sleeps, and we may not see in what */
    EWI_SEEN_UNSURE = 8,     /* the look itself fell short, ... */
    EWI_SEEN_NO_MEMORY = 16, /* ... and perhaps for one of these reasons */
    EWI_SEEN_NO_DESCRIPTOR = 32
};

/* `group` is in the range of `keeper`. The answer is newer than the input only if
 * ewi_pty_has_input has just said that there is none. `waiter`, unless it is NULL, is set to the
 * process that reads, or else to the last that polls, or else to 0. */
unsigned ewi_evidence_gather(const ewi_pty *pty, pid_t keeper, pid_t group, pid_t *waiter);

#endif
