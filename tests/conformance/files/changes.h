/* Shorthand for change sets. */
#ifndef EWT_FILES_CHANGES_H
#define EWT_FILES_CHANGES_H

#include "calls.h"

#define CHANGE(kind, name, ...)                                                                    \
    EW_ARGS(ew_file_change, .action = EW_ACTION_##kind, .path = name, __VA_ARGS__)
#define CHANGES(...) ((const ew_file_change *const[]){__VA_ARGS__, NULL})
#define REPLACING(old, new)                                                                        \
    .replacements = ((const ew_replacement *const[]){                                              \
        EW_ARGS(ew_replacement, .old_text = (old), .new_text = (new)), NULL})
#define HUNK(body, ...) EW_ARGS(ew_hunk, .data = (body), .length = strlen(body), __VA_ARGS__)
#define HUNKS(...) .hunks = ((const ew_hunk *const[]){__VA_ARGS__, NULL})

#define FS_APPLY(t, ...) FS_CALL(t, ew_fs_apply, ew_apply_args, .no_sync = 1, __VA_ARGS__)
#define APPLY(t, ...) FS_APPLY(t, .changes = CHANGES(__VA_ARGS__))
#define APPLIED(t, op) ew_op_applied(ewt_ok(t, op))

/* Every name beneath the scratch directory, with its type, mode, target and checksum. */
static inline const char *ewt_tree(ewt *t)
{
    return ewt_sh(t, "%s",
                  "find . -name .git -prune -o -exec stat -c '%N %A' {} + | sort; "
                  "find . -name .git -prune -o -type f -exec cksum {} + | sort");
}

#endif
