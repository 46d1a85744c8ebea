#include "machine/walk/directory.h"

#include "machine/walk/names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

ewi_directory *ewi_directory_retain(ewi_directory *directory)
{
    if (directory)
        atomic_fetch_add(&directory->references, 1);
    return directory;
}

void ewi_directory_release(ewi_directory *directory)
{
    while (directory && atomic_fetch_sub(&directory->references, 1) == 1) {
        ewi_directory *parent = directory->parent;
        ewi_ignore_release(directory->rules);
        free(directory);
        directory = parent;
    }
}

static int by_name(const void *first, const void *second)
{
    const ewi_item *a = first;
    const ewi_item *b = second;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : strcmp(a->name, b->name);
}

/* Settles the type where the listing did not. False if the entry has gone. */
static bool examine(ewi_item *item, int dir, bool follow)
{
    struct stat status;
    if (item->type == EW_FILE_UNKNOWN) {
        if (fstatat(dir, item->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            return errno != ENOENT;
        item->type = (uint8_t)ewi_type_of_mode(status.st_mode);
    }
    if (item->type == EW_FILE_SYMLINK && follow && fstatat(dir, item->name, &status, 0) == 0) {
        item->type = (uint8_t)ewi_type_of_mode(status.st_mode);
        item->is_link = true;
    }
    return true;
}

/* How `item` sorts against the first component of `from`. */
static int compare_to_path(const ewi_item *item, const char *from)
{
    size_t length = strcspn(from, "/");
    int order = strncmp(item->name, from, length);
    return order ? order : item->length > length;
}

/* Takes the names that pass the filter, which follow the items in memory. */
static int choose_items(ewi_walker *walker, ewi_directory *read, int dir, size_t count,
                        const char *from)
{
    const ewi_walk_args *args = walker->args;
    const char *next = (const char *)(read->items + count);
    for (size_t i = 0; i < count; i++) {
        if (i % 1024 == 1023 && args->op && ew_op_stop_reason(args->op))
            return ECANCELED;
        ewi_item item = {.type = (uint8_t)*next, .name = next + 1};
        item.length = (uint32_t)strlen(item.name);
        next += item.length + 2;
        if ((from && compare_to_path(&item, from) < 0) || !examine(&item, dir, args->follow))
            continue;
        size_t length = ewi_trail_name(&walker->trail, item.name, item.length);
        if (!length)
            return ENOMEM;
        ewi_subject subject =
            ewi_subject_of(walker->trail.path.data, length, item.type == EW_FILE_DIRECTORY);
        if (ewi_filter_skips(&args->filter, read->rules, &subject,
                             read->through_link || item.is_link))
            continue;
        for (size_t at = 0; at < sizeof item.key && at < item.length; at++)
            item.key |= (uint64_t)(unsigned char)item.name[at] << (56 - 8 * at);
        read->items[read->count++] = item;
    }
    qsort(read->items, read->count, sizeof *read->items, by_name);
    if (from && read->count && strchr(from, '/') && compare_to_path(read->items, from) == 0)
        read->from = strchr(from, '/') + 1;
    return 0;
}

static int check_for_loop(ewi_directory *read, int dir)
{
    struct stat status;
    if (fstat(dir, &status) != 0)
        return errno;
    read->device = status.st_dev;
    read->inode = status.st_ino;
    for (const ewi_directory *above = read->through_link ? read->parent : NULL; above;
         above = above->parent) {
        if (above->device == read->device && above->inode == read->inode)
            return ELOOP;
    }
    return 0;
}

static int load_rules(ewi_walker *walker, ewi_directory *read, int dir)
{
    const ewi_walk_args *args = walker->args;
    const ewi_buffer *path = &walker->trail.path;
    ewi_ignore_place place = {dir, path->data, path->length, 0, read->through_link};
    if (!args->filter.ignore_as)
        return 0;
    for (size_t at = 0; at < walker->names.length; at += strlen(walker->names.data + at) + 1)
        place.has |= ewi_ignore_bit(walker->names.data + at + 1);
    int error = 0;
    if (read->parent || args->inherits)
        read->rules = ewi_ignore_retain(read->parent ? read->parent->rules : args->rules);
    else
        error = ewi_ignore_above(&read->rules, &args->filter, args->path, &walker->fault);
    return error ? error : ewi_ignore_enter(&read->rules, &args->filter, &place, &walker->fault);
}

/* Reads the directory at the end of the trail. */
static int read_directory(ewi_walker *walker, const ewi_item *item, ewi_directory **out)
{
    ewi_directory *parent = walker->at;
    size_t count = 0;
    walker->names.length = 0;
    int dir = ewi_trail_dir(&walker->trail);
    int error = dir < 0 ? errno
                        : ewi_directory_names(walker->args->op, dir, &walker->scratch,
                                              &walker->names, &count);
    if (error)
        return error;
    ewi_directory *read = *out =
        malloc(sizeof *read + count * sizeof *read->items + walker->names.length);
    if (!read)
        return ENOMEM;
    *read = (ewi_directory){.references = 1,
                            .parent = ewi_directory_retain(parent),
                            .item = item,
                            .depth = walker->trail.depth,
                            .through_link = item && (item->is_link || parent->through_link)};
    if (count)
        memcpy(read->items + count, walker->names.data, walker->names.length);
    const char *from = !item                                ? walker->args->from
                       : ewi_item_is_repeated(parent, item) ? parent->from
                                                            : NULL;
    if ((walker->args->follow && (error = check_for_loop(read, dir))) ||
        (error = load_rules(walker, read, dir)))
        return error;
    if (from)
        walker->fault.error = 0;
    return choose_items(walker, read, dir, count, from);
}

int ewi_walker_enter(ewi_walker *walker, const ewi_item *item)
{
    ewi_directory *read = NULL;
    if (item && !ewi_trail_push(&walker->trail, item->name, item->is_link))
        return ENOMEM;
    walker->fault.error = 0;
    walker->fault.path.length = 0;
    int error = read_directory(walker, item, &read);
    if (error && item)
        ewi_trail_pop(&walker->trail);
    ewi_directory_release(error ? read : walker->at);
    if (!error)
        walker->at = read;
    return error;
}
