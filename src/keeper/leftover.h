/* Tells, of a member that outlived the root, whether it is only finishing its input. A shell does
 * not wait for the `gzip` of `seq 9 > >(gzip >o.gz)`, which has work left when the root exits. */
#ifndef EWI_KEEPER_LEFTOVER_H
#define EWI_KEEPER_LEFTOVER_H

#include "keeper/tree.h"

typedef enum ewi_leftover {
    EWI_LEFTOVER_READER,    /* it reads from a pipe, so it will see an end once the others go */
    EWI_LEFTOVER_UNSETTLED, /* it is starting, exiting or filling a pipe: look again */
    EWI_LEFTOVER_OTHER
} ewi_leftover;

/* The inode of the pipe or socket on `fd`, or 0 for anything else. */
uint64_t ewi_leftover_channel(int fd);

/* The channels that were the root's. Every background job may have inherited them, so holding one
 * says nothing. */
typedef struct ewi_root_channels {
    uint64_t input;
    uint64_t output;
    uint64_t errors;
} ewi_root_channels;

ewi_leftover ewi_leftover_judge(const ewi_tree_member *member, const ewi_root_channels *root);

#endif
