/* Opening a path that was checked. Both the keeper and the library use it. */
#ifndef EWI_KEEPER_CANONICAL_H
#define EWI_KEEPER_CANONICAL_H

/* As open(2), close-on-exec, for an absolute path. A symlink anywhere in it gives ELOOP. */
int ewi_open_canonical(const char *path, int flags);

/* The same, for a descriptor that serves only as the start of other paths. */
int ewi_open_canonical_directory(const char *path);

#endif
