/* The form that stands between "*** Begin Patch" and "*** End Patch". */
#include "reader.h"

#include <string.h>

typedef enum verb {
    ADD,
    DELETE,
    UPDATE,
    NO_VERB
} verb;

static const char *const leads[] = {"*** Add File:", "*** Delete File:", "*** Update File:"};

static verb verb_of(ewi_patch_line line)
{
    verb found = ADD;
    while (found < NO_VERB && !ewi_patch_after(line, leads[found]))
        found++;
    return found;
}

bool ewi_patch_starts_envelope(ewi_patch_line line)
{
    return ewi_patch_after(line, "*** Begin Patch") || verb_of(line) != NO_VERB;
}

static const char *take_path(ewi_patch_reader *r, const char *lead)
{
    ewi_patch_line line = r->line;
    const char *at = ewi_patch_after(line, lead);
    const char *end = line.text + line.length;
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    while (at < end && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    r->line = ewi_patch_next(line);
    r->crlf = line.cr;
    if (at == end || memchr(at, '\0', (size_t)(end - at)))
        ewi_patch_fail(r->patch, EW_INVALID, line.number, "\"%s\" needs a path", lead);
    return ewi_patch_keep(r, at, (size_t)(end - at));
}

static bool read_file(ewi_patch_reader *r, verb what)
{
    ewi_patch_file file = {.line = r->line.number, .commit = ++r->commit, .empty = what == ADD};
    const char *path = take_path(r, leads[what]);
    file.names[EWI_OLD] = what == ADD ? NULL : path;
    file.names[EWI_NEW] = what == DELETE ? NULL : path;
    bool moves = what == UPDATE && ewi_patch_after(r->line, "*** Move to:");
    if (moves)
        file.names[EWI_NEW] = take_path(r, "*** Move to:");
    for (size_t at = 0; !r->patch->code && at != r->line.number;) {
        at = r->line.number;
        ewi_patch_read_hunk(r, &file);
    }
    if (what == UPDATE && !moves && !file.hunk_count &&
        (!r->line.text || ewi_patch_after(r->line, "*** ")))
        return ewi_patch_fail(r->patch, EW_INVALID, file.line, "%.200s has no hunks", path);
    return !r->patch->code && ewi_patch_add_file(r, &file);
}

bool ewi_patch_read_envelope(ewi_patch_reader *r)
{
    size_t start = r->line.number;
    size_t files = r->patch->files.length;
    if (verb_of(r->line) == NO_VERB)
        r->line = ewi_patch_next(r->line);
    while (r->line.text && !ewi_patch_after(r->line, "*** End Patch")) {
        verb what = verb_of(r->line);
        if (what == NO_VERB && r->line.length)
            return ewi_patch_fail(r->patch, EW_INVALID, r->line.number,
                                  "expected \"*** Add File:\", \"*** Delete File:\", \"*** Update "
                                  "File:\" or \"*** End Patch\", or in a file a line that starts "
                                  "with @@, a space, - or +; found `%.*s`",
                                  r->line.length < 100 ? (int)r->line.length : 100, r->line.text);
        if (what == NO_VERB)
            r->line = ewi_patch_next(r->line);
        else if (!read_file(r, what))
            return false;
    }
    if (!r->line.text)
        return ewi_patch_fail(r->patch, EW_INVALID, start,
                              "no \"*** End Patch\" follows, so the patch may be cut short");
    r->line = ewi_patch_next(r->line);
    r->commit++;
    return r->patch->files.length > files ||
           ewi_patch_fail(r->patch, EW_INVALID, start, "the patch names no file");
}
