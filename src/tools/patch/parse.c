/* Finding the files of a patch among whatever else the text holds: a code fence, a mail, prose. */
#include "reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool ewi_patch_fail(ewi_patch *patch, ew_code code, size_t line, const char *format, ...)
{
    if (patch->code)
        return false;
    patch->code = code;
    int used =
        line ? snprintf(patch->message, sizeof patch->message, "line %zu of the patch: ", line) : 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(patch->message + used, sizeof patch->message - (size_t)used, format, arguments);
    va_end(arguments);
    return false;
}

ewi_patch_line ewi_patch_next(ewi_patch_line line)
{
    if (line.next == line.end)
        return (ewi_patch_line){.number = line.number + 1};
    const char *lf = memchr(line.next, '\n', (size_t)(line.end - line.next));
    size_t length = (size_t)((lf ? lf : line.end) - line.next);
    bool cr = length && line.next[length - 1] == '\r';
    return (ewi_patch_line){line.next, length - cr, cr, line.number + 1, lf ? lf + 1 : line.end,
                            line.end};
}

const char *ewi_patch_after(ewi_patch_line line, const char *prefix)
{
    size_t length = strlen(prefix);
    bool starts = line.text && line.length >= length && memcmp(line.text, prefix, length) == 0;
    return starts ? line.text + length : NULL;
}

char *ewi_patch_keep(ewi_patch_reader *r, const char *text, size_t length)
{
    ewi_buffer *pool = &r->patch->pool;
    char *copy = memmove(pool->data + pool->length, text, length);
    copy[length] = '\0';
    pool->length += length + 1;
    return copy;
}

static bool adds_only(const ewi_patch_hunk *hunk)
{
    for (const char *line = hunk->body; line < hunk->body + hunk->length; line++) {
        if (line[0] == '-' || (line[0] == ' ' && line[1] != '\n'))
            return false;
        line = memchr(line, '\n', (size_t)(hunk->body + hunk->length - line));
    }
    return true;
}

bool ewi_patch_add_file(ewi_patch_reader *r, const ewi_patch_file *file)
{
    ewi_patch *patch = r->patch;
    for (size_t i = 0; !file->names[EWI_OLD] && i < file->hunk_count; i++) {
        if (!adds_only(ewi_patch_hunk_of(patch, file, i)))
            return ewi_patch_fail(patch, EW_INVALID, file->line,
                                  "%.200s is a new file, so each of its lines must start with +",
                                  file->names[EWI_NEW]);
    }
    return ewi_buffer_append(&patch->files, file, sizeof *file) ||
           ewi_patch_fail(patch, EW_NO_MEMORY, 0, "out of memory");
}

/* As git log and git format-patch write it. */
static bool starts_commit(ewi_patch_line line)
{
    const char *hash = ewi_patch_after(line, "commit ");
    hash = hash ? hash : ewi_patch_after(line, "From ");
    size_t digits = 0;
    while (hash && hash + digits < line.text + line.length && hash[digits] &&
           strchr("0123456789abcdef", hash[digits]))
        digits++;
    return digits >= 7;
}

static bool is_binary_notice(ewi_patch_line line)
{
    return ewi_patch_after(line, "Binary files ") &&
           memcmp(line.text + line.length - 7, " differ", 7) == 0;
}

static bool is_signature(ewi_patch_line line)
{
    return ewi_patch_after(line, "--") && line.length <= 3;
}

/* Passes over a line that is no header. `*cut` is 0, or the line at which the last file's hunks
 * ended, and a change that follows it must not be dropped without a word. */
static bool skip(ewi_patch_reader *r, size_t *cut)
{
    ewi_patch_line line = r->line;
    r->line = ewi_patch_next(line);
    int shown = line.length < 200 ? (int)line.length : 200;
    if (is_binary_notice(line))
        return ewi_patch_fail(r->patch, EW_UNSUPPORTED, line.number,
                              "a binary patch cannot be applied (%.*s)", shown, line.text);
    if (ewi_patch_after(line, "diff --cc ") || ewi_patch_after(line, "diff --combined "))
        return ewi_patch_fail(r->patch, EW_UNSUPPORTED, line.number,
                              "the combined diff of a merge cannot be applied (%.*s)", shown,
                              line.text);
    if (starts_commit(line) || ewi_patch_after(line, "```") || ewi_patch_after(line, "~~~") ||
        (is_signature(line) && line.number == *cut)) {
        r->commit += starts_commit(line);
        *cut = 0;
    }
    bool is_change =
        ewi_patch_after(line, "+") || ewi_patch_after(line, "-") || ewi_patch_after(line, "@@");
    if (*cut && is_change)
        return ewi_patch_fail(r->patch, EW_INVALID, *cut,
                              "each line of a hunk must start with a space, - or +; this one does "
                              "not, so the change at line %zu belongs to no hunk",
                              line.number);
    if (ewi_patch_after(line, "@@ -"))
        return ewi_patch_fail(r->patch, EW_INVALID, line.number,
                              "this hunk has no --- and +++ lines before it to name its file");
    return true;
}

static void explain_emptiness(ewi_patch *patch, const char *text, size_t length)
{
    const char *why = "it has no \"diff --git\", \"---\" and \"+++\", or \"*** Begin Patch\" line";
    if (!length)
        why = "it is empty";
    else if (length > 1 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0 ||
                            !text[0] || !text[1]))
        why = "it is in UTF-16; save it as UTF-8";
    else if (!memchr(text, '\n', length) && memchr(text, '\r', length))
        why = "its lines end in CR; save it with LF or CRLF";
    ewi_patch_fail(patch, EW_INVALID, 0, "this is not a patch: %s", why);
}

ew_code ewi_patch_parse(ewi_patch *patch, const char *text, size_t length, int32_t strip)
{
    /* The pool must not move. An empty line gains a space, and a name may be kept twice. */
    if (length > EWI_PATCH_MAX)
        ewi_patch_fail(patch, EW_TOO_LARGE, 0, "the patch is larger than %d bytes", EWI_PATCH_MAX);
    else if (!ewi_buffer_reserve(&patch->pool, 3 * length + 64))
        ewi_patch_fail(patch, EW_NO_MEMORY, 0, "out of memory");
    size_t bom = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    ewi_patch_reader r = {.patch = patch, .strip = strip};
    if (memchr(text, '\n', length))
        r.line = ewi_patch_next((ewi_patch_line){.next = text + bom, .end = text + length});
    for (size_t cut = 0; r.line.text && !patch->code;) {
        if (ewi_patch_starts_envelope(r.line)) {
            ewi_patch_read_envelope(&r);
            cut = 0;
        } else if (ewi_patch_starts_unified(r.line)) {
            ewi_patch_read_unified(&r);
            cut = r.line.number;
        } else {
            skip(&r, &cut);
        }
    }
    if (!patch->files.length)
        explain_emptiness(patch, text, length);
    return patch->code;
}

void ewi_patch_free(ewi_patch *patch)
{
    ewi_buffer_free(&patch->files);
    ewi_buffer_free(&patch->hunks);
    ewi_buffer_free(&patch->pool);
}
