/* The calls on files and pipes that POSIX lacks. A port supplies these in a folder beside linux/.
 * Like system calls, they fail with -1 and errno. */
#ifndef EWI_MACHINE_SYSTEM_H
#define EWI_MACHINE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>
#include <sys/types.h>

/* A descriptor that only stands for a file, in fstat and as the start of other paths. Opening it
 * takes no permission on the file itself. `flags` may hold O_DIRECTORY and O_NOFOLLOW. */
int ewi_open_reference(int dir, const char *path, int flags);

/* The flag that makes another function that takes open flags give such a descriptor. */
extern const int ewi_reference_flag;

/* Connects a Unix socket to the one that such a descriptor stands for. */
int ewi_connect_reference(int socket, int reference);

/* A new file in `dir` that has no name. EOPNOTSUPP where there can be no such file. */
int ewi_open_nameless(int dir, mode_t mode);

/* Gives an open file a name, or a further one. */
int ewi_link_descriptor(int fd, int dir, const char *name);
bool ewi_can_link_descriptors(void);

/* As renameat, but EEXIST if `to` exists. EINVAL where the filesystem cannot promise that. */
int ewi_rename_no_replace(int from_dir, const char *from, int to_dir, const char *to);

/* As fstatat, but it mounts nothing on demand. */
int ewi_stat_entry(int dir, const char *name, struct stat *status, int flags);

/* 1 if a filesystem is mounted on this directory, and 0 if not. */
int ewi_is_mount_point(int dir);

/* Takes the space for `size` bytes, and leaves the file's length as it is. */
int ewi_reserve_space(int fd, off_t size);

/* These three only make things faster, so they cannot fail. */
void ewi_start_writeback(int fd, off_t from, off_t length);
void ewi_widen_pipe(int fd, int capacity);
void ewi_prefer_huge_pages(void *memory, size_t length);

#endif
