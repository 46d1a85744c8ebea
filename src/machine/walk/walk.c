#include "machine/walk/directory.h"

#include <fcntl.h>
#include <unistd.h>

void ewi_walk_open(ewi_walk *walk, const ewi_walk_args *args)
{
    *walk = (ewi_walk){.args = *args, .state = EWI_WALK_WILL_ENTER};
    walk->top = openat(args->dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    walk->error = walk->top < 0 ? errno : ewi_walker_open(&walk->walker, &walk->args, walk->top);
}

int ewi_walk_close(ewi_walk *walk)
{
    ewi_walker_close(&walk->walker);
    if (walk->top >= 0)
        close(walk->top);
    return walk->error;
}

void ewi_walk_skip(ewi_walk *walk)
{
    if (walk->state == EWI_WALK_WILL_ENTER)
        walk->state = EWI_WALK_WILL_GO_ON;
}

/* This and the next three return whether they have an entry to hand out. */
static bool fail_at(ewi_walk *walk, const ewi_item *item, int error)
{
    if (ewi_walk_is_fatal(error) || !walk->walker.at)
        walk->error = error;
    else if (!ewi_walk_has_vanished(error))
        walk->error = ewi_walker_describe(&walk->walker, EWI_WALK_PROBLEM, item, -1);
    walk->walker.entry.error = error;
    return !ewi_walk_has_vanished(error);
}

/* Enters the item that was handed out last, or at first the top. */
static bool enter(ewi_walk *walk)
{
    ewi_walker *walker = &walk->walker;
    const ewi_item *item = walker->at ? walker->at->items + walker->at->next - 1 : NULL;
    int error = ewi_walker_enter(walker, item);
    walk->state = !error && walker->fault.error ? EWI_WALK_WILL_TELL_FAULT : EWI_WALK_WILL_GO_ON;
    if (error)
        return fail_at(walk, item, error);
    walk->error =
        ewi_walker_describe(walker, EWI_WALK_ENTERED, NULL, ewi_trail_dir(&walker->trail));
    return true;
}

static bool leave(ewi_walk *walk)
{
    ewi_walker *walker = &walk->walker;
    const ewi_item *item = walker->at->item;
    int dir = -1;
    if (!item)
        walk->state = EWI_WALK_IS_OVER;
    else if (!(walk->error = ewi_walker_move(walker, walker->at->parent)) &&
             (dir = ewi_trail_dir(&walker->trail)) < 0 && ewi_walk_is_fatal(errno))
        walk->error = errno;
    if (!walk->error)
        walk->error = ewi_walker_describe(walker, EWI_WALK_LEFT, item, dir);
    return true;
}

static bool go_on(ewi_walk *walk)
{
    ewi_walker *walker = &walk->walker;
    ewi_directory *at = walker->at;
    if (at->next == at->count)
        return leave(walk);
    int dir = ewi_trail_dir(&walker->trail);
    if (dir < 0) {
        at->next = at->count;
        return fail_at(walk, NULL, errno);
    }
    const ewi_item *item = at->items + at->next++;
    if (ewi_item_is_entered(&walk->args, at, item))
        walk->state = EWI_WALK_WILL_ENTER;
    walk->error = ewi_walker_describe(walker, EWI_WALK_ENTRY, item, dir);
    return !ewi_item_is_repeated(at, item);
}

const ewi_walk_entry *ewi_walk_next(ewi_walk *walk)
{
    for (bool found = false; !walk->error;) {
        if (found)
            return &walk->walker.entry;
        if (walk->state == EWI_WALK_IS_OVER)
            break;
        if (walk->args.op && ew_op_stop_reason(walk->args.op)) {
            walk->error = ECANCELED;
        } else if (walk->state == EWI_WALK_WILL_TELL_FAULT) {
            ewi_walker_describe_fault(&walk->walker);
            walk->state = EWI_WALK_WILL_GO_ON;
            found = true;
        } else {
            found = walk->state == EWI_WALK_WILL_ENTER ? enter(walk) : go_on(walk);
        }
    }
    return NULL;
}
