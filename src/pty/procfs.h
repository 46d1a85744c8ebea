/* Looks at processes and threads. None of it costs more on a machine that runs many others. */
#ifndef EWI_PTY_PROCFS_H
#define EWI_PTY_PROCFS_H

#include "keeper/tree.h"
#include "util/buffer.h"

#include <sys/types.h>

enum {
    EWI_PROC_PATH_MAX = 80,
    EWI_PROC_NAME_MAX = 64
};

typedef struct ewi_thread {
    pid_t pid;
    pid_t tid;
} ewi_thread;

/* A list of pid_t. Zeroed is empty. */
typedef struct ewi_pids {
    ewi_buffer storage;
} ewi_pids;

size_t ewi_pids_count(const ewi_pids *pids);
pid_t ewi_pids_at(const ewi_pids *pids, size_t index);
void ewi_pids_free(ewi_pids *pids);

/* The path of `entry` under the thread's directory. */
void ewi_proc_path(char path[EWI_PROC_PATH_MAX], ewi_thread thread, const char *entry);

/* Each of these returns 0 or an errno. */

/* The start of a file, as a string. */
int ewi_proc_peek(ewi_thread thread, const char *entry, char *text, size_t capacity);

/* The same, from the directory of a process that has one thread. */
int ewi_proc_peek_in(int directory, const char *entry, char *text, size_t capacity);

/* All of a file. */
int ewi_proc_read(ewi_thread thread, const char *entry, ewi_buffer *text);

int ewi_proc_memory(ewi_thread thread, unsigned long address, void *data, size_t length);

int ewi_proc_threads(pid_t pid, ewi_pids *tids);

/* Visits the descendants of `keeper`, as ewi_tree_walk does. In a very large range, `visit` may see
 * one of them twice; `restart` runs in between, unless it is NULL. */
int ewi_proc_walk(pid_t keeper, ewi_tree_visit visit, void (*restart)(void *user), void *user);

/* The descendants of `keeper` that are in `group`. After a failure the list may be short. */
int ewi_proc_group(pid_t keeper, pid_t group, ewi_pids *members);

/* Whether an errno from these means only that the process or thread is no longer to be found. */
bool ewi_proc_missing(int error);

#endif
