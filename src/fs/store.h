/* A file's bytes in memory: those that it has, and those that a caller's text is stored as. */
#ifndef EWI_FS_STORE_H
#define EWI_FS_STORE_H

#include "fs/codec.h"
#include "fs/publish.h"

/* The first bytes of the file that the text replaces. */
typedef struct ewi_head {
    char bytes[EWI_BOM_MAX];
    size_t length;
} ewi_head;

/* A file that is missing or cannot be read has none. */
ew_code ewi_head_read(ew_op *op, const ewi_place *place, ewi_head *head);

/* Reads the whole file into an empty buffer. Returns 0, or an errno and leaves it empty. */
int ewi_place_read(const ewi_place *place, ewi_buffer *out);

/* Fills in two spans, the BOM and the body, which may point into `encoded`. Unless `args` names an
 * encoding, its text is stored as the BOM in `head` says. */
ew_code ewi_store_text(ew_op *op, const ew_write_args *args, const ewi_head *head,
                       ewi_buffer *encoded, ewi_content_span *spans);

/* Appends all the spans of `source`, and leaves `out` with storage. False when out of memory. */
bool ewi_source_join(const ewi_source *source, ewi_buffer *out);

#endif
