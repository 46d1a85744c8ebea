#include "keeper/rights.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct control {
    _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(EWI_NETWORK_FD_COUNT * sizeof(int))];
} control;

bool ewi_rights_send(int socket, void *message, size_t size, const int fds[EWI_NETWORK_FD_COUNT])
{
    unsigned length = 0;
    for (size_t i = 0; i < EWI_NETWORK_FD_COUNT && fds[i] >= 0; i++)
        length += (unsigned)sizeof(int);
    control room = {{0}};
    struct cmsghdr rights = {.cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    rights.cmsg_len = (unsigned)CMSG_LEN(length);
    memcpy(room.bytes, &rights, sizeof rights);
    memcpy(room.bytes + CMSG_LEN(0), fds, length);
    struct msghdr header = {.msg_iov = &(struct iovec){message, size},
                            .msg_iovlen = 1,
                            .msg_control = length ? room.bytes : NULL,
                            .msg_controllen = length ? (unsigned)CMSG_SPACE(length) : 0};
    return sendmsg(socket, &header, MSG_NOSIGNAL) == (ssize_t)size;
}

bool ewi_rights_receive(int socket, void *message, size_t size, int fds[EWI_NETWORK_FD_COUNT],
                        int flags)
{
    control room;
    struct msghdr header = {.msg_iov = &(struct iovec){message, size},
                            .msg_iovlen = 1,
                            .msg_control = room.bytes,
                            .msg_controllen = CMSG_LEN(EWI_NETWORK_FD_COUNT * sizeof(int))};
    for (size_t i = 0; i < EWI_NETWORK_FD_COUNT; i++)
        fds[i] = -1;
    ssize_t count = recvmsg(socket, &header, flags | MSG_CMSG_CLOEXEC);
    if (count < 0)
        return false;
    const struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
    if (rights && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS)
        memcpy(fds, room.bytes + CMSG_LEN(0), rights->cmsg_len - CMSG_LEN(0));
    if (count == (ssize_t)size && !(header.msg_flags & MSG_CTRUNC))
        return true;
    ewi_rights_close(fds);
    errno = header.msg_flags & MSG_CTRUNC ? EMFILE : EPROTO;
    return false;
}

void ewi_rights_close(int fds[EWI_NETWORK_FD_COUNT])
{
    for (size_t i = 0; i < EWI_NETWORK_FD_COUNT; i++) {
        if (fds[i] >= 0)
            close(fds[i]);
        fds[i] = -1;
    }
}
