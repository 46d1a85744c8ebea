/* From a caller's path to one that the kernel takes. Buffers hold PATH_MAX bytes. */
#ifndef EWI_MACHINE_PATH_H
#define EWI_MACHINE_PATH_H

#include "machine/state.h"
#include "util/buffer.h"

#include <limits.h>

/* Makes `path` absolute, by its text alone. `cwd` may be NULL, relative or under "~". */
ew_code ewi_path_join(ew_op *op, const ewi_local *local, const char *cwd, const char *path,
                      char *out);

/* Rewrites an absolute path so that it has no symlink, "." or "..". Without `follow`, a last
 * component that is a symlink stays. What is missing is kept as written. Returns 0 or an errno. */
int ewi_path_canonical(char *path, bool follow);

typedef struct ewi_path_fence {
    bool (*encloses)(const void *user, const char *path); /* and so all beneath that path */
    const void *user;
} ewi_path_fence;

/* The same, but it looks at nothing inside the fence. A path that goes in does not come out again,
 * by a symlink or by "..". */
int ewi_path_canonical_outside(char *path, bool follow, const ewi_path_fence *fence);

/* As ewi_path_canonical with `follow`. It appends the canonical path of each symlink that it goes
 * through to `links`, with its NUL. */
int ewi_path_trace(char *path, ewi_buffer *links);

/* ewi_path_join and ewi_path_canonical, with a failure recorded in `op`. */
ew_code ewi_path_resolve(ew_op *op, const ewi_local *local, const char *cwd, const char *path,
                         bool follow, char *out);

/* Whether its ending ("/", "." or "..") says that the path means a directory. */
bool ewi_path_means_directory(const char *path);

/* Gives a result `path` and its URI in the op's memory, or records that there was none. */
void ewi_path_name_result(ew_op *op, const char *path, const char **path_out, const char **uri_out);

#endif
