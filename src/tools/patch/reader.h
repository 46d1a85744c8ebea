/* What the parsers of the two forms share. A function that returns false has recorded why. */
#ifndef EWI_TOOLS_PATCH_READER_H
#define EWI_TOOLS_PATCH_READER_H

#include "patch.h"

/* One line of the patch. It can be copied, to look ahead. */
typedef struct ewi_patch_line {
    const char *text; /* NULL after the last */
    size_t length;    /* without its LF or CRLF */
    bool cr;
    size_t number;
    const char *next;
    const char *end;
} ewi_patch_line;

typedef struct ewi_patch_reader {
    ewi_patch *patch;
    ewi_patch_line line;
    int32_t strip;
    size_t commit;
    bool crlf; /* the patch's own lines end in CRLF, so one CR on each is not the file's */
} ewi_patch_reader;

ewi_patch_line ewi_patch_next(ewi_patch_line line);

/* What follows `prefix` on the line, or NULL if it does not start so. */
const char *ewi_patch_after(ewi_patch_line line, const char *prefix);

/* Copies text into the pool, with a NUL. */
char *ewi_patch_keep(ewi_patch_reader *reader, const char *text, size_t length);

bool ewi_patch_add_file(ewi_patch_reader *reader, const ewi_patch_file *file);

/* Reads any "@@" lines and then a hunk's own, and adds it to `file` unless it has none. */
bool ewi_patch_read_hunk(ewi_patch_reader *reader, ewi_patch_file *file);

/* Whether the line starts one file of a unified diff, and the same for the other form. */
bool ewi_patch_starts_unified(ewi_patch_line line);
bool ewi_patch_starts_envelope(ewi_patch_line line);

/* Whether the line and the next are a "---" and a "+++" whose names go together. */
bool ewi_patch_names_pair(ewi_patch_line line);

/* Each reads from such a line on. */
bool ewi_patch_read_unified(ewi_patch_reader *reader);
bool ewi_patch_read_envelope(ewi_patch_reader *reader);

/* ---- Names in a unified diff (names.c) ---- */

/* The name from `text` to the end of the present line, unquoted and without a time. */
bool ewi_patch_read_name(ewi_patch_reader *reader, const char *text, const char **name);

/* The two names on a "diff --git" line. It leaves them where it cannot tell them apart. */
bool ewi_patch_read_git_names(ewi_patch_reader *reader, const char *text, const char *names[2]);

/* Makes paths of the names. With `moves`, they are from "rename" or "copy" lines and have no
 * prefix; without, they come to the same path. */
bool ewi_patch_settle_names(ewi_patch_reader *reader, ewi_patch_file *file, bool moves);

#endif
