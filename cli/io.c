/* Blocking reads and writes on whatever the standard descriptors turn out to be. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* Left closed, they would become a working /dev/null: write would then empty its file, and read
 * would succeed without printing. */
bool cli_plug_stdio(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", fd ? O_RDONLY : O_WRONLY) != fd)
            return false;
    return true;
}

/* After a call has failed: 0 to try again, or the errno to give up with. */
static int recover(int fd, short events, ew_cancel *cancel)
{
    if (errno == EAGAIN && poll(&(struct pollfd){.fd = fd, .events = events}, 1, -1) >= 0)
        return 0;
    if (errno != EINTR)
        return errno;
    return ew_cancel_reason(cancel) == EW_OK ? 0 : ECANCELED;
}

ssize_t cli_read(int fd, void *data, size_t capacity, ew_cancel *cancel)
{
    ssize_t count;
    while ((count = read(fd, data, capacity)) < 0)
        if ((errno = recover(fd, POLLIN, cancel)))
            return -1;
    /* Ctrl-C also kills whatever feeds us, and that must not pass for the end of the input. */
    if (!count && cli_interrupted()) {
        errno = ECANCELED;
        return -1;
    }
    return count;
}

int cli_write(int fd, const void *data, size_t length, ew_cancel *cancel)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, (const char *)data + done, length - done);
        if (count < 0) {
            int error = recover(fd, POLLOUT, cancel);
            if (error)
                return error;
            continue;
        }
        done += (size_t)count;
        if (done < length && ew_cancel_reason(cancel) != EW_OK)
            return ECANCELED;
    }
    return 0;
}
