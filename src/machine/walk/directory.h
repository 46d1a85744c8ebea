/* What the two ways to walk share: a directory's entries, filtered and sorted, and a walker's moves
 * among such directories. */
#ifndef EWI_MACHINE_WALK_DIRECTORY_H
#define EWI_MACHINE_WALK_DIRECTORY_H

#include "machine/walk/walk.h"

#include <stdatomic.h>
#include <sys/types.h>

typedef struct ewi_item {
    uint64_t key; /* the start of the name, as a number that sorts as the name does */
    const char *name;
    uint32_t length;
    uint8_t type;
    bool is_link;
} ewi_item;

/* Counted, and constant once it is read, but for `next`. It keeps its parent alive. */
typedef struct ewi_directory {
    atomic_size_t references;
    struct ewi_directory *parent;
    const ewi_item *item; /* in the parent */
    size_t depth;
    bool through_link;
    dev_t device; /* these two only in a walk that follows links */
    ino_t inode;
    ewi_ignore *rules;
    const char *from; /* if set, the first item is only on the way to this path beneath it */
    size_t next;      /* the first item that has not been handed out */
    size_t count;
    ewi_item items[];
} ewi_directory;

ewi_directory *ewi_directory_retain(ewi_directory *directory);
void ewi_directory_release(ewi_directory *directory);

/* Whether `item` was handed out by the walk that this one goes on from. */
static inline bool ewi_item_is_repeated(const ewi_directory *directory, const ewi_item *item)
{
    return directory->from && item == directory->items;
}

static inline bool ewi_item_is_entered(const ewi_walk_args *args, const ewi_directory *directory,
                                       const ewi_item *item)
{
    return item->type == EW_FILE_DIRECTORY && directory->depth + 1 != args->max_depth;
}

/* Whether an error in opening a directory says that it has gone since it was listed. */
static inline bool ewi_walk_has_vanished(int error)
{
    return error == ENOENT || error == ENOTDIR;
}

/* `top` is the top directory, open for reading. Close the walker whatever this returns. Those that
 * return int give 0 or an errno. */
int ewi_walker_open(ewi_walker *walker, const ewi_walk_args *args, int top);
void ewi_walker_close(ewi_walker *walker);

/* Goes to a directory that any walker of this walk has read. */
int ewi_walker_move(ewi_walker *walker, ewi_directory *directory);

/* Reads the directory `item` of the present one, or with NULL the top, and goes there. After a
 * failure it stays where it was. An ignore file that could not be read is left in `fault`. */
int ewi_walker_enter(ewi_walker *walker, const ewi_item *item);

/* Fills in `entry` for an item of the present directory, or with NULL for that directory. */
int ewi_walker_describe(ewi_walker *walker, ewi_walk_step step, const ewi_item *item, int dir);

/* Fills in `entry` from `fault`, and clears that. */
void ewi_walker_describe_fault(ewi_walker *walker);

#endif
