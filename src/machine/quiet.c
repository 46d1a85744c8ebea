#include "machine/quiet.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

static void consume(int number, const sigset_t *pending_before)
{
    if (sigismember(pending_before, number))
        return; /* that one is the host's own */
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    while (sigtimedwait(&set, NULL, &(struct timespec){0}) < 0 && errno == EINTR) {
    }
}

ssize_t ewi_write_quietly(int fd, const void *data, size_t length)
{
    sigset_t both, mask, pending;
    sigemptyset(&both);
    sigaddset(&both, SIGPIPE);
    sigaddset(&both, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &both, &mask);
    sigemptyset(&pending);
    if (sigismember(&mask, SIGPIPE) || sigismember(&mask, SIGXFSZ))
        sigpending(&pending);

    ssize_t count;
    do
        count = write(fd, data, length);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        count = -errno;

    /* A reader that leaves in the middle of a write raises the signal beside a short count. */
    if (count == -EPIPE || (count >= 0 && (size_t)count < length))
        consume(SIGPIPE, &pending);
    else if (count == -EFBIG)
        consume(SIGXFSZ, &pending);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return count;
}
