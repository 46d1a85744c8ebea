/* Writing a unified diff, in git's form. */
#ifndef EWI_FS_CHANGE_DIFF_H
#define EWI_FS_CHANGE_DIFF_H

#include "util/buffer.h"

#include <execworld/provider.h>

#include <sys/types.h>

enum {
    EWI_DIFF_DEFAULT_MAX = 16 * 1024 * 1024
};

/* A file or a symlink, before or after. */
typedef struct ewi_diff_side {
    const char *name;
    mode_t mode;      /* with its type; 0 if there is no such file */
    const char *data; /* NULL if that is not known */
    size_t length;
} ewi_diff_side;

/* Set `op` and `max_bytes`, and zero the rest. */
typedef struct ewi_diff {
    ew_op *op;
    uint64_t max_bytes;
    ewi_buffer text;
    bool too_large; /* `text` is given up, but lines are still counted */
    bool no_memory;

    /* Of the latest file. */
    uint64_t lines[2]; /* removed, and added */
    bool binary;
} ewi_diff;

/* Adds one file, unless git would see no difference. With `same_content`, that is not looked at.
 * With `raw`, even what is not text is shown as lines. */
ew_code ewi_diff_add(ewi_diff *diff, const ewi_diff_side sides[2], bool same_content, bool raw);

/* Gives the text to the op, and returns it; or NULL if it is too large, or a failure is recorded.
 */
const char *ewi_diff_take(ewi_diff *diff, size_t *length);

/* For diff.c, from diff_hunks.c. */
void ewi_diff_put(ewi_diff *diff, const char *data, size_t length);
ew_code ewi_diff_hunks(ewi_diff *diff, const ewi_diff_side sides[2]);

#endif
