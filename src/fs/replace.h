/* From literal replacements to splices, with the file's own line endings. */
#ifndef EWI_FS_REPLACE_H
#define EWI_FS_REPLACE_H

#include "fs/document.h"

/* Checks the texts, and says whether they are all ASCII. */
ew_code ewi_replacements_check(ew_op *op, const char *label,
                               const ew_replacement *const *replacements, bool *ascii);

/* `max_bytes` bounds the new text, and the number of matches. */
ew_code ewi_splices_of_replacements(ew_op *op, const ewi_document *document,
                                    const ew_replacement *const *replacements, uint64_t max_bytes,
                                    ewi_splices *out);

#endif
