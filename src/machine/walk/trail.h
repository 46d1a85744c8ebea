/* One thread's way down a tree: the path, and descriptors for the last few directories on it.
 *
 * A directory is opened only when it is asked for, by name from the one above. Past the descriptors
 * that are kept, the way back is "..", which is trusted only if it leads to the directory that was
 * left; if not, the way is opened again from the top. So any depth takes a few descriptors. */
#ifndef EWI_MACHINE_WALK_TRAIL_H
#define EWI_MACHINE_WALK_TRAIL_H

#include "util/buffer.h"

#include <errno.h>

typedef struct ewi_trail {
    ewi_buffer path; /* of the last directory, and "" for the root of all */
    size_t depth;
    ewi_buffer levels;
    size_t first_open; /* the levels from here to `last_open` have descriptors, and so has 0 */
    size_t last_open;
} ewi_trail;

/* Whether an error says that the process is short of something, and nothing about one file. */
static inline bool ewi_walk_is_fatal(int error)
{
    return error == ENOMEM || error == EMFILE || error == ENFILE || error == ECANCELED;
}

/* Starts at the directory `dir`, which stays the caller's. Close the trail whatever this returns.
 * False when out of memory, here and below. */
bool ewi_trail_start(ewi_trail *trail, int dir, const char *path);

/* Also takes a zeroed trail. */
void ewi_trail_close(ewi_trail *trail);

/* Goes down to `name`, which may be a symlink only with `follow`. */
bool ewi_trail_push(ewi_trail *trail, const char *name, bool follow);
void ewi_trail_pop(ewi_trail *trail);

/* The last directory, open for reading, until the next push or pop. -1 with errno set. */
int ewi_trail_dir(ewi_trail *trail);

/* Puts a slash and `name` after `path.length` bytes of the path, without changing that length, and
 * returns the length of the whole; or 0 when out of memory. */
size_t ewi_trail_name(ewi_trail *trail, const char *name, size_t length);

#endif
