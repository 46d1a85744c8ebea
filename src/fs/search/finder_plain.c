/* On other processors the finder probes one offset at a time. */
#include "fs/search/finder.h"

ewi_skip_fn ewi_finder_vectors(bool by_values)
{
    (void)by_values;
    return NULL;
}
