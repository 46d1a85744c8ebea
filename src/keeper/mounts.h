/* The files as one command sees them: a mount namespace of its own, with every path unchanged.
 *
 * It is made anew for each launch. A cover belongs to a file and not to its name, so a namespace
 * that was kept would miss whatever has been replaced or created since. */
#ifndef EWI_KEEPER_MOUNTS_H
#define EWI_KEEPER_MOUNTS_H

#include "keeper/isolate.h"

#include <stddef.h>

enum {
    /* The paths that patterns match, with their parents. The kernel's time for a mount grows with
     * the number before it, so ten thousand would take many seconds. More is EOVERFLOW. */
    EWI_MOUNTS_MATCHED_MAX = 4096
};

typedef struct ewi_mount_rules {
    uint32_t flags; /* EWI_CONFINE_ */
    const char *const *writable;
    size_t writable_count;
    const char *const *protect;
    size_t protect_count;
    const char *const *hide; /* paths and patterns, as in names.h */
    size_t hide_count;
} ewi_mount_rules;

/* For the child of an isolated keeper, before it changes directory and drops its capabilities.
 * Returns 0, or an errno value with the path at fault in `culprit`, which has `size` bytes. It
 * leaves descriptors for exec to close. */
int ewi_mounts_apply(const ewi_mount_rules *rules, const ewi_isolation *isolation, char *culprit,
                     size_t size);

#endif
