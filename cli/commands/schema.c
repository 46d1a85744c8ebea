/* execworld schema. */
#include "cli.h"

#include <execworld/call.h>

static int schema_main(cli_context *cli)
{
    if (!cli_parse(cli, NULL, 0, 0))
        return cli->status;
    ew_code code = ew_runtime_new(NULL, &cli->runtime);
    if (code != EW_OK)
        return cli_fail(cli, code, "cannot start a runtime: %s", ew_code_name(code));
    ew_caller *caller = ew_caller_new(cli->runtime, NULL);
    const char *schema = ew_call_schema(caller);
    int status = schema ? cli_printf(cli, "%s\n", schema) : cli_fail_memory(cli);
    ew_caller_close(caller);
    return status;
}

const cli_command cli_schema_command = {
    .name = "schema",
    .usage = "",
    .summary = "Print every method of rpc, in JSON Schema",
    .help = "Prints one JSON object. Under `methods` it has each method's description, and the\n"
            "schemas of its params and its result.\n",
    .examples = "execworld schema | python3 -m json.tool\n",
    .run = schema_main,
};
