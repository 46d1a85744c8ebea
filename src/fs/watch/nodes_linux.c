#include "fs/watch/nodes.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>

static int by_name(const void *a, const void *b)
{
    return strcmp(((const ewi_node *)a)->name, ((const ewi_node *)b)->name);
}

static int by_wd(const void *a, const void *b)
{
    return ((const ewi_node *)a)->wd - ((const ewi_node *)b)->wd;
}

static void init_node(ewi_node *node, ewi_node *parent, const char *name)
{
    *node = (ewi_node){.name = name, .parent = parent, .wd = -1};
    node->length = parent ? parent->length + 1 + strlen(name) : 0;
    ewi_list_init(&node->sibling);
    ewi_list_init(&node->children);
    ewi_list_init(&node->in_news);
    ewi_list_init(&node->in_work);
    ewi_list_init(&node->in_unwatched);
}

void ewi_nodes_init(ewi_nodes *nodes, int fd)
{
    *nodes = (ewi_nodes){.fd = fd};
    init_node(&nodes->root, NULL, "");
    ewi_list_init(&nodes->news);
    ewi_list_init(&nodes->work);
    ewi_list_init(&nodes->unwatched);
}

bool ewi_node_path(const ewi_node *node, const char *root, ewi_buffer *path)
{
    size_t start = strlen(root);
    path->length = 0;
    if (!ewi_buffer_append(path, root, start) || !ewi_buffer_reserve(path, node->length))
        return false;
    path->length += node->length;
    path->data[path->length] = '\0';
    for (; node->parent; node = node->parent) {
        char *slash = path->data + start + node->parent->length;
        *slash = '/';
        memcpy(slash + 1, node->name, node->length - node->parent->length - 1);
    }
    return true;
}

ewi_node *ewi_node_find(ewi_node *parent, const char *name)
{
    ewi_node **found = tfind(&(ewi_node){.name = name}, &parent->by_name, by_name);
    return found ? *found : NULL;
}

ewi_node *ewi_node_get(ewi_node *parent, const char *name)
{
    size_t size = strlen(name) + 1;
    ewi_node *node = ewi_node_find(parent, name);
    if (node || !(node = malloc(sizeof *node + size)))
        return node;
    init_node(node, parent, memcpy(node + 1, name, size));
    if (!tsearch(node, &parent->by_name, by_name)) {
        free(node);
        return NULL;
    }
    ewi_list_append(&parent->children, &node->sibling);
    return node;
}

/* Returns the parent of a node that it freed; else NULL. */
static ewi_node *free_if_unused(ewi_node *node)
{
    ewi_node *parent = node->parent;
    if (!parent || node->exists || !ewi_list_empty(&node->in_news) ||
        !ewi_list_empty(&node->children))
        return NULL;
    tdelete(node, &parent->by_name, by_name);
    ewi_list_remove(&node->sibling);
    free(node);
    return parent;
}

/* ---- The kernel's watches ---- */

ewi_node *ewi_node_of_watch(ewi_nodes *nodes, int wd)
{
    ewi_node **found = tfind(&(ewi_node){.wd = wd}, &nodes->by_wd, by_wd);
    return found ? *found : NULL;
}

static void unwatch(ewi_nodes *nodes, ewi_node *node, bool in_kernel_too)
{
    if (node->wd < 0)
        return;
    if (in_kernel_too && nodes->fd >= 0)
        inotify_rm_watch(nodes->fd, node->wd);
    tdelete(node, &nodes->by_wd, by_wd);
    node->wd = -1;
}

/* For a node that no longer stands for the directory that it did. */
static void empty(ewi_nodes *nodes, ewi_node *node)
{
    EWI_LIST_EACH (link, &node->children)
        ewi_node_mark_gone(nodes, EWI_OWNER(link, ewi_node, sibling), false);
    unwatch(nodes, node, true);
    ewi_list_remove(&node->in_unwatched);
    ewi_ignore_release(node->rules);
    node->rules = NULL;
}

int ewi_node_watch(ewi_nodes *nodes, ewi_node *node, const char *path)
{
    int wd = inotify_add_watch(nodes->fd, path,
                               IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_ATTRIB |
                                   IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK);
    if (wd < 0)
        return errno;
    if (wd == node->wd)
        return 0;
    /* The directory was moved here, and the event for its old name is still to come. */
    ewi_node *earlier = ewi_node_of_watch(nodes, wd);
    if (earlier)
        unwatch(nodes, earlier, false);
    empty(nodes, node);
    ewi_node_mark_changed(nodes, node);
    node->needs_walk = true;
    node->wd = wd;
    if (tsearch(node, &nodes->by_wd, by_wd))
        return 0;
    inotify_rm_watch(nodes->fd, wd);
    node->wd = -1;
    return ENOMEM;
}

/* ---- News ---- */

void ewi_node_mark_changed(ewi_nodes *nodes, ewi_node *node)
{
    if (!ewi_list_empty(&node->in_news) || !(node->exists || node->existed))
        return;
    ewi_list_append(&nodes->news, &node->in_news);
    nodes->news_count++;
    nodes->news_bytes += node->length;
}

static void drop_news(ewi_nodes *nodes, ewi_node *node)
{
    if (ewi_list_empty(&node->in_news))
        return;
    ewi_list_remove(&node->in_news);
    nodes->news_count--;
    nodes->news_bytes -= node->length;
}

void ewi_node_mark_present(ewi_nodes *nodes, ewi_node *node, bool directory)
{
    if (node->exists && node->directory == directory)
        return;
    if (node->exists)
        empty(nodes, node);
    node->exists = true;
    node->directory = directory;
    ewi_node_mark_changed(nodes, node);
}

static ewi_node *first_leaf(ewi_node *node)
{
    while (node->exists && !ewi_list_empty(&node->children))
        node = EWI_OWNER(node->children.next, ewi_node, sibling);
    return node;
}

static void mark_one_gone(ewi_nodes *nodes, ewi_node *node, bool silently)
{
    unwatch(nodes, node, true);
    ewi_list_remove(&node->in_work);
    ewi_list_remove(&node->in_unwatched);
    ewi_ignore_release(node->rules);
    node->rules = NULL;
    node->exists = node->moved_in = node->needs_walk = false;
    node->existed &= !silently;
    if (node->existed)
        ewi_node_mark_changed(nodes, node);
    else
        drop_news(nodes, node);
    free_if_unused(node);
}

/* From the leaves up, and without recursion, since a tree can be deeper than a stack. */
void ewi_node_mark_gone(ewi_nodes *nodes, ewi_node *node, bool silently)
{
    for (ewi_node *at = first_leaf(node), *next; at != node; at = next) {
        ewi_list *after = at->sibling.next;
        next = after == &at->parent->children ? at->parent
                                              : first_leaf(EWI_OWNER(after, ewi_node, sibling));
        mark_one_gone(nodes, at, silently);
    }
    mark_one_gone(nodes, node, silently);
}

void ewi_node_doubt(ewi_nodes *nodes, ewi_node *node, bool needs_walk)
{
    if (needs_walk && !node->needs_walk)
        ewi_list_remove(&node->in_work);
    if (ewi_list_empty(&node->in_work))
        ewi_list_append(needs_walk ? nodes->work.next : &nodes->work, &node->in_work);
    node->needs_walk |= needs_walk;
}

void ewi_nodes_commit(ewi_nodes *nodes)
{
    for (ewi_list *link; (link = ewi_list_shift(&nodes->news));) {
        ewi_node *node = EWI_OWNER(link, ewi_node, in_news);
        node->existed = node->exists;
        while (node)
            node = free_if_unused(node);
    }
    nodes->news_count = nodes->news_bytes = 0;
}

void ewi_nodes_free(ewi_nodes *nodes)
{
    nodes->fd = -1;
    ewi_nodes_commit(nodes);
    ewi_node_mark_gone(nodes, &nodes->root, true);
}
