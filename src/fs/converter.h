/* The C library's iconv, to or from UTF-8. There is a twin for each library, since they differ in
 * what they do with text that they cannot convert. */
#ifndef EWI_FS_CONVERTER_H
#define EWI_FS_CONVERTER_H

#include "fs/codec.h"

/* Records a failure on `op`. `name` must outlive the converter. */
ew_code ewi_converter_open(ew_op *op, const char *name, bool decoding, ewi_converter **out);
void ewi_converter_close(ewi_converter *converter);

/* Forgets any shift state. */
void ewi_converter_reset(ewi_converter *converter);

/* Moves `step` on. It replaces no character: it stops at one that has no counterpart. */
ewi_decoded ewi_converter_run(ewi_converter *converter, ewi_conversion *step, bool last);

#endif
