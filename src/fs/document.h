/* A file held in memory for an edit: its bytes as stored, and the UTF-8 that is matched. */
#ifndef EWI_FS_DOCUMENT_H
#define EWI_FS_DOCUMENT_H

#include "fs/codec.h"
#include "fs/publish.h"

/* Zeroed, it can be freed. */
typedef struct ewi_document {
    const char *label;
    ewi_codec codec;
    ewi_buffer stored;
    ewi_buffer decoded; /* unused for UTF-8 */
    const char *text;
    size_t length;
    bool has_cr;
    ewi_buffer encoded; /* new text, in the file's encoding */
    ewi_content_span *spans;
} ewi_document;

/* Text from `start` to `end` gives way to `length` new bytes of UTF-8. */
typedef struct ewi_splice {
    size_t start;
    size_t end;
    size_t length;
} ewi_splice;

/* Checks the guards of `terms`, and that the file exists, on the one reading that it makes.
 * With `ascii_edit` and no `encoding`, bytes that are not UTF-8 are let through: they can be
 * neither matched nor changed. */
ew_code ewi_document_load(ewi_document *document, ew_op *op, const ewi_place *place,
                          const ewi_terms *terms, const char *encoding, uint64_t max_bytes,
                          bool ascii_edit);

/* Describes the new content, in which all but the splices is the stored bytes themselves. `fresh`
 * holds the splices' new text, end to end. `source` points into it and into the document. */
ew_code ewi_document_splice(ewi_document *document, ew_op *op, const ewi_splice *splices,
                            size_t count, const char *fresh, ewi_source *source);

void ewi_document_free(ewi_document *document);

#endif
