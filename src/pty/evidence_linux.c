#include "pty/evidence.h"
#include "pty/procfs.h"
#include "pty/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    DESCRIPTOR_BUDGET = 4096, /* for each thread; past it the answer is unknown */
    EPOLL_DEPTH = 5,          /* the kernel nests no deeper */
    WORD_BITS = sizeof(unsigned long) * CHAR_BIT
};

/* One look at one thread. */
typedef struct probe {
    const ewi_pty *pty;
    ewi_thread thread;
    unsigned budget;
    unsigned depth;
    unsigned trouble; /* EWI_SEEN_UNSURE and its reasons */
} probe;

typedef struct call {
    long number;
    unsigned long args[6];
    unsigned long stack;
} call;

typedef enum file_kind {
    FILE_OTHER,
    FILE_TERMINAL,
    FILE_MAYBE_EPOLL
} file_kind;

int ewi_terminal_has_evidence(void)
{
    return access("/proc/self/syscall", F_OK) == 0;
}

static unsigned trouble_of(int error)
{
    if (error == ENOMEM)
        return EWI_SEEN_UNSURE | EWI_SEEN_NO_MEMORY;
    if (error == EMFILE || error == ENFILE)
        return EWI_SEEN_UNSURE | EWI_SEEN_NO_DESCRIPTOR;
    return error && !ewi_proc_missing(error) ? EWI_SEEN_UNSURE : 0;
}

static bool succeeded(probe *look, int error)
{
    look->trouble |= trouble_of(error);
    return !error;
}

static file_kind kind_of(probe *look, int fd)
{
    if (look->budget == 0) {
        look->trouble |= EWI_SEEN_UNSURE;
        return FILE_OTHER;
    }
    look->budget--;

    char entry[32];
    char path[EWI_PROC_PATH_MAX];
    snprintf(entry, sizeof entry, "fd/%d", fd);
    ewi_proc_path(path, look->thread, entry);

    /* The file may be on a server that does not answer, which must not stop the loop. */
    struct statx file;
    if (!succeeded(look, statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &file) ? errno : 0))
        return FILE_OTHER;
    if (!S_ISCHR(file.stx_mode))
        return S_ISFIFO(file.stx_mode) || S_ISSOCK(file.stx_mode) ? FILE_OTHER : FILE_MAYBE_EPOLL;

    /* For a member of the foreground group, /dev/tty (5, 0) is this terminal. */
    dev_t device = makedev(file.stx_rdev_major, file.stx_rdev_minor);
    bool is_slave = device == look->pty->device &&
                    makedev(file.stx_dev_major, file.stx_dev_minor) == look->pty->filesystem;
    return is_slave || device == makedev(5, 0) ? FILE_TERMINAL : FILE_OTHER;
}

static bool epoll_has_terminal(probe *look, int fd);

static bool leads_to_terminal(probe *look, int fd)
{
    file_kind kind = kind_of(look, fd);
    return kind == FILE_TERMINAL || (kind == FILE_MAYBE_EPOLL && epoll_has_terminal(look, fd));
}

/* Its fdinfo has a line for each member: "tfd: 5 events: 19 data: ...". */
static bool epoll_has_terminal(probe *look, int fd)
{
    if (look->depth == EPOLL_DEPTH)
        return false;
    char entry[32];
    snprintf(entry, sizeof entry, "fdinfo/%d", fd);
    ewi_buffer text = {0};
    char *at = succeeded(look, ewi_proc_read(look->thread, entry, &text)) ? text.data : NULL;

    bool found = false;
    look->depth++;
    while (!found && at && (at = strstr(at, "\ntfd:"))) {
        int member = (int)strtol(at + strlen("\ntfd:"), &at, 10);
        at = strstr(at, "events:");
        if (at && (strtoul(at + strlen("events:"), &at, 16) & (EPOLLIN | EPOLLRDNORM)))
            found = leads_to_terminal(look, member);
    }
    look->depth--;
    ewi_buffer_free(&text);
    return found;
}

static size_t within_budget(probe *look, unsigned long count)
{
    if ((unsigned)count <= DESCRIPTOR_BUDGET)
        return (unsigned)count;
    look->trouble |= EWI_SEEN_UNSURE;
    return DESCRIPTOR_BUDGET;
}

static bool poll_has_terminal(probe *look, const call *blocked)
{
    struct pollfd entries[128];
    const size_t batch = sizeof entries / sizeof entries[0];
    size_t count = within_budget(look, blocked->args[1]);
    for (size_t first = 0; first < count; first += batch) {
        size_t some = count - first < batch ? count - first : batch;
        if (!succeeded(look,
                       ewi_proc_memory(look->thread, blocked->args[0] + first * sizeof entries[0],
                                       entries, some * sizeof entries[0])))
            return false;
        for (size_t i = 0; i < some; i++) {
            if (entries[i].fd >= 0 && (entries[i].events & (POLLIN | POLLRDNORM)) &&
                leads_to_terminal(look, entries[i].fd))
                return true;
        }
    }
    return false;
}

static bool select_has_terminal(probe *look, const call *blocked)
{
    unsigned long readable[DESCRIPTOR_BUDGET / WORD_BITS];
    size_t count = within_budget(look, blocked->args[0]);
    size_t words = (count + WORD_BITS - 1) / WORD_BITS;
    if (count == 0 || blocked->args[1] == 0 ||
        !succeeded(look, ewi_proc_memory(look->thread, blocked->args[1], readable,
                                         words * sizeof readable[0])))
        return false;
    for (size_t fd = 0; fd < count; fd++) {
        if ((readable[fd / WORD_BITS] >> fd % WORD_BITS & 1) && leads_to_terminal(look, (int)fd))
            return true;
    }
    return false;
}

/* A poll or a sleep that was stopped and continued shows as restart_syscall, with its arguments
 * intact. Only the kernel function that it waits in tells which it is. */
static bool restarted_poll_has_terminal(probe *look, const call *blocked)
{
    char function[64];
    if (ewi_proc_peek(look->thread, "wchan", function, sizeof function) != 0 ||
        strcmp(function, "0") == 0)
        look->trouble |= EWI_SEEN_UNSURE;
    return strstr(function, "poll") && poll_has_terminal(look, blocked);
}

/* aarch64 has only the newer of each pair of calls, and old headers lack the newest. */
static bool polls_terminal(probe *look, const call *blocked)
{
    switch (blocked->number) {
#ifdef SYS_poll
    case SYS_poll:
#endif
    case SYS_ppoll:
        return poll_has_terminal(look, blocked);
#ifdef SYS_select
    case SYS_select:
#endif
    case SYS_pselect6:
        return select_has_terminal(look, blocked);
#ifdef SYS_epoll_wait
    case SYS_epoll_wait:
#endif
#ifdef SYS_epoll_pwait2
    case SYS_epoll_pwait2:
#endif
    case SYS_epoll_pwait:
        return epoll_has_terminal(look, (int)blocked->args[0]);
    case SYS_restart_syscall:
        return restarted_poll_has_terminal(look, blocked);
#ifdef SYS_io_uring_enter
    case SYS_io_uring_enter:
        look->trouble |= EWI_SEEN_UNSURE;
        return false;
#endif
    default:
        return false;
    }
}

static bool reads_terminal(probe *look, const call *blocked)
{
    switch (blocked->number) {
    case SYS_read:
    case SYS_readv:
    case SYS_preadv2:
    case SYS_splice:
        return kind_of(look, (int)blocked->args[0]) == FILE_TERMINAL;
    case SYS_sendfile:
        return kind_of(look, (int)blocked->args[1]) == FILE_TERMINAL;
    default:
        return false;
    }
}

/* The file says "running", or -1 outside any call, or the number, six arguments and the stack. */
static bool parse_call(char *text, call *blocked)
{
    char *at;
    blocked->number = strtol(text, &at, 10);
    if (at == text || blocked->number < 0)
        return false;
    for (size_t i = 0; i < 6; i++)
        blocked->args[i] = strtoul(at, &at, 16);
    blocked->stack = strtoul(at, NULL, 16);
    return true;
}

/* A thread that is stopped, or woken but not yet running, still shows its last call. */
static bool sleeps(probe *look)
{
    char text[EWI_PROC_NAME_MAX + 32];
    if (!succeeded(look, ewi_proc_peek(look->thread, "stat", text, sizeof text)))
        return false;
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") S", 3) == 0;
}

static unsigned sleeper_evidence(probe *look, const ewi_tree_member *member)
{
    char text[256];
    int error = member ? ewi_proc_peek_in(member->directory, "syscall", text, sizeof text)
                       : ewi_proc_peek(look->thread, "syscall", text, sizeof text);
    if (error == EACCES || error == EPERM)
        return sleeps(look) ? EWI_SEEN_OPAQUE : 0; /* a thread that has just exited refuses too */
    if (error == ENOENT && !ewi_terminal_has_evidence())
        return EWI_SEEN_OPAQUE;

    call blocked;
    if (!succeeded(look, error) || !parse_call(text, &blocked))
        return 0;
    if (blocked.stack <= UINT32_MAX)
        return EWI_SEEN_OPAQUE; /* a 32-bit program numbers its calls differently */
    if (reads_terminal(look, &blocked))
        return EWI_SEEN_READ;
    return polls_terminal(look, &blocked) ? EWI_SEEN_POLL : 0;
}

/* `member` is NULL, or the process whose only thread this is, with its state just read. */
static unsigned thread_evidence(const ewi_pty *pty, ewi_thread thread,
                                const ewi_tree_member *member)
{
    probe look = {.pty = pty, .thread = thread, .budget = DESCRIPTOR_BUDGET};
    bool asleep = member ? member->state == 'S' : sleeps(&look);
    unsigned seen = asleep ? sleeper_evidence(&look, member) : 0;
    return seen | look.trouble;
}

static unsigned process_evidence(const ewi_pty *pty, pid_t pid)
{
    ewi_pids tids = {0};
    int error = ewi_proc_threads(pid, &tids);
    unsigned seen = trouble_of(error);
    if ((error == ENOENT || error == EPERM) && kill(pid, 0) != 0 && errno == EPERM)
        seen = EWI_SEEN_OPAQUE; /* /proc is mounted with hidepid */
    for (size_t i = 0; i < ewi_pids_count(&tids) && !(seen & EWI_SEEN_READ); i++)
        seen |= thread_evidence(pty, (ewi_thread){pid, ewi_pids_at(&tids, i)}, NULL);
    ewi_pids_free(&tids);
    return seen;
}

typedef struct gathering {
    const ewi_pty *pty;
    pid_t group;
    unsigned seen;
    pid_t waiter;
    bool met_leader;
} gathering;

static void add_evidence(gathering *self, pid_t pid, unsigned seen)
{
    self->seen |= seen;
    if (seen & (EWI_SEEN_READ | EWI_SEEN_POLL))
        self->waiter = pid;
}

static ewi_tree_step look_at_member(const ewi_tree_member *member, void *user)
{
    gathering *self = user;
    pid_t pid = member->pid;
    if (member->group == self->group && !(self->seen & EWI_SEEN_READ)) {
        self->met_leader |= pid == self->group;
        add_evidence(self, pid,
                     member->threads == 1
                         ? thread_evidence(self->pty, (ewi_thread){pid, pid}, member)
                         : process_evidence(self->pty, pid));
    }
    return self->seen & EWI_SEEN_READ ? EWI_TREE_STOP : EWI_TREE_DESCEND;
}

unsigned ewi_evidence_gather(const ewi_pty *pty, pid_t keeper, pid_t group, pid_t *waiter)
{
    gathering self = {.pty = pty, .group = group};
    int error = ewi_proc_walk(keeper, look_at_member, NULL, &self);
    /* The leader can be looked at even where /proc hides it from the walk. */
    if (!self.met_leader && !(self.seen & EWI_SEEN_READ) && getpgid(group) == group)
        add_evidence(&self, group, process_evidence(pty, group));
    if (waiter)
        *waiter = self.waiter;
    return error ? self.seen | EWI_SEEN_UNSURE | trouble_of(error) : self.seen;
}
