/* The seccomp filters. Each binds the caller for good, needs no_new_privs, and returns 0, or -1
 * with errno. All of them end a program that makes another architecture's system calls. */
#ifndef EWI_KEEPER_FILTERS_H
#define EWI_KEEPER_FILTERS_H

#include <stdbool.h>

/* No sockets but connected pairs. */
int ewi_filter_network(bool datagram_pairs);

/* Only the kinds of socket that a network namespace holds in. A Unix socket with a path is not. */
int ewi_filter_foreign_sockets(bool unix_sockets);

/* No truncating of a file that was not opened for writing, which Landlock misses before ABI 3. */
int ewi_filter_truncation(void);

/* No changes to mounts, not even in a further namespace. Landlock does this where it is in use. */
int ewi_filter_mounts(void);

#endif
