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

/* Zeroed is none. */
typedef struct ewi_splices {
    ewi_buffer list;  /* ewi_splice, in order and apart */
    ewi_buffer fresh; /* their new text, end to end */
} ewi_splices;

static inline const ewi_splice *ewi_splices_list(const ewi_splices *splices)
{
    return (const ewi_splice *)(const void *)splices->list.data;
}

static inline size_t ewi_splices_count(const ewi_splices *splices)
{
    return splices->list.length / sizeof(ewi_splice);
}

void ewi_splices_free(ewi_splices *splices);

/* What a file whose encoding is neither named nor given by a UTF-16 BOM may hold. */
typedef enum ewi_leniency {
    EWI_STRICT,             /* UTF-8 */
    EWI_ASCII_EDIT,         /* anything but NUL */
    EWI_ANY_BYTES,          /* anything */
    EWI_ANY_BYTES_WITH_BOM, /* the same, and a UTF-8 BOM is part of the text */
    EWI_AS_BYTES            /* the text is the stored bytes, whatever BOM they have */
} ewi_leniency;

/* Finds the text of a document whose `label` and `stored` the caller has set. */
ew_code ewi_document_decode(ewi_document *document, ew_op *op, const char *encoding,
                            ewi_leniency leniency);

/* Checks the guards of `terms`, and that the file exists, on the one reading that it makes.
 * With `ascii_edit` and no `encoding`, bytes that are not UTF-8 are let through: they can be
 * neither matched nor changed. */
ew_code ewi_document_load(ewi_document *document, ew_op *op, const ewi_place *place,
                          const ewi_terms *terms, const char *encoding, uint64_t max_bytes,
                          bool ascii_edit);

/* Describes the new content, in which all but the splices is the stored bytes themselves. `source`
 * points into the splices and into the document. */
ew_code ewi_document_splice(ewi_document *document, ew_op *op, const ewi_splices *all,
                            ewi_source *source);

void ewi_document_free(ewi_document *document);

#endif
