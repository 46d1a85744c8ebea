/* The name of an open file under /proc. */
#ifndef EWI_MACHINE_LINUX_FD_PATH_H
#define EWI_MACHINE_LINUX_FD_PATH_H

#include <stdio.h>

enum {
    EWI_FD_PATH_SIZE = 40
};

static inline void ewi_fd_path(int fd, char *path)
{
    snprintf(path, EWI_FD_PATH_SIZE, "/proc/thread-self/fd/%d", fd);
}

#endif
