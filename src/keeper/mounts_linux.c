#include "keeper/mounts.h"

#include "keeper/canonical.h"
#include "keeper/confine.h"
#include "keeper/mount_calls_linux.h"
#include "keeper/names.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

/* Mounts that no program should see are stacked here. The command's own /proc goes on top. */
#define OUT_OF_SIGHT "/proc"

enum {
    KEPT_MAX = 1024
};

typedef struct view {
    const ewi_mount_rules *rules;
    int spare;      /* a tmpfs for covers and copies, or -1 before it is needed */
    size_t guarded; /* paths, and their parents */
    char *culprit;
    size_t culprit_size;
    char pinned[PATH_MAX]; /* the last path whose parents were pinned */
} view;

static int blame(view *self, const char *path)
{
    int error = errno;
    snprintf(self->culprit, self->culprit_size, "%s", path);
    return error;
}

static bool is_missing(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ELOOP;
}

/* Takes over `mount`, or the errno of a failure to make it. */
static int attach(int mount, uint64_t attributes, int at, const char *path)
{
    if (mount < 0 || (attributes && ewi_mount_restrict(mount, "", attributes, 0) != 0) ||
        ewi_mount_attach(mount, at, path) != 0)
        return -1;
    return close(mount);
}

/* ---- Writable roots ---- */

typedef struct kept {
    int place;
    int mount;
} kept;

/* What is gone or has become a symlink is left out, and so stays read-only. */
static int keep(view *self, const char *path, kept *list, size_t *count)
{
    int place = ewi_open_canonical(path, O_PATH);
    if (place < 0)
        return is_missing(errno) || errno == EACCES ? 0 : blame(self, path);
    if (*count == KEPT_MAX)
        return E2BIG;
    list[*count] = (kept){place, ewi_mount_copy(place, "", EWI_MOUNT_RECURSIVE)};
    return list[(*count)++].mount < 0 ? blame(self, path) : 0;
}

/* The roots are copied first, so that each keeps the attributes that it has outside. */
static int restrict_all_but_roots(view *self)
{
    static kept list[KEPT_MAX];
    const ewi_mount_rules *rules = self->rules;
    uint64_t attributes = EWI_MOUNT_READ_ONLY;
    size_t count = 0;
    int error = 0;
    /* A read-only mount does not keep a device from being written. */
    if (rules->flags & EWI_CONFINE_MOUNTS_ALONE)
        attributes |= EWI_MOUNT_NO_DEVICES;
    for (size_t i = 0; !error && i < rules->writable_count; i++)
        error = keep(self, rules->writable[i], list, &count);
    if (!error && ewi_mount_restrict(AT_FDCWD, "/", attributes, 0) != 0)
        error = blame(self, "/");
    for (size_t i = 0; !error && i < count; i++) {
        struct stat status;
        bool device = fstat(list[i].place, &status) == 0 && S_ISCHR(status.st_mode);
        if (attach(list[i].mount, device ? EWI_MOUNT_READ_ONLY : 0, list[i].place, "") != 0)
            error = blame(self, "a writable root");
        close(list[i].place);
    }
    return error;
}

/* ---- Parents ---- */

static bool can_be_moved(const ewi_mount_rules *rules, const char *directory)
{
    for (size_t i = 0; i < rules->writable_count; i++) {
        if (ewi_names_match(rules->writable[i], directory))
            return strcmp(rules->writable[i], directory) != 0;
    }
    return !(rules->flags & EWI_CONFINE_READ_ONLY);
}

/* The kernel will not move or remove a directory that has a mount on it anywhere in the namespace.
 * So a copy of it goes on the stack, where the next mount lands on it. Binding it onto itself would
 * do too, but then a rename into or out of it would fail with EXDEV. */
static int pin(view *self, const char *directory)
{
    struct stat status;
    if (lstat(directory, &status) != 0 || !S_ISDIR(status.st_mode))
        return 0;
    self->guarded++;
    int mount = ewi_mount_copy(AT_FDCWD, directory, 0);
    if (mount < 0 && errno == EINVAL) /* it has mounts that may not be looked under */
        mount = ewi_mount_copy(AT_FDCWD, directory, EWI_MOUNT_RECURSIVE);
    return attach(mount, 0, AT_FDCWD, OUT_OF_SIGHT) == 0 ? 0 : blame(self, directory);
}

static int pin_parents(view *self, const char *path)
{
    size_t shared = 0;
    while (path[shared] && path[shared] == self->pinned[shared])
        shared++;
    snprintf(self->pinned, sizeof self->pinned, "%s", path);
    int error = 0;
    for (char *slash = self->pinned + (shared ? shared : 1); !error && (slash = strchr(slash, '/'));
         slash++) {
        *slash = '\0';
        error = can_be_moved(self->rules, self->pinned) ? pin(self, self->pinned) : 0;
        *slash = '/';
    }
    return error;
}

/* ---- Hidden and protected paths ---- */

static int open_spare(view *self)
{
    if (self->spare < 0 && mount("tmpfs", OUT_OF_SIGHT, "tmpfs", MS_NOSUID | MS_NODEV, NULL) == 0 &&
        mkdir(OUT_OF_SIGHT "/closed", 0) == 0)
        self->spare = open(OUT_OF_SIGHT, O_PATH | O_CLOEXEC);
    return self->spare;
}

/* A device that may not be opened refuses root too, and git and grep -r pass over it. */
static int cover(view *self, int place)
{
    struct stat status;
    if (fstat(place, &status) != 0 || (S_ISDIR(status.st_mode) && open_spare(self) < 0))
        return -1;
    int mount = S_ISDIR(status.st_mode) ? ewi_mount_copy(self->spare, "closed", 0)
                                        : ewi_mount_copy(AT_FDCWD, "/dev/null", 0);
    return attach(mount, EWI_MOUNT_READ_ONLY | EWI_MOUNT_NO_DEVICES, place, "");
}

/* A parent that cannot be entered now could be opened up later, so it is hidden in the path's
 * place. */
static int guard(view *self, const char *given, bool hide)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", given);
    int place;
    while ((place = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC)) < 0 && errno == EACCES) {
        *strrchr(path, '/') = '\0';
        hide = true;
    }
    if (place < 0)
        return is_missing(errno) ? 0 : blame(self, given);
    int error = pin_parents(self, path);
    if (!error && (hide ? cover(self, place)
                        : attach(ewi_mount_copy(place, "", EWI_MOUNT_RECURSIVE),
                                 EWI_MOUNT_READ_ONLY, place, "")) != 0)
        error = blame(self, given);
    close(place);
    return error;
}

static int hide_found(const char *path, void *user)
{
    view *self = user;
    if (++self->guarded > EWI_MOUNTS_MATCHED_MAX) {
        errno = EOVERFLOW;
        return blame(self, path);
    }
    return guard(self, path, true);
}

static bool is_pattern(const char *entry)
{
    return ewi_names_pattern(entry, &(size_t){0}) != NULL;
}

/* One walk serves all the patterns of a directory. */
static int hide_pattern(view *self, size_t index)
{
    const char *const *entries = self->rules->hide;
    size_t length;
    ewi_names_pattern(entries[index], &length);
    for (size_t i = 0; i < index; i++) {
        if (strncmp(entries[i], entries[index], length + strlen(EWI_ANY_DEPTH)) == 0)
            return 0;
    }
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%.*s", (int)length, entries[index]);
    return ewi_names_find(directory, entries, self->rules->hide_count, hide_found, self);
}

/* ---- The whole ---- */

/* In a user namespace root's files seem to be nobody's, and ssh refuses to include such a file. It
 * is given copies, which are the user's. If that fails, only ssh is the worse for it. */
static void copy_ssh_settings(view *self)
{
    glob_t found = {0};
    glob("/etc/ssh/ssh_config.d/*", GLOB_NOSORT, NULL, &found);
    if (found.gl_pathc)
        glob("/etc/crypto-policies/back-ends/openssh.config", GLOB_APPEND, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && open_spare(self) >= 0; i++) {
        char name[24];
        snprintf(name, sizeof name, "%zu", i);
        int from = open(found.gl_pathv[i], O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        int to = openat(self->spare, name, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR);
        if (from >= 0 && to >= 0 && sendfile(to, from, NULL, INT_MAX) >= 0)
            attach(ewi_mount_copy(self->spare, name, 0), EWI_MOUNT_READ_ONLY, from, "");
        if (from >= 0)
            close(from);
        if (to >= 0)
            close(to);
    }
    globfree(&found);
}

/* Hidden paths come last, so that no copy of a protected directory lies over their covers. */
static int guard_all(view *self)
{
    const ewi_mount_rules *rules = self->rules;
    int error = 0;
    for (size_t i = 0; !error && i < rules->protect_count; i++)
        error = guard(self, rules->protect[i], false);
    for (size_t i = 0; !error && i < rules->hide_count; i++)
        error = is_pattern(rules->hide[i]) ? 0 : guard(self, rules->hide[i], true);
    /* After those, so that no walk enters a directory that is hidden anyway. */
    for (size_t i = 0; !error && i < rules->hide_count; i++)
        error = is_pattern(rules->hide[i]) ? hide_pattern(self, i) : 0;
    return error;
}

int ewi_mounts_apply(const ewi_mount_rules *rules, const ewi_isolation *isolation, char *culprit,
                     size_t size)
{
    view self = {.rules = rules, .spare = -1, .culprit = culprit, .culprit_size = size};
    bool read_only = rules->flags & EWI_CONFINE_READ_ONLY;
    /* Before anything is mounted: no mount may travel from here to the machine, or back. */
    if (unshare(CLONE_NEWNS) != 0 || ewi_mount_restrict(AT_FDCWD, "/", 0, MS_PRIVATE) != 0)
        return blame(&self, "/");
    int error = read_only ? restrict_all_but_roots(&self) : 0;
    if (error)
        return error;
    int proc = isolation->own_pids ? -1 : ewi_mount_copy(AT_FDCWD, "/proc", EWI_MOUNT_RECURSIVE);
    if (!isolation->own_pids && proc < 0)
        return blame(&self, "/proc");
    if (isolation->own_users)
        copy_ssh_settings(&self);
    if ((error = guard_all(&self)))
        return error;
    unsigned long flags = MS_NOSUID | MS_NODEV | MS_NOEXEC | (read_only ? MS_RDONLY : 0);
    if (isolation->own_pids ? mount("proc", "/proc", "proc", flags, NULL) != 0
                            : attach(proc, 0, AT_FDCWD, "/proc") != 0)
        return blame(&self, "/proc");
    return 0;
}
