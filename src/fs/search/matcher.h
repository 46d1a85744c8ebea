/* One thread's use of a regex. PCRE2 cannot be interrupted, so it is given a little at a time. */
#ifndef EWI_FS_SEARCH_MATCHER_H
#define EWI_FS_SEARCH_MATCHER_H

#include "fs/search/regex.h"

#include <stdatomic.h>

#define EWI_MATCH_LIMIT_TEXT                                                                       \
    "the pattern backtracks past the limit of 10 million steps, or 64 MiB, from one place"

typedef struct ewi_matcher {
    const ewi_regex *regex;
    const ew_op *op;
    const atomic_bool *over;
    pcre2_match_data *data;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
} ewi_matcher;

/* False when out of memory. Close the matcher whatever this returns. */
bool ewi_matcher_open(ewi_matcher *matcher, const ewi_regex *regex, const ew_op *op,
                      const atomic_bool *over);
void ewi_matcher_close(ewi_matcher *matcher);

static inline bool ewi_matcher_should_stop(const ewi_matcher *matcher)
{
    return *matcher->over || ew_op_stop_reason(matcher->op) != EW_OK;
}

/* What to match against: valid UTF-8. */
typedef struct ewi_match_text {
    const char *data;
    size_t length;
    size_t starts_before; /* a later match does not count */
    bool goes_on;         /* its end is not that of a line */
} ewi_match_text;

/* Looks for the first match from `from`, which is not inside a character. Returns 0, ENOENT if
 * there is none, E2BIG past the limit, ECANCELED or ENOMEM. */
int ewi_matcher_find(ewi_matcher *matcher, const ewi_match_text *text, size_t from,
                     size_t range[2]);

#endif
