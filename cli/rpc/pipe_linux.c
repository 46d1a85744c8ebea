/* A wider pipe saves a context switch for every 64 KiB of bulk output. */
#include "transport.h"

#include <fcntl.h>
#include <sys/socket.h>

void cli_widen(int fd)
{
    int bytes = 1 << 20;
    if (fcntl(fd, F_SETPIPE_SZ, bytes) < 0)
        setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &bytes, sizeof bytes);
}
