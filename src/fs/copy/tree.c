#include "fs/copy/tree.h"

#include "fs/draft.h"
#include "fs/file.h"
#include "fs/removal.h"
#include "machine/system.h"
#include "machine/walk/walk.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

typedef struct copier {
    ewi_tree_copy *copy;
    ew_op *op;
    ewi_trail trail;      /* of the target, from the top's directory */
    const char *relative; /* of the entry at hand; "" for the top */
    struct stat target;   /* the top directory of the copy, once there is one */
    ewi_buffer path;      /* scratch */

    char draft[EWI_DRAFT_NAME_SIZE]; /* "" unless something is being made under this name ... */
    size_t draft_depth;              /* ... in the directory at this depth of the trail */

    /* A file with several names is also linked into a directory of drafts, under the number that
     * its source has. That finds it again at any depth, without a table or a path. */
    int links_parent;
    int links;
    char links_name[EWI_DRAFT_NAME_SIZE];
} copier;

/* `why` is NULL or the cause in words. */
static ew_code fail(const copier *c, ew_code code, int error, const char *why)
{
    const char *slash = c->relative[0] ? "/" : "";
    return ew_op_set_error(c->op, code, error, "cannot %s %s%s%.300s to %s%s%.300s%s%s",
                           c->copy->approve ? "move" : "copy", c->copy->from_label, slash,
                           c->relative, c->copy->to->label, slash, c->relative, why ? ": " : "",
                           why ? why : "");
}

static ew_code check(const copier *c, int error)
{
    if (error == ECANCELED)
        return ew_op_check_stop(c->op);
    if (error == ESTALE)
        return fail(c, EW_STALE_VERSION, 0, "it changed while it was being copied; try again");
    return error ? fail(c, EW_OK, error, NULL) : EW_OK;
}

uint64_t ewi_copy_digest(const struct stat *status)
{
    char version[EWI_STAT_VERSION_SIZE];
    ewi_stat_version(status, version);
    return ewi_hash_key(version, sizeof version, 0);
}

/* ---- Hard links ---- */

static void name_by_number(const struct stat *status, char *name, size_t size)
{
    snprintf(name, size, "%" PRIx64 "-%" PRIx64, (uint64_t)status->st_dev,
             (uint64_t)status->st_ino);
}

/* Where the target has no hard links, each name becomes a file of its own. */
static int copy_or_link(copier *c, ewi_name_at from, const struct stat *status, ewi_name_at to,
                        bool sync)
{
    char number[40];
    name_by_number(status, number, sizeof number);
    bool shared = status->st_nlink > 1 && c->relative[0];
    if (shared && c->links >= 0 && linkat(c->links, number, to.dir, to.name, 0) == 0)
        return 0;
    int error = ewi_copy_entry(c->op, from, status, to, sync);
    c->copy->bytes += S_ISREG(status->st_mode) ? (uint64_t)status->st_size : 0;
    if (error || !shared)
        return error;
    if (c->links < 0) {
        ewi_draft_name(c->links_name);
        if (mkdirat(c->links_parent, c->links_name, S_IRWXU) != 0 ||
            (c->links =
                 ewi_open_reference(c->links_parent, c->links_name, O_DIRECTORY | O_NOFOLLOW)) < 0)
            return errno;
    }
    linkat(to.dir, to.name, c->links, number, 0);
    return 0;
}

/* ---- Drafts ---- */

static ew_code install(copier *c, const char *name)
{
    const ewi_tree_copy *copy = c->copy;
    if ((copy->approve && copy->approve(copy)) || ew_op_check_stop(c->op))
        return EW_IO;
    int dir = ewi_trail_dir(&c->trail);
    int error = dir < 0 ? errno : 0;
    if (!error && copy->no_replace)
        error = ewi_rename_exclusive(dir, c->draft, dir, name);
    else if (!error && renameat(dir, c->draft, dir, name) != 0)
        error = errno == EEXIST ? ENOTEMPTY : errno;
    if (error)
        return check(c, error);
    c->draft[0] = '\0';
    ew_op_set_effect(c->op, EW_EFFECT_PARTIAL);
    return copy->no_sync ? EW_OK : check(c, ewi_directory_sync(dir));
}

static void discard_drafts(copier *c)
{
    ewi_removal removal = {.recursive = true, .unlock = true};
    while (c->draft[0] && c->trail.depth > c->draft_depth)
        ewi_trail_pop(&c->trail);
    if (c->draft[0])
        ewi_remove(&removal, ewi_trail_dir(&c->trail), c->draft);
    if (c->links_name[0])
        ewi_remove(&removal, c->links_parent, c->links_name);
}

/* ---- Entries ---- */

static ew_code check_allowed(copier *c, const struct stat *status)
{
    const ewi_tree_copy *copy = c->copy;
    if (status->st_dev == c->target.st_dev && status->st_ino == c->target.st_ino &&
        c->target.st_mode)
        return fail(c, EW_INVALID, 0, "the target is inside the source");
    if (!copy->rules->guarded)
        return EW_OK;
    if (S_ISCHR(status->st_mode) || S_ISBLK(status->st_mode))
        return fail(c, EW_POLICY_DENIED, 0, "the policy allows no device to be made");
    c->path.length = 0;
    if (!ewi_buffer_printf(&c->path, "%s%s%s", copy->to->path, c->relative[0] ? "/" : "",
                           c->relative))
        return ewi_fs_no_memory(c->op);
    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode))
        return ewi_rules_check_link(copy->rules, c->path.data, c->op);
    return ewi_rules_check(copy->rules, c->path.data,
                           S_ISDIR(status->st_mode) ? EWI_ACCESS_CHANGE : EWI_ACCESS_PUT, c->op);
}

/* For an entry whose directory was there before. Unless it merges, this starts a draft. */
static ew_code meet_existing(copier *c, const struct stat *status, ewi_name_at to)
{
    struct stat old;
    bool exists = ewi_stat_entry(to.dir, to.name, &old, AT_SYMLINK_NOFOLLOW) == 0;
    if (!exists && errno != ENOENT)
        return check(c, errno);
    if (exists && c->copy->no_replace)
        return check(c, EEXIST);
    if (exists && old.st_dev == status->st_dev && old.st_ino == status->st_ino)
        return fail(c, EW_INVALID, 0, "they are the same file");
    if (exists && S_ISDIR(old.st_mode) != S_ISDIR(status->st_mode))
        return check(c, S_ISDIR(old.st_mode) ? EISDIR : ENOTDIR);
    if (exists && S_ISDIR(old.st_mode) && !c->copy->approve)
        return EW_OK;
    if (exists && S_ISREG(old.st_mode) && !c->copy->approve &&
        faccessat(to.dir, to.name, W_OK, AT_EACCESS) != 0)
        return check(c, errno);
    ewi_draft_name(c->draft);
    c->draft_depth = c->trail.depth;
    return EW_OK;
}

/* A directory is entered, and is finished by end_directory. */
static ew_code begin_entry(copier *c, ewi_name_at from, const struct stat *status, const char *name)
{
    ewi_name_at to = {ewi_trail_dir(&c->trail), name};
    bool outermost = !c->draft[0];
    if (check(c, to.dir < 0 ? errno : 0) || check_allowed(c, status) ||
        (outermost && meet_existing(c, status, to)))
        return EW_IO;
    if (outermost && c->draft[0])
        to.name = c->draft;
    c->copy->entries++;
    c->copy->digest += ewi_copy_digest(status);
    if (!S_ISDIR(status->st_mode)) {
        ew_code code = check(c, copy_or_link(c, from, status, to, outermost && !c->copy->no_sync));
        return code || !outermost ? code : install(c, name);
    }
    if (c->draft[0] && mkdirat(to.dir, to.name, S_IRWXU) != 0)
        return check(c, errno);
    return check(c, ewi_trail_push(&c->trail, to.name, false) ? 0 : ENOMEM);
}

/* A directory that was there before keeps its own owner and mode. */
static ew_code end_directory(copier *c, ewi_name_at from, const char *name)
{
    bool outermost = c->draft[0] && c->trail.depth == c->draft_depth + 1;
    int dir = c->draft[0] ? ewi_trail_dir(&c->trail) : -1;
    int error = !c->draft[0] ? 0 : dir < 0 ? errno : ewi_copy_directory_metadata(from, dir);
    /* One wait for the whole filesystem costs far less than one for each file. */
    if (!error && outermost && !c->copy->no_sync)
        error = ewi_sync_filesystem(dir);
    ewi_trail_pop(&c->trail);
    return error || !outermost ? check(c, error) : install(c, name);
}

static ew_code take_step(copier *c, ewi_walk *walk, const ewi_walk_entry *entry)
{
    ewi_name_at from = {entry->dir, entry->name};
    struct stat status;
    c->relative = entry->relative;
    if (entry->step == EWI_WALK_PROBLEM)
        return check(c, entry->error);
    /* The walk says nothing of a directory that vanishes before it is entered. */
    if (c->trail.depth != entry->depth + (entry->step != EWI_WALK_ENTRY))
        return check(c, ESTALE);
    if (entry->step == EWI_WALK_LEFT && entry->depth)
        return end_directory(c, from, entry->name);
    if (entry->step != EWI_WALK_ENTRY)
        return EW_OK;
    if (ewi_stat_entry(from.dir, from.name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        ewi_walk_skip(walk);
        return check(c, errno == ENOENT ? 0 : errno);
    }
    if (S_ISDIR(status.st_mode) != (entry->type == EW_FILE_DIRECTORY))
        return check(c, ESTALE);
    return begin_entry(c, from, &status, entry->name);
}

static ew_code copy_contents(copier *c)
{
    const ewi_tree_copy *copy = c->copy;
    int target = ewi_trail_dir(&c->trail);
    if (target < 0 || fstat(target, &c->target) != 0 ||
        (c->links_parent = fcntl(c->draft[0] ? copy->to->dir : target, F_DUPFD_CLOEXEC, 0)) < 0)
        return check(c, errno);
    int top = ewi_open_reference(copy->from.dir, copy->from.name, O_DIRECTORY | O_NOFOLLOW);
    if (top < 0)
        return check(c, errno);
    /* A move holds nothing hidden, or the policy would have refused it. */
    ewi_filter filter = {.conceals = copy->approve ? NULL : ewi_rules_conceal,
                         .policy = copy->rules};
    ewi_walk walk;
    ewi_walk_open(&walk, &(ewi_walk_args){
                             .op = c->op, .dir = top, .path = copy->from_path, .filter = filter});
    ew_code code = EW_OK;
    for (const ewi_walk_entry *entry; !code && (entry = ewi_walk_next(&walk));)
        code = take_step(c, &walk, entry);
    c->relative = "";
    int error = ewi_walk_close(&walk);
    close(top);
    return code ? code : check(c, error);
}

ew_code ewi_copy_tree(ewi_tree_copy *copy)
{
    copier c = {.copy = copy, .op = copy->op, .relative = "", .links_parent = -1, .links = -1};
    struct stat status;
    ew_code code = EW_OK;
    if (!ewi_trail_start(&c.trail, copy->to->dir, "/"))
        code = ewi_fs_no_memory(c.op);
    else if (ewi_stat_entry(copy->from.dir, copy->from.name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        code = check(&c, errno);
    else if (!(code = begin_entry(&c, copy->from, &status, copy->to->name)) &&
             S_ISDIR(status.st_mode) && !(code = copy_contents(&c)))
        code = end_directory(&c, copy->from, copy->to->name);
    ewi_fd_close(c.links);
    discard_drafts(&c);
    ewi_fd_close(c.links_parent);
    ewi_trail_close(&c.trail);
    ewi_buffer_free(&c.path);
    return code;
}
