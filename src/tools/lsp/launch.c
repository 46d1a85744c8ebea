/* Starting a server: spawn it, resolve its root, and initialise it. */
#include "state.h"
#include "tools/spawn_args.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STDERR_TAIL_BYTES = 2048,
    ARMING_MS =
        1000 /* for the watch, so that the server reads no file whose change we would miss */
};

static const ew_handle_vtable vtable = {.size = sizeof vtable, .close = ewi_lsp_destroy};

static uint64_t or_default(uint64_t given, uint64_t usual)
{
    return given ? given : usual;
}

static ewi_lsp *create(ew_world *world, const ew_lsp_args *args)
{
    ewi_lsp *lsp = calloc(1, sizeof *lsp);
    if (!lsp)
        return NULL;
    ewi_list *lists[] = {&lsp->queued,    &lsp->unwritten,        &lsp->asked,
                         &lsp->listeners, &lsp->shutdown_waiters, &lsp->events,
                         &lsp->documents, &lsp->inquiring,        &lsp->watchers};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        ewi_list_init(lists[i]);
    lsp->world = world;
    lsp->limits = (ew_lsp_args){
        .max_pending = (uint32_t)or_default(args->max_pending, 1024),
        .start_ms = or_default(args->start_ms, 30000),
        .shutdown_ms = or_default(args->shutdown_ms, 2000),
        .max_message_bytes = or_default(args->max_message_bytes, 64 << 20),
        .max_queued_bytes = or_default(args->max_queued_bytes, 16 << 20),
        .max_documents = or_default(args->max_documents, 1024),
    };
    lsp->framer.max_bytes = lsp->limits.max_message_bytes;
    const char *slash = strrchr(args->argv[0], '/');
    snprintf(lsp->name, sizeof lsp->name, "language server %s", slash ? slash + 1 : args->argv[0]);
    static const char apply_edit[] = "workspace/applyEdit";
    bool ok = !args->edits || ewi_buffer_append(&lsp->handled, apply_edit, sizeof apply_edit);
    for (const char *const *method = args->handled; ok && method && *method; method++)
        ok = ewi_buffer_append(&lsp->handled, *method, strlen(*method) + 1);
    if (ok)
        return lsp;
    ewi_lsp_destroy(lsp);
    return NULL;
}

/* clangd named the encoding in a way of its own before the protocol had one. */
static bool read_unit(ewi_jtext result, uint32_t *unit)
{
    static const char *const names[] = {"utf-16", "utf-8", "utf-32"};
    ewi_jtext name = ewi_jtext_get(ewi_jtext_get(result, "capabilities"), "positionEncoding");
    if (ewi_jtext_kind(name) != '"')
        name = ewi_jtext_get(result, "offsetEncoding");
    for (*unit = 0; *unit < sizeof names / sizeof *names; ++*unit)
        if (ewi_jtext_kind(name) != '"' || ewi_jtext_is(name, names[*unit]))
            return true;
    return false;
}

static void refused(ewi_lsp *lsp, ewi_jtext error)
{
    ewi_buffer text = {0};
    if (ewi_lsp_read_error(error, &text) == EW_NO_MEMORY)
        ewi_lsp_fail_memory(lsp);
    else
        ewi_lsp_fail(lsp, EW_PROTOCOL, "refused to initialise: %s", text.data);
    ewi_buffer_free(&text);
}

/* Publishing is left to a timer. If it fails the struct is freed, and here it is still in use. */
static void publish(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    if (lsp->phase != EWI_LSP_SERVING || ew_op_stop_reason(op) != EW_OK)
        return;
    ewi_list_remove(&call->link);
    lsp->pending--;
    lsp->opening = NULL;
    ew_op_publish(op, EW_SLOT_OBJECT, &vtable, lsp);
    ew_op_settle(op);
}

static void initialised(ewi_lsp_call *call, ewi_jtext result, ewi_jtext error)
{
    ewi_lsp *lsp = call->lsp;
    ew_lsp_server *server = ew_op_result(call->op);
    ewi_lsp_move(call, &lsp->shutdown_waiters);
    ewi_lsp_read_capabilities(lsp, ew_op_args(call->op), ewi_jtext_get(result, "capabilities"));
    if (error.data)
        refused(lsp, error);
    else if (!read_unit(result, &server->unit))
        ewi_lsp_fail(lsp, EW_PROTOCOL, "chose a position encoding that does not exist");
    else if (!(server->result = ew_op_copy(call->op, result.data, result.length)) ||
             !ewi_lsp_send(lsp, 0, "initialized", "{}"))
        ewi_lsp_fail_memory(lsp);
    if (lsp->phase == EWI_LSP_STARTING) {
        lsp->phase = EWI_LSP_SERVING;
        lsp->unit = (ew_lsp_unit)server->unit;
        ew_op_set_timer(call->op, 0, publish, call);
    }
}

static bool name_folder(ewi_buffer *folders, const ew_path *root)
{
    const char *slash = strrchr(root->path, '/');
    const char *name = slash && slash[1] ? slash + 1 : root->path;
    ewi_json list = EWI_LSP_JSON;
    ewi_json_open(&list, NULL, '[');
    ewi_json_open(&list, NULL, '{');
    ewi_json_text(&list, "uri", root->uri);
    ewi_json_text(&list, "name", name);
    ewi_json_close(&list, '}');
    ewi_json_close(&list, ']');
    *folders = list.text;
    return !list.failed;
}

/* No processId: the host's means nothing in another world's process table, and a server that
 * watches it would leave at once. The keeper covers the host's death. */
static bool initialise(ewi_lsp_call *call)
{
    ewi_lsp *lsp = call->lsp;
    const ew_lsp_args *args = ew_op_args(call->op);
    const ew_lsp_server *server = ew_op_result(call->op);
    ewi_json params = EWI_LSP_JSON;
    ewi_json_text(&params, "processId", NULL);
    ewi_json_text(&params, "rootUri", server->root_uri);
    ewi_json_raw(&params, "workspaceFolders", lsp->folders.data, lsp->folders.length);
    ewi_json_begin(&params, "capabilities", "");
    params.failed |= !ewi_lsp_write_capabilities(lsp, args, &params.text);
    ewi_lsp_typescript_options(args, &params);
    ewi_json_open(&params, "clientInfo", '{');
    ewi_json_text(&params, "name", "libexecworld");
    ewi_json_text(&params, "version", ew_version());
    ewi_json_close(&params, '}');
    call->answered = initialised;
    bool ok = ewi_lsp_json_end(&params) && ewi_lsp_ask(call, "initialize", params.text.data);
    ewi_buffer_free(&params.text);
    return ok;
}

static void on_late(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    (void)op;
    ewi_lsp_fail(lsp, EW_TIMED_OUT, "did not answer `initialize` within %" PRIu64 " ms",
                 lsp->limits.start_ms);
}

void ewi_lsp_initialise(ewi_lsp *lsp)
{
    ewi_lsp_call *call = lsp->uninitialised;
    lsp->uninitialised = NULL;
    if (!call || lsp->phase != EWI_LSP_STARTING)
        return;
    ew_op_set_timer(call->op, lsp->limits.start_ms, on_late, lsp);
    if (!initialise(call))
        ewi_lsp_fail_memory(lsp);
}

static void on_watch_slow(ew_op *op, void *lsp)
{
    (void)op;
    ewi_lsp_initialise(lsp);
}

static bool keep_root(ewi_lsp_call *call, const ew_path *root)
{
    ew_lsp_server *server = ew_op_result(call->op);
    server->root_uri = ew_op_copy(call->op, root->uri, strlen(root->uri));
    return server->root_uri && ewi_buffer_append_text(&call->lsp->root, root->path) &&
           name_folder(&call->lsp->folders, root);
}

static void on_resolved(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    const ew_lsp_args *args = ew_op_args(call->op);
    lsp->life = NULL;
    lsp->uninitialised = call;
    ew_op_set_timer(call->op, ARMING_MS, on_watch_slow, lsp);
    if (ew_op_code(op) != EW_OK)
        ewi_lsp_fail(lsp, ew_op_code(op), "has no root: %s", ew_op_message(op));
    else if (!keep_root(call, ew_op_path(op)))
        ewi_lsp_fail_memory(lsp);
    else if (args->no_watch)
        ewi_lsp_initialise(lsp);
    else
        ewi_lsp_watch_tree(lsp);
    ewi_lsp_listen(lsp);
}

/* A spawn that is stopped cleans up after itself, but has to be waited for. */
static void on_stop(ew_op *op, void *user)
{
    ewi_lsp *lsp = user;
    if (lsp->output)
        ewi_lsp_fail(lsp, ew_op_stop_reason(op), "was stopped while it started");
    else
        ew_op_stop(lsp->life, ew_op_stop_reason(op));
}

static void give_up(ewi_lsp_call *call, ew_op *cause)
{
    ewi_lsp *lsp = call->lsp;
    ew_op_set_outcome(call->op, cause);
    ewi_lsp_settle(call);
    ewi_lsp_destroy(lsp);
}

static void on_spawned(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    const ew_lsp_args *args = ew_op_args(call->op);
    lsp->life = NULL;
    if (ew_op_code(op) != EW_OK) {
        give_up(call, op);
        return;
    }
    ((ew_lsp_server *)ew_op_result(call->op))->pid = ew_op_spawned(op)->pid;
    lsp->process = ew_op_take_process(op);
    lsp->input = ew_process_take_stream(lsp->process, EW_STDIN);
    lsp->output = ew_process_take_stream(lsp->process, EW_STDOUT);
    call->sent = true;
    ewi_lsp_move(call, &lsp->shutdown_waiters);
    ew_op_on_stop(call->op, on_stop, lsp);
    const ew_path_args *root = EW_ARGS(ew_path_args, .path = args->root ? args->root : ".");
    if (!ewi_lsp_await(&lsp->life, ew_fs_resolve(lsp->world, root, NULL), on_resolved, call))
        ewi_lsp_fail_memory(lsp);
}

static ew_op *spawn(ew_world *world, const ew_lsp_args *args, ew_spawn_args *launch)
{
    launch->argv = args->argv;
    launch->cwd = launch->cwd ? launch->cwd : args->root;
    launch->lifetime = EW_LIFETIME_ROOT;
    launch->stdin_mode = launch->stdout_mode = EW_STDIO_STREAM;
    launch->stderr_mode = EW_STDIO_COLLECT;
    launch->head_bytes = EW_NONE;
    launch->tail_bytes = STDERR_TAIL_BYTES;
    return ew_spawn(world, launch, NULL);
}

void ewi_lsp_open(void *world, ew_op *op)
{
    const ew_lsp_args *args = ew_op_args(op);
    if (!ewi_lsp_check_json(op, "capabilities", args->capabilities, "{") ||
        !ewi_lsp_check_json(op, "options", args->options, NULL))
        return;
    ew_spawn_args *launch = ewi_spawn_args_copy(op, args->spawn);
    if (!launch) {
        ew_op_settle(op);
        return;
    }
    ewi_lsp *lsp = create(world, args);
    if (!lsp) {
        ew_op_fail(op, EW_NO_MEMORY, ENOMEM, "%s", args->argv[0]);
        return;
    }
    ewi_lsp_call *call = ewi_lsp_track(lsp, op);
    if (!call) {
        ewi_lsp_destroy(lsp);
        return;
    }
    lsp->opening = op;
    ew_op_on_stop(op, on_stop, lsp);
    if (!ewi_lsp_await(&lsp->life, spawn(world, args, launch), on_spawned, call))
        give_up(call, NULL);
}
