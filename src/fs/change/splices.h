/* From hunks and from ranges to the splices that a document takes. */
#ifndef EWI_FS_CHANGE_SPLICES_H
#define EWI_FS_CHANGE_SPLICES_H

#include "fs/document.h"

#include <execworld/change_set.h>

/* Each fills `out`, in order and apart, or records why the change cannot apply. With `binary`, the
 * hunks must match byte for byte. */
ew_code ewi_splices_of_hunks(ew_op *op, const ewi_document *document, const ew_hunk *const *hunks,
                             bool binary, ewi_splices *out, ew_looseness *looseness);
ew_code ewi_splices_of_ranges(ew_op *op, const ewi_document *document,
                              const ew_range_edit *const *ranges, ew_column_unit unit,
                              ewi_splices *out);

#endif
