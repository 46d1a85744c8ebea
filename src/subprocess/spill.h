/* A private file that holds the whole of a collected stream, until any trouble withdraws it.
 * Workers make, write and remove it. These functions are for the loop, and all take a NULL spill.
 */
#ifndef EWI_SUBPROCESS_SPILL_H
#define EWI_SUBPROCESS_SPILL_H

#include <execworld/provider.h>

#include <pthread.h>
#include <stdbool.h>

/* What the spill files of one world share. */
typedef struct ewi_spill_space {
    ew_world *world;
    const char *directory;
    uint64_t available;
    pthread_mutex_t mutex; /* between workers, for `own_directory` */
    char *own_directory;   /* in `directory`, once a file has needed it */
} ewi_spill_space;

void ewi_spill_space_open(ewi_spill_space *space, const char *directory, uint64_t bytes);

/* Removes its own directory, unless files were kept there. */
void ewi_spill_space_close(ewi_spill_space *space);

typedef struct ewi_spill ewi_spill;

/* With `enclosed`, the file is in a directory that only this user can enter. `on_idle` runs each
 * time that it stops being busy. NULL without memory. */
ewi_spill *ewi_spill_open(ewi_spill_space *space, uint64_t limit, bool enclosed,
                          void (*on_idle)(void *user), void *user);

/* Keeps a copy, which the next flush starts to write. */
void ewi_spill_append(ewi_spill *spill, const void *data, size_t length);
void ewi_spill_flush(ewi_spill *spill);

/* Whether the disk has yet to catch up with the last flush. */
bool ewi_spill_busy(const ewi_spill *spill);

/* For one that is not busy. NULL if it is withdrawn. */
const char *ewi_spill_path(const ewi_spill *spill);

/* Gives up the spill. A file that is kept is the caller's, and no longer counts against the world.
 */
void ewi_spill_close(ewi_spill *spill, bool keep);

#endif
