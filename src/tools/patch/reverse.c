/* Turning a patch around. */
#include "patch.h"

#include <string.h>

static void reverse_hunk(ewi_patch_hunk *hunk)
{
    const char *end = hunk->body + hunk->length;
    for (char *line = hunk->body; line < end; line++) {
        *line = (char)(*line == '+' ? '-' : *line == '-' ? '+' : *line);
        line = memchr(line, '\n', (size_t)(end - line));
    }
    uint64_t line = hunk->lines[EWI_OLD];
    hunk->lines[EWI_OLD] = hunk->lines[EWI_NEW];
    hunk->lines[EWI_NEW] = line;
}

/* An empty line in a new file was read as context, and belongs to the file like the others. */
static void claim_empty_lines(ewi_patch_hunk *hunk)
{
    for (size_t at = 0; at < hunk->length; at++) {
        if (hunk->body[at] == ' ' && (!at || hunk->body[at - 1] == '\n'))
            hunk->body[at] = '+';
    }
}

static ewi_patch_file reverse_file(ewi_patch *patch, ewi_patch_file file)
{
    if (file.copy || (!file.names[EWI_NEW] && !file.hunk_count && !file.empty))
        ewi_patch_fail(patch, EW_INVALID, file.line,
                       "cannot be reversed: it does not give the content of %.200s",
                       file.names[file.copy && file.names[EWI_NEW]]);
    for (size_t i = 0; i < file.hunk_count; i++) {
        if (!file.names[EWI_OLD])
            claim_empty_lines(ewi_patch_hunk_of(patch, &file, i));
        reverse_hunk(ewi_patch_hunk_of(patch, &file, i));
    }
    ewi_patch_file reversed = file;
    for (size_t i = 0; i < 2; i++) {
        reversed.names[i] = file.names[!i];
        reversed.modes[i] = file.modes[!i];
    }
    reversed.empty |= !file.names[EWI_OLD];
    return reversed;
}

ew_code ewi_patch_reverse(ewi_patch *patch)
{
    size_t count;
    ewi_patch_file *files = ewi_patch_files(patch, &count);
    for (size_t i = 0; i < count; i++)
        files[i] = reverse_file(patch, files[i]);
    for (size_t i = 0; i < count / 2; i++) {
        ewi_patch_file first = files[i];
        files[i] = files[count - 1 - i];
        files[count - 1 - i] = first;
    }
    return patch->code;
}
