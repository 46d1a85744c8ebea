/* Nodes: finding them by path, and taking them for the job. */
#include "fs/change/tree.h"

#include "fs/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NODES_MAX = 200000,
    LINKS_MAX = 40, /* as in the kernel */
    /* Each costs a descriptor until the job ends. */
    LOCKED_DIRECTORIES_MAX = 256
};

static ewi_node **bucket_of(const ewi_tree *t, const ewi_node *parent, const char *name,
                            size_t length)
{
    return t->buckets + ewi_hash_key(name, length, (uintptr_t)parent) % t->bucket_count;
}

static void insert(const ewi_tree *t, ewi_node *node)
{
    ewi_node **bucket = bucket_of(t, node->parent, node->name, strlen(node->name));
    node->same_bucket = *bucket;
    *bucket = node;
}

static bool grow(ewi_tree *t)
{
    ewi_node **old = t->buckets;
    size_t old_count = t->bucket_count;
    ewi_node **buckets = calloc(4 * old_count + 64, sizeof *buckets);
    if (!buckets)
        return false;
    t->buckets = buckets;
    t->bucket_count = 4 * old_count + 64;
    for (size_t i = 0; i < old_count; i++) {
        for (ewi_node *node = old[i], *next; node; node = next) {
            next = node->same_bucket;
            insert(t, node);
        }
    }
    free(old);
    return true;
}

static int add_node(ewi_tree *t, ewi_node *parent, const char *name, size_t length, ewi_node **out)
{
    size_t above = parent == t->root ? 0 : strlen(parent->path);
    if (above + 1 + length >= PATH_MAX || length > NAME_MAX)
        return ENAMETOOLONG;
    if (t->count == NODES_MAX) {
        ew_op_set_error(t->op, EW_LIMIT, 0, "a change set can involve at most %d paths", NODES_MAX);
        return ECANCELED;
    }
    ewi_node *node = ewi_arena_alloc(&t->arena, sizeof *node + above + length + 2);
    if (!node || (t->count == t->bucket_count && !grow(t)))
        return ENOMEM;
    char *path = memcpy(node + 1, parent->path, above);
    path[above] = '/';
    *(char *)mempcpy(path + above + 1, name, length) = '\0';
    *node = (ewi_node){
        .path = path,
        .name = path + above + 1,
        .label = path + (parent == t->base ? above + 1 : (size_t)(parent->label - parent->path)),
        .parent = parent,
        .sibling = parent->child};
    parent->child = node;
    insert(t, node);
    t->count++;
    *out = node;
    return ewi_node_look(t, node);
}

int ewi_tree_child(ewi_tree *t, ewi_node *parent, const char *name, size_t length, ewi_node **out)
{
    for (*out = *bucket_of(t, parent, name, length); *out; *out = (*out)->same_bucket) {
        if ((*out)->parent == parent && strncmp((*out)->name, name, length) == 0 &&
            !(*out)->name[length])
            return 0;
    }
    return add_node(t, parent, name, length, out);
}

static int walk(ewi_tree *t, const char *path, bool follow, unsigned *links, ewi_node **at)
{
    if (path[0] == '/')
        *at = t->root;
    int error = 0;
    while (!error && *(path += strspn(path, "/"))) {
        const char *name = path;
        size_t length = strcspn(name, "/");
        path += length;
        ewi_node *parent = *at;
        if (parent->now.type && parent->now.type != S_IFDIR)
            return ENOTDIR;
        if (length <= 2 && strspn(name, ".") == length) {
            *at = length == 2 ? parent->parent : parent;
            continue;
        }
        error = ewi_tree_child(t, parent, name, length, at);
        /* What lies beyond a hidden directory or link is not for the caller to learn. */
        if (!error && ewi_rules_check(&t->rules, (*at)->path, EWI_ACCESS_READ, t->op))
            return EACCES;
        if (error || (*at)->now.type != S_IFLNK || !(follow || path[strspn(path, "/")]))
            continue;
        const char *target = ewi_node_content(*at)->data;
        *at = parent;
        error = ++*links > LINKS_MAX ? ELOOP : walk(t, target, true, links, at);
    }
    return error;
}

int ewi_tree_resolve(ewi_tree *t, const char *path, bool follow, ewi_node **node)
{
    char full[PATH_MAX];
    unsigned links = 0;
    *node = t->root;
    if (ewi_path_join(t->op, t->job->local, t->cwd, path, full))
        return EINVAL;
    return walk(t, full, follow, &links, node);
}

ew_code ewi_tree_open(ewi_tree *t, ewi_job *job, const char *cwd, const ew_policy *policy)
{
    t->job = job;
    t->op = job->op;
    t->cwd = cwd;
    if (ewi_sandbox_resolve(job->local, policy, t->op, &t->rules))
        return EW_POLICY_DENIED;
    ewi_node *root = ewi_arena_alloc(&t->arena, sizeof *root);
    if (!root || !grow(t))
        return ewi_fs_no_memory(t->op);
    *root = (ewi_node){.path = "/", .name = ".", .parent = root, .status.st_mode = S_IFDIR};
    root->label = root->path;
    t->root = root;
    ewi_node *base = NULL;
    int error = ewi_node_look(t, root);
    if (!error)
        error = ewi_tree_resolve(t, ".", true, &base);
    t->base = base;
    return error ? ew_op_set_error(t->op, EW_OK, error, "%s", cwd ? cwd : ".") : EW_OK;
}

void ewi_tree_free(ewi_tree *t)
{
    ewi_tree_forget(t, NULL);
    for (size_t i = 0; i < t->bucket_count; i++) {
        for (ewi_node *node = t->buckets[i]; node; node = node->same_bucket) {
            ewi_buffer_free(&node->old);
            ewi_buffer_free(&node->now.data);
        }
    }
    free(t->buckets);
    ewi_buffer_free(&t->held);
    ewi_arena_free(&t->arena);
}

static ew_code check_policy(ewi_tree *t, ewi_node *node)
{
    if (ewi_rules_check(&t->rules, node->path, EWI_ACCESS_CHANGE, t->op))
        return EW_POLICY_DENIED;
    if (t->rules.confined) {
        const char *rest;
        int root = ewi_rules_enter(&t->rules, node->path, t->op, &rest);
        if (root < 0)
            return EW_POLICY_DENIED;
        close(root);
    }
    node->is_root = node == t->root || ewi_rules_is_root(&t->rules, node->path);
    return EW_OK;
}

static bool lock(ewi_tree *t, const ewi_node *node)
{
    ewi_node *parent = node->parent;
    if (!S_ISDIR(parent->status.st_mode) ||
        (!parent->locked && t->locked_directories == LOCKED_DIRECTORIES_MAX))
        return true;
    t->locked_directories += !parent->locked;
    parent->locked = true;
    int dir = ewi_tree_directory(t, parent);
    if (dir < 0)
        return !ew_op_set_error(t->op, EW_OK, errno, "%s", node->label);
    return ewi_job_lock(t->job, dir, node->name, node->label);
}

/* The file is looked at again once it is claimed, since its last holder may have changed it. */
static ew_code claim_inode(ewi_tree *t, ewi_node *node)
{
    for (;;) {
        struct stat claimed = node->status;
        if (claimed.st_mode &&
            !ewi_job_claim(t->job, ewi_hash_key(&claimed.st_ino, sizeof(ino_t), claimed.st_dev)))
            return EW_BUSY;
        int error = ewi_node_look(t, node);
        if (error)
            return ew_op_set_error(t->op, EW_OK, error, "%s", node->label);
        if (node->status.st_ino == claimed.st_ino && node->status.st_dev == claimed.st_dev)
            return EW_OK;
    }
}

ew_code ewi_tree_hold(ewi_tree *t, ewi_node *node)
{
    if (node->held)
        return EW_OK;
    if (ew_op_check_stop(t->op) || ewi_rules_check(&t->rules, node->path, EWI_ACCESS_READ, t->op) ||
        !ewi_job_claim(t->job, ewi_hash_key(node->path, strlen(node->path), 0)) || !lock(t, node) ||
        claim_inode(t, node))
        return EW_BUSY;
    node->held = true;
    return ewi_buffer_append(&t->held, &node, sizeof node) ? EW_OK : ewi_fs_no_memory(t->op);
}

ew_code ewi_tree_take(ewi_tree *t, ewi_node *node)
{
    if (node->taken)
        return EW_OK;
    if (check_policy(t, node) ||
        (!node->parent->status.st_mode && ewi_tree_take(t, node->parent)) || ewi_tree_hold(t, node))
        return EW_BUSY;
    node->taken = true;
    return EW_OK;
}

ewi_item ewi_node_swap(ewi_node *node, ewi_item item)
{
    ewi_item before = node->now;
    node->parent->entries += (item.type != 0) - (before.type != 0);
    node->now = item;
    return before;
}
