#include "request.h"
#include "tools/spawn_args.h"
#include "tools/unattended.h"

#include <stdbool.h>
#include <string.h>

static const char *objection(const ew_run_args *args, const ew_spawn_args *spawn)
{
    if (args->command && args->argv)
        return "give a command or an argv, not both";
    if (!args->command && !args->argv && !spawn->argv)
        return "give a command or an argv";
    if (spawn->control || spawn->stdin_mode == EW_STDIO_STREAM ||
        spawn->stdout_mode == EW_STDIO_STREAM || spawn->stderr_mode == EW_STDIO_STREAM)
        return "a one-shot run has no streams or control channel: use ew_spawn";
    if (spawn->lifetime == EW_LIFETIME_HANDLE)
        return "a one-shot run leaves nothing behind: use ew_spawn for that lifetime";
    return NULL;
}

static bool use_shell(ew_op *op, ew_spawn_args *spawn, const char *command)
{
    const char *const words[] = {"/bin/sh", "-c", "--", command, NULL};
    const char **argv = ew_op_alloc(op, sizeof words);
    if (argv)
        memcpy(argv, words, sizeof words);
    spawn->argv = argv;
    return argv != NULL;
}

const ew_spawn_args *ewi_run_request(ew_op *op)
{
    const ew_run_args *args = ew_op_args(op);
    ew_spawn_args *spawn = ewi_spawn_args_copy(op, args->spawn);
    if (!spawn)
        return NULL;
    const char *why = objection(args, spawn);
    if (why) {
        ew_op_set_error(op, EW_INVALID, 0, "%s", why);
        return NULL;
    }
    if (args->argv)
        spawn->argv = args->argv;
    if (args->cwd)
        spawn->cwd = args->cwd;
    if (args->timeout_ms)
        spawn->timeout_ms = args->timeout_ms;
    if (!spawn->stdout_mode)
        spawn->stdout_mode = EW_STDIO_COLLECT;
    if (!spawn->stderr_mode)
        spawn->stderr_mode = args->pty ? EW_STDIO_MERGE : EW_STDIO_COLLECT;
    /* The handle is closed before anybody sees the result. */
    spawn->keep_spill = spawn->spill || spawn->spill_overflow;
    if ((args->command && !use_shell(op, spawn, args->command)) ||
        (args->unattended && !ewi_make_unattended(op, spawn)))
        return NULL;
    return spawn;
}
