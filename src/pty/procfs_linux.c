#include "pty/procfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t ewi_pids_count(const ewi_pids *pids)
{
    return pids->storage.length / sizeof(pid_t);
}

pid_t ewi_pids_at(const ewi_pids *pids, size_t index)
{
    pid_t pid;
    memcpy(&pid, pids->storage.data + index * sizeof pid, sizeof pid);
    return pid;
}

void ewi_pids_free(ewi_pids *pids)
{
    ewi_buffer_free(&pids->storage);
}

static int add_pid(ewi_pids *pids, pid_t pid)
{
    return ewi_buffer_append(&pids->storage, &pid, sizeof pid) ? 0 : ENOMEM;
}

bool ewi_proc_missing(int error)
{
    return error == ENOENT || error == ESRCH;
}

void ewi_proc_path(char path[EWI_PROC_PATH_MAX], ewi_thread thread, const char *entry)
{
    snprintf(path, EWI_PROC_PATH_MAX, "/proc/%d/task/%d/%s", thread.pid, thread.tid, entry);
}

static int open_entry(ewi_thread thread, const char *entry)
{
    char path[EWI_PROC_PATH_MAX];
    ewi_proc_path(path, thread, entry);
    return open(path, O_RDONLY | O_CLOEXEC);
}

int ewi_proc_peek_in(int directory, const char *entry, char *text, size_t capacity)
{
    text[0] = '\0';
    int fd = openat(directory, entry, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    ssize_t length = read(fd, text, capacity - 1);
    int error = length < 0 ? errno : 0;
    close(fd);
    text[length < 0 ? 0 : length] = '\0';
    return error;
}

int ewi_proc_peek(ewi_thread thread, const char *entry, char *text, size_t capacity)
{
    char path[EWI_PROC_PATH_MAX];
    ewi_proc_path(path, thread, entry);
    return ewi_proc_peek_in(AT_FDCWD, path, text, capacity);
}

int ewi_proc_read(ewi_thread thread, const char *entry, ewi_buffer *text)
{
    int fd = open_entry(thread, entry);
    if (fd < 0)
        return errno;
    char piece[4096];
    ssize_t length;
    int error = 0;
    while (!error && (length = read(fd, piece, sizeof piece)) != 0) {
        if (length < 0)
            error = errno;
        else if (!ewi_buffer_append(text, piece, (size_t)length))
            error = ENOMEM;
    }
    close(fd);
    return error;
}

int ewi_proc_memory(ewi_thread thread, unsigned long address, void *data, size_t length)
{
    int fd = open_entry(thread, "mem");
    if (fd < 0)
        return errno;
    bool whole = pread(fd, data, length, (off_t)address) == (ssize_t)length;
    close(fd);
    return whole ? 0 : EFAULT;
}

int ewi_proc_threads(pid_t pid, ewi_pids *tids)
{
    char path[EWI_PROC_PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/task", pid);

    /* The directory has two links and one for each thread, so most need not be listed. */
    struct stat tasks;
    if (stat(path, &tasks) != 0)
        return errno;
    if (tasks.st_nlink == 3)
        return add_pid(tids, pid);

    DIR *directory = opendir(path);
    if (!directory)
        return errno;
    int error = 0;
    for (const struct dirent *entry; !error && (entry = readdir(directory));) {
        if (entry->d_name[0] != '.')
            error = add_pid(tids, (pid_t)strtol(entry->d_name, NULL, 10));
    }
    closedir(directory);
    return error;
}

int ewi_proc_walk(pid_t keeper, ewi_tree_visit visit, void (*restart)(void *user), void *user)
{
    ewi_tree_slot few[256];
    int error = ewi_tree_walk(keeper, few, sizeof few / sizeof few[0], visit, user);
    if (error != E2BIG)
        return error;
    if (restart)
        restart(user);
    ewi_tree_slot *many = malloc(EWI_TREE_MAX * sizeof *many);
    error = many ? ewi_tree_walk(keeper, many, EWI_TREE_MAX, visit, user) : ENOMEM;
    free(many);
    return error;
}

typedef struct search {
    pid_t group;
    ewi_pids *members;
    int error;
} search;

static ewi_tree_step note_member(const ewi_tree_member *member, void *user)
{
    search *self = user;
    if (member->group == self->group)
        self->error = add_pid(self->members, member->pid);
    return self->error ? EWI_TREE_STOP : EWI_TREE_DESCEND;
}

static void forget_members(void *user)
{
    ewi_pids_free(((search *)user)->members);
}

int ewi_proc_group(pid_t keeper, pid_t group, ewi_pids *members)
{
    search self = {.group = group, .members = members};
    int error = ewi_proc_walk(keeper, note_member, forget_members, &self);
    return error ? error : self.error;
}
