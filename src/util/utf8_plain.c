/* On other processors UTF-8 is checked with comparisons alone. */
#include "util/utf8_blocks.h"

ewi_utf8_skip_fn ewi_utf8_vectors(void)
{
    return NULL;
}
