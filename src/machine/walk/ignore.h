/* The ignore rules in force in one directory: a counted list of files, the nearest first, which
 * shares its tail with the directories above. NULL is the empty list. Any thread may use one.
 *
 * Any .ignore goes before git's files. Those are, in order: each .gitignore up to the repository's
 * root, info/exclude, and the user's global file. A nested repository starts git's files afresh. */
#ifndef EWI_MACHINE_WALK_IGNORE_H
#define EWI_MACHINE_WALK_IGNORE_H

#include "machine/walk/filter.h"

/* Which names a directory has, as bits. */
enum {
    EWI_HAS_GIT = 1,
    EWI_HAS_GITIGNORE = 2,
    EWI_HAS_IGNORE = 4
};

/* The bit for `name`, or 0. A change to such a name changes the rules in its directory. */
unsigned ewi_ignore_bit(const char *name);

/* The first file whose rules could not be had. Zero it first, and free `path`. */
typedef struct ewi_ignore_fault {
    int error;
    ewi_buffer path;
} ewi_ignore_fault;

/* A directory whose rules are wanted. */
typedef struct ewi_ignore_place {
    int dir;          /* or -1, to go by the path */
    const char *path; /* absolute, and "" for the root of all */
    size_t length;
    unsigned has;
    bool through_link;
} ewi_ignore_place;

/* Turns `*rules`, which the caller owns, from those of the parent to those of `place`. Returns 0,
 * or an errno that ends a walk. */
int ewi_ignore_enter(ewi_ignore **rules, const ewi_filter *filter, const ewi_ignore_place *place,
                     ewi_ignore_fault *fault);

/* Sets `*rules` to what canonical `path` inherits from the directories above it, up to the root of
 * its repository; outside one, to nothing. The path was asked for by name, so a rule that ignores
 * it is left out. Returns as above. */
int ewi_ignore_above(ewi_ignore **rules, const ewi_filter *filter, const char *path,
                     ewi_ignore_fault *fault);

/* For an absolute path in the directory that `rules` are for. */
bool ewi_ignore_matches(const ewi_ignore *rules, const ewi_subject *subject);

ewi_ignore *ewi_ignore_retain(ewi_ignore *rules);
void ewi_ignore_release(ewi_ignore *rules);

#endif
