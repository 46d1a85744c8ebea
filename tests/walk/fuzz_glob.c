/* A glob, a newline and a path. The list of patterns, with its shortcuts, must agree with matching
 * each alternative in full. */
#include "machine/walk/patterns.h"
#include "util/glob.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool plainly_matches(const char *glob, const ewi_subject *subject)
{
    ewi_buffer all = {0};
    bool matches = false;
    if (ewi_glob_expand(glob, &all))
        abort();
    for (size_t at = 0; at < all.length; at += strlen(all.data + at) + 1) {
        const char *each = all.data + at;
        size_t from = strchr(each, '/') ? 0 : subject->name;
        matches |= ewi_glob_match(each, subject->path + from, subject->length - from, true);
    }
    ewi_buffer_free(&all);
    return matches;
}

/* The list gives a meaning of its own to "!", "./" and a slash at either end, and paths have no
 * empty component. */
static bool is_plain(const char *glob, const char *path)
{
    const char *slash = strchr(glob, '/');
    for (; slash; slash = strchr(slash + 1, '/')) {
        if (slash == glob || strchr("{,}.", slash[-1]) || strchr("{,}", slash[1]))
            return false;
    }
    return glob[0] != '!' && path[0] && path[0] != '/' && path[strlen(path) - 1] != '/';
}

static void compare(const char *glob, const char *path)
{
    ewi_patterns globs = {0};
    ewi_subject subject = ewi_subject_of(path, strlen(path), false);
    if (ewi_patterns_add_glob(&globs, glob, "") == 0 && is_plain(glob, path)) {
        bool matches = ewi_patterns_match(&globs, &subject, 0) == EWI_MATCHED;
        ewi_subject parent = ewi_subject_of(path, subject.name ? subject.name - 1 : 0, true);
        if (matches != plainly_matches(glob, &subject) ||
            (matches && subject.name && !ewi_patterns_reach(&globs, &parent, 0)))
            abort();
    }
    ewi_patterns_free(&globs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *glob = strndup(size ? (const char *)data : "", size);
    char *newline = glob ? strchr(glob, '\n') : NULL;
    size_t at;
    if (newline) {
        *newline = '\0';
        ewi_glob_match(glob, newline + 1, strlen(newline + 1), false);
        if (!ewi_glob_check(glob, &at))
            compare(glob, newline + 1);
        else if (at > strlen(glob))
            abort();
    }
    free(glob);
    return 0;
}
