/* The last step before exec: a child gives up what its policy does not allow. */
#ifndef EWI_KEEPER_CONFINE_H
#define EWI_KEEPER_CONFINE_H

#include <stdint.h>

enum {
    EWI_CONFINE_FILES = 1,            /* the ruleset governs writing */
    EWI_CONFINE_DEVICES = 2,          /* and ioctl on devices */
    EWI_CONFINE_NETWORK = 4,          /* no sockets but connected pairs, and no io_uring */
    EWI_CONFINE_DATAGRAM_PAIRS = 8,   /* the ruleset keeps a datagram pair from addressing others */
    EWI_CONFINE_TRUNCATE_RULE = 16,   /* the ruleset governs truncation */
    EWI_CONFINE_TRUNCATE_FILTER = 32, /* it is too old to, and no mount does */
    EWI_CONFINE_READING = 64,         /* the ruleset hides paths, for want of mounts */
    EWI_CONFINE_MOUNTS = 128,         /* a mount namespace of its own, under an isolated keeper */
    EWI_CONFINE_READ_ONLY = 256,      /* in which all is read-only but the roots */
    EWI_CONFINE_MOUNTS_ALONE = 512    /* and no ruleset */
};

/* Gives up the capabilities that reach around the rules. Returns 0 or an errno value. */
int ewi_confine_capabilities(uint32_t flags);

/* Confines the calling process for good, with `flags` and `ruleset` (or -1) as ewi_sandbox_prepare
 * gave them. Returns 0, or an errno value, and then the program must not be run.
 *
 * Call it once descriptors 0 to 2 are final, since the program is allowed to reopen those. It makes
 * system calls only, so it is safe after vfork; with no flags and no ruleset it makes none. */
int ewi_confine(uint32_t flags, int ruleset);

#endif
