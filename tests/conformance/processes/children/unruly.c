/* unruly MODE: what a shell script cannot do. Each ends by itself within 20 seconds. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    LIFE_S = 20
};

static void say(const char *word)
{
    puts(word);
    fflush(stdout);
}

/* Never keeps a pid, a group or a session for longer than a fork takes. */
static int hop(void)
{
    signal(SIGTERM, SIG_IGN);
    if (fork() != 0) {
        say("ready");
        return (int)sleep(LIFE_S);
    }
    for (time_t end = time(NULL) + LIFE_S; time(NULL) < end && fork() == 0;)
        setsid();
    _exit(0);
}

static void *fork_from_thread(void *unused)
{
    if (fork() == 0) {
        setsid();
        printf("%d ", getpid());
        say("ready");
    }
    sleep(LIFE_S);
    return unused;
}

/* Looks like a zombie, and has a child that only its second thread lists. */
static int lose_main_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, fork_from_thread, NULL) != 0)
        return 1;
    pthread_exit(NULL);
}

/* Takes 48 MiB and at least 50 ms of CPU. */
static int work(void)
{
    size_t size = (size_t)48 << 20;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    memset(memory, 1, size);
    while (clock() < CLOCKS_PER_SEC / 20) {
    }
    return 0;
}

/* Prints a line for each SIGTERM, from inside and outside the root's group, until killed. */
static int count_terms(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (fork() == 0 && setsid() > 0)
        say("ready");
    while (sigtimedwait(&set, NULL, &(struct timespec){.tv_sec = LIFE_S}) == SIGTERM)
        say("term");
    return 0;
}

/* Ends its side of the control channel, and exits with the first byte that it still receives. */
static int only_listen(void)
{
    unsigned char byte = 0;
    alarm(LIFE_S);
    return shutdown(7, SHUT_WR) == 0 && read(7, &byte, 1) == 1 ? byte : 1;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "hop") == 0)
        return hop();
    if (strcmp(mode, "thread") == 0)
        return lose_main_thread();
    if (strcmp(mode, "terms") == 0)
        return count_terms();
    if (strcmp(mode, "listen") == 0)
        return only_listen();
    return strcmp(mode, "work") == 0 ? work() : 2;
}
