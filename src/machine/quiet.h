/* Writing without the signals that would end a host that has not thought about them. */
#ifndef EWI_MACHINE_QUIET_H
#define EWI_MACHINE_QUIET_H

#include <sys/types.h>

/* As write(2), but with -errno for a failure, and no SIGPIPE or SIGXFSZ. */
ssize_t ewi_write_quietly(int fd, const void *data, size_t length);

#endif
