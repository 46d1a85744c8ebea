#include "fs/removal.h"

#include "machine/system.h"
#include "machine/walk/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Removes a file or an empty directory, whichever is there by now. */
static int remove_name(ewi_removal *removal, int dir, const char *name, bool was_directory)
{
    if (unlinkat(dir, name, was_directory ? AT_REMOVEDIR : 0) == 0 ||
        ((errno == EISDIR || errno == ENOTDIR) &&
         unlinkat(dir, name, was_directory ? 0 : AT_REMOVEDIR) == 0)) {
        removal->removed_any = true;
        return 0;
    }
    int error = errno == EEXIST ? ENOTEMPTY : errno;
    if (error == ENOTEMPTY && removal->unlock)
        fchmodat(dir, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    return error;
}

static int remove_step(ewi_removal *removal, ewi_walk *walk, const ewi_walk_entry *entry)
{
    if (entry->step == EWI_WALK_PROBLEM)
        return entry->error;
    if (entry->dir < 0)
        return 0;
    if (entry->step == EWI_WALK_ENTERED) {
        /* What is mounted here belongs elsewhere, and the mount point could not be removed. */
        int mounted = ewi_is_mount_point(entry->dir);
        return mounted < 0 ? errno : mounted ? EBUSY : 0;
    }
    bool is_directory = entry->type == EW_FILE_DIRECTORY;
    int error = remove_name(removal, entry->dir, entry->name, is_directory);
    if (error == ENOTEMPTY && is_directory && entry->step == EWI_WALK_ENTRY)
        return 0;
    ewi_walk_skip(walk);
    return error == ENOENT ? 0 : error;
}

static void blame(ewi_removal *removal, const char *relative)
{
    bool fits = strlen(relative) + 1 < sizeof removal->culprit;
    snprintf(removal->culprit, sizeof removal->culprit, "%s%s",
             !fits         ? "/..."
             : relative[0] ? "/"
                           : "",
             fits ? relative : strrchr(relative, '/'));
}

static int empty_directory(ewi_removal *removal, int dir, const char *name)
{
    int top = ewi_open_reference(dir, name, O_DIRECTORY | O_NOFOLLOW);
    if (top < 0)
        return errno;
    ewi_walk walk;
    ewi_walk_open(&walk, &(ewi_walk_args){.op = removal->op, .dir = top, .path = "/"});
    close(top);
    int error = 0;
    for (const ewi_walk_entry *entry; !error && (entry = ewi_walk_next(&walk));) {
        error = remove_step(removal, &walk, entry);
        if (error)
            blame(removal, entry->relative);
    }
    int ended = ewi_walk_close(&walk);
    return error ? error : ended;
}

int ewi_remove(ewi_removal *removal, int dir, const char *name)
{
    int error = remove_name(removal, dir, name, false);
    if (error != ENOTEMPTY || !removal->recursive)
        return error;
    error = empty_directory(removal, dir, name);
    return error ? error : remove_name(removal, dir, name, true);
}
