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

void ewi_quiet_begin(ewi_quiet *quiet)
{
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, SIGPIPE);
    sigaddset(&both, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &both, &quiet->mask);
    sigemptyset(&quiet->pending);
    if (sigismember(&quiet->mask, SIGPIPE) || sigismember(&quiet->mask, SIGXFSZ))
        sigpending(&quiet->pending);
}

ssize_t ewi_quiet_end(const ewi_quiet *quiet, ssize_t count, size_t length)
{
    /* A reader that leaves in the middle of a write raises the signal beside a short count. */
    if (count == -EPIPE || (count >= 0 && (size_t)count < length))
        consume(SIGPIPE, &quiet->pending);
    else if (count == -EFBIG)
        consume(SIGXFSZ, &quiet->pending);
    pthread_sigmask(SIG_SETMASK, &quiet->mask, NULL);
    return count;
}

ssize_t ewi_write_quietly(int fd, const void *data, size_t length)
{
    ewi_quiet quiet;
    ssize_t count;
    ewi_quiet_begin(&quiet);
    do
        count = write(fd, data, length);
    while (count < 0 && errno == EINTR);
    return ewi_quiet_end(&quiet, count < 0 ? -errno : count, length);
}
