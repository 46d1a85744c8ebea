#include "keeper/members.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    TICKS_PER_SECOND = 100,     /* in /proc, whatever the kernel counts by itself */
    PID_LIMIT = 4 * 1024 * 1024 /* the kernel's PID_MAX_LIMIT */
};

typedef struct pid_set {
    size_t low, high; /* the part of `bits` in use */
    uint64_t count;
    unsigned char bits[PID_LIMIT / CHAR_BIT];
} pid_set;

/* Pages of these that are never touched cost nothing. */
static ewi_tree_slot slots[EWI_TREE_MAX];
static pid_set asked; /* many programs take a second SIGTERM as an order to skip their cleanup */
static pid_set spared;

/* These pids are as /proc numbers them. */
static struct {
    pid_t root;
    pid_t group;   /* that was asked as a whole, or 0 */
    pid_t session; /* of the terminal, or 0 */
    ewi_root_channels channels;
    uint64_t horizon; /* in clock ticks since boot, or 0 until it is needed */
    bool sparing;
} asking;

static bool has(const pid_set *set, pid_t pid)
{
    return set->bits[(size_t)pid % PID_LIMIT / CHAR_BIT] & (1U << ((unsigned)pid % CHAR_BIT));
}

static void add(pid_set *set, pid_t pid)
{
    size_t byte = (size_t)pid % PID_LIMIT / CHAR_BIT;
    set->count += !has(set, pid);
    set->bits[byte] |= (unsigned char)(1U << ((unsigned)pid % CHAR_BIT));
    if (set->high == 0 || byte < set->low)
        set->low = byte;
    if (byte >= set->high)
        set->high = byte + 1;
}

static void clear(pid_set *set)
{
    for (size_t byte = set->low; byte < set->high; byte++) {
        if (set->bits[byte])
            set->bits[byte] = 0;
    }
    set->low = set->high = set->count = 0;
}

pid_t ewi_members_keeper(void)
{
    static pid_t keeper;
    char text[16] = "";
    if (!keeper && readlink("/proc/self", text, sizeof text - 1) > 0)
        keeper = (pid_t)strtol(text, NULL, 10);
    return keeper ? keeper : getpid();
}

void ewi_members_walk(ewi_tree_visit visit, void *user)
{
    ewi_tree_walk(ewi_members_keeper(), slots, EWI_TREE_MAX, visit, user);
}

typedef struct delivery {
    pid_t group;
    int signal;
    bool ends; /* this is the keeper's own SIGKILL */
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
    if (self->ends)
        add(&asked, member->pid);
    if (member->group != self->group || self->signal == SIGKILL)
        note_result(self, ewi_tree_signal(member, self->signal));
    return EWI_TREE_DESCEND;
}

static int deliver_to_all(pid_t root, int signal, bool ends)
{
    delivery self = {
        .group = root ? asking.root : -1, .signal = signal, .ends = ends, .result = ESRCH};
    if (root)
        note_result(&self, kill(-root, signal) < 0 ? errno : 0);
    ewi_members_walk(deliver, &self);
    return self.result;
}

int ewi_members_signal(pid_t root, int signal)
{
    return deliver_to_all(root, signal, false);
}

int ewi_members_kill(pid_t root)
{
    return deliver_to_all(root, SIGKILL, true);
}

void ewi_members_begin(pid_t listed_root, bool terminal, ewi_root_channels channels)
{
    clear(&asked);
    clear(&spared);
    asking.group = 0;
    asking.horizon = 0;
    asking.root = listed_root;
    asking.session = terminal ? listed_root : 0;
    asking.channels = channels;
    asking.sparing = false;
}

uint64_t ewi_members_ended(void)
{
    return asked.count;
}

/* A reader stays spared, although it may close its input before it is done. */
static ewi_leftover judge(const ewi_tree_member *member)
{
    if (has(&spared, member->pid))
        return EWI_LEFTOVER_READER;
    ewi_leftover kind = ewi_leftover_judge(member, &asking.channels);
    if (kind == EWI_LEFTOVER_READER)
        add(&spared, member->pid);
    return kind;
}

/* It goes on past the first, so that each reader is seen while it still has its input. */
static ewi_tree_step find_unsettled(const ewi_tree_member *member, void *found)
{
    ewi_leftover kind = judge(member);
    if (kind == EWI_LEFTOVER_UNSETTLED && member->started <= asking.horizon)
        *(bool *)found = true;
    return kind == EWI_LEFTOVER_READER ? EWI_TREE_PRUNE : EWI_TREE_DESCEND;
}

bool ewi_members_unsettled(void)
{
    struct timespec time;
    if (!asking.horizon && clock_gettime(CLOCK_BOOTTIME, &time) == 0)
        asking.horizon = (uint64_t)time.tv_sec * TICKS_PER_SECOND +
                         (uint64_t)time.tv_nsec / (1000000000 / TICKS_PER_SECOND) + 1;
    bool found = false;
    ewi_members_walk(find_unsettled, &found);
    return found;
}

static ewi_tree_step ask(const ewi_tree_member *member, void *user)
{
    (void)user;
    if (has(&asked, member->pid) || (asking.sparing && judge(member) == EWI_LEFTOVER_READER))
        return EWI_TREE_PRUNE;
    add(&asked, member->pid);
    if (asking.group && member->group == asking.group)
        return EWI_TREE_DESCEND;
    if (asking.session && (member->has_terminal || member->session == asking.session))
        ewi_tree_signal(member, SIGHUP);
    ewi_tree_signal(member, SIGTERM);
    ewi_tree_signal(member, SIGCONT);
    return EWI_TREE_DESCEND;
}

void ewi_members_ask_to_end(pid_t root)
{
    asking.group = root ? asking.root : 0;
    if (root) {
        if (asking.session)
            kill(-root, SIGHUP);
        kill(-root, SIGTERM);
        kill(-root, SIGCONT);
    }
    ewi_members_walk(ask, NULL);
}

void ewi_members_ask_all_but_readers(void)
{
    asking.sparing = true;
    ewi_members_walk(ask, NULL);
}

/* A reader's parent may have been asked and still be there, so this walk prunes nothing. */
static ewi_tree_step ask_if_spared(const ewi_tree_member *member, void *user)
{
    if (has(&spared, member->pid) || has(&spared, member->parent)) {
        add(&spared, member->pid);
        ask(member, user);
    }
    return EWI_TREE_DESCEND;
}

void ewi_members_ask_readers(void)
{
    asking.sparing = false;
    ewi_members_walk(ask_if_spared, NULL);
}

void ewi_members_ask_orphans(void)
{
    ewi_members_walk(ask, NULL);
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
