#include "machine/unshared.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    DESCRIPTOR_LIMIT = 1024 * 1024 /* the kernel's default ceiling; higher ones stay shared */
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static unsigned char marked[DESCRIPTOR_LIMIT / CHAR_BIT]; /* untouched pages cost nothing */
static int end;                                           /* past the highest ever marked */

static unsigned char bit_of(int fd)
{
    return (unsigned char)(1U << ((unsigned)fd % CHAR_BIT));
}

static void mark(int fd, bool set)
{
    if (fd < 0 || fd >= DESCRIPTOR_LIMIT)
        return;
    if (set)
        marked[fd / CHAR_BIT] |= bit_of(fd);
    else
        marked[fd / CHAR_BIT] &= (unsigned char)~bit_of(fd);
    if (set && fd >= end)
        end = fd + 1;
}

static void before_fork(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

static void in_child(void)
{
    for (int fd = 0; fd < end; fd++) {
        if (marked[fd / CHAR_BIT] & bit_of(fd)) {
            mark(fd, false);
            close(fd);
        }
    }
    unlock();
}

static void install(void)
{
    int saved = errno;
    pthread_atfork(before_fork, unlock, in_child);
    errno = saved;
}

static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
    pthread_mutex_lock(&mutex);
}

static int mark_pair_and_unlock(int result, const int fds[2])
{
    for (int i = 0; i < 2 && result == 0; i++)
        mark(fds[i], true);
    unlock();
    return result;
}

int ewi_unshared_pipe(int fds[2])
{
    lock();
    return mark_pair_and_unlock(pipe2(fds, O_CLOEXEC), fds);
}

int ewi_unshared_socketpair(int fds[2])
{
    lock();
    return mark_pair_and_unlock(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds), fds);
}

int ewi_unshared(int fd)
{
    lock();
    mark(fd, true);
    unlock();
    return fd;
}

void ewi_unshared_close(int fd)
{
    lock();
    mark(fd, false);
    close(fd);
    unlock();
}
