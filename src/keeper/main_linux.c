/* The keeper: the parent and subreaper of one tree of processes at a time. */
#include "keeper/child.h"
#include "keeper/forker.h"
#include "keeper/isolate.h"
#include "keeper/range.h"
#include "keeper/temp.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    HOST_DEATH_MS = 1000
};

/* Children inherit these dispositions. The call is raw because libc hides its own two signals,
 * which posix_spawn leaves ignored. */
static int reset_signals(void)
{
    sigset_t set;
    sigfillset(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    static const uint64_t default_action[4];
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, default_action, NULL, sizeof(uint64_t));
    return sigaction(SIGCHLD, &(struct sigaction){.sa_flags = SA_NOCLDSTOP}, NULL);
}

static int close_inherited(void)
{
    if (syscall(SYS_close_range, 1U, ~0U, 0U) == 0)
        return 0;
    /* Some seccomp profiles refuse close_range. */
    DIR *listing = opendir("/proc/self/fd");
    if (!listing)
        return -1;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > 0 && fd != dirfd(listing))
            close(fd);
    }
    return closedir(listing);
}

/* Leaves /dev/null on 0 to 2, for children that ask for nothing else, and returns the socket. Every
 * number up to the control channel's is taken, so no descriptor that arrives is in a dup2's way. */
static int arrange_descriptors(void)
{
    if (close_inherited() < 0)
        return -1;
    int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, EWI_CONTROL_FD + 1);
    if (socket < 0 || close(STDIN_FILENO) < 0 || open("/dev/null", O_RDWR) != STDIN_FILENO)
        return -1;
    for (int fd = 1; fd <= EWI_CONTROL_FD; fd++) {
        if (dup3(STDIN_FILENO, fd, fd > STDERR_FILENO ? O_CLOEXEC : 0) < 0)
            return -1;
    }
    return socket;
}

static int watch_host(void)
{
    pid_t host = getppid();
    int pidfd = (int)syscall(SYS_pidfd_open, host, 0);
    if (getppid() != host)
        exit(EXIT_SUCCESS);
    return pidfd;
}

/* Without a pidfd, the SIGCONT that the host's death sends is what tells of it. */
static int watch_children(const ewi_host_link *link)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    if (link->host < 0)
        sigaddset(&set, SIGCONT);
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0)
        return -1;
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

static bool obey(ewi_range *range, const ewi_keeper_request *request, const ewi_child *child,
                 int error)
{
    if (request->kind == EWI_REQUEST_TERMINATE)
        ewi_range_terminate(range);
    else if (request->kind != EWI_REQUEST_LAUNCH)
        ewi_range_signal(range, request);
    else if (range->state != EWI_RANGE_IDLE)
        return false;
    else if (error)
        ewi_host_link_report(range->link, (ewi_report){.kind = EWI_REPORT_FAILED, .error = error});
    else
        ewi_range_launch(range, child);
    return true;
}

static bool serve_request(ewi_range *range)
{
    ewi_keeper_request request;
    ewi_child child;
    int error;
    bool sound = ewi_host_link_receive(range->link, &request, &child, &error) &&
                 obey(range, &request, &child, error);
    ewi_host_link_release(&child);
    return sound;
}

static void serve(const ewi_host_link *link, pid_t parent, int deaths)
{
    ewi_range range = {.link = link};
    while (!range.host_gone || range.state != EWI_RANGE_IDLE) {
        struct pollfd fds[] = {
            {deaths, POLLIN, 0}, {link->socket, POLLIN, 0}, {link->host, POLLIN, 0}};
        poll(fds, range.host_gone ? 1 : 3, ewi_range_patience(&range));
        /* Deaths come first, so that a root that made it in time is never said to have timed out.
         */
        struct signalfd_siginfo death;
        if (fds[0].revents && read(deaths, &death, sizeof death) > 0)
            ewi_range_reap(&range);
        bool orphaned = link->host < 0 && !range.host_gone && getppid() != parent;
        if (orphaned || fds[2].revents || (fds[1].revents && !serve_request(&range)))
            ewi_range_lose_host(&range);
        ewi_range_tick(&range);
        ewi_host_link_flush(link);
        if (range.state == EWI_RANGE_IDLE)
            ewi_child_release_mounts();
    }
}

/* A dying host closes the socket a moment before it is seen to be dead. */
static bool host_dies(const ewi_host_link *link, pid_t parent)
{
    const int step_ms = 10;
    if (link->host >= 0)
        return poll(&(struct pollfd){link->host, POLLIN, 0}, 1, HOST_DEATH_MS) > 0;
    for (int waited = 0; waited < HOST_DEATH_MS && getppid() == parent; waited += step_ms)
        poll(NULL, 0, step_ms);
    return getppid() != parent;
}

/* Its arguments, both optional, are the world's private temp directory, and
 * EWI_SETUP_ARGUMENT or EWI_FORKER_ARGUMENT. */
int main(int argc, char **argv)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) < 0 || !S_ISSOCK(input.st_mode)) {
        fputs("ew-keeper is started by libexecworld, and is of no use by hand\n", stderr);
        return 2;
    }
    prctl(PR_SET_NAME, "ew-keeper");
    ewi_host_link link = {.socket = arrange_descriptors()};
    if (link.socket < 0 || reset_signals() < 0 || chdir("/") < 0)
        return EXIT_FAILURE;
    link.host = watch_host();
    if (argc > 2 && strcmp(argv[2], EWI_SETUP_ARGUMENT) == 0)
        ewi_isolate(link.socket);
    if (argc > 2 && strcmp(argv[2], EWI_FORKER_ARGUMENT) == 0) {
        /* As below. A fork does not inherit it. */
        prctl(PR_SET_PDEATHSIG, SIGCONT);
        ewi_fork_keepers(&link);
    }
    pid_t parent = getppid();
    /* A keeper that somebody stopped must still see the host die. */
    prctl(PR_SET_PDEATHSIG, SIGCONT);
    int deaths = watch_children(&link);
    if (deaths < 0)
        return EXIT_FAILURE;
    serve(&link, parent, deaths);
    /* A host that lives on still needs the directory. */
    if (argc > 1 && access(argv[1], F_OK) == 0 && host_dies(&link, parent))
        ewi_temp_remove(argv[1]);
    return EXIT_SUCCESS;
}
