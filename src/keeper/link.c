#include "keeper/link.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

/* Room for an ordinary launch. A larger one is mapped, so an idle keeper stays small. */
static char *room[8192];
static void *mapping;
static size_t mapping_size;

static ewi_report outbox[4];
static size_t outbox_count;

static bool receive_exactly(const ewi_host_link *link, void *buffer, size_t length)
{
    for (char *at = buffer; length > 0;) {
        ssize_t count = recv(link->socket, at, length, MSG_DONTWAIT);
        if (count > 0) {
            at += count;
            length -= (size_t)count;
            continue;
        }
        struct pollfd fds[] = {{link->socket, POLLIN, 0}, {link->host, POLLIN, 0}};
        if (count == 0 || errno != EAGAIN || (poll(fds, 2, -1) > 0 && fds[1].revents))
            return false;
    }
    return true;
}

static bool skip(const ewi_host_link *link, size_t length)
{
    for (size_t part; length > 0; length -= part) {
        part = length < sizeof room ? length : sizeof room;
        if (!receive_exactly(link, room, part))
            return false;
    }
    return true;
}

/* Descriptors arrive with the first byte of their request. They are left in `fds` in a row. */
static bool receive_request(const ewi_host_link *link, ewi_keeper_request *request, int *fds)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(EWI_FD_COUNT * sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){request, sizeof *request},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = CMSG_LEN(EWI_FD_COUNT * sizeof(int))};
    ssize_t count = recvmsg(link->socket, &message, MSG_CMSG_CLOEXEC);
    if (count <= 0)
        return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS)
        memcpy(fds, control + CMSG_LEN(0), header->cmsg_len - CMSG_LEN(0));
    return receive_exactly(link, (char *)request + count, sizeof *request - (size_t)count) &&
           ewi_request_valid(request);
}

/* Moves the row of descriptors to their slots. False if they are not those announced, as when the
 * kernel had no room for all of them. */
static bool sort_descriptors(ewi_child *child)
{
    int count = 0;
    while (count < EWI_FD_COUNT && child->fds[count] >= 0)
        count++;
    if (count != __builtin_popcount(child->launch.descriptors))
        return false;
    for (int slot = EWI_FD_COUNT - 1; slot >= 0; slot--)
        child->fds[slot] = child->launch.descriptors & (1U << slot) ? child->fds[--count] : -1;
    return true;
}

static char **find_room(size_t size)
{
    if (size <= sizeof room)
        return room;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapping = memory == MAP_FAILED ? NULL : memory;
    mapping_size = size;
    return mapping;
}

static bool receive_launch(const ewi_host_link *link, size_t length, ewi_child *child, int *error)
{
    if (!receive_exactly(link, &child->launch, sizeof child->launch))
        return false;
    length -= sizeof child->launch;
    size_t words = ewi_launch_words(&child->launch, length);
    if (words == 0)
        return false;
    child->words = find_room(words * sizeof(char *) + length);
    if (!child->words || !sort_descriptors(child)) {
        *error = child->words ? EMFILE : ENOMEM;
        return skip(link, length);
    }
    char *strings = (char *)(child->words + words);
    return receive_exactly(link, strings, length) &&
           ewi_launch_split(&child->launch, strings, length, child->words);
}

bool ewi_host_link_receive(const ewi_host_link *link, ewi_keeper_request *request, ewi_child *child,
                           int *error)
{
    *error = 0;
    for (int slot = 0; slot < EWI_FD_COUNT; slot++)
        child->fds[slot] = -1;
    return receive_request(link, request, child->fds) &&
           (request->kind != EWI_REQUEST_LAUNCH ||
            receive_launch(link, request->length, child, error));
}

void ewi_host_link_release(ewi_child *child)
{
    for (int slot = 0; slot < EWI_FD_COUNT; slot++) {
        if (child->fds[slot] >= 0)
            close(child->fds[slot]);
    }
    if (mapping)
        munmap(mapping, mapping_size);
    mapping = NULL;
}

void ewi_host_link_report(const ewi_host_link *link, ewi_report report)
{
    if (outbox_count == sizeof outbox / sizeof outbox[0])
        ewi_host_link_flush(link);
    report.magic = EWI_KEEPER_MAGIC;
    outbox[outbox_count++] = report;
}

/* It cannot block: the host has one request in flight at most, and a range makes few reports. If
 * the host is gone, the next poll says so. */
void ewi_host_link_flush(const ewi_host_link *link)
{
    if (outbox_count)
        send(link->socket, outbox, outbox_count * sizeof outbox[0], MSG_NOSIGNAL);
    outbox_count = 0;
}
