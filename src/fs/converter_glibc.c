/* glibc's iconv does what converter.h promises, so a converter is its iconv_t. */
#include "fs/converter_iconv.h"

ew_code ewi_converter_open(ew_op *op, const char *name, bool decoding, ewi_converter **out)
{
    *out = ewi_iconv_open(name, decoding);
    if (*out)
        return EW_OK;
    if (errno != EINVAL)
        return ew_op_set_error(op, EW_OK, errno, "encoding %s", name);
    return ew_op_set_error(op, EW_UNSUPPORTED, 0,
                           "unknown encoding \"%s\"; iconv --list shows the names", name);
}

void ewi_converter_close(ewi_converter *converter)
{
    iconv_close(converter);
}

void ewi_converter_reset(ewi_converter *converter)
{
    iconv(converter, NULL, NULL, NULL, NULL);
}

ewi_decoded ewi_converter_run(ewi_converter *converter, ewi_conversion *step, bool last)
{
    return ewi_iconv_run(converter, step, last);
}
