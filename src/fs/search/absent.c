/* search, in a build without PCRE2. */
#include "fs/search/methods.h"

const bool ewi_fs_can_search = false;

void ewi_fs_search(void *local, ew_op *op)
{
    (void)local;
    ew_op_fail(op, EW_UNSUPPORTED, 0, "fs.search: this build has no PCRE2");
}
