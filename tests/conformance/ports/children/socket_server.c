/* socket_server ipv4|ipv6|PATH [late]
 *
 * Prints its port, and ends with its stdin. It holds that port on both loopback addresses and
 * listens on one, so the other surely refuses. With "late", it listens only after a byte of stdin.
 * A client's first byte chooses what it gets:
 *
 *   e  an echo, and "bye" after the client's end      q  "bye" and a close
 *   r  an echo of one more byte, and then a reset     s  nothing, and nothing more is read
 *   f  zeros without end, and "blocked" on stdout once they have long found no room
 */
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LIFETIME_S = 120,
    BLOCKED_MS = 100,
    FLOOD_BYTES = 256 << 20 /* far more than all the buffers on the way */
};

static char data[64 * 1024];

static void echo(int client)
{
    for (ssize_t count; (count = read(client, data, sizeof data)) > 0;)
        send(client, data, (size_t)count, MSG_NOSIGNAL);
}

static void flood(int client)
{
    struct pollfd room = {client, POLLOUT, 0};
    ssize_t sent = 0;
    for (ssize_t count = 0; count >= 0 && sent < FLOOD_BYTES && poll(&room, 1, BLOCKED_MS) > 0;)
        sent += count = send(client, data, sizeof data, MSG_NOSIGNAL | MSG_DONTWAIT);
    dprintf(STDOUT_FILENO, sent < FLOOD_BYTES ? "blocked\n" : "never blocked\n");
    while (send(client, data, sizeof data, MSG_NOSIGNAL) > 0) {
    }
    dprintf(STDOUT_FILENO, "client gone\n");
}

static void serve(int client)
{
    char request = 0;
    if (read(client, &request, 1) != 1)
        return;
    if (request == 'e')
        echo(client);
    if (request == 'e' || request == 'q')
        send(client, "bye", 3, MSG_NOSIGNAL);
    if (request == 'r' && read(client, data, 1) == 1 && send(client, data, 1, MSG_NOSIGNAL) == 1)
        setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    if (request == 'f')
        flood(client);
    if (request == 's')
        pause();
}

static int bound(int family, const void *address, socklen_t length)
{
    int fd = socket(family, SOCK_STREAM, 0);
    return fd >= 0 && bind(fd, address, length) == 0 ? fd : -1;
}

static int bind_port(const char *where, unsigned *port)
{
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    int first = bound(AF_INET, &four, sizeof four);
    if (first < 0 || getsockname(first, (struct sockaddr *)&four, &(socklen_t){sizeof four}) != 0)
        return -1;
    six.sin6_port = four.sin_port;
    *port = ntohs(four.sin_port);
    int second = bound(AF_INET6, &six, sizeof six);
    if (second < 0 && errno == EADDRINUSE)
        return bind_port(where, port);
    if (second < 0 && strcmp(where, "ipv6") == 0)
        dprintf(STDOUT_FILENO, "no ::1\n");
    return strcmp(where, "ipv6") == 0 ? second : first;
}

static int bind_path(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    return bound(AF_UNIX, &address, sizeof address);
}

int main(int argc, char **argv)
{
    unsigned port = 0;
    if (argc < 2)
        return 2;
    int listener = strncmp(argv[1], "ipv", 3) == 0 ? bind_port(argv[1], &port) : bind_path(argv[1]);
    if (listener < 0 || (argc == 2 && listen(listener, SOMAXCONN) != 0))
        return 1;
    dprintf(STDOUT_FILENO, "%u\n", port);
    if (argc > 2 && (read(STDIN_FILENO, data, 1) != 1 || listen(listener, SOMAXCONN) != 0))
        return 3;
    struct pollfd fds[] = {{listener, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
    while (poll(fds, 2, LIFETIME_S * 1000) > 0 && !fds[1].revents) {
        int client = accept(listener, NULL, NULL);
        if (client >= 0 && fork() == 0) {
            alarm(LIFETIME_S);
            serve(client);
            return 0;
        }
        if (client >= 0)
            close(client);
    }
    return 0;
}
