/* What a policy kept a command from doing. */
#ifndef EWI_SANDBOX_DENIALS_H
#define EWI_SANDBOX_DENIALS_H

#include "sandbox/sandbox.h"

enum {
    EWI_DENIALS_MAX = 64
};

/* Zeroed is empty. */
typedef struct ewi_denials {
    ew_denial *items;
    size_t count;
    bool incomplete; /* memory ran out */
} ewi_denials;

/* Each is listed once, and those past the most are left out. */
void ewi_denials_add(ewi_denials *denials, ew_denial_kind kind, const char *target, bool inferred);

/* Gives a result a copy, or records that memory ran out, now or before. */
void ewi_denials_export(const ewi_denials *denials, ew_op *op, const ew_denial *const **list,
                        size_t *count);
void ewi_denials_free(ewi_denials *denials);

/* Adds the paths that error messages in `text` name, and that `rules` do deny. Relative ones start
 * from `cwd`. It makes system calls only for a line with such a message. */
void ewi_denials_infer(ewi_denials *denials, const ewi_rules *rules, const char *cwd,
                       const char *text, size_t length);

/* What is needed of a launch to find its denials when it has ended. */
typedef struct ewi_launch_record {
    ewi_rules rules; /* those about files */
    const char *cwd;
    const char *const *missing; /* hidden or protected, and free to be created */
} ewi_launch_record;

/* One block, for free. NULL with the failure recorded. */
ewi_launch_record *ewi_launch_record_new(const ewi_rules *rules, const char *cwd, ew_op *op);

/* Adds the missing paths that are there now. */
void ewi_launch_record_review(const ewi_launch_record *record, ewi_denials *denials);

#endif
