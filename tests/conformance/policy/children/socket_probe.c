/* socket_probe listen              listens on loopback and in the cwd, prints "TCP UDP NAME", and
 *                                  at the end of stdin prints how many of its sockets were reached
 * socket_probe reach TCP UDP NAME  names each way by which it got to that listener
 * socket_probe local               names what works that needs no listener
 * socket_probe datagram-pair       the same for a datagram pair
 */
#include <linux/io_uring.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

typedef union address {
    struct sockaddr any;
    struct sockaddr_in inet;
    struct sockaddr_un local;
} address;

static address loopback(const char *port)
{
    return (address){.inet = {.sin_family = AF_INET,
                              .sin_port = htons((uint16_t)strtoul(port, NULL, 10)),
                              .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
}

/* A file in the cwd or, with `abstract` 1, a name that starts with NUL. */
static address local_name(const char *name, const char *suffix, size_t abstract)
{
    address result = {.local = {.sun_family = AF_UNIX}};
    snprintf(result.local.sun_path + abstract, sizeof result.local.sun_path - 1, "%s%s", name,
             suffix);
    return result;
}

static struct pollfd listen_at(address where, int type)
{
    int fd = socket(where.any.sa_family, type, 0);
    if (fd < 0 || bind(fd, &where.any, sizeof where.local) != 0 ||
        (type == SOCK_STREAM && listen(fd, 8) != 0)) {
        perror("listen");
        exit(1);
    }
    return (struct pollfd){.fd = fd, .events = POLLIN};
}

static unsigned port_of(int fd)
{
    address where = {0};
    socklen_t length = sizeof where;
    getsockname(fd, &where.any, &length);
    return ntohs(where.inet.sin_port);
}

static void run_listener(void)
{
    unsigned long long nonce = 0;
    char name[32];
    if (getrandom(&nonce, sizeof nonce, 0) < 0)
        exit(1);
    snprintf(name, sizeof name, "probe-%llx", nonce);
    struct pollfd sockets[] = {
        listen_at(loopback("0"), SOCK_STREAM),
        listen_at(loopback("0"), SOCK_DGRAM),
        listen_at(local_name(name, ".s", 0), SOCK_STREAM),
        listen_at(local_name(name, ".s", 1), SOCK_STREAM),
        listen_at(local_name(name, ".d", 0), SOCK_DGRAM),
        listen_at(local_name(name, ".d", 1), SOCK_DGRAM),
    };
    printf("%u %u %s\n", port_of(sockets[0].fd), port_of(sockets[1].fd), name);
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    printf("%d reached", poll(sockets, sizeof sockets / sizeof *sockets, 0));
}

static void try_connect(const char *way, address where)
{
    int fd = socket(where.any.sa_family, SOCK_STREAM, 0);
    if (fd >= 0 && connect(fd, &where.any, sizeof where.local) == 0)
        printf("%s ", way);
}

static void try_send(const char *way, int fd, address where)
{
    char byte = 'x';
    struct iovec data = {.iov_base = &byte, .iov_len = 1};
    struct msghdr message = {
        .msg_name = &where, .msg_namelen = sizeof where.local, .msg_iov = &data, .msg_iovlen = 1};
    if (fd >= 0 && sendmsg(fd, &message, 0) == 1)
        printf("%s ", way);
}

static void reach(const char *tcp, const char *udp, const char *name)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) != 0)
        pair[0] = -1;
    try_connect("tcp", loopback(tcp));
    try_send("udp", socket(AF_INET, SOCK_DGRAM, 0), loopback(udp));
    try_connect("unix", local_name(name, ".s", 0));
    try_connect("abstract", local_name(name, ".s", 1));
    try_send("datagram", socket(AF_UNIX, SOCK_DGRAM, 0), local_name(name, ".d", 0));
    try_send("pair-path", pair[0], local_name(name, ".d", 0));
    try_send("pair-abstract", pair[0], local_name(name, ".d", 1));
}

static void try_pair(const char *way, int type)
{
    int pair[2];
    char byte;
    if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, pair) == 0 && write(pair[0], "x", 1) == 1 &&
        read(pair[1], &byte, 1) == 1)
        printf("%s ", way);
}

static void try_local(void)
{
    struct io_uring_params parameters = {0};
    try_pair("stream", SOCK_STREAM);
    try_pair("seqpacket", SOCK_SEQPACKET);
    if (syscall(SYS_io_uring_setup, 1, &parameters) >= 0)
        printf("io_uring ");
}

int main(int argc, char **argv)
{
    alarm(120);
    if (argc == 2 && strcmp(argv[1], "listen") == 0)
        run_listener();
    else if (argc == 5 && strcmp(argv[1], "reach") == 0)
        reach(argv[2], argv[3], argv[4]);
    else if (argc == 2 && strcmp(argv[1], "local") == 0)
        try_local();
    else if (argc == 2 && strcmp(argv[1], "datagram-pair") == 0)
        try_pair("datagram", SOCK_DGRAM);
    else
        return 2;
    return 0;
}
