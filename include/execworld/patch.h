/* Applying a patch: a unified diff, or the form that starts with "*** Begin Patch". */
#ifndef EXECWORLD_PATCH_H
#define EXECWORLD_PATCH_H

#include <execworld/change_set.h>

/* The fields that ew_apply_args also has mean the same here. */
typedef struct ew_patch_args {
    uint32_t size;
    uint32_t dry_run;
    const char *text; /* the patch, of at most 64 MiB, or ... */
    const void *data; /* ... the same with a length */
    size_t length;
    const char *cwd;
    const ew_policy *policy;
    const char *encoding; /* of the files, where the patch is UTF-8 and they are not */
    const char *if_version;
    uint64_t max_bytes;
    uint64_t max_undo_bytes;
    uint64_t max_diff_bytes;
    uint32_t undo_mode; /* ew_undo_mode */
    uint32_t no_diff;
    uint32_t no_sync;
    uint32_t reverse; /* take the patch back */
    /* Leading components to drop from each name in a unified diff, or EW_NONE. By default one is
     * dropped where it is a prefix, as "a/" and "b/" are. */
    int32_t strip;
    uint32_t binary; /* match and write exact bytes, whatever the files hold */
} ew_patch_args;

/* Turns the patch into a change set, and applies that with ew_fs_apply. A patch that cannot be read
 * is EW_INVALID, with the number of the line; a binary one is EW_UNSUPPORTED, with the file's name.
 * Result: ew_op_applied. */
EW_API ew_op *ew_patch(ew_world *world, const ew_patch_args *args, ew_cancel *cancel);

#endif
