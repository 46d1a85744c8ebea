/* Bytes from one socket to another, through a pipe that all connections share. */
#include "machine/quiet.h"
#include "machine/unshared.h"
#include "sandbox/network/state.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum {
    PIPE_BYTES = 1024 * 1024
};

void ewi_relay_close(ewi_networks *all)
{
    for (size_t i = 0; i < 2; i++) {
        if (all->pipe[i] >= 0)
            ewi_unshared_close(all->pipe[i]);
        all->pipe[i] = -1;
    }
}

static ssize_t pass_on(int pipe, int to, size_t length)
{
    ewi_quiet quiet;
    ewi_quiet_begin(&quiet);
    ssize_t count = splice(pipe, NULL, to, NULL, length, SPLICE_F_NONBLOCK);
    return ewi_quiet_end(&quiet, count < 0 ? -errno : count, length);
}

ssize_t ewi_relay(ewi_networks *all, int from, int to, ewi_buffer *rest)
{
    if (all->pipe[0] < 0) {
        if (ewi_unshared_pipe(all->pipe) != 0)
            return -errno;
        (void)fcntl(all->pipe[0], F_SETPIPE_SZ, PIPE_BYTES);
    }
    ssize_t count = splice(from, NULL, all->pipe[1], NULL, PIPE_BYTES, SPLICE_F_NONBLOCK);
    if (count <= 0)
        return count < 0 ? -errno : 0;
    ssize_t sent = pass_on(all->pipe[0], to, (size_t)count);
    size_t left = (size_t)(count - (sent > 0 ? sent : 0));
    if (!left)
        return count;
    if (ewi_buffer_reserve(rest, left) &&
        read(all->pipe[0], rest->data + rest->length, left) == (ssize_t)left) {
        rest->length += left;
        return count;
    }
    /* What is still in the pipe must never reach another connection. */
    ewi_relay_close(all);
    return -ENOMEM;
}
