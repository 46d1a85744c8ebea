/* Finding where an edit's replacements apply. */
#ifndef EWI_FS_MATCH_H
#define EWI_FS_MATCH_H

#include "fs/state.h"
#include "util/buffer.h"

typedef struct ewi_match {
    size_t start;
    size_t end;
    const ew_replacement *by;
} ewi_match;

typedef struct ewi_haystack {
    const char *label;
    const char *text;
    size_t length;
    bool has_cr;
    char newline;
    size_t max_matches;
} ewi_haystack;

/* Fills `matches` with ewi_match, in order and apart; or records why the edit cannot apply. */
ew_code ewi_match_all(ew_op *op, const ewi_haystack *in, const ew_replacement *const *replacements,
                      ewi_buffer *matches);

#endif
