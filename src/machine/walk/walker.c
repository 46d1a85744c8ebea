/* A walker's moves among directories that have been read, and the entries that it hands out. */
#include "machine/walk/directory.h"

int ewi_walker_open(ewi_walker *walker, const ewi_walk_args *args, int top)
{
    *walker = (ewi_walker){.args = args};
    bool started = ewi_trail_start(&walker->trail, top, args->path);
    walker->top_length = walker->trail.path.length;
    return started ? 0 : ENOMEM;
}

void ewi_walker_close(ewi_walker *walker)
{
    ewi_directory_release(walker->at);
    ewi_trail_close(&walker->trail);
    ewi_buffer_free(&walker->scratch);
    ewi_buffer_free(&walker->names);
    ewi_buffer_free(&walker->fault.path);
}

int ewi_walker_move(ewi_walker *walker, ewi_directory *directory)
{
    if (walker->at == directory)
        return 0;
    /* Up from both ends to where they meet, noting the way down. */
    ewi_buffer *way = &walker->names;
    const ewi_directory *from = walker->at;
    way->length = 0;
    for (const ewi_directory *to = directory; from != to && (from || to->parent);) {
        if (from && from->depth >= to->depth) {
            ewi_trail_pop(&walker->trail);
            from = from->parent;
        } else if (ewi_buffer_append(way, &to->item, sizeof to->item)) {
            to = to->parent;
        } else {
            return ENOMEM;
        }
    }
    for (size_t left = way->length / sizeof(ewi_item *); left--;) {
        const ewi_item *item = ((const ewi_item **)(void *)way->data)[left];
        if (!ewi_trail_push(&walker->trail, item->name, item->is_link))
            return ENOMEM;
    }
    ewi_directory_retain(directory);
    ewi_directory_release(walker->at);
    walker->at = directory;
    return 0;
}

int ewi_walker_describe(ewi_walker *walker, ewi_walk_step step, const ewi_item *item, int dir)
{
    const ewi_directory *at = walker->at;
    const ewi_item *self = item ? item : at->item;
    ewi_trail *trail = &walker->trail;
    size_t length = item ? ewi_trail_name(trail, item->name, item->length) : trail->path.length;
    if (item && !length)
        return ENOMEM;
    char *path = trail->path.data;
    path[length] = '\0';
    walker->entry = (ewi_walk_entry){.step = step,
                                     .type = self ? self->type : EW_FILE_DIRECTORY,
                                     .path = length ? path : "/",
                                     .length = length ? length : 1,
                                     .relative = self ? path + walker->top_length + 1 : "",
                                     .name = self ? path + length - self->length : ".",
                                     .depth = at->depth + (item != NULL),
                                     .dir = dir,
                                     .is_link = self && self->is_link,
                                     .through_link = at->through_link || (self && self->is_link),
                                     .rules = at->rules};
    return 0;
}

void ewi_walker_describe_fault(ewi_walker *walker)
{
    const char *path = walker->fault.path.data;
    size_t top = walker->top_length;
    bool beneath = strncmp(path, walker->trail.path.data, top) == 0 && path[top] == '/';
    walker->entry = (ewi_walk_entry){.step = EWI_WALK_PROBLEM,
                                     .type = EW_FILE_REGULAR,
                                     .path = path,
                                     .length = walker->fault.path.length,
                                     .relative = beneath ? path + top + 1 : path,
                                     .name = strrchr(path, '/') + 1,
                                     .depth = walker->at->depth + 1,
                                     .dir = -1,
                                     .error = walker->fault.error};
    walker->fault.error = 0;
}
