/* What a walk leaves out. Every entry goes through ewi_filter_skips, and nothing else decides. */
#ifndef EWI_MACHINE_WALK_FILTER_H
#define EWI_MACHINE_WALK_FILTER_H

#include "machine/state.h"
#include "machine/walk/patterns.h"

typedef struct ewi_ignore ewi_ignore;

/* Zeroed, it leaves nothing out. */
typedef struct ewi_filter {
    bool skip_git;      /* anything called ".git" */
    bool skip_dotfiles; /* any name that starts with a dot */

    /* If set, ignore rules count, and the user's global ones are those of this world. */
    const ewi_local *ignore_as;

    /* If set, a file must pass these. They start at offset `globs_base` of an absolute path. */
    const ewi_patterns *globs;
    size_t globs_base;

    /* If set, says what the policy hides: that is never entered, reported or read for rules. `path`
     * is absolute, and canonical unless `through_link`. It is called from any thread. */
    bool (*conceals)(const void *policy, const char *path, bool through_link);
    const void *policy;
} ewi_filter;

/* Whether to leave out a path, whose directory is not left out and has `rules` in force. A NUL
 * follows the path. */
bool ewi_filter_skips(const ewi_filter *filter, const ewi_ignore *rules, const ewi_subject *subject,
                      bool through_link);

/* Whether the globs ask for this path. A directory that they do not ask for is still walked. */
bool ewi_filter_selects(const ewi_filter *filter, const ewi_subject *subject);

static inline bool ewi_filter_conceals(const ewi_filter *filter, const char *path,
                                       bool through_link)
{
    return filter->conceals && filter->conceals(filter->policy, path, through_link);
}

#endif
