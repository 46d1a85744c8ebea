#include "util/system.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

bool ewi_random(void *bytes, size_t length)
{
    /* Neither way waits for entropy. Older versions of gVisor lack the flag. */
    if (getrandom(bytes, length, GRND_INSECURE) == (ssize_t)length ||
        getrandom(bytes, length, GRND_NONBLOCK) == (ssize_t)length)
        return true;
    int fd = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t count = read(fd, bytes, length);
    int error = count < 0 ? errno : EIO;
    close(fd);
    errno = error;
    return count == (ssize_t)length;
}

uint64_t ewi_thread_number(void)
{
    return (uint64_t)gettid();
}

size_t ewi_processor_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

time_t ewi_seconds_since_boot(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_BOOTTIME, &time);
    return time.tv_sec;
}

void ewi_stack_bounds(void **low, size_t *size)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, low, size);
    pthread_attr_destroy(&attributes);
#ifndef __GLIBC__
    /* For the main thread musl gives only what is mapped so far. Of the limit, the arguments and
     * the environment take at most a quarter. */
    const rlim_t usual = (rlim_t)8 << 20;
    struct rlimit limit;
    if (gettid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0)
        return;
    size_t allowed = (limit.rlim_cur < usual ? limit.rlim_cur : usual) / 2;
    if (allowed > *size) {
        *low = (char *)*low - (allowed - *size);
        *size = allowed;
    }
#endif
}
