/* What processes or terminals cost while they sit idle. */
#ifndef BENCH_LIVE_H
#define BENCH_LIVE_H

#include <stddef.h>
#include <sys/types.h>

/* Lifts the soft limit on descriptors, and returns the host's resident bytes so far. */
double bench_live_begin(void);

/* Reports memory each, keepers included, and wake-ups a second. The world must be threaded. */
void bench_live_report(const char *what, double begun, const pid_t *roots, size_t count);

#endif
