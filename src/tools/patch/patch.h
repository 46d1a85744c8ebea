/* A patch of either form, once it is read. */
#ifndef EWI_TOOLS_PATCH_PATCH_H
#define EWI_TOOLS_PATCH_PATCH_H

#include "util/buffer.h"

#include <execworld/patch.h>
#include <execworld/provider.h>

enum {
    EWI_PATCH_MAX = 64 * 1024 * 1024,
    EWI_OLD = 0,
    EWI_NEW = 1
};

typedef struct ewi_patch_hunk {
    char *body; /* as ew_hunk.data */
    size_t length;
    uint64_t lines[2];   /* as ew_hunk.line, in the old file and in the new */
    const char *anchors; /* strings, end to end */
    size_t anchor_count;
    bool at_end;
} ewi_patch_hunk;

typedef struct ewi_patch_file {
    const char *names[2]; /* NULL where there is no such file; a rename or a copy if they differ */
    uint32_t modes[2];    /* git's, or 0 */
    size_t line;          /* of its header in the patch */
    size_t first_hunk;
    size_t hunk_count;
    size_t commit; /* the files of one commit change at once, and commits one after the other */
    bool unified;
    bool copy;
    bool empty; /* it is known to have no lines */
} ewi_patch_file;

/* Zeroed, it can be freed. */
typedef struct ewi_patch {
    ewi_buffer files; /* ewi_patch_file */
    ewi_buffer hunks; /* ewi_patch_hunk */
    ewi_buffer pool;  /* what they point to; it never moves */
    ew_code code;     /* of the first failure */
    char message[512];
} ewi_patch;

/* `strip` is as in ew_patch_args. Returns `patch->code`. */
ew_code ewi_patch_parse(ewi_patch *patch, const char *text, size_t length, int32_t strip);
ew_code ewi_patch_reverse(ewi_patch *patch);
void ewi_patch_free(ewi_patch *patch);

/* Records a failure at a line of the patch, or with 0 at none. Returns false. */
bool ewi_patch_fail(ewi_patch *patch, ew_code code, size_t line, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* The change set, in the memory of `op` and of the patch; or NULL, with the failure recorded. */
const ew_file_change *const *ewi_patch_changes(ew_op *op, const ewi_patch *patch);

static inline ewi_patch_file *ewi_patch_files(const ewi_patch *patch, size_t *count)
{
    *count = patch->files.length / sizeof(ewi_patch_file);
    return (ewi_patch_file *)(void *)patch->files.data;
}

static inline ewi_patch_hunk *ewi_patch_hunk_of(const ewi_patch *patch, const ewi_patch_file *file,
                                                size_t index)
{
    return (ewi_patch_hunk *)(void *)patch->hunks.data + file->first_hunk + index;
}

#endif
