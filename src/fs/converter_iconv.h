/* What the twins of converter.h share. */
#ifndef EWI_FS_CONVERTER_ICONV_H
#define EWI_FS_CONVERTER_ICONV_H

#include "fs/converter.h"

#include <errno.h>
#include <iconv.h>

/* NULL, with errno, on failure. */
static inline iconv_t ewi_iconv_open(const char *name, bool decoding)
{
    iconv_t opened = decoding ? iconv_open("UTF-8", name) : iconv_open(name, "UTF-8");
    return (intptr_t)opened == -1 ? NULL : opened;
}

static inline ewi_decoded ewi_iconv_run(iconv_t opened, ewi_conversion *step, bool last)
{
    /* iconv does not write to its input, whatever its prototype says. */
    union {
        const char **given;
        char **taken;
    } in = {&step->in};
    size_t result = 0;
    if (step->in_left)
        result = iconv(opened, in.taken, &step->in_left, &step->out, &step->out_left);
    if (result == 0 && last)
        result = iconv(opened, NULL, NULL, &step->out, &step->out_left);
    if (result == 0)
        return EWI_DECODED_ALL;
    /* A positive result counts characters that were replaced. */
    if (result != SIZE_MAX || errno == EILSEQ)
        return EWI_DECODED_INVALID;
    return errno == E2BIG ? EWI_DECODED_FULL : EWI_DECODED_INCOMPLETE;
}

#endif
