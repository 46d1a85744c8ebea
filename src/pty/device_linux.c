#include "pty/device.h"

#include "machine/unshared.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>
#include <uv.h>

/* By way of the master, so that it does not matter what is mounted on /dev/pts. Older versions of
 * gVisor can open it only by name. */
static int open_slave(const ewi_pty *pty)
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    int slave = ioctl(pty->master, TIOCGPTPEER, flags);
    if (slave >= 0 || (errno != ENOTTY && errno != EINVAL && errno != ENOSYS))
        return ewi_unshared(slave);
    char name[32];
    int error = ptsname_r(pty->master, name, sizeof name);
    if (!error)
        return ewi_unshared(open(name, flags | O_NOFOLLOW));
    errno = error;
    return -1;
}

int ewi_pty_open(ewi_pty *pty)
{
    pty->slave = -1;
    pty->master = ewi_unshared(open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
    if (pty->master < 0 || unlockpt(pty->master) != 0)
        return errno;

    struct stat slave;
    struct termios mode;
    pty->slave = open_slave(pty);
    if (pty->slave < 0 || fstat(pty->slave, &slave) != 0 || tcgetattr(pty->master, &mode) != 0)
        return errno;
    pty->filesystem = slave.st_dev;
    pty->device = slave.st_rdev;

    mode.c_iflag |= IUTF8; /* erase takes a whole character */
    return tcsetattr(pty->master, TCSANOW, &mode) == 0 ? 0 : errno;
}

void ewi_pty_close(ewi_pty *pty)
{
    if (pty->slave >= 0)
        ewi_unshared_close(pty->slave);
    if (pty->master >= 0)
        ewi_unshared_close(pty->master);
    pty->slave = -1;
    pty->master = -1;
}

int ewi_pty_resize(const ewi_pty *pty, uint16_t rows, uint16_t columns)
{
    struct winsize size = {.ws_row = rows, .ws_col = columns};
    return ioctl(pty->master, TIOCSWINSZ, &size) == 0 ? 0 : errno;
}

/* Bytes cross a PTY on a kernel worker. A poll that finds nothing waits for that worker and looks
 * again, which FIONREAD does not do. */
static int poll_input(int fd)
{
    struct pollfd entry = {.fd = fd, .events = POLLIN};
    while (poll(&entry, 1, 0) < 0) {
        if (errno != EINTR)
            return POLLIN;
    }
    return entry.revents;
}

bool ewi_pty_has_input(ewi_pty *pty)
{
    int events = poll_input(pty->slave);
    if (events & POLLHUP) {
        /* vhangup(2), as login calls it, leaves every earlier descriptor dead. */
        int fresh = open_slave(pty);
        if (fresh >= 0) {
            ewi_unshared_close(pty->slave);
            pty->slave = fresh;
            events = poll_input(fresh);
        }
    }
    return (events & POLLIN) != 0;
}

size_t ewi_pty_unread_output(const ewi_pty *pty)
{
    int count = 0;
    if (!(poll_input(pty->master) & POLLIN) || ioctl(pty->master, FIONREAD, &count) != 0)
        return 0;
    return (size_t)count;
}

int ewi_pty_signal(const ewi_pty *pty, pid_t group, int signal)
{
    /* The terminal itself sends the signals that have keys, and so reaches set-user-ID programs. */
    bool has_key = signal == SIGINT || signal == SIGQUIT || signal == SIGTSTP;
    if (has_key && ioctl(pty->master, TIOCSIG, signal) == 0)
        return 0;
    return kill(-group, signal) == 0 ? 0 : errno;
}

/* A master is nearly always writable, so only an edge tells of a read, and libuv has no edges. */
struct ewi_pty_watcher {
    uv_poll_t poll;
    int edges;
    void (*callback)(void *user);
    void *user;
};

static void on_edge(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    ewi_pty_watcher *watcher = poll->data;
    struct epoll_event edge;
    (void)epoll_wait(watcher->edges, &edge, 1, 0);
    watcher->callback(watcher->user);
}

ewi_pty_watcher *ewi_pty_watch(const ewi_pty *pty, struct uv_loop_s *loop,
                               void (*callback)(void *user), void *user)
{
    ewi_pty_watcher *watcher = malloc(sizeof *watcher);
    if (!watcher)
        return NULL;
    *watcher = (ewi_pty_watcher){.callback = callback, .user = user};
    watcher->edges = epoll_create1(EPOLL_CLOEXEC);

    struct epoll_event interest = {.events = EPOLLOUT | EPOLLET};
    if (watcher->edges < 0 ||
        epoll_ctl(watcher->edges, EPOLL_CTL_ADD, pty->master, &interest) != 0 ||
        uv_poll_init(loop, &watcher->poll, watcher->edges) != 0) {
        if (watcher->edges >= 0)
            close(watcher->edges);
        free(watcher);
        return NULL;
    }
    watcher->poll.data = watcher;
    uv_poll_start(&watcher->poll, UV_READABLE, on_edge);
    return watcher;
}

static void free_watcher(uv_handle_t *poll)
{
    free(poll->data);
}

void ewi_pty_unwatch(ewi_pty_watcher *watcher)
{
    if (!watcher)
        return;
    uv_close((uv_handle_t *)&watcher->poll, free_watcher);
    close(watcher->edges);
}
