/* Switching over, and rolling back. What is new comes before what is old goes, wherever it can, so
 * that a kill in between loses no file. */
#include "fs/change/steps.h"
#include "fs/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    STEPS_PER_NODE = 3
};

typedef struct commit {
    ewi_set *set;
    ewi_step *done;
    size_t count;
    int error; /* the first, after which no more steps are taken */
    const ewi_node *failed;
} commit;

static bool same_content(const struct stat *a, const struct stat *b)
{
    return a->st_mode == b->st_mode && a->st_size == b->st_size &&
           a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

static int look(ewi_tree *t, const ewi_node *directory, const char *name, struct stat *status)
{
    int dir = ewi_tree_directory(t, directory);
    return dir >= 0 && fstatat(dir, name, status, AT_SYMLINK_NOFOLLOW) == 0 ? 0 : errno;
}

static void note(commit *c, const ewi_node *node, int error)
{
    c->error = error;
    c->failed = node;
}

/* Other programs take no turns, and may have written while the drafts were. */
static void check_undisturbed(commit *c)
{
    ewi_tree *t = &c->set->tree;
    ewi_node *const *held = (ewi_node *const *)(const void *)t->held.data;
    for (size_t i = 0; !c->error && i < t->held.length / sizeof *held; i++) {
        const ewi_node *node = held[i];
        struct stat now = {0};
        if (!ewi_is_leaf(node->status.st_mode))
            continue;
        int error = look(t, node->parent, node->name, &now);
        bool same =
            !error && now.st_ino == node->status.st_ino && same_content(&now, &node->status);
        note(c, node, same ? 0 : error && error != ENOENT ? error : ESTALE);
    }
}

static void take(commit *c, ewi_step_kind kind, ewi_node *node)
{
    if (c->error)
        return;
    ewi_step step = {kind, node};
    int error = ewi_step_take(c->set, step);
    if (!error)
        c->done[c->count++] = step;
    /* What has been set aside shows whether it was written to at the last moment. */
    struct stat aside = {0};
    if (!error && (kind == EWI_STEP_SET_ASIDE || kind == EWI_STEP_REPLACE) && node->aside[0] &&
        !look(&c->set->tree, ewi_node_shelter(node), node->aside, &aside) &&
        !same_content(&aside, &node->status))
        error = ESTALE;
    note(c, node, error == EALREADY ? 0 : error);
}

static void take_away(commit *c, bool in_the_way)
{
    for (size_t i = c->set->count; i--;) {
        ewi_node *node = c->set->changed[i];
        bool moves = node->moved_to && !node->moved_to->needs_draft;
        if (node->status.st_mode && !moves && (in_the_way || !node->now.type) &&
            ewi_node_is_in_the_way(node) == in_the_way)
            take(c, S_ISDIR(node->status.st_mode) ? EWI_STEP_RMDIR : EWI_STEP_SET_ASIDE, node);
    }
}

static void bring(commit *c, ewi_node *node)
{
    if (node->now.type == S_IFDIR && !S_ISDIR(node->status.st_mode))
        take(c, EWI_STEP_MKDIR, node);
    else if (node->needs_draft)
        take(c, ewi_is_leaf(node->status.st_mode) ? EWI_STEP_REPLACE : EWI_STEP_INSTALL, node);
    else if (node->renamed)
        take(c, EWI_STEP_RENAME, node);
}

static int sync_directory(ewi_tree *t, ewi_node *node)
{
    if (node->synced || node->now.type != S_IFDIR)
        return 0;
    node->synced = true;
    int dir = ewi_tree_directory(t, node);
    if (dir < 0)
        return errno == EACCES ? 0 : errno;
    return ewi_directory_sync(dir);
}

static void switch_over(commit *c)
{
    ewi_set *set = c->set;
    take_away(c, true);
    for (size_t i = 0; i < set->count; i++)
        bring(c, set->changed[i]);
    take_away(c, false);
    for (size_t i = set->count; i--;) {
        if (!set->changed[i]->needs_draft && ewi_node_changes_mode(set->changed[i]))
            take(c, EWI_STEP_CHMOD, set->changed[i]);
    }
    for (size_t i = 0; !c->error && !set->args->no_sync && i < set->count; i++)
        note(c, set->changed[i], sync_directory(&set->tree, set->changed[i]->parent));
}

static void list_leftover(ewi_buffer *left, ewi_step step, int error)
{
    static const char *const states[] = {
        [EWI_STEP_SET_ASIDE] = "is removed",  [EWI_STEP_RMDIR] = "is removed",
        [EWI_STEP_MKDIR] = "is created",      [EWI_STEP_INSTALL] = "is created",
        [EWI_STEP_REPLACE] = "is replaced",   [EWI_STEP_RENAME] = "is renamed from ",
        [EWI_STEP_CHMOD] = "has its new mode"};
    const ewi_node *node = step.node;
    ewi_buffer_printf(left, "; %s %s%s (errno %d)", node->label, states[step.kind],
                      step.kind == EWI_STEP_RENAME ? node->now.origin->label : "", error);
    if (node->aside[0] && (step.kind == EWI_STEP_SET_ASIDE || step.kind == EWI_STEP_REPLACE))
        ewi_buffer_printf(left, ", and its old content is in %s/%s", ewi_node_shelter(node)->path,
                          node->aside);
}

static ew_code roll_back(commit *c)
{
    ew_op *op = c->set->tree.op;
    ewi_buffer left = {0};
    bool whole = true;
    while (c->count--) {
        ewi_step step = c->done[c->count];
        int error = ewi_step_take_back(c->set, step);
        if (error)
            list_leftover(&left, step, error);
        whole &= !error;
        /* It is either back in its place, or all that is left of the file. */
        if (step.kind == EWI_STEP_SET_ASIDE || step.kind == EWI_STEP_REPLACE)
            step.node->aside[0] = '\0';
    }
    if (!whole)
        ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    const char *lead = whole ? "" : ", and not all could be taken back";
    const char *rest = left.data ? left.data : "";
    ew_code code = c->error == ESTALE
                       ? ew_op_set_error(op, EW_STALE_VERSION, 0,
                                         "%s was changed by another process meanwhile%s%s",
                                         c->failed->label, whole ? "; try again" : lead, rest)
                       : ew_op_set_error(op, EW_OK, c->error, "cannot change %s%s%s%s",
                                         c->failed->label, lead, rest, whole ? "" : "; the cause");
    ewi_buffer_free(&left);
    return code;
}

/* Moving a file, or changing its mode, outdates a version that comes from its status. */
static void renew_versions(ewi_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        const ewi_node *node = set->changed[i];
        struct stat status = {0};
        if (node->version && !ewi_version_is_hash(node->version) &&
            !look(&set->tree, node->parent, node->name, &status))
            ewi_stat_version(&status, node->version);
    }
}

ew_code ewi_set_commit(ewi_set *set)
{
    commit c = {.set = set, .done = malloc((STEPS_PER_NODE * set->count + 1) * sizeof *c.done)};
    if (!c.done)
        return ewi_fs_no_memory(set->tree.op);
    check_undisturbed(&c);
    ew_code code = ew_op_check_stop(set->tree.op);
    if (!code)
        switch_over(&c);
    if (!code && c.error)
        code = roll_back(&c);
    if (!code)
        renew_versions(set);
    free(c.done);
    return code;
}
