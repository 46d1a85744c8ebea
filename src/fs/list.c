/* list. Sorting needs every name, so a listing that takes several pages keeps its sorted names in a
 * snapshot. The cursor is the snapshot's number and the last name given out: the name is enough to
 * go on from when the snapshot has been dropped. */
#include "fs/file.h"
#include "fs/names.h"
#include "fs/version.h"
#include "machine/path.h"
#include "machine/system.h"
#include "util/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_MAX_ENTRIES = 10000,
    ID_DIGITS = 16,
    SNAPSHOT_SECONDS = 60 /* of lying unused */
};

typedef struct ewi_snapshot {
    uint64_t id;
    dev_t device;
    ino_t inode;
    time_t used;
    ewi_buffer names;
    const char **sorted;
    size_t count;
} snapshot;

void ewi_snapshot_free(snapshot *shot)
{
    if (!shot)
        return;
    ewi_buffer_free(&shot->names);
    free(shot->sorted);
    free(shot);
}

static struct timespec now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time;
}

/* A snapshot in use is out of the table, so that it has one user and needs no lock. */
static snapshot *take_snapshot(ewi_fs *fs, uint64_t id, const struct stat *directory)
{
    snapshot *found = NULL;
    pthread_mutex_lock(&fs->mutex);
    for (size_t i = 0; !found && i < EWI_FS_SNAPSHOTS; i++) {
        if (fs->snapshots[i] && fs->snapshots[i]->id == id) {
            found = fs->snapshots[i];
            fs->snapshots[i] = NULL;
        }
    }
    pthread_mutex_unlock(&fs->mutex);
    if (found && found->device == directory->st_dev && found->inode == directory->st_ino &&
        now().tv_sec - found->used < SNAPSHOT_SECONDS)
        return found;
    ewi_snapshot_free(found);
    return NULL;
}

static void keep_snapshot(ewi_fs *fs, snapshot *shot)
{
    shot->used = now().tv_sec;
    pthread_mutex_lock(&fs->mutex);
    for (size_t i = 0; shot && i < EWI_FS_SNAPSHOTS; i++) {
        snapshot *older = fs->snapshots[i];
        fs->snapshots[i] = shot;
        shot = older;
    }
    pthread_mutex_unlock(&fs->mutex);
    ewi_snapshot_free(shot);
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int fill_snapshot(snapshot *shot, ew_op *op, int dir)
{
    int error = ewi_names_read(op, dir, &shot->names, &shot->count);
    if (error)
        return error;
    shot->sorted = malloc((shot->count + 1) * sizeof *shot->sorted);
    if (!shot->sorted)
        return ENOMEM;
    const char *name = shot->names.data;
    for (size_t i = 0; i < shot->count; i++, name += strlen(name) + 1)
        shot->sorted[i] = name;
    qsort(shot->sorted, shot->count, sizeof *shot->sorted, by_bytes);
    return 0;
}

static snapshot *new_snapshot(ew_op *op, int dir, const struct stat *directory, const char *label)
{
    snapshot *shot = calloc(1, sizeof *shot);
    int error = shot ? fill_snapshot(shot, op, dir) : ENOMEM;
    if (error) {
        ew_op_set_error(op, EW_OK, error, "cannot list %s", label);
        ewi_snapshot_free(shot);
        return NULL;
    }
    struct timespec time = now();
    shot->id = ewi_hash_key(&time, sizeof time, ewi_thread_number());
    shot->device = directory->st_dev;
    shot->inode = directory->st_ino;
    return shot;
}

static size_t first_after(const snapshot *shot, const char *name)
{
    size_t low = 0;
    for (size_t high = shot->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(shot->sorted[middle], name) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Puts the entry's strings at `*text`. False if the name has gone since it was read. */
static bool describe(int dir, const char *name, ew_entry *entry, char **text)
{
    struct stat status;
    bool seen = ewi_stat_entry(dir, name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (!seen && errno == ENOENT)
        return false;
    *entry = (ew_entry){.size = sizeof *entry, .type = EW_FILE_UNKNOWN, .name = *text};
    *text = stpcpy(*text, name) + 1;
    if (seen) {
        entry->type = ewi_type_of_mode(status.st_mode);
        entry->bytes = (uint64_t)status.st_size;
        entry->mtime_ns = ewi_file_time_ns(status.st_mtim);
        entry->mode = status.st_mode & ALLPERMS;
        entry->version = *text;
        ewi_stat_version(&status, *text);
        *text += EWI_STAT_VERSION_SIZE;
    }
    return true;
}

/* Lists the names from `first` up to `end`, in one block of memory. */
static void fill_page(ew_op *op, int dir, const snapshot *shot, size_t first, size_t end)
{
    size_t most = end - first;
    size_t text_size = most * EWI_STAT_VERSION_SIZE + ID_DIGITS + 2;
    for (size_t i = first; i < end; i++)
        text_size += (strlen(shot->sorted[i]) + 1) * (i + 1 == end ? 2 : 1);
    ew_entry *entries =
        ew_op_alloc(op, (most + 1) * (sizeof *entries + sizeof entries) + text_size);
    if (!entries)
        return;
    const ew_entry **list = (const ew_entry **)(void *)(entries + most);
    char *text = (char *)(list + most + 1);
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        if ((i - first) % 256 == 255 && ew_op_check_stop(op))
            return;
        list[count] = entries + count;
        count += describe(dir, shot->sorted[i], entries + count, &text);
    }
    list[count] = NULL;
    ew_listing *listing = ew_op_result(op);
    listing->entries = list;
    listing->count = count;
    if (end < shot->count) {
        const char *last = shot->sorted[end - 1];
        snprintf(text, ID_DIGITS + 2 + strlen(last), "%016" PRIx64 "/%s", shot->id, last);
        listing->cursor = text;
    }
}

static void list_directory(ew_op *op, ewi_fs *fs, int dir, const struct stat *directory)
{
    const ew_list_args *args = ew_op_args(op);
    snapshot *shot = NULL;
    if (args->cursor)
        shot = take_snapshot(fs, strtoull(args->cursor, NULL, 16), directory);
    if (!shot && !(shot = new_snapshot(op, dir, directory, args->path)))
        return;
    size_t first = args->cursor ? first_after(shot, args->cursor + ID_DIGITS + 1) : 0;
    size_t most = args->max_entries ? args->max_entries : DEFAULT_MAX_ENTRIES;
    size_t end = shot->count - first > most ? first + most : shot->count;
    fill_page(op, dir, shot, first, end);
    if (end < shot->count)
        keep_snapshot(fs, shot);
    else
        ewi_snapshot_free(shot);
}

/* A program sees that a hidden name is there, and nothing more of it. So does a listing. */
static void blank_hidden(ew_listing *listing, const ewi_rules *rules, const char *directory)
{
    for (size_t i = 0; rules->hide && i < listing->count; i++) {
        ew_entry *entry;
        memcpy(&entry, &listing->entries[i], sizeof(ew_entry *));
        if (ewi_rules_hide_in(rules, directory, entry->name))
            *entry =
                (ew_entry){.size = sizeof *entry, .type = EW_FILE_UNKNOWN, .name = entry->name};
    }
}

void ewi_fs_list_work(ew_op *op, void *local)
{
    const ew_list_args *args = ew_op_args(op);
    char path[PATH_MAX];
    if (args->cursor &&
        (strspn(args->cursor, "0123456789abcdef") != ID_DIGITS || args->cursor[ID_DIGITS] != '/')) {
        ew_op_set_error(op, EW_INVALID, 0, "%s: that cursor is not from a listing", args->path);
        return;
    }
    if (ewi_rules_resolve(ewi_sandbox_rules(local), op, local, args->cwd, args->path, true, path))
        return;
    struct stat status;
    int dir = ewi_rules_open(ewi_sandbox_rules(local), path, O_RDONLY | O_DIRECTORY);
    if (dir < 0 || fstat(dir, &status) != 0)
        ew_op_set_error(op, EW_OK, errno, "cannot list %s", args->path);
    else
        list_directory(op, ((const ewi_local *)local)->fs, dir, &status);
    blank_hidden(ew_op_result(op), ewi_sandbox_rules(local), path);
    ewi_fd_close(dir);
}
