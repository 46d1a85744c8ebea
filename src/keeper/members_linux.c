#include "keeper/members.h"

#include "keeper/tree.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PID_LIMIT = 4 * 1024 * 1024 /* the kernel's PID_MAX_LIMIT */
};

/* Pages of these that are never touched cost nothing. */
static ewi_tree_slot slots[EWI_TREE_MAX];
static unsigned char asked[PID_LIMIT / CHAR_BIT];

/* Many programs take a second SIGTERM as an order to skip their cleanup, so each gets one. */
static struct {
    pid_t group;      /* that was asked as a whole, or 0 */
    pid_t session;    /* of the terminal, or 0 */
    size_t low, high; /* the part of `asked` in use */
} asking;

pid_t ewi_members_keeper(void)
{
    static pid_t keeper;
    char text[16] = "";
    if (!keeper && readlink("/proc/self", text, sizeof text - 1) > 0)
        keeper = (pid_t)strtol(text, NULL, 10);
    return keeper ? keeper : getpid();
}

static void walk(ewi_tree_visit visit, void *user)
{
    ewi_tree_walk(ewi_members_keeper(), slots, EWI_TREE_MAX, visit, user);
}

typedef struct delivery {
    pid_t group;
    int signal;
    int result;
} delivery;

static void note_result(delivery *self, int error)
{
    if (self->result != 0 && error != ESRCH)
        self->result = error;
}

static ewi_tree_step deliver(const ewi_tree_member *member, void *user)
{
    delivery *self = user;
    if (member->group != self->group || self->signal == SIGKILL)
        note_result(self, ewi_tree_signal(member, self->signal));
    return EWI_TREE_DESCEND;
}

int ewi_members_signal(pid_t root, int signal)
{
    delivery self = {.group = root ? root : -1, .signal = signal, .result = ESRCH};
    if (root)
        note_result(&self, kill(-root, signal) < 0 ? errno : 0);
    walk(deliver, &self);
    return self.result;
}

/* Returns whether this is the first time. */
static bool mark_asked(pid_t pid)
{
    size_t byte = (size_t)pid % PID_LIMIT / CHAR_BIT;
    unsigned char bit = (unsigned char)(1U << ((unsigned)pid % CHAR_BIT));
    bool first = !(asked[byte] & bit);
    asked[byte] |= bit;
    if (asking.high == 0 || byte < asking.low)
        asking.low = byte;
    if (byte >= asking.high)
        asking.high = byte + 1;
    return first;
}

static ewi_tree_step ask(const ewi_tree_member *member, void *user)
{
    (void)user;
    if (!mark_asked(member->pid))
        return EWI_TREE_PRUNE;
    if (asking.group && member->group == asking.group)
        return EWI_TREE_DESCEND;
    if (asking.session && (member->has_terminal || member->session == asking.session))
        ewi_tree_signal(member, SIGHUP);
    ewi_tree_signal(member, SIGTERM);
    ewi_tree_signal(member, SIGCONT);
    return EWI_TREE_DESCEND;
}

void ewi_members_ask_to_end(pid_t root, pid_t terminal_session)
{
    for (size_t byte = asking.low; byte < asking.high; byte++) {
        if (asked[byte])
            asked[byte] = 0;
    }
    asking.low = asking.high = 0;
    asking.group = root;
    asking.session = terminal_session;
    if (root) {
        if (terminal_session)
            kill(-root, SIGHUP);
        kill(-root, SIGTERM);
        kill(-root, SIGCONT);
    }
    walk(ask, NULL);
}

void ewi_members_ask_orphans(void)
{
    walk(ask, NULL);
}

pid_t ewi_members_reap(bool kill_group, int *status, struct rusage *usage)
{
    siginfo_t zombie = {0};
    if (kill_group && waitid(P_ALL, 0, &zombie, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 &&
        zombie.si_pid) {
        /* The zombie pins the id. Its group lies in a session that began inside the range, so it
         * holds no stranger. */
        pid_t group = getpgid(zombie.si_pid);
        if (group > 1 && group != getpgrp())
            kill(-group, SIGKILL);
    }
    return wait4(zombie.si_pid ? zombie.si_pid : -1, status, WNOHANG | __WALL, usage);
}
