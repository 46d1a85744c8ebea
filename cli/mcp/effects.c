/* What a result says of a command beside its status: its output, the files that it changed, and
 * what the sandbox refused it. */
#include "mcp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CHANGES_SHOWN = 20,
    WATCH_PATIENCE_MS = 5000
};

static void remove_spill(mcp_server *server, char *path)
{
    ew_op *op = ew_fs_remove(server->cli->world, EW_ARGS(ew_remove_args, .path = path), NULL);
    ew_op_wait(op);
    ew_op_release(op);
    free(path);
}

void mcp_remove_spills(mcp_server *server)
{
    while (server->spill_count)
        remove_spill(server, server->spills[--server->spill_count]);
}

/* The oldest file gives way, so that a long session does not fill the disk. */
void mcp_keep_spill(mcp_server *server, const char *path)
{
    char *copy = path ? strdup(path) : NULL;
    char *oldest = NULL;
    pthread_mutex_lock(&server->lock);
    if (copy && server->spill_count == MCP_MOST_SPILLS) {
        oldest = server->spills[0];
        memmove(server->spills, server->spills + 1, --server->spill_count * sizeof *server->spills);
    }
    if (copy)
        server->spills[server->spill_count++] = copy;
    pthread_mutex_unlock(&server->lock);
    if (oldest)
        remove_spill(server, oldest);
}

void mcp_show_output(mcp_call *call, const char *data, size_t length, uint64_t dropped,
                     uint64_t gap, const char *spill_path)
{
    if (!dropped) {
        cli_print(&call->cli, data, length);
        return;
    }
    cli_print(&call->cli, data, gap);
    if (spill_path)
        mcp_note(call, "%" PRIu64 " bytes left out. To see them, read or grep %s", dropped,
                 spill_path);
    else
        mcp_note(call, "%" PRIu64 " bytes left out, and too many to keep", dropped);
    cli_print(&call->cli, data + gap, length - gap);
    ewi_json_number(&call->facts, "dropped", (int64_t)dropped);
    ewi_json_text(&call->facts, "output_file", spill_path);
}

/* ---- Changed files ---- */

static void give_up_watching(mcp_call *call, const ew_op *failed)
{
    mcp_note(call, "Changed files are not listed: %s", ew_op_message(failed));
    ew_watch_close(call->server->watch);
    call->server->watch = NULL;
}

static void start_watching(mcp_call *call)
{
    ew_cancel *patience = ew_cancel_new(NULL, WATCH_PATIENCE_MS);
    ew_op *op =
        ew_fs_watch(call->cli.world, EW_ARGS(ew_watch_args, .path = ".", .recursive = 1), patience);
    if (ew_op_wait(op) != EW_OK)
        give_up_watching(call, op);
    call->server->watch = ew_op_take_watch(op);
    call->server->watch_tried = true;
    ew_op_release(op);
    ew_cancel_release(patience);
}

/* The settled op with the changes since the last, or NULL. */
static ew_op *take_changes(mcp_call *call)
{
    mcp_server *server = call->server;
    pthread_mutex_lock(&server->effects_lock);
    ew_op *op = server->watch ? ew_watch_poll(server->watch, NULL) : NULL;
    if (!server->watch_tried) {
        start_watching(call);
    } else if (server->watch && ew_op_wait(op) != EW_OK) {
        give_up_watching(call, op);
        ew_op_release(op);
        op = NULL;
    }
    pthread_mutex_unlock(&server->effects_lock);
    return op;
}

void mcp_mark_changes(mcp_call *call)
{
    ew_op_release(take_changes(call));
}

static const char *in_workspace(const mcp_call *call, const char *path)
{
    const char *root = ew_world_info(call->cli.world)->cwd;
    size_t length = strlen(root);
    return ew_path_contains(root, path) && path[length] == '/' ? path + length + 1 : path;
}

static void list_changes(mcp_call *call, const ew_watch_events *events)
{
    static const char *const kinds[] = {"changed", "created", "removed"};
    ewi_buffer list = {0};
    ewi_json_open(&call->facts, "changed_files", '[');
    for (size_t i = 0; events->changes && i < events->count && i < MOST_CHANGES_SHOWN; i++) {
        const ew_watch_change *change = events->changes[i];
        const char *path = in_workspace(call, change->path);
        call->starved |=
            !ewi_buffer_printf(&list, "%s%s ", i ? ", " : "",
                               kinds[change->kind <= EW_WATCH_REMOVED ? change->kind : 0]) ||
            !cli_escape(&list, path) ||
            !ewi_buffer_append_text(&list, change->directory ? "/" : "");
        ewi_json_text(&call->facts, NULL, path);
    }
    ewi_json_close(&call->facts, ']');
    if (events->count > MOST_CHANGES_SHOWN)
        call->starved |=
            !ewi_buffer_printf(&list, ", and %zu more", events->count - MOST_CHANGES_SHOWN);
    if (list.length)
        mcp_note(call, "Files: %s", list.data);
    if (events->rescan)
        mcp_note(call, "Too many files changed to list them all");
    ewi_buffer_free(&list);
}

void mcp_tell_changes(mcp_call *call)
{
    ew_op *op = take_changes(call);
    if (op)
        list_changes(call, ew_op_watch_events(op));
    ew_op_release(op);
}

/* ---- Denials ---- */

static bool is_in_git_directory(const char *path)
{
    const char *last = strrchr(path, '/');
    return strstr(path, "/.git/") || (last && strcmp(last, "/.git") == 0);
}

static bool is_under_any(const char *const *roots, const char *path)
{
    while (roots && *roots && !ew_path_contains(*roots, path))
        roots++;
    return roots && *roots;
}

/* Inside a writable directory, only a rule for that very path can have refused it. */
static const char *option_for_writing(const mcp_call *call, const char *target)
{
    const ew_info *info = ew_world_info(call->cli.world);
    const ew_policy *policy = info->policy;
    if (call->server->cli->policy.mode == EW_SANDBOX_READ_ONLY)
        return "with --sandbox workspace-write";
    bool writable = call->server->cli->policy.mode == EW_SANDBOX_FULL ||
                    ew_path_contains(info->cwd, target) ||
                    (policy && is_under_any(policy->roots, target));
    if (!writable)
        return "with --writable PATH";
    return is_in_git_directory(target) ? "with --protect-git none"
                                       : "without its --protect or --hide";
}

void mcp_explain_denial(mcp_call *call, const ew_denial *denial)
{
    const char *target = denial->target;
    if (denial->kind == EW_DENIAL_NETWORK)
        mcp_note(call,
                 "The sandbox refused a connection to %s. The user can allow it by starting this "
                 "server with --allow-host %s",
                 target, target);
    else if (denial->kind == EW_DENIAL_READ)
        mcp_note(call,
                 "The sandbox hides %s. The user can allow it by starting this server with "
                 "--show-credentials, or without its --hide",
                 target);
    else if (denial->kind == EW_DENIAL_WRITE)
        mcp_note(call,
                 "The sandbox does not let %s be changed. The user can allow it by starting this "
                 "server %s",
                 target, option_for_writing(call, target));
}

/* Returns where the proxy's refusals go on. It takes `op`, which may be NULL or have failed. */
static uint64_t tell_each(mcp_call *call, ew_op *op)
{
    const ew_denials *denials = ew_op_wait(op) == EW_OK ? ew_op_denials(op) : NULL;
    for (size_t i = 0; denials && i < denials->count; i++) {
        cli_json_denial(&call->facts, NULL, denials->denials[i]);
        mcp_explain_denial(call, denials->denials[i]);
    }
    uint64_t next = denials ? denials->next : 0;
    ew_op_release(op);
    return next;
}

void mcp_tell_denials(mcp_call *call, const char *output, size_t length, const char *cwd)
{
    mcp_server *server = call->server;
    ew_world *world = call->cli.world;
    ewi_json_open(&call->facts, "denials", '[');
    if (length)
        tell_each(call, ew_sandbox_infer_denials(world,
                                                 EW_ARGS(ew_infer_denials_args, .output = output,
                                                         .length = length, .cwd = cwd),
                                                 call->cli.cancel));
    if (server->cli->policy.allow_hosts) {
        pthread_mutex_lock(&server->effects_lock);
        uint64_t next = tell_each(
            call, ew_sandbox_denied_hosts(
                      world, EW_ARGS(ew_denied_hosts_args, .after = server->refusals_shown), NULL));
        server->refusals_shown = next ? next : server->refusals_shown;
        pthread_mutex_unlock(&server->effects_lock);
    }
    ewi_json_close(&call->facts, ']');
}
