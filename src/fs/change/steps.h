/* The single steps of a commit. None writes content, and each can be taken back. */
#ifndef EWI_FS_CHANGE_STEPS_H
#define EWI_FS_CHANGE_STEPS_H

#include "fs/change/set.h"

typedef enum ewi_step_kind {
    EWI_STEP_SET_ASIDE, /* a file or link that goes */
    EWI_STEP_RMDIR,
    EWI_STEP_MKDIR,
    EWI_STEP_INSTALL, /* a draft, at a vacant path */
    EWI_STEP_REPLACE, /* a draft, for a file or link that is then set aside */
    EWI_STEP_RENAME,
    EWI_STEP_CHMOD
} ewi_step_kind;

typedef struct ewi_step {
    ewi_step_kind kind;
    ewi_node *node;
} ewi_step;

/* These return 0 or an errno. A step that fails has changed nothing. EALREADY says that there was
 * nothing to do. */
int ewi_step_take(ewi_set *set, ewi_step step);
int ewi_step_take_back(ewi_set *set, ewi_step step);

#endif
