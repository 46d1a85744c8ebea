#include "fs/change/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The two ends of a move. */
typedef struct ends {
    int here;  /* the directory that the node is in */
    int there; /* its shelter, or for a rename the directory of its origin */
} ends;

static int result_of(int returned)
{
    return returned == 0 ? 0 : errno;
}

static int open_ends(ewi_tree *t, ewi_step step, ends *out)
{
    const ewi_node *node = step.node;
    out->here = ewi_tree_directory(t, node->parent);
    if (out->here < 0)
        return errno;
    out->there = ewi_tree_directory(t, step.kind == EWI_STEP_RENAME ? node->now.origin->parent
                                                                    : ewi_node_shelter(node));
    return out->there < 0 ? errno : 0;
}

static int set_aside(ewi_set *set, ewi_node *node, ends e)
{
    ewi_set_name(set, node->aside);
    int error = result_of(renameat(e.here, node->name, e.there, node->aside));
    if (error)
        node->aside[0] = '\0';
    return error;
}

/* The path is never vacant, and the old file is kept for a rollback wherever the filesystem has
 * either exchanges or hard links. */
static int replace(ewi_set *set, ewi_node *node, ends e)
{
    if (renameat2(e.there, node->draft, e.here, node->name, RENAME_EXCHANGE) == 0) {
        memcpy(node->aside, node->draft, sizeof node->aside);
        return 0;
    }
    if (errno != EINVAL && errno != ENOSYS)
        return errno;
    ewi_set_name(set, node->aside);
    if (linkat(e.here, node->name, e.there, node->aside, 0) != 0)
        node->aside[0] = '\0';
    return result_of(renameat(e.there, node->draft, e.here, node->name));
}

static int change_mode(const ewi_set *set, const ewi_node *node, int dir, mode_t mode)
{
    /* Links are already resolved, so one that is there now was swapped in. */
    int flags = set->tree.rules.guarded ? AT_SYMLINK_NOFOLLOW : 0;
    return result_of(fchmodat(dir, node->name, mode & ALLPERMS, flags));
}

static void give_owner(const ewi_node *node, int dir, const struct stat *like)
{
    if (fchownat(dir, node->name, like->st_uid, like->st_gid, AT_SYMLINK_NOFOLLOW) != 0)
        errno = 0;
}

/* One with a mode of its own stays private, and writable, until all that it holds is there. */
static int make_directory(const ewi_node *node, int dir)
{
    struct stat status;
    if (mkdirat(dir, node->name, node->now.less_umask ? node->now.mode : S_IRWXU) == 0) {
        if (node->now.origin)
            give_owner(node, dir, &node->now.origin->status);
        return 0;
    }
    int error = errno;
    bool there = error == EEXIST && fstatat(dir, node->name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                 S_ISDIR(status.st_mode);
    return there ? EALREADY : error;
}

static int remove_directory(ewi_set *set, const ewi_node *node, int dir)
{
    ewi_tree_forget(&set->tree, node);
    return result_of(unlinkat(dir, node->name, AT_REMOVEDIR));
}

int ewi_step_take(ewi_set *set, ewi_step step)
{
    ewi_node *node = step.node;
    ends e = {-1, -1};
    int error = open_ends(&set->tree, step, &e);
    if (error)
        return error;
    switch (step.kind) {
    case EWI_STEP_SET_ASIDE:
        return set_aside(set, node, e);
    case EWI_STEP_RMDIR:
        return remove_directory(set, node, e.here);
    case EWI_STEP_MKDIR:
        return make_directory(node, e.here);
    case EWI_STEP_RENAME:
        return ewi_rename_exclusive(e.there, node->now.origin->name, e.here, node->name);
    case EWI_STEP_CHMOD:
        return change_mode(set, node, e.here, node->now.mode);
    default:
        error = step.kind == EWI_STEP_REPLACE
                    ? replace(set, node, e)
                    : ewi_rename_exclusive(e.there, node->draft, e.here, node->name);
        if (!error)
            node->draft[0] = '\0';
        return error;
    }
}

static int remake_directory(const ewi_set *set, const ewi_node *node, int dir)
{
    if (mkdirat(dir, node->name, S_IRWXU) != 0)
        return errno;
    give_owner(node, dir, &node->status);
    return change_mode(set, node, dir, node->status.st_mode);
}

static mode_t mode_before(const ewi_node *node)
{
    if (node->now.type != S_IFDIR)
        return node->now.origin->status.st_mode;
    return S_ISDIR(node->status.st_mode) ? node->status.st_mode : S_IRWXU;
}

int ewi_step_take_back(ewi_set *set, ewi_step step)
{
    ewi_node *node = step.node;
    ends e = {-1, -1};
    int error = open_ends(&set->tree, step, &e);
    if (error)
        return error;
    switch (step.kind) {
    case EWI_STEP_SET_ASIDE:
        return ewi_rename_exclusive(e.there, node->aside, e.here, node->name);
    case EWI_STEP_RMDIR:
        return remake_directory(set, node, e.here);
    case EWI_STEP_MKDIR:
        return remove_directory(set, node, e.here);
    case EWI_STEP_INSTALL:
        return result_of(unlinkat(e.here, node->name, 0));
    case EWI_STEP_REPLACE:
        return node->aside[0] ? result_of(renameat(e.there, node->aside, e.here, node->name))
                              : EOPNOTSUPP;
    case EWI_STEP_RENAME:
        return ewi_rename_exclusive(e.here, node->name, e.there, node->now.origin->name);
    default:
        return change_mode(set, node, e.here, mode_before(node));
    }
}
