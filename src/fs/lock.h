/* Locks by which users of this library, in any process, take turns at changing a file.
 *
 * A lock belongs to a name in a directory, so it outlasts the file's replacement and needs no file
 * of its own. The kernel drops it if its holder dies. docs/decisions/file-changes.md has the
 * protocol, which every version of the library must keep to.
 */
#ifndef EWI_FS_LOCK_H
#define EWI_FS_LOCK_H

#include "util/buffer.h"

/* Zeroed, it holds none. It takes one descriptor for each directory. */
typedef struct ewi_locks {
    ewi_buffer held;
} ewi_locks;

/* Locks `name` in the directory `fd`, or with a NULL `name` the open file `fd` itself. It never
 * waits. Returns 0, also where no lock can be had; EAGAIN if another has it; or another errno. */
int ewi_locks_take(ewi_locks *locks, int fd, const char *name);

void ewi_locks_release(ewi_locks *locks);

#endif
