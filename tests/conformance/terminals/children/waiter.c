/* waiter HOW [FILE]: says "now", and then blocks in the way named until FILE, or stdin, has input.
 * POLL_PLACE is how far down a poll's list it comes. It ends by itself after a minute. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/uio.h>
#include <termios.h>
#include <unistd.h>

static int source;
static int silent[2];
static sigset_t hangup;

static void by_read(void)
{
    char line[64];
    if (read(source, line, sizeof line) < 0)
        perror("read");
}

static void by_readv(void)
{
    char line[64];
    if (readv(source, &(struct iovec){line, sizeof line}, 1) < 0)
        perror("readv");
}

static void by_select(void)
{
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(silent[0], &readable);
    FD_SET(source, &readable);
    select(FD_SETSIZE, &readable, NULL, NULL, NULL);
}

static void poll_for(int fd, short events)
{
    static struct pollfd entries[8192];
    const char *place = getenv("POLL_PLACE");
    size_t last = (place ? strtoul(place, NULL, 10) : 300) - 1;
    for (size_t i = 0; i < last; i++)
        entries[i] = (struct pollfd){.fd = i % 2 ? silent[0] : -1, .events = POLLIN};
    entries[last] = (struct pollfd){.fd = fd, .events = events};
    poll(entries, last + 1, -1);
}

static void by_poll(void)
{
    poll_for(source, POLLIN);
}

static void for_hangup(void)
{
    poll_for(source, 0);
}

static int epoll_of(int fd)
{
    int epoll = epoll_create1(0);
    epoll_ctl(epoll, EPOLL_CTL_ADD, silent[0], &(struct epoll_event){.events = EPOLLIN});
    epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
    return epoll;
}

static void by_epoll(void)
{
    struct epoll_event event;
    epoll_wait(epoll_of(source), &event, 1, -1);
}

static void by_nested_epoll(void)
{
    poll_for(epoll_of(epoll_of(source)), POLLIN);
}

static void *reading_thread(void *unused)
{
    by_read();
    return unused;
}

static void by_thread(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, reading_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

/* As closed to inspection as a set-user-ID program is. */
static void secretly(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    by_read();
}

static void for_password(void)
{
    struct termios mode;
    tcgetattr(source, &mode);
    mode.c_lflag &= ~(tcflag_t)ECHO;
    tcsetattr(source, TCSANOW, &mode);
    secretly();
}

/* As bash does with a SIGHUP that comes between its prompt and its read. */
static void past_a_hangup(void)
{
    int signal_number;
    sigwait(&hangup, &signal_number);
    sigprocmask(SIG_UNBLOCK, &hangup, NULL);
    by_read();
}

static const struct {
    const char *name;
    void (*block)(void);
} ways[] = {{"read", by_read},          {"readv", by_readv},         {"select", by_select},
            {"poll", by_poll},          {"hangup", for_hangup},      {"epoll", by_epoll},
            {"thread", by_thread},      {"nested", by_nested_epoll}, {"secret", secretly},
            {"password", for_password}, {"late", past_a_hangup}};

int main(int argc, char **argv)
{
    alarm(60);
    if (argc > 1 && strcmp(argv[1], "late") == 0) {
        signal(SIGTERM, SIG_IGN);
        sigemptyset(&hangup);
        sigaddset(&hangup, SIGHUP);
        sigprocmask(SIG_BLOCK, &hangup, NULL);
    }
    /* A high number, so that nothing can depend on its being 0. */
    source = fcntl(argc > 2 ? open(argv[2], O_RDWR | O_NOCTTY) : STDIN_FILENO, F_DUPFD, 100);
    if (argc < 2 || source < 0 || pipe(silent) != 0)
        return 2;
    for (size_t i = 0; i < sizeof ways / sizeof ways[0]; i++) {
        if (strcmp(argv[1], ways[i].name) == 0 && write(STDOUT_FILENO, "now\n", 4) == 4) {
            ways[i].block();
            return 0;
        }
    }
    return 2;
}
