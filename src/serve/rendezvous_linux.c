/* Where two servers of one user meet. An abstract socket needs no directory, and leaves nothing
 * behind even if its server is killed. It has no permissions, so each end checks the other. */
#include "serve/server.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC
};

static socklen_t address_of(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length =
        snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "execworld-%.32s", name);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int close_unless(bool good, int fd)
{
    int error = errno;
    if (!good && fd >= 0)
        close(fd);
    errno = error;
    return good ? fd : -1;
}

static bool is_same_user(int fd)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return false;
    errno = EACCES;
    return peer.uid == geteuid();
}

int ewi_rendezvous_listen(const char *name)
{
    struct sockaddr_un address;
    socklen_t size = address_of(name, &address);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | FLAGS, 0);
    return close_unless(fd >= 0 && bind(fd, (struct sockaddr *)&address, size) == 0 &&
                            listen(fd, SOMAXCONN) == 0,
                        fd);
}

int ewi_rendezvous_accept(int listener)
{
    int fd = accept4(listener, NULL, NULL, FLAGS);
    return close_unless(fd >= 0 && is_same_user(fd), fd);
}

int ewi_rendezvous_connect(const char *name)
{
    struct sockaddr_un address;
    socklen_t size = address_of(name, &address);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | FLAGS, 0);
    return close_unless(
        fd >= 0 && connect(fd, (struct sockaddr *)&address, size) == 0 && is_same_user(fd), fd);
}
