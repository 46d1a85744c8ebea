#include "fs/watch/tree.h"

#include "core/chore.h"
#include "fs/draft.h"
#include "fs/file.h"
#include "fs/notifier.h"
#include "sandbox/sandbox.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/inotify.h>

enum {
    DEFAULT_MAX_QUEUED = 65536,
    NEWS_BYTES_MAX = 16 << 20,
    ARRIVALS = IN_CREATE | IN_MOVED_TO,
    DEPARTURES = IN_DELETE | IN_MOVED_FROM
};

/* Only a walk of the whole tree brings the nodes up to date again. */
static void lose_track(ewi_watched_tree *tree)
{
    tree->rescan = true;
    ewi_node_doubt(&tree->nodes, &tree->nodes.root, true);
}

bool ewi_watched_tree_skips(ewi_watched_tree *tree, const ewi_node *parent, const ewi_ignore *rules,
                            const char *name, bool directory)
{
    ewi_buffer *path = &tree->path;
    if (!ewi_node_path(parent, tree->root, path) || !ewi_buffer_append_text(path, "/") ||
        !ewi_buffer_append_text(path, name)) {
        lose_track(tree);
        return true;
    }
    ewi_subject subject = ewi_subject_of(path->data, path->length, directory);
    return ewi_filter_skips(&tree->filter, rules, &subject, false);
}

static void apply_arrival(ewi_watched_tree *tree, ewi_node *parent, uint32_t mask, const char *name)
{
    bool directory = mask & IN_ISDIR;
    if (ewi_watched_tree_skips(tree, parent, parent->rules, name, directory))
        return;
    ewi_node *node = ewi_node_get(parent, name);
    if (!node) {
        lose_track(tree);
        return;
    }
    /* A creation replaces nothing, so if the node exists, a walk has already found this entry. */
    ewi_node_mark_present(&tree->nodes, node, directory);
    node->moved_in = mask & IN_MOVED_TO;
    if (node->moved_in)
        ewi_node_mark_changed(&tree->nodes, node);
    if (directory)
        ewi_node_doubt(&tree->nodes, node, false);
}

static void apply_to_node(ewi_nodes *nodes, ewi_node *node, uint32_t mask)
{
    /* When two names are exchanged, one of them hears "moved to" and then "moved from". */
    bool perhaps_exchanged = mask & IN_MOVED_FROM && node->moved_in;
    if (mask & DEPARTURES && !perhaps_exchanged) {
        ewi_node_mark_gone(nodes, node, false);
        return;
    }
    ewi_node_mark_changed(nodes, node);
    if (perhaps_exchanged || !ewi_list_empty(&node->in_unwatched))
        ewi_node_doubt(nodes, node, false);
}

static void apply_event(void *user, int wd, uint32_t mask, const char *name)
{
    ewi_watched_tree *tree = user;
    ewi_node *parent = ewi_node_of_watch(&tree->nodes, wd);
    if (mask & IN_Q_OVERFLOW)
        lose_track(tree);
    if (parent && mask & IN_UNMOUNT)
        ewi_node_doubt(&tree->nodes, parent, false);
    if (!parent || !name[0] || ewi_is_draft_name(name))
        return;
    unsigned rules = tree->filter.ignore_as ? ewi_ignore_bit(name) : 0;
    if (rules && (rules != EWI_HAS_GIT || mask & (ARRIVALS | DEPARTURES)))
        ewi_node_doubt(&tree->nodes, parent, true);
    ewi_node *node = ewi_node_find(parent, name);
    if (mask & ARRIVALS)
        apply_arrival(tree, parent, mask, name);
    else if (node && node->exists)
        apply_to_node(&tree->nodes, node, mask);
}

void ewi_watched_tree_limit_news(ewi_watched_tree *tree)
{
    ewi_nodes *nodes = &tree->nodes;
    tree->rescan |= nodes->news_count > tree->max_queued ||
                    nodes->news_bytes + nodes->news_count * strlen(tree->root) > NEWS_BYTES_MAX;
    if (tree->rescan)
        ewi_nodes_commit(nodes);
}

void ewi_watched_tree_catch_up(ewi_watched_tree *tree)
{
    ewi_inotify_read(tree->nodes.fd, apply_event, tree);
    ewi_watched_tree_limit_news(tree);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    ewi_watched_tree *tree = poll->data;
    ewi_watched_tree_catch_up(tree);
    tree->heard(tree->user);
}

void ewi_watched_tree_pause(ewi_watched_tree *tree, bool paused)
{
    if (paused)
        uv_poll_stop(&tree->poll);
    else
        uv_poll_start(&tree->poll, UV_READABLE, on_readable);
}

void ewi_watched_tree_set_root(ewi_watched_tree *tree, const char *path)
{
    const char *root = path[1] ? path : "";
    if (!tree->root || strcmp(tree->root, root) != 0) {
        ewi_node_mark_gone(&tree->nodes, &tree->nodes.root, true);
        lose_track(tree);
    }
    tree->root = root;
}

/* ---- Results ---- */

static const char *path_of(ewi_watched_tree *tree, ew_op *op, const ewi_node *node)
{
    if (ewi_node_path(node, tree->root, &tree->path))
        return tree->path.length ? ew_op_copy(op, tree->path.data, tree->path.length) : "/";
    ewi_fs_no_memory(op);
    return NULL;
}

static const char *const *list_unwatched(ewi_watched_tree *tree, ew_op *op)
{
    size_t count = 0;
    EWI_LIST_EACH (link, &tree->nodes.unwatched)
        count++;
    const char **paths = ew_op_alloc(op, (count + 1) * sizeof *paths);
    if (!paths)
        return NULL;
    count = 0;
    EWI_LIST_EACH (link, &tree->nodes.unwatched) {
        if (!(paths[count++] = path_of(tree, op, EWI_OWNER(link, ewi_node, in_unwatched))))
            return NULL;
    }
    paths[count] = NULL;
    return paths;
}

void ewi_watched_tree_hand_over(ewi_watched_tree *tree, ew_op *op)
{
    ewi_watched_tree_limit_news(tree);
    size_t count = tree->nodes.news_count;
    const char *const *unwatched = list_unwatched(tree, op);
    const char **paths = ew_op_alloc(op, (count + 1) * sizeof *paths);
    const ew_watch_change **list = ew_op_alloc(op, (count + 1) * sizeof *list);
    ew_watch_change *changes = ew_op_alloc(op, count * sizeof *changes);
    if (!unwatched || !paths || !list || !changes)
        return;
    size_t i = 0;
    EWI_LIST_EACH (link, &tree->nodes.news) {
        const ewi_node *node = EWI_OWNER(link, ewi_node, in_news);
        if (!(paths[i] = path_of(tree, op, node)))
            return;
        ew_watch_kind kind = node->existed ? EW_WATCH_CHANGED : EW_WATCH_CREATED;
        changes[i] = (ew_watch_change){.size = sizeof *changes,
                                       .kind = node->exists ? kind : EW_WATCH_REMOVED,
                                       .path = paths[i],
                                       .directory = node->directory};
        list[i] = changes + i;
        i++;
    }
    paths[count] = NULL;
    list[count] = NULL;
    *(ew_watch_events *)ew_op_result(op) = (ew_watch_events){.size = sizeof(ew_watch_events),
                                                             .rescan = tree->rescan,
                                                             .paths = paths,
                                                             .count = count,
                                                             .changes = list,
                                                             .unwatched = unwatched};
    tree->rescan = false;
    ewi_nodes_commit(&tree->nodes);
}

/* ---- Opening and closing ---- */

ewi_watched_tree *ewi_watched_tree_open(const ewi_local *local, const ew_watch_args *args,
                                        void (*heard)(void *user), void *user)
{
    ewi_watched_tree *tree = calloc(1, sizeof *tree);
    int fd = tree ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;
    int error = !tree    ? ENOMEM
                : fd < 0 ? errno
                         : -uv_poll_init(ew_runtime_loop(local->runtime), &tree->poll, fd);
    if (fd < 0 || error) {
        ewi_fd_close(fd);
        free(tree);
        errno = error;
        return NULL;
    }
    tree->poll.data = tree;
    ewi_nodes_init(&tree->nodes, fd);
    tree->local = local;
    tree->filter = (ewi_filter){.skip_git = true,
                                .ignore_as = args->no_ignore ? NULL : local,
                                .conceals = ewi_rules_conceal,
                                .policy = ewi_sandbox_rules(local)};
    tree->max_queued = args->max_queued ? args->max_queued : DEFAULT_MAX_QUEUED;
    tree->heard = heard;
    tree->user = user;
    return tree;
}

static void free_tree(uv_handle_t *poll)
{
    free(poll->data);
}

void ewi_watched_tree_close(ewi_watched_tree *tree)
{
    if (!tree)
        return;
    uv_close((uv_handle_t *)&tree->poll, free_tree);
    ewi_close_later(tree->local->world, tree->nodes.fd);
    ewi_nodes_free(&tree->nodes);
    ewi_buffer_free(&tree->path);
}
