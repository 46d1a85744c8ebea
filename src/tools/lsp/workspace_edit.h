/* Turns a WorkspaceEdit into the changes of a change set. It touches no file and no server. */
#ifndef EWI_TOOLS_LSP_WORKSPACE_EDIT_H
#define EWI_TOOLS_LSP_WORKSPACE_EDIT_H

#include "util/json_text.h"

#include <execworld/change_set.h>

typedef struct ewi_lsp_edit {
    /* Set by the caller. All that follows lives in memory from `allocate`. */
    void *(*allocate)(void *user, size_t size);
    void *user;
    const char *path; /* of the file that a bare array of TextEdits is for; may be NULL */
    uint32_t unit;

    ew_file_change **changes; /* and then NULL */
    int64_t *versions;        /* for each: of the document that it was made for, or 0 */
    size_t count;
    ew_code code;
    const char *problem; /* static */
} ewi_lsp_edit;

/* Also takes null, an array of TextEdits, and an object with an `edit`, such as a CodeAction. False
 * with `code` and `problem` set. */
bool ewi_lsp_edit_read(ewi_lsp_edit *edit, ewi_jtext json);

/* The path in a JSON string, or a length of 0 if that is no file: URI. False when out of memory. */
bool ewi_lsp_path_of(ewi_jtext uri, ewi_buffer *path);

#endif
