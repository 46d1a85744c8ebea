/* The name of the private temp directory. It is made on first use, so most worlds never have one.
 */
#include "sandbox/internal.h"
#include "util/system.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const char *ewi_temp_name(const char *parent, ew_op *op)
{
    char path[PATH_MAX + 32];
    uint64_t nonce;
    if (!ewi_random(&nonce, sizeof nonce)) {
        ew_op_set_error(op, EW_IO, errno, "cannot name a private temp directory");
        return NULL;
    }
    if (!realpath(parent, path) && !realpath("/tmp", path))
        strcpy(path, "/tmp");
    size_t at = path[1] ? strlen(path) : 0;
    snprintf(path + at, sizeof path - at, "/execworld-%016" PRIx64, nonce);
    return ew_op_copy(op, path, strlen(path));
}
