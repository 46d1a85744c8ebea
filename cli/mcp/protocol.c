/* The Model Context Protocol, in both generations: with the `initialize` handshake, and from
 * 2026-07-28 on without one, where each request names its version. The tools are the same in both,
 * so the server keeps no state of the handshake. */
#include "mcp.h"

#include <string.h>

#define META "io.modelcontextprotocol/"

enum {
    UNSUPPORTED_VERSION = -32022,
    LISTS_LAST_MS = 3600000
};

/* Only the first has no handshake. */
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18",
                                       "2025-03-26", "2024-11-05", NULL};

/* The one that is not always offered comes last. */
static const mcp_tool *const tools[] = {&mcp_bash_tool,
                                        &mcp_bash_input_tool,
                                        &mcp_read_tool,
                                        &mcp_write_tool,
                                        &mcp_edit_tool,
                                        &mcp_patch_tool,
                                        &mcp_undo_tool,
                                        &mcp_glob_tool,
                                        &mcp_grep_tool,
                                        &mcp_lsp_tool,
                                        NULL};

static bool is_offered(const mcp_server *server, const mcp_tool *tool)
{
    return tool && (tool != &mcp_lsp_tool || server->lsp_command);
}

static void write_identity(ewi_json *message, const char *key)
{
    ewi_json_open(message, key, '{');
    ewi_json_text(message, "name", "execworld");
    ewi_json_text(message, "version", ew_version());
    ewi_json_close(message, '}');
}

ewi_json mcp_begin_result(ewi_jtext id, bool modern)
{
    ewi_json message = cli_message_begin(id);
    message.form = EWI_JSON_LOSSY;
    ewi_json_open(&message, "result", '{');
    if (!modern)
        return message;
    ewi_json_text(&message, "resultType", "complete");
    ewi_json_open(&message, "_meta", '{');
    write_identity(&message, META "serverInfo");
    ewi_json_close(&message, '}');
    return message;
}

static void send_result(mcp_server *server, ewi_json *message)
{
    ewi_json_close(message, '}');
    cli_message_send(&server->transport, message, NULL);
}

static void write_lasting(ewi_json *message)
{
    ewi_json_number(message, "ttlMs", LISTS_LAST_MS);
    ewi_json_text(message, "cacheScope", "private");
}

static void write_versions(ewi_json *message, const char *key)
{
    ewi_json_open(message, key, '[');
    for (const char *const *version = versions; *version; version++)
        ewi_json_text(message, NULL, *version);
    ewi_json_close(message, ']');
}

static void write_offer(const mcp_server *server, ewi_json *message)
{
    const ew_info *info = ew_world_info(server->cli->world);
    ewi_buffer text = {0};
    message->failed |= !ewi_buffer_printf(
        &text, "These tools work in %s%s%s, and relative paths start there. The sandbox is %s.",
        info->cwd, server->cli->ssh ? " on " : "", server->cli->ssh ? server->cli->ssh : "",
        cli_sandbox_name(&server->cli->policy));
    ewi_json_text(message, "instructions", text.data);
    ewi_buffer_free(&text);
    ewi_json_open(message, "capabilities", '{');
    ewi_json_raw(message, "tools", "{}", 2);
    ewi_json_close(message, '}');
}

static void initialize(mcp_server *server, const cli_request *request)
{
    const char *const *version = versions + 1;
    while (*version && !ewi_jtext_is(ewi_jtext_get(request->params, "protocolVersion"), *version))
        version++;
    ewi_json message = mcp_begin_result(request->id, false);
    ewi_json_text(&message, "protocolVersion", *version ? *version : versions[1]);
    write_identity(&message, "serverInfo");
    write_offer(server, &message);
    send_result(server, &message);
}

static void discover(mcp_server *server, const cli_request *request)
{
    ewi_json message = mcp_begin_result(request->id, true);
    write_versions(&message, "supportedVersions");
    write_offer(server, &message);
    write_lasting(&message);
    send_result(server, &message);
}

static void list_tools(mcp_server *server, const cli_request *request, bool modern)
{
    ewi_json message = mcp_begin_result(request->id, modern);
    ewi_json_open(&message, "tools", '[');
    for (const mcp_tool *const *tool = tools; is_offered(server, *tool); tool++)
        mcp_describe_tool(&message, *tool);
    ewi_json_close(&message, ']');
    if (modern)
        write_lasting(&message);
    send_result(server, &message);
}

static void call_tool(mcp_server *server, const cli_request *request, bool modern)
{
    ewi_jtext name = ewi_jtext_get(request->params, "name");
    const mcp_tool *const *tool = tools;
    while (is_offered(server, *tool) && !ewi_jtext_is(name, (*tool)->name))
        tool++;
    if (!is_offered(server, *tool)) {
        cli_send_error(&server->transport, request->id, CLI_RPC_INVALID_PARAMS, EW_INVALID,
                       "there is no tool %.*s", name.length < 64 ? (int)name.length : 64,
                       name.data ? name.data : "");
        return;
    }
    int error = mcp_start_call(server, request, *tool, modern);
    if (error)
        cli_send_error(&server->transport, request->id, CLI_RPC_FAILED, EW_LIMIT,
                       "the call could not start: %s", strerror(error));
}

static bool is_served(ewi_jtext version)
{
    const char *const *known = versions;
    while (*known && !ewi_jtext_is(version, *known))
        known++;
    return *known != NULL;
}

static void refuse_version(mcp_server *server, ewi_jtext id, ewi_jtext version)
{
    ewi_json message = cli_message_begin(id);
    cli_message_open_error(&message, UNSUPPORTED_VERSION, EW_UNSUPPORTED, EW_EFFECT_NONE,
                           "this server does not speak that version");
    write_versions(&message, "supported");
    ewi_json_raw(&message, "requested", version.data, version.length);
    ewi_json_close(&message, '}');
    send_result(server, &message);
}

static void on_request(void *user, const cli_request *request)
{
    mcp_server *server = user;
    ewi_jtext method = request->method;
    if (!request->id.data) {
        ewi_jtext cancelled = ewi_jtext_get(request->params, "requestId");
        if (ewi_jtext_is(method, "notifications/cancelled"))
            mcp_cancel_calls(server, &cancelled);
        return;
    }
    ewi_jtext version =
        ewi_jtext_get(ewi_jtext_get(request->params, "_meta"), META "protocolVersion");
    bool modern = ewi_jtext_is(version, versions[0]);
    if (version.data && !is_served(version)) {
        refuse_version(server, request->id, version);
    } else if (ewi_jtext_is(method, "tools/call")) {
        call_tool(server, request, modern);
    } else if (ewi_jtext_is(method, "tools/list")) {
        list_tools(server, request, modern);
    } else if (ewi_jtext_is(method, "server/discover")) {
        discover(server, request);
    } else if (ewi_jtext_is(method, "initialize")) {
        initialize(server, request);
    } else if (ewi_jtext_is(method, "ping")) {
        ewi_json message = mcp_begin_result(request->id, modern);
        send_result(server, &message);
    } else {
        cli_send_error(&server->transport, request->id, CLI_RPC_NO_METHOD, EW_UNSUPPORTED,
                       "there is no method %.*s", method.length < 64 ? (int)method.length : 64,
                       method.data);
    }
}

static bool is_idle(void *user)
{
    return !((mcp_server *)user)->call_count;
}

static bool is_full(void *user)
{
    return ((mcp_server *)user)->call_count >= MCP_MOST_CALLS;
}

static void cancel_all(void *user)
{
    mcp_cancel_calls(user, NULL);
}

int mcp_serve(mcp_server *server)
{
    const cli_service service = {.self = server,
                                 .request = on_request,
                                 .idle = is_idle,
                                 .full = is_full,
                                 .cancel_all = cancel_all};
    return cli_transport_serve(&server->transport, &service);
}
