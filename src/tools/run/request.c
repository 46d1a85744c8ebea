#include "request.h"
#include "tools/spawn_args.h"
#include "util/length.h"

#include <stdbool.h>
#include <string.h>

static const char *const unattended_env[] = {
    /* Pagers pass their input on, and editors leave the file as it is. */
    "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat",
    "AWS_PAGER=", "EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
    /* Plain text. */
    "NO_COLOR=1", "CLICOLOR=0",
    /* Prompts fail at once. */
    "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "GCM_INTERACTIVE=never", "GH_PROMPT_DISABLED=1",
    "SSH_ASKPASS=false", "SSH_ASKPASS_REQUIRE=force", "DEBIAN_FRONTEND=noninteractive",
    "PIP_NO_INPUT=1", NULL};

static const char *const unattended_unset[] = {"FORCE_COLOR", "CLICOLOR_FORCE", "COLORTERM", NULL};

static bool is_named(const char *entry, const char *const *names)
{
    for (; names && *names; names++) {
        size_t length = strlen(*names);
        if (strncmp(entry, *names, length) == 0 && entry[length] == '=')
            return true;
    }
    return false;
}

/* `preset` and `extra` (or NULL), less what the caller unsets, and then the caller's own list. */
static const char *const *beneath(ew_op *op, const char *const *preset, const char *extra,
                                  const char *const *unset, const char *const *own)
{
    const char **list =
        ew_op_alloc(op, (ewi_list_length(preset) + ewi_list_length(own) + 2) * sizeof *list);
    if (!list)
        return NULL;
    size_t count = 0;
    for (; *preset; preset++) {
        if (!is_named(*preset, unset))
            list[count++] = *preset;
    }
    if (extra && !is_named(extra, unset))
        list[count++] = extra;
    for (; own && *own; own++)
        list[count++] = *own;
    list[count] = NULL;
    return list;
}

static bool make_unattended(ew_op *op, ew_spawn_args *spawn)
{
    spawn->env =
        beneath(op, unattended_env, spawn->term ? NULL : "TERM=dumb", spawn->unset, spawn->env);
    spawn->unset = beneath(op, unattended_unset, NULL, NULL, spawn->unset);
    return spawn->env && spawn->unset;
}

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
        (args->unattended && !make_unattended(op, spawn)))
        return NULL;
    return spawn;
}
