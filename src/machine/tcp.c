#include "machine/tcp.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} address;

static const int on = 1;

static socklen_t loopback(int family, uint16_t port, address *out)
{
    if (family == AF_INET6) {
        out->six = (struct sockaddr_in6){
            .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_addr = in6addr_loopback};
        return sizeof out->six;
    }
    out->four = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return sizeof out->four;
}

int ewi_tcp_listen(uint16_t port)
{
    address own;
    socklen_t length = loopback(AF_INET, port, &own);
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Or the port would stay taken for a minute after its last connection. */
    if (fd < 0 || (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
                   bind(fd, &own.any, length) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    int error = errno;
    close(fd);
    errno = error;
    return -1;
}

int ewi_tcp_connect(int fd, int family, uint16_t port)
{
    address peer;
    socklen_t length = loopback(family, port, &peer);
    return connect(fd, &peer.any, length);
}

uint16_t ewi_tcp_own_port(int fd)
{
    address own = {.six = {0}};
    (void)getsockname(fd, &own.any, &(socklen_t){sizeof own});
    return ntohs(own.any.sa_family == AF_INET6 ? own.six.sin6_port : own.four.sin_port);
}

void ewi_tcp_no_delay(int fd)
{
    (void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
}

void ewi_tcp_reset_on_close(int fd)
{
    const struct linger none = {.l_onoff = 1};
    (void)setsockopt(fd, SOL_SOCKET, SO_LINGER, &none, sizeof none);
}
