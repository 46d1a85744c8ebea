#include "keeper/tree.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Fields of /proc/<pid>/stat, numbered as in proc(5). */
enum {
    FIELD_PARENT = 4,
    FIELD_GROUP = 5,
    FIELD_SESSION = 6,
    FIELD_TERMINAL = 7,
    FIELD_USER_TIME = 14,
    FIELD_SYSTEM_TIME = 15,
    FIELD_THREADS = 20,
    FIELD_STARTED = 22
};

typedef struct walk {
    ewi_tree_slot *slots;
    size_t capacity;
    size_t queued;  /* slots before this one are members */
    size_t scanned; /* without children files, slots up to this one are the other processes */
    int error;
} walk;

/* A process that has gone meanwhile, or that /proc hides, is no failure. */
static void note(int *first, int error)
{
    if (!*first && error != ENOENT && error != ESRCH && error != EACCES && error != EPERM)
        *first = error;
}

static int parse_stat(char *line, ewi_tree_member *member)
{
    char *name = strchr(line, '(');
    char *at = strrchr(line, ')'); /* the name may hold anything, brackets too */
    if (!name || !at || at < name || strlen(at) < 4)
        return EIO;
    *at = '\0';
    snprintf(member->name, sizeof member->name, "%s", name + 1);
    member->state = at[2];
    at += 3;
    long long fields[FIELD_STARTED + 1];
    for (int field = FIELD_PARENT; field <= FIELD_STARTED; field++)
        fields[field] = strtoll(at, &at, 10);
    member->parent = (pid_t)fields[FIELD_PARENT];
    member->group = (pid_t)fields[FIELD_GROUP];
    member->session = (pid_t)fields[FIELD_SESSION];
    member->has_terminal = fields[FIELD_TERMINAL] != 0;
    member->threads = (unsigned)fields[FIELD_THREADS];
    member->started = (uint64_t)fields[FIELD_STARTED];
    member->cpu_ticks = (uint64_t)(fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME]);
    return 0;
}

static int read_stat(ewi_tree_member *member)
{
    int fd = openat(member->directory, "stat", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    char line[1024];
    ssize_t length = read(fd, line, sizeof line - 1);
    int error = length < 0 ? errno : 0;
    close(fd);
    if (error)
        return error;
    line[length] = '\0';
    return parse_stat(line, member);
}

static int open_directory(pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* The directory comes first and the facts through it, so both are of the same process. */
static int open_member(pid_t pid, ewi_tree_member *member)
{
    *member = (ewi_tree_member){.pid = pid, .directory = open_directory(pid)};
    if (member->directory < 0)
        return errno;
    int error = read_stat(member);
    if (error)
        close(member->directory);
    return error;
}

static bool is_live(const ewi_tree_member *member)
{
    return (member->state != 'Z' && member->state != 'X') || member->threads > 1;
}

/* Calls `each` for the entries of a directory that are numbers, until it returns false. */
static int each_number(int at, const char *path, bool (*each)(pid_t number, void *user), void *user)
{
    int fd = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    _Alignas(struct dirent64) char entries[4096];
    bool more = true;
    long length = 0;
    while (more && (length = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0) {
        for (long offset = 0; more && offset < length;) {
            const struct dirent64 *entry = (const void *)(entries + offset);
            pid_t number = (pid_t)strtol(entry->d_name, NULL, 10);
            more = number <= 0 || each(number, user);
            offset += entry->d_reclen;
        }
    }
    int error = length < 0 ? errno : 0;
    close(fd);
    return error;
}

typedef struct scan {
    ewi_tree_visit visit;
    void *user;
    int error;
} scan;

static bool scan_process(pid_t pid, void *user)
{
    scan *self = user;
    ewi_tree_member member;
    int error = open_member(pid, &member);
    note(&self->error, error);
    if (error)
        return true;
    bool more = !is_live(&member) || self->visit(&member, self->user) != EWI_TREE_STOP;
    close(member.directory);
    return more;
}

int ewi_tree_scan(ewi_tree_visit visit, void *user)
{
    scan self = {.visit = visit, .user = user};
    int error = each_number(AT_FDCWD, "/proc", scan_process, &self);
    return error ? error : self.error;
}

static void add_slot(walk *self, size_t *count, pid_t pid, pid_t parent)
{
    if (*count < self->capacity)
        self->slots[(*count)++] = (ewi_tree_slot){pid, parent};
    else
        note(&self->error, E2BIG);
}

static int queue_children_of_thread(walk *self, const ewi_tree_member *member, pid_t thread)
{
    char text[2048];
    snprintf(text, sizeof text, "task/%d/children", thread);
    int fd = openat(member->directory, text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    pid_t child = 0;
    ssize_t length;
    while ((length = read(fd, text, sizeof text)) > 0) {
        for (ssize_t i = 0; i < length; i++) {
            if (text[i] != ' ') {
                child = child * 10 + (text[i] - '0');
                continue;
            }
            add_slot(self, &self->queued, child, member->pid);
            child = 0;
        }
    }
    close(fd);
    return 0;
}

typedef struct parent {
    walk *walk;
    const ewi_tree_member *member;
} parent;

static bool queue_thread(pid_t thread, void *user)
{
    parent *self = user;
    note(&self->walk->error, queue_children_of_thread(self->walk, self->member, thread));
    return true;
}

static ewi_tree_step remember_process(const ewi_tree_member *member, void *user)
{
    walk *self = user;
    add_slot(self, &self->scanned, member->pid, member->parent);
    return EWI_TREE_DESCEND;
}

static void queue_scanned_children(walk *self, pid_t pid)
{
    for (size_t i = self->queued; i < self->scanned; i++) {
        ewi_tree_slot slot = self->slots[i];
        if (slot.parent != pid)
            continue;
        self->slots[i] = self->slots[self->queued];
        self->slots[self->queued++] = slot;
    }
}

static int queue_children(walk *self, const ewi_tree_member *member)
{
    if (self->scanned) {
        queue_scanned_children(self, member->pid);
        return 0;
    }
    if (member->threads == 1)
        return queue_children_of_thread(self, member, member->pid);
    return each_number(member->directory, "task", queue_thread, &(parent){self, member});
}

static int queue_top(walk *self, pid_t top)
{
    ewi_tree_member member = {.pid = top, .directory = open_directory(top)};
    if (member.directory < 0)
        return errno;
    /* Of the top only the threads count, and for one the links of `task` tell that more cheaply. */
    struct stat tasks;
    member.threads = fstatat(member.directory, "task", &tasks, 0) == 0 && tasks.st_nlink == 3;
    int error = member.threads ? 0 : read_stat(&member);
    if (!error)
        error = queue_children(self, &member);
    close(member.directory);
    if (error != ENOENT)
        return error;
    /* A kernel built without CONFIG_PROC_CHILDREN. */
    error = ewi_tree_scan(remember_process, self);
    queue_scanned_children(self, top);
    return error;
}

int ewi_tree_walk(pid_t top, ewi_tree_slot *slots, size_t capacity, ewi_tree_visit visit,
                  void *user)
{
    walk self = {.slots = slots, .capacity = capacity};
    note(&self.error, queue_top(&self, top));
    ewi_tree_step step = EWI_TREE_DESCEND;
    for (size_t next = 0; next < self.queued && step != EWI_TREE_STOP; next++) {
        ewi_tree_member member;
        int error = open_member(slots[next].pid, &member);
        note(&self.error, error);
        if (error)
            continue;
        /* With any other parent, the pid may have passed to a stranger since it was listed. */
        if ((member.parent == slots[next].parent || member.parent == top) && is_live(&member)) {
            size_t before = self.queued;
            note(&self.error, queue_children(&self, &member));
            step = visit(&member, user);
            if (step == EWI_TREE_PRUNE)
                self.queued = before;
        }
        close(member.directory);
    }
    return self.error;
}

int ewi_tree_signal(const ewi_tree_member *member, int signal)
{
    if (syscall(SYS_pidfd_send_signal, member->directory, signal, NULL, 0) == 0)
        return 0;
    if (errno == ESRCH)
        return ESRCH;
    /* gVisor and some seccomp profiles lack that call. While the directory can be read the pid is
     * still this process's, and to be reused by the next call, all pids would have to go round. */
    ewi_tree_member now = *member;
    int error = read_stat(&now);
    if (error == ENOENT || error == ESRCH || (!error && now.started != member->started))
        return ESRCH;
    return kill(member->pid, signal) < 0 ? errno : 0;
}
