/* The tool loop of a small coding agent, confined to a workspace and without network. It reads one
 * call a line, as a model would make them, and writes one reply a line.
 *
 *     agent_loop WORKSPACE
 *     {"tool":"read","path":"main.c"}
 *     {"tool":"edit","path":"main.c","old":"41","new":"42"}
 *     {"tool":"run","command":"make"}
 *     {"tool":"shell","command":"cd src"}
 *     {"tool":"definition","path":"main.c","line":3,"column":12}
 *
 * A tool that fails replies {"error":CODE,"message":...}, which is for the model to act on.
 */
#include <execworld/execworld.h>

#include <jansson.h>

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TIMEOUT_MS = 60 * 1000
};

typedef struct agent {
    ew_world *world;
    ew_shell *shell; /* these two start on first use */
    ew_lsp *lsp;
    ew_lsp_unit unit;
    json_t *versions; /* by canonical path: each file as the model last saw it */
    json_t *reply;
    ew_op *ops[4]; /* of the call in hand, whose results last as long as they do */
    size_t op_count;
} agent;

/* Commands print any bytes, and JSON takes only UTF-8. */
static json_t *text(const char *data, size_t length)
{
    json_t *string = json_stringn(data, length);
    return string ? string : json_sprintf("[%zu bytes that are not UTF-8]", length);
}

static void refuse(agent *self, ew_code code, const char *message)
{
    self->reply = json_pack("{ss so}", "error", ew_code_name(code), "message",
                            text(message, strlen(message)));
}

/* Waits for `op` and returns it; or makes its failure the reply, and returns NULL. */
static ew_op *await(agent *self, ew_op *op)
{
    self->ops[self->op_count++] = op;
    if (ew_op_wait(op) == EW_OK)
        return op;
    refuse(self, ew_op_code(op), ew_op_message(op));
    return NULL;
}

static bool unpack(agent *self, json_t *call, const char *format, ...)
{
    json_error_t error;
    va_list members;
    va_start(members, format);
    bool ok = json_vunpack_ex(call, &error, 0, format, members) == 0;
    va_end(members);
    if (!ok)
        refuse(self, EW_INVALID, error.text);
    return ok;
}

static const char *resolve(agent *self, const char *path)
{
    ew_op *op = await(self, ew_fs_resolve(self->world, EW_ARGS(ew_path_args, .path = path), NULL));
    return op ? ew_op_path(op)->path : NULL;
}

static void read_tool(agent *self, json_t *call)
{
    const char *path;
    if (!unpack(self, call, "{ss}", "path", &path) || !(path = resolve(self, path)))
        return;
    ew_op *op = await(self, ew_fs_read(self->world, EW_ARGS(ew_read_args, .path = path), NULL));
    if (!op)
        return;
    const ew_content *content = ew_op_content(op);
    json_object_set_new_nocheck(self->versions, path, json_string(content->version));
    self->reply = json_pack("{so}", "text", text(content->data, content->length));
}

/* The guard keeps the model from editing a file that has changed since it looked. */
static void edit_tool(agent *self, json_t *call)
{
    ew_edit_args args = {.size = sizeof args};
    if (!unpack(self, call, "{ss ss ss}", "path", &args.path, "old", &args.old_text, "new",
                &args.new_text) ||
        !(args.path = resolve(self, args.path)))
        return;
    args.if_version = json_string_value(json_object_get(self->versions, args.path));
    if (!args.if_version) {
        refuse(self, EW_INVALID, "read the file before you edit it");
        return;
    }
    ew_op *op = await(self, ew_fs_edit(self->world, &args, NULL));
    if (!op)
        return;
    const ew_change *change = ew_op_change(op);
    json_object_set_new_nocheck(self->versions, args.path, json_string(change->version));
    self->reply = json_pack("{sI}", "replacements", (json_int_t)change->replacements);
}

static void run_tool(agent *self, json_t *call)
{
    ew_spawn_args spawn = {.size = sizeof spawn, .stderr_mode = EW_STDIO_MERGE};
    ew_run_args args = {
        .size = sizeof args, .timeout_ms = TIMEOUT_MS, .unattended = 1, .spawn = &spawn};
    if (!unpack(self, call, "{ss}", "command", &args.command))
        return;
    const ew_run_result *result = ew_op_run(await(self, ew_run(self->world, &args, NULL)));
    if (result)
        self->reply = json_pack("{si sb so}", "exit_code", result->status->exit_code, "timed_out",
                                result->cause == EW_CAUSE_TIMED_OUT, "output",
                                text(result->out->data, result->out->length));
}

/* "command" starts something, "input" answers it while it waits, and neither interrupts it. */
static void shell_tool(agent *self, json_t *call)
{
    static const char *const states[] = {"running", "done", "waiting", "exited"};
    ew_shell_run_args run = {.size = sizeof run, .timeout_ms = TIMEOUT_MS};
    ew_shell_send_args send = {.size = sizeof send, .timeout_ms = TIMEOUT_MS};
    ew_shell_wait_args wait = {.size = sizeof wait, .timeout_ms = TIMEOUT_MS};
    if (!unpack(self, call, "{s?s s?s}", "command", &run.command, "input", &send.text))
        return;
    if (!self->shell &&
        !(self->shell = ew_op_take_shell(await(self, ew_shell_open(self->world, NULL, NULL)))))
        return;
    ew_op *turn = run.command ? ew_shell_run(self->shell, &run, NULL)
                  : send.text ? ew_shell_send(self->shell, &send, NULL)
                              : ew_shell_interrupt(self->shell, &wait, NULL);
    const ew_shell_reply *reply = ew_op_shell_reply(await(self, turn));
    if (!reply)
        return;
    self->reply = json_pack("{ss si so}", "state", states[reply->state], "exit_code",
                            reply->exit_code, "output", text(reply->output, reply->output_length));
    if (reply->state == EW_SHELL_EXITED) {
        ew_shell_close(self->shell);
        self->shell = NULL;
    }
}

static bool start_language_server(agent *self)
{
    const char *argv[] = {"clangd", "--background-index=false", NULL};
    ew_op *op = await(self, ew_lsp_open(self->world, EW_ARGS(ew_lsp_args, .argv = argv), NULL));
    if (op) {
        self->lsp = ew_op_take_lsp(op);
        self->unit = (ew_lsp_unit)ew_op_lsp_server(op)->unit;
    }
    return op != NULL;
}

static void reply_with_location(agent *self, const char *result)
{
    json_t *locations = json_loads(result, JSON_DECODE_ANY, NULL);
    const char *uri;
    json_int_t line;
    char path[PATH_MAX];
    if (json_unpack(locations, "[{ss s{s{sI}}}]", "uri", &uri, "range", "start", "line", &line) ==
            0 &&
        ew_uri_to_path(uri, path, sizeof path) > 0)
        self->reply = json_pack("{so sI}", "path", text(path, strlen(path)), "line", line + 1);
    else
        refuse(self, EW_NOT_FOUND, "there is no definition for that position");
    json_decref(locations);
}

/* The model counts from 1 and in characters; the server from 0 and in units of its own. */
static void definition_tool(agent *self, json_t *call)
{
    ew_lsp_document_args args = {.size = sizeof args};
    json_int_t line, column;
    if (!unpack(self, call, "{ss sI sI}", "path", &args.path, "line", &line, "column", &column) ||
        (!self->lsp && !start_language_server(self)))
        return;
    const ew_lsp_document *document =
        ew_op_lsp_document(await(self, ew_lsp_open_document(self->lsp, &args, NULL)));
    if (!document)
        return;
    uint64_t row = (uint64_t)line - 1;
    uint64_t character = ew_lsp_column(document->text, document->length, row, (uint64_t)column - 1,
                                       EW_LSP_UTF32, self->unit);
    json_t *position =
        json_pack("{s{ss} s{sI sI}}", "textDocument", "uri", document->uri, "position", "line",
                  (json_int_t)row, "character", (json_int_t)character);
    char *params = json_dumps(position, 0);
    ew_cancel *deadline = ew_cancel_new(NULL, TIMEOUT_MS);
    ew_op *op = await(self, ew_lsp_request(self->lsp, "textDocument/definition", params, deadline));
    if (op)
        reply_with_location(self, ew_op_lsp_reply(op)->result);
    ew_cancel_release(deadline);
    free(params);
    json_decref(position);
}

static void use_tool(agent *self, json_t *call)
{
    static const struct {
        const char *name;
        void (*use)(agent *self, json_t *call);
    } tools[] = {{"read", read_tool},
                 {"edit", edit_tool},
                 {"run", run_tool},
                 {"shell", shell_tool},
                 {"definition", definition_tool}};
    const char *name = json_string_value(json_object_get(call, "tool"));
    for (size_t i = 0; name && i < sizeof tools / sizeof *tools; i++) {
        if (strcmp(name, tools[i].name) == 0) {
            tools[i].use(self, call);
            return;
        }
    }
    refuse(self, EW_INVALID,
           "a call is a JSON object whose \"tool\" is read, edit, run, shell or definition");
}

static void serve(agent *self)
{
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        json_t *call = json_loads(line, 0, NULL);
        use_tool(self, call);
        json_dumpf(self->reply, stdout, JSON_COMPACT);
        putchar('\n');
        fflush(stdout);
        json_decref(self->reply);
        json_decref(call);
        while (self->op_count > 0)
            ew_op_release(self->ops[--self->op_count]);
    }
    free(line);
}

static bool succeeds(ew_op *op)
{
    if (ew_op_wait(op) != EW_OK)
        fprintf(stderr, "agent_loop: %s\n", ew_op_message(op));
    return ew_op_code(op) == EW_OK;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: agent_loop WORKSPACE\n");
        return 2;
    }
    ew_runtime *runtime;
    ew_code code = ew_runtime_new(NULL, &runtime);
    if (code != EW_OK) {
        fprintf(stderr, "agent_loop: no runtime: %s\n", ew_code_name(code));
        return 1;
    }
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                      .workspace = argv[1], .no_network = 1);
    ew_op *open = ew_local_open(runtime, EW_ARGS(ew_local_args, .policy = policy), NULL);
    bool ok = succeeds(open);
    if (ok) {
        agent self = {.world = ew_op_take_world(open), .versions = json_object()};
        serve(&self);
        /* This settles once the shell, the server and all that they started are seen to be gone. */
        ew_op *shutdown = ew_world_shutdown(self.world, NULL);
        ok = succeeds(shutdown);
        ew_op_release(shutdown);
        ew_shell_close(self.shell);
        ew_lsp_close(self.lsp);
        ew_world_close(self.world);
        json_decref(self.versions);
    }
    ew_op_release(open);
    ew_runtime_close(runtime);
    return ok ? 0 : 1;
}
