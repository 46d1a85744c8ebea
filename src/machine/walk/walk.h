/* The tree walker, one entry at a time. parallel.h has the same walk on several threads.
 *
 *     ewi_walk walk;
 *     ewi_walk_open(&walk, &(ewi_walk_args){.op = op, .dir = dir, .path = path});
 *     for (const ewi_walk_entry *entry; (entry = ewi_walk_next(&walk));)
 *         ...
 *     int error = ewi_walk_close(&walk);
 *
 * A directory's entries come in the byte order of their names, each followed by what is beneath it.
 * The walk goes by descriptors, to any depth, and opens only directories and ignore files. What
 * vanishes meanwhile is passed over. It records nothing in the op. */
#ifndef EWI_MACHINE_WALK_WALK_H
#define EWI_MACHINE_WALK_WALK_H

#include "machine/walk/ignore.h"
#include "machine/walk/trail.h"

#include <execworld/fs.h>

/* What these point to must outlast the walk. */
typedef struct ewi_walk_args {
    const ew_op *op;  /* the walk ends with ECANCELED when this should stop; may be NULL */
    int dir;          /* the top directory, which stays the caller's; O_PATH will do */
    const char *path; /* its canonical path */
    ewi_filter filter;
    bool follow;      /* a symlink stands for its target; a loop is a problem with ELOOP */
    size_t max_depth; /* 1 for the top's own entries; 0 for no limit */
    const char *from; /* leave out all that comes before this relative path; may be NULL */

    /* With `inherits`, `rules` are those in force in the top's parent, from an earlier walk.
     * Without, they are looked up. */
    bool inherits;
    ewi_ignore *rules;
} ewi_walk_args;

typedef enum ewi_walk_step {
    EWI_WALK_ENTRY,   /* anything beneath the top; a directory has not been opened yet */
    EWI_WALK_ENTERED, /* a directory, the top too, has been read; `dir` is that directory itself */
    EWI_WALK_LEFT,    /* all that is beneath such a directory has come */
    EWI_WALK_PROBLEM  /* a directory or an ignore file could not be read */
} ewi_walk_step;

/* It lasts until the next one is asked for. */
typedef struct ewi_walk_entry {
    ewi_walk_step step;
    ew_file_type type;
    const char *path; /* absolute, of any length */
    size_t length;
    const char *relative; /* the part beneath the top; all of it for an ignore file elsewhere */
    const char *name;
    size_t depth;      /* 0 for the top */
    int dir;           /* the directory that has `name`; -1 for the top, a problem, or if gone */
    bool is_link;      /* `type` is that of a symlink's target */
    bool through_link; /* it or a directory above it is such a link */
    int error;         /* of a problem */
    ewi_ignore *rules; /* in force in `dir`; retain them to ask ewi_filter_skips later */
} ewi_walk_entry;

/* What one thread needs to go through directories. */
typedef struct ewi_walker {
    const ewi_walk_args *args;
    ewi_trail trail;
    struct ewi_directory *at; /* where the trail ends; NULL until the top is read */
    size_t top_length;
    ewi_buffer scratch;
    ewi_buffer names;
    ewi_ignore_fault fault;
    ewi_walk_entry entry;
} ewi_walker;

typedef struct ewi_walk {
    ewi_walk_args args;
    ewi_walker walker;
    int top;
    int error;
    enum {
        EWI_WALK_WILL_ENTER,
        EWI_WALK_WILL_TELL_FAULT,
        EWI_WALK_WILL_GO_ON,
        EWI_WALK_IS_OVER
    } state;
} ewi_walk;

/* A failure shows when the walk is closed. The walk must not be moved in memory. */
void ewi_walk_open(ewi_walk *walk, const ewi_walk_args *args);

/* NULL at the end, or after a failure. */
const ewi_walk_entry *ewi_walk_next(ewi_walk *walk);

/* After the EWI_WALK_ENTRY of a directory: do not enter it. */
void ewi_walk_skip(ewi_walk *walk);

/* At any point. Returns 0, or the errno that cut the walk short: the top cannot be read, or see
 * ewi_walk_is_fatal. */
int ewi_walk_close(ewi_walk *walk);

#endif
