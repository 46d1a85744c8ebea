/* Writing without the signals that would end a host that has not thought about them. */
#ifndef EWI_MACHINE_QUIET_H
#define EWI_MACHINE_QUIET_H

#include <signal.h>
#include <sys/types.h>

/* As write(2), but with -errno for a failure, and no SIGPIPE or SIGXFSZ. */
ssize_t ewi_write_quietly(int fd, const void *data, size_t length);

/* The same around any other call that writes. */
typedef struct ewi_quiet {
    sigset_t mask;
    sigset_t pending;
} ewi_quiet;

void ewi_quiet_begin(ewi_quiet *quiet);

/* Returns `count`, which is how many of `length` bytes were written, or -errno. */
ssize_t ewi_quiet_end(const ewi_quiet *quiet, ssize_t count, size_t length);

#endif
