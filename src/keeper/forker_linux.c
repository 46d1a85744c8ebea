#include "keeper/forker.h"

#include "keeper/rights.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The socket of the next keeper, or -1 when no more will be asked for. */
static int next_request(const ewi_host_link *link)
{
    struct pollfd events[] = {{link->socket, POLLIN, 0}, {link->host, POLLIN, 0}};
    while (poll(events, 2, -1) < 0 && errno == EINTR) {
    }
    uint32_t magic = 0;
    int fds[EWI_NETWORK_FD_COUNT];
    if (events[1].revents || !ewi_rights_receive(link->socket, &magic, sizeof magic, fds, 0))
        return -1;
    if (magic != EWI_KEEPER_MAGIC)
        _exit(EXIT_FAILURE);
    return fds[0];
}

static void tell(int socket, ewi_report report)
{
    const ewi_host_link link = {.socket = socket};
    ewi_host_link_report(&link, report);
    ewi_host_link_flush(&link);
}

void ewi_fork_keepers(const ewi_host_link *link)
{
    for (int socket; (socket = next_request(link)) >= 0; close(socket)) {
        long pid = syscall(SYS_clone, (long)(CLONE_PARENT | SIGCHLD), 0L, 0L, 0L, 0L);
        if (pid < 0)
            tell(socket, (ewi_report){.kind = EWI_REPORT_FAILED, .error = errno});
        if (pid != 0)
            continue;
        tell(socket, (ewi_report){.kind = EWI_REPORT_FORKED, .keeper = getpid()});
        if (setsid() < 0 || dup3(socket, link->socket, O_CLOEXEC) < 0)
            _exit(EXIT_FAILURE);
        close(socket);
        return;
    }
}
