/* Turns signals into cancellation. A handler may not fire a token, so a thread does it. */
#include "cli.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    NUDGE = SIGURG, /* ignored by default, so a stray one was harmless before as well */
    NUDGE_EVERY_NS = 20 * 1000 * 1000,
    /* timeout(1) and others signal the process and then its group: that is one request. */
    NUDGES_BEFORE_FORCE = 50
};

static atomic_int first_signal;
static atomic_int signal_count;
static atomic_bool finished;
static void (*_Atomic restore_hook)(void);
static sem_t wake;
static pthread_t main_thread;
static pthread_t watcher;

static void on_signal(int number)
{
    int saved = errno;
    int none = 0;
    atomic_compare_exchange_strong(&first_signal, &none, number);
    signal_count++;
    sem_post(&wake);
    errno = saved;
}

static void on_nudge(int number)
{
    (void)number;
}

static void force_exit(void)
{
    void (*restore)(void) = restore_hook;
    if (restore)
        restore();
    _exit(CLI_SIGNALLED + first_signal);
}

static void nudge_until_finished(void)
{
    int excused = 0;
    for (uint64_t nudges = 0; !finished; nudges++) {
        if (nudges <= NUDGES_BEFORE_FORCE)
            excused = signal_count;
        else if (signal_count > excused)
            force_exit();
        nanosleep(&(struct timespec){.tv_nsec = NUDGE_EVERY_NS}, NULL);
        cli_nudge(main_thread);
    }
}

static void *watch(void *cancel)
{
    while (!first_signal && !finished)
        sem_wait(&wake);
    if (first_signal) {
        ew_cancel_request(cancel);
        nudge_until_finished();
    }
    return NULL;
}

int cli_start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, NUDGE);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int error = pthread_create(thread, NULL, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static void handle(int number, void (*handler)(int))
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

bool cli_watch_signals(ew_cancel *cancel)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    main_thread = pthread_self();
    sem_init(&wake, 0, 0);
    handle(SIGPIPE, SIG_IGN);
    handle(NUDGE, on_nudge);
    int error = cli_start_thread(&watcher, watch, cancel);
    for (size_t i = 0; !error && i < sizeof numbers / sizeof *numbers; i++) {
        /* nohup, and a shell that starts a background job, ignore one on purpose. */
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            handle(numbers[i], on_signal);
    }
    errno = error;
    return !error;
}

void cli_unwatch_signals(void)
{
    finished = true;
    sem_post(&wake);
    pthread_join(watcher, NULL);
}

int cli_interrupted(void)
{
    return first_signal;
}

void cli_on_forced_exit(void (*restore)(void))
{
    restore_hook = restore;
}

void cli_nudge(pthread_t thread)
{
    pthread_kill(thread, NUDGE);
}
