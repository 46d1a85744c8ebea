#include "tools/unattended.h"
#include "util/length.h"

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

bool ewi_make_unattended(ew_op *op, ew_spawn_args *spawn)
{
    spawn->env =
        beneath(op, unattended_env, spawn->term ? NULL : "TERM=dumb", spawn->unset, spawn->env);
    spawn->unset = beneath(op, unattended_unset, NULL, NULL, spawn->unset);
    return spawn->env && spawn->unset;
}
