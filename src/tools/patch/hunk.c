/* Reading a hunk. Its lines decide where it ends, since the counts in its header are often wrong.
 * They are asked only where a line can be read in two ways. */
#include "reader.h"

#include <string.h>

/* How many old and new lines the header still promises. */
typedef struct counts {
    bool given;
    int64_t left[2];
} counts;

/* Whether the line could be part of a hunk. An empty one is taken for context. */
static bool is_body(ewi_patch_line line)
{
    return line.text && (!line.length || (line.text[0] && strchr(" +-\\", line.text[0])));
}

static bool read_number(const char **at, const char *end, uint64_t *number)
{
    const char *start = *at;
    for (*number = 0; *at < end && **at >= '0' && **at <= '9' && *at - start < 15; ++*at)
        *number = *number * 10 + (uint64_t)(**at - '0');
    return *at > start;
}

/* " -3,4 +5,6". Without lines of its own, a side names the line before. */
static bool read_ranges(const char *at, const char *end, ewi_patch_hunk *hunk, counts *c)
{
    uint64_t lines[2];
    uint64_t sizes[2] = {1, 1};
    for (size_t i = 0; i < 2; i++) {
        while (at < end && *at == ' ')
            at++;
        if (at == end || *at++ != "-+"[i] || !read_number(&at, end, lines + i))
            return false;
        if (at < end && *at == ',' && (++at, !read_number(&at, end, sizes + i)))
            return false;
    }
    for (size_t i = 0; i < 2; i++)
        hunk->lines[i] = lines[i] + !sizes[i];
    *c = (counts){true, {(int64_t)sizes[0], (int64_t)sizes[1]}};
    return true;
}

static void read_anchor(ewi_patch_reader *r, const char *at, const char *end, bool unified,
                        ewi_patch_hunk *hunk)
{
    at += at < end && *at == ' ';
    while (at < end && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    /* What stands between two "@@" in a unified diff is a stand-in for numbers. */
    const char *closing = memmem(at, (size_t)(end - at), "@@", 2);
    if (closing && (unified || closing + 2 == end))
        end = unified ? at : closing;
    size_t length = (size_t)(end - at);
    size_t filler = 0;
    while (filler < length && (at[filler] == '.' || at[filler] == ' '))
        filler++;
    if (filler == length || memchr(at, '\0', length))
        return;
    const char *anchor = ewi_patch_keep(r, at, length);
    if (!hunk->anchor_count++)
        hunk->anchors = anchor;
}

/* A removed line "-- x" and an added line "++ y" look like the start of the next file. */
static bool starts_next_file(ewi_patch_line line, const counts *c)
{
    if (!ewi_patch_starts_unified(line))
        return false;
    bool hunk_follows = ewi_patch_after(ewi_patch_next(ewi_patch_next(line)), "@@");
    bool ends_hunk = c->given && c->left[EWI_OLD] == 1 && c->left[EWI_NEW] == 1;
    return ewi_patch_names_pair(line) || (hunk_follows && !ends_hunk);
}

/* git format-patch ends a mail with "-- " and its version. */
static bool starts_signature(ewi_patch_line line, const counts *c)
{
    ewi_patch_line next = ewi_patch_next(line);
    return c->given && !c->left[EWI_OLD] && !c->left[EWI_NEW] && ewi_patch_after(line, "--") &&
           line.length <= 3 && next.length && !is_body(next) && !ewi_patch_after(next, "@@") &&
           !ewi_patch_starts_unified(next);
}

static void keep_line(ewi_patch_reader *r)
{
    ewi_buffer *pool = &r->patch->pool;
    size_t length = r->line.length + (r->line.cr && !r->crlf);
    if (!r->line.length)
        pool->data[pool->length++] = ' ';
    memcpy(pool->data + pool->length, r->line.text, length);
    pool->length += length;
    pool->data[pool->length++] = '\n';
}

/* Whether a hunk could end in this line, as against blank lines that only set it apart. */
static bool belongs(ewi_patch_line line, const counts *c, bool has_old)
{
    size_t blanks = 0;
    while (blanks < line.length && (line.text[blanks] == ' ' || line.text[blanks] == '\t'))
        blanks++;
    if (blanks < line.length)
        return true;
    bool counted = c->given && c->left[EWI_OLD] >= 0 && c->left[EWI_NEW] >= 0;
    if (line.length)
        return counted || (!c->given && line.length == 1);
    return counted && !has_old && !c->left[EWI_OLD] && !c->left[EWI_NEW];
}

static void read_body(ewi_patch_reader *r, bool unified, counts *c, ewi_patch_hunk *hunk)
{
    const ewi_buffer *pool = &r->patch->pool;
    hunk->body = pool->data + pool->length;
    bool has_old = false;
    for (; is_body(r->line); r->line = ewi_patch_next(r->line)) {
        char sign = (char)(r->line.length ? r->line.text[0] : ' ');
        if (unified && sign == '-' &&
            (starts_next_file(r->line, c) || starts_signature(r->line, c)))
            break;
        /* Only the marker for a missing newline starts so. Anything else has lost its space. */
        if (sign == '\\' && !ewi_patch_after(r->line, "\\ "))
            break;
        keep_line(r);
        c->left[EWI_OLD] -= sign == ' ' || sign == '-';
        c->left[EWI_NEW] -= sign == ' ' || sign == '+';
        has_old |= r->line.length && (sign == ' ' || sign == '-');
        if (belongs(r->line, c, has_old))
            hunk->length = (size_t)(pool->data + pool->length - hunk->body);
    }
}

bool ewi_patch_read_hunk(ewi_patch_reader *r, ewi_patch_file *file)
{
    ewi_patch *patch = r->patch;
    ewi_patch_hunk hunk = {0};
    counts c = {0};
    size_t start = r->line.number;
    for (const char *at; (at = ewi_patch_after(r->line, "@@")); r->line = ewi_patch_next(r->line)) {
        const char *end = r->line.text + r->line.length;
        r->crlf = r->line.cr;
        if (!read_ranges(at, end, &hunk, &c))
            read_anchor(r, at, end, file->unified, &hunk);
    }
    read_body(r, file->unified, &c, &hunk);
    hunk.at_end = !file->unified && ewi_patch_after(r->line, "*** End of File");
    if (hunk.at_end)
        r->line = ewi_patch_next(r->line);
    if (!hunk.length)
        return true;
    if (hunk.body[0] == '\\')
        return ewi_patch_fail(patch, EW_INVALID, start, "the hunk must start with a space, - or +");
    if (!file->hunk_count++)
        file->first_hunk = patch->hunks.length / sizeof hunk;
    return ewi_buffer_append(&patch->hunks, &hunk, sizeof hunk) ||
           ewi_patch_fail(patch, EW_NO_MEMORY, 0, "out of memory");
}
