/* Where a change happens: an open directory and a name in it.
 *
 * Under a confining policy the directory is reached from a writable root without following a link.
 * Changes then use only *at calls that do not follow `name`, so nothing that is swapped in after
 * the policy was checked can lead them elsewhere.
 */
#ifndef EWI_FS_PLACE_H
#define EWI_FS_PLACE_H

#include "fs/job.h"
#include "machine/path.h"

#include <sys/stat.h>

#define EWI_IN_PLACE_HINT "write it in place instead (in_place, or --in-place)"

typedef struct ewi_place {
    /* Set by the caller. */
    const char *label; /* the path as given */
    const char *cwd;
    const ew_policy *policy;
    bool follow;       /* a symlink at the end means its target */
    bool make_parents; /* else a missing parent leaves `dir` at -1 */
    bool sync_parents;

    /* Set by ewi_place_open. */
    char *path; /* canonical */
    const char *name;
    int dir; /* O_PATH */
    bool confined;
    bool is_root; /* "/" or a writable root; `name` is "." if that is a directory */
    bool exists;
    struct stat status;
} ewi_place;

/* The canonical path that ewi_place_open would take, unless it is hidden. */
ew_code ewi_place_resolve(const ewi_place *place, ewi_job *job, char path[PATH_MAX]);

/* Resolves the path, checks the policy and takes the file's turn, also among processes. Anything
 * but EW_OK means return: a failure is recorded, or the job must wait. Close the place whatever
 * this returns. */
ew_code ewi_place_open(ewi_place *place, ewi_job *job);

/* For a change in place: also locks the file itself, which other processes may know by other names.
 * Returns as ewi_place_open does. */
ew_code ewi_place_lock_file(ewi_place *place, ewi_job *job);

/* Also takes a place that was never opened. */
void ewi_place_close(ewi_place *place);

/* Records EW_NOT_FOUND unless it exists. */
ew_code ewi_place_require(const ewi_place *place, ew_op *op);

/* Records a failure for a root, ".", "..", "~" and "file/": none can be removed or moved. */
ew_code ewi_place_require_movable(const ewi_place *place, ew_op *op);

/* Whether the two are different names of one file. */
bool ewi_place_is_hard_link(const ewi_place *place, const ewi_place *other);

/* Opens the regular file that is there. Returns -1 with errno set, to ESTALE if another file has
 * taken its place. */
int ewi_place_open_file(const ewi_place *place, int access_mode);

/* Records `error` from opening or reading that file, as EW_STALE_VERSION if it has gone. */
ew_code ewi_place_unreadable(const ewi_place *place, ew_op *op, int error);

/* Opens a directory so that it can be synced. EACCES means that it cannot be. */
int ewi_directory_open(int dir);

/* Syncs one, if it can be. Returns 0 or an errno. */
int ewi_directory_sync(int dir);

/* Renames unless `to` exists. Returns 0 or an errno. */
int ewi_rename_exclusive(int from_dir, const char *from, int to_dir, const char *to);

#endif
