#include "providers/remote/pulse.h"

#include "core/runtime.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

struct ewi_pulse {
    ewi_link *link;
    uint64_t period_ms;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stopping;
    bool stopped;
};

static struct timespec after(uint64_t delay_ms)
{
    struct timespec when;
    clock_gettime(CLOCK_MONOTONIC, &when);
    long nanoseconds = when.tv_nsec + (long)(delay_ms % 1000) * 1000000;
    when.tv_sec += (time_t)(delay_ms / 1000) + nanoseconds / 1000000000;
    when.tv_nsec = nanoseconds % 1000000000;
    return when;
}

static void *beat_until_stopped(void *user)
{
    ewi_pulse *pulse = user;
    pthread_mutex_lock(&pulse->lock);
    while (!pulse->stopped) {
        struct timespec due = after(pulse->period_ms);
        if (pthread_cond_timedwait(&pulse->stopping, &pulse->lock, &due) == ETIMEDOUT)
            ewi_link_beat(pulse->link);
    }
    pthread_mutex_unlock(&pulse->lock);
    return NULL;
}

static void free_pulse(ewi_pulse *pulse)
{
    pthread_cond_destroy(&pulse->stopping);
    pthread_mutex_destroy(&pulse->lock);
    free(pulse);
}

ewi_pulse *ewi_pulse_start(ewi_link *link, uint64_t lease_ms)
{
    ewi_pulse *pulse = calloc(1, sizeof *pulse);
    if (!pulse)
        return NULL;
    pulse->link = link;
    pulse->period_ms = lease_ms / 4;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&pulse->stopping, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&pulse->lock, NULL);
    int error = ewi_thread_start(&pulse->thread, beat_until_stopped, pulse);
    if (error == 0)
        return pulse;
    free_pulse(pulse);
    errno = error;
    return NULL;
}

void ewi_pulse_stop(ewi_pulse *pulse)
{
    if (!pulse)
        return;
    pthread_mutex_lock(&pulse->lock);
    pulse->stopped = true;
    pthread_cond_signal(&pulse->stopping);
    pthread_mutex_unlock(&pulse->lock);
    pthread_join(pulse->thread, NULL);
    free_pulse(pulse);
}
