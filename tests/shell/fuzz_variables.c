/* Any two listings of variables give well-formed changes, and the same one twice gives no removal.
 */
#include "tools/shell/variables.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void compare(const char *before, const char *after)
{
    ewi_buffer changes = {0};
    if (!ewi_variables_compare(before, after, &changes))
        abort();
    for (size_t at = 0; at < changes.length; at += strlen(changes.data + at) + 1) {
        const char *change = changes.data + at;
        if (!strcspn(change, "=") || (before == after && !strchr(change, '=')))
            abort();
    }
    ewi_buffer_free(&changes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *first = strndup((const char *)data, size / 2);
    char *second = strndup((const char *)data + size / 2, size - size / 2);
    compare(first, second);
    compare(first, first);
    free(first);
    free(second);
    return 0;
}
