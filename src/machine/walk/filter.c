#include "machine/walk/filter.h"

#include "machine/walk/ignore.h"

static bool globs_skip(const ewi_filter *filter, const ewi_subject *subject)
{
    ewi_verdict verdict = ewi_patterns_match(filter->globs, subject, filter->globs_base);
    if (verdict != EWI_UNMATCHED || !filter->globs->has_plain)
        return verdict == EWI_MATCHED_NEGATED;
    return !subject->is_directory ||
           !ewi_patterns_reach(filter->globs, subject, filter->globs_base);
}

bool ewi_filter_skips(const ewi_filter *filter, const ewi_ignore *rules, const ewi_subject *subject,
                      bool through_link)
{
    const char *name = subject->path + subject->name;
    if (name[0] == '.' && (filter->skip_dotfiles || (filter->skip_git && !strcmp(name, ".git"))))
        return true;
    return (filter->globs && globs_skip(filter, subject)) || ewi_ignore_matches(rules, subject) ||
           ewi_filter_conceals(filter, subject->path, through_link);
}

bool ewi_filter_selects(const ewi_filter *filter, const ewi_subject *subject)
{
    return !filter->globs || !filter->globs->has_plain ||
           ewi_patterns_match(filter->globs, subject, filter->globs_base) == EWI_MATCHED;
}
