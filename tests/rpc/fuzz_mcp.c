/* Any input to `execworld mcp`: the protocol, and each tool's arguments. No tool is run. Every
 * message sent back must be one line of JSON, in UTF-8.
 *
 * The linker sends the server's calls to the __wrap_ functions. */
#include "divert.h"
#include "mcp/mcp.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int __wrap_cli_transport_serve(cli_transport *transport, const cli_service *service);
void __wrap_cli_message_send(cli_transport *transport, ewi_json *message,
                             const cli_trailer *trailer);
int __wrap_mcp_start_call(mcp_server *server, const cli_request *request, const mcp_tool *tool,
                          bool modern);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void ignore_text(cli_context *cli, const char *text, size_t length)
{
    (void)cli, (void)text, (void)length;
}

static void check_refusal(cli_context *cli, ew_code code, const char *message,
                          const ew_denial *denial)
{
    require(!cli->failed && code == EW_INVALID && *message && !denial);
}

static void check_arguments(const mcp_call *call)
{
    for (const mcp_param *param = call->tool->params; param->name; param++) {
        const char *text = NULL;
        if (param->kind != MCP_TEXT)
            continue;
        memcpy(&text, (const char *)&call->args + param->offset, sizeof text);
        require(text ? ewi_utf8_valid(text, strlen(text)) == strlen(text) : !param->required);
    }
}

int __wrap_mcp_start_call(mcp_server *server, const cli_request *request, const mcp_tool *tool,
                          bool modern)
{
    static const cli_diversion checked = {.print = ignore_text, .fail = check_refusal};
    mcp_call call = {.server = server, .tool = tool, .modern = modern};
    cli_divert(&checked);
    bool read = mcp_read_arguments(&call, ewi_jtext_get(request->params, "arguments"));
    require(read != call.cli.failed);
    if (read)
        check_arguments(&call);
    mcp_free_arguments(&call);
    return 0;
}

void __wrap_cli_message_send(cli_transport *transport, ewi_json *message,
                             const cli_trailer *trailer)
{
    (void)transport, (void)trailer;
    ewi_json_close(message, '}');
    const ewi_buffer *line = &message->text;
    require(!message->failed && ewi_jtext_parse(line->data, line->length).data);
    require(!memchr(line->data, '\n', line->length));
    require(ewi_utf8_valid(line->data, line->length) == line->length);
    ewi_buffer_free(&message->text);
}

int __wrap_cli_transport_serve(cli_transport *transport, const cli_service *service)
{
    transport->service = service;
    while (cli_input_step(transport))
        require(transport->input.start <= transport->input.bytes.length);
    return 0;
}

static cli_context *open_world(void)
{
    static cli_context cli = {.policy = {.size = sizeof(ew_policy), .mode = EW_SANDBOX_FULL}};
    if (cli.world)
        return &cli;
    require(ew_runtime_new(NULL, &cli.runtime) == EW_OK);
    ew_op *open = ew_local_open(cli.runtime, NULL, NULL);
    require(ew_op_wait(open) == EW_OK);
    cli.world = ew_op_take_world(open);
    ew_op_release(open);
    return &cli;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    mcp_server server = {.cli = open_world(),
                         .transport = {.max_message_bytes = 2000, .output.fd = -1},
                         .lsp_command = size % 2 ? "unused" : NULL};
    ewi_list_init(&server.transport.output.queue);
    require(ewi_buffer_append(&server.transport.input.bytes, data, size));
    mcp_prepare(&server);
    mcp_serve(&server);
    cli_output_drop(&server.transport.output, 1);
    ewi_buffer_free(&server.transport.input.bytes);
    mcp_clean_up(&server);
    return 0;
}
