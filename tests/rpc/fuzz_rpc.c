/* Any input to `execworld rpc`: the lines, their raw content and each method's params. No method is
 * started. Every line that would be sent back must be JSON. */
#include "call/caller.h"
#include "catalog/json/encode.h"
#include "core/op.h"
#include "rpc/transport.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static ew_runtime *runtime;

static void require(bool condition)
{
    if (!condition)
        abort();
}

/* What was decoded is written again, and that must decode too. */
static void decode(const ewi_method *method, const char *params, bool again)
{
    ew_op *scratch = ewi_op_new(runtime, &method->type);
    uint64_t handle;
    ew_code code = ewi_params_decode(scratch, method, params, scratch->args, &handle);
    require(code == EW_OK || (!again && *scratch->message));
    if (code == EW_OK && !again) {
        ewi_json json = {.form = EWI_JSON_CALL};
        ewi_json_struct(&json, NULL, method->type.args, scratch->args, NULL);
        decode(method, json.text.data, true);
        ewi_buffer_free(&json.text);
    }
    ew_op_release(scratch);
}

static void on_request(void *transport, const cli_request *request)
{
    ewi_buffer name = {0};
    ewi_jtext_decode(request->method, &name);
    const ewi_method *method = ewi_any_method_find(name.data);
    char *params =
        request->params.data ? strndup(request->params.data, request->params.length) : NULL;
    if (method)
        decode(method, params, false);
    ewi_json message = cli_message_begin(request->id);
    ewi_json_bytes(&message, "result", request->content, request->content_length);
    require(ewi_buffer_append_text(&message.text, "}") &&
            ewi_jtext_parse(message.text.data, message.text.length).data);
    message.text.length--;
    cli_message_send(transport, &message, NULL);
    free(params);
    ewi_buffer_free(&name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!runtime)
        require(ew_runtime_new(NULL, &runtime) == EW_OK);
    cli_transport transport = {.max_message_bytes = 1000, .output.fd = -1};
    const cli_service service = {.self = &transport, .request = on_request, .takes_content = true};
    transport.service = &service;
    ewi_list_init(&transport.output.queue);
    size_t piece = size ? 1U + data[size - 1] : 1;
    for (size_t at = 0; at < size; at += piece) {
        ewi_buffer_append(&transport.input.bytes, data + at, size - at < piece ? size - at : piece);
        while (cli_input_step(&transport))
            require(transport.input.start <= transport.input.bytes.length);
    }
    cli_output_drop(&transport.output, 1);
    ewi_buffer_free(&transport.input.bytes);
    return 0;
}
