/* Copying a tree, for copy_tree and for a rename between mounts.
 *
 * Whatever is new in a directory that already exists is made whole under a draft's name, and then
 * renamed. So a copy to a new place appears in one step, and a merge replaces file by file. */
#ifndef EWI_FS_COPY_TREE_H
#define EWI_FS_COPY_TREE_H

#include "fs/copy/entry.h"
#include "fs/place.h"
#include "sandbox/sandbox.h"

typedef struct ewi_tree_copy {
    ew_op *op;
    const ewi_rules *rules;
    ewi_name_at from;
    const char *from_path; /* canonical */
    const char *from_label;
    const ewi_place *to;
    bool no_replace;
    bool no_sync;

    /* For a move, which never merges: has the last word before the copy is put in place. */
    ew_code (*approve)(const struct ewi_tree_copy *copy);

    /* What was copied. */
    uint64_t entries;
    uint64_t bytes;
    uint64_t digest; /* the sum of ewi_copy_digest over the entries, from before each was read */
} ewi_tree_copy;

/* A failure is recorded, with the effect EW_EFFECT_PARTIAL if anything was put in place. */
ew_code ewi_copy_tree(ewi_tree_copy *copy);

uint64_t ewi_copy_digest(const struct stat *status);

/* ---- methods.c ---- */

/* Does what rename has refused with EXDEV. Both places are open. */
void ewi_move_across(ewi_job *job, const ewi_place *from, const ewi_place *to, bool no_replace);

#endif
