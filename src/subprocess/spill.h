/* A private file that holds the whole of a collected stream, until any trouble withdraws it. */
#ifndef EWI_SUBPROCESS_SPILL_H
#define EWI_SUBPROCESS_SPILL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What the spill files of one world share. */
typedef struct ewi_spill_space {
    const char *directory;
    char *own_directory; /* in that one, once a file has needed it */
    uint64_t available;
} ewi_spill_space;

/* Removes its own directory, unless files were kept there. */
void ewi_spill_space_close(ewi_spill_space *space);

/* Zeroed, it is withdrawn. */
typedef struct ewi_spill {
    ewi_spill_space *space;
    char *path; /* NULL once withdrawn */
    int fd;
    uint64_t length;
    uint64_t limit;
} ewi_spill;

/* With `enclosed`, the file is in a directory that only this user can enter. */
void ewi_spill_open(ewi_spill *spill, ewi_spill_space *space, uint64_t limit, bool enclosed);
void ewi_spill_append(ewi_spill *spill, const void *data, size_t length);

/* A file that is kept is the caller's, and no longer counts against the world. */
void ewi_spill_close(ewi_spill *spill, bool keep);

#endif
