/* One file of a unified diff: git's header lines, the two names, and the hunks. */
#include "reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SUBMODULE = 0160000
};

typedef struct header {
    ewi_patch_file file;
    const char *moved[2]; /* from "rename" or "copy" lines */
    bool absent[2];
    bool epoch[2]; /* diff -N gives this time to a file that is not there */
    bool binary;
} header;

static bool starts_names(ewi_patch_line line)
{
    return ewi_patch_after(line, "--- ") && ewi_patch_after(ewi_patch_next(line), "+++ ");
}

bool ewi_patch_starts_unified(ewi_patch_line line)
{
    return ewi_patch_after(line, "diff --git ") || starts_names(line);
}

bool ewi_patch_names_pair(ewi_patch_line line)
{
    ewi_patch_line next = ewi_patch_next(line);
    return ewi_patch_after(line, "--- /dev/null") || ewi_patch_after(next, "+++ /dev/null") ||
           (ewi_patch_after(line, "--- a/") && ewi_patch_after(next, "+++ b/")) ||
           (line.length == next.length &&
            memcmp(line.text + 3, next.text + 3, line.length - 3) == 0 &&
            ewi_patch_after(ewi_patch_next(next), "@@") && memchr(line.text, '.', line.length));
}

static uint32_t read_mode(const char *at, ewi_patch_line line)
{
    uint32_t mode = 0;
    for (; at < line.text + line.length && *at >= '0' && *at <= '7' && mode < S_IFMT; at++)
        mode = mode * 8 + (uint32_t)(*at - '0');
    return mode;
}

static void read_index(ewi_patch_line line, const char *at, ewi_patch_file *file)
{
    const char *space = memchr(at, ' ', (size_t)(line.text + line.length - at));
    /* That is the start of the hash of no content. */
    file->empty = memmem(line.text, line.length, "e69de29", 7);
    if (space)
        file->modes[EWI_OLD] = file->modes[EWI_NEW] = read_mode(space + 1, line);
}

/* Returns whether the present line is one of those that follow "diff --git". */
static bool read_git_line(ewi_patch_reader *r, header *h)
{
    static const char *const leads[][2] = {{"old mode ", "new mode "},
                                           {"deleted file mode ", "new file mode "},
                                           {"rename from ", "rename to "},
                                           {"copy from ", "copy to "}};
    const char *at;
    for (size_t kind = 0; kind < sizeof leads / sizeof *leads; kind++) {
        for (size_t side = 0; side < 2; side++) {
            if (!(at = ewi_patch_after(r->line, leads[kind][side])))
                continue;
            h->absent[!side] |= kind == 1;
            h->file.copy |= kind == 3;
            if (kind >= 2)
                return ewi_patch_read_name(r, at, h->moved + side);
            h->file.modes[side] = read_mode(at, r->line);
            return true;
        }
    }
    if ((at = ewi_patch_after(r->line, "index ")))
        read_index(r->line, at, &h->file);
    h->binary =
        ewi_patch_after(r->line, "GIT binary patch") || ewi_patch_after(r->line, "Binary files ");
    return at || ewi_patch_after(r->line, "similarity index ") ||
           ewi_patch_after(r->line, "dissimilarity index ");
}

static bool read_names(ewi_patch_reader *r, header *h)
{
    for (size_t i = 0; i < 2; i++, r->line = ewi_patch_next(r->line)) {
        const char *name;
        if (!ewi_patch_read_name(r, r->line.text + 4, &name))
            return false;
        if (strcmp(name, "/dev/null") == 0)
            h->absent[i] = true;
        else
            h->file.names[i] = name;
        h->epoch[i] = memmem(r->line.text, r->line.length, "\t1970-01-01", 11) ||
                      memmem(r->line.text, r->line.length, "\t1969-12-31", 11);
    }
    return true;
}

static bool has_lines_on(const ewi_patch *patch, const ewi_patch_file *file, size_t side)
{
    if (file->hunk_count != 1)
        return true;
    const ewi_patch_hunk *hunk = ewi_patch_hunk_of(patch, file, 0);
    const char sign[] = {'\n', "-+"[side]};
    return hunk->lines[side] > 1 || hunk->body[0] == ' ' || hunk->body[0] == sign[1] ||
           memmem(hunk->body, hunk->length, "\n ", 2) || memmem(hunk->body, hunk->length, sign, 2);
}

static bool check(ewi_patch *patch, const header *h, bool has_names)
{
    const ewi_patch_file *file = &h->file;
    const char *name = file->names[EWI_NEW] ? file->names[EWI_NEW] : file->names[EWI_OLD];
    if (!name || (file->names[0] != file->names[1] &&
                  !file->names[0] + !file->names[1] != h->absent[0] + h->absent[1]))
        return ewi_patch_fail(patch, EW_INVALID, file->line, "the header does not name its file");
    if (h->binary)
        return ewi_patch_fail(patch, EW_UNSUPPORTED, file->line,
                              "%.200s: a binary patch cannot be applied", name);
    if (file->modes[EWI_OLD] == SUBMODULE || file->modes[EWI_NEW] == SUBMODULE)
        return ewi_patch_fail(patch, EW_UNSUPPORTED, file->line,
                              "%.200s is a submodule, which only git can change", name);
    bool other_change =
        h->absent[0] || h->absent[1] || h->moved[0] || file->modes[0] != file->modes[1];
    if (!file->hunk_count && !other_change)
        return ewi_patch_fail(patch, EW_INVALID, file->line, "%.200s has no hunks; %s", name,
                              has_names ? "each starts with an @@ line"
                                        : "--- and +++ lines must come first");
    return true;
}

static void skip_empty_lines(ewi_patch_reader *r)
{
    while (r->line.text && !r->line.length)
        r->line = ewi_patch_next(r->line);
}

bool ewi_patch_read_unified(ewi_patch_reader *r)
{
    header h = {.file = {.line = r->line.number, .commit = r->commit, .unified = true}};
    ewi_patch_file *file = &h.file;
    const char *git = ewi_patch_after(r->line, "diff --git ");
    if (git && ewi_patch_read_git_names(r, git, file->names)) {
        do
            r->line = ewi_patch_next(r->line);
        while (read_git_line(r, &h));
    }
    bool has_names = starts_names(r->line);
    if (r->patch->code || (has_names && !read_names(r, &h)))
        return false;
    for (skip_empty_lines(r); ewi_patch_after(r->line, "@@");) {
        if (!ewi_patch_read_hunk(r, file))
            return false;
    }
    bool moves = h.moved[EWI_OLD] && h.moved[EWI_NEW];
    if (moves)
        memcpy(file->names, h.moved, sizeof file->names);
    else if (h.moved[EWI_OLD] || h.moved[EWI_NEW])
        return ewi_patch_fail(r->patch, EW_INVALID, file->line,
                              "a rename or a copy needs both a \"from\" and a \"to\" line");
    if (!ewi_patch_settle_names(r, file, moves))
        return false;
    for (size_t i = 0; i < 2; i++) {
        h.absent[i] |= h.epoch[i] && !has_lines_on(r->patch, file, i);
        file->names[i] = h.absent[i] ? NULL : file->names[i];
    }
    return check(r->patch, &h, has_names) && ewi_patch_add_file(r, file);
}
