/* The command line of the carrier. */
#include "providers/remote/client/carrier.h"

#include "core/schema.h"
#include "providers/remote/client/upload.h"
#include "util/length.h"

#include <execworld/remote.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What in a user's config would break a binary stream, or would not survive the carrier's end: a
 * control master that it started would take the user's other sessions down with it. */
static const char *const ssh_settings[] = {"-T", "-oRemoteCommand=none", "-oControlMaster=no",
                                           "-oClearAllForwardings=yes", "-oPermitLocalCommand=no",
                                           /* OpenSSH before 8.7 lacks the last three. A list of
                                              them would displace the user's own list. */
                                           "-oIgnoreUnknown=*", "-oStdinNull=no",
                                           "-oSessionType=default", "-oForkAfterAuthentication=no"};

enum {
    SSH_SETTING_COUNT = sizeof ssh_settings / sizeof *ssh_settings
};

static bool can_ask(void)
{
    const char *program = getenv("SSH_ASKPASS");
    const char *rule = getenv("SSH_ASKPASS_REQUIRE");
    return program && *program && !(rule && strcmp(rule, "never") == 0);
}

/* The far side's login shell parses this, so the path is quoted, but for a leading "~/". */
static const char *serve_command(ew_op *op, const ew_remote_args *args)
{
    if (ewi_wants_upload(args))
        return ewi_upload_probe(op, "exec sh -c '", "; exec sh'");
    const char *path = args->remote_command ? args->remote_command : "execworld";
    char limit[EWI_SERVE_OPTIONS_ROOM];
    ewi_serve_options(args, limit);
    char *line = ew_op_alloc(op, strlen(path) * 4 + sizeof "'' serve" + sizeof limit);
    if (!line)
        return NULL;
    size_t home = strncmp(path, "~/", 2) == 0 ? 2 : 0;
    char *at = stpcpy(mempcpy(line, path, home), "'");
    for (path += home; *path; path++)
        at = *path == '\'' ? stpcpy(at, "'\\''") : mempcpy(at, path, 1);
    stpcpy(stpcpy(at, "' serve"), limit);
    return line;
}

static const char *const *ssh_argv(ew_op *op, const ew_remote_args *args)
{
    size_t option_count = ewi_list_length(args->ssh_options);
    const char **argv = ew_op_alloc(op, (option_count + SSH_SETTING_COUNT + 8) * sizeof *argv);
    const char *command = serve_command(op, args);
    if (!argv || !command)
        return NULL;
    const char **at = argv;
    *at++ = "ssh";
    if (args->ssh_config) {
        *at++ = "-F";
        *at++ = args->ssh_config;
    }
    /* The first value of an option is the one that ssh keeps, so the caller's come first. */
    for (size_t i = 0; i < option_count; i++)
        *at++ = args->ssh_options[i];
    at = mempcpy(at, ssh_settings, sizeof ssh_settings);
    /* With nobody to ask, ssh would try empty passwords, which servers count as attacks. */
    if (!can_ask())
        *at++ = "-oBatchMode=yes";
    *at++ = "--";
    *at++ = args->host;
    *at++ = command;
    *at = NULL;
    return argv;
}

static bool sent_by_stock_configs(const char *entry)
{
    static const char *const starts[] = {
        "LC_", "LANG=", "LANGUAGE=", "XMODIFIERS=", "COLORTERM=", "NO_COLOR=", NULL};
    for (const char *const *start = starts; *start; start++) {
        if (strncmp(entry, *start, strlen(*start)) == 0)
            return true;
    }
    return false;
}

/* Distributions ship a SendEnv that the user never chose. No option can take it back, since configs
 * are read after the command line and add to it, so ssh does not get those variables. */
static const char *const *ssh_unset(ew_op *op)
{
    size_t count = ewi_list_length(environ);
    const char **names = ew_op_alloc(op, (count + 1) * sizeof *names);
    if (!names)
        return NULL;
    const char **at = names;
    for (size_t i = 0; i < count; i++) {
        if (sent_by_stock_configs(environ[i]) &&
            !(*at++ = ew_op_copy(op, environ[i], strcspn(environ[i], "="))))
            return NULL;
    }
    *at = NULL;
    return names;
}

/* ssh would otherwise call SSH_ASKPASS only where there is a display. */
static bool set_ssh_env(ew_op *op, ewi_command *command)
{
    /* Inside another world's ProxyCommand, SHELL is that world's script. */
    const char *shell = getenv(EWI_HOP_SHELL) ? getenv(EWI_HOP_SHELL) : getenv("SHELL");
    shell = shell && *shell ? shell : "/bin/sh";
    char *entry = ew_op_alloc(op, sizeof EWI_HOP_SHELL "=" + strlen(shell));
    if (!entry)
        return false;
    stpcpy(stpcpy(entry, EWI_HOP_SHELL "="), shell);
    command->env[0] = entry;
    command->env[1] = can_ask() ? EWI_HOP_OPTIONS "=-oControlMaster=no"
                                : EWI_HOP_OPTIONS "=-oControlMaster=no -oBatchMode=yes";
    command->env[2] = can_ask() ? "SSH_ASKPASS_REQUIRE=force" : NULL;
    return true;
}

static const char *complaint(const ew_remote_args *args)
{
    if (!args->host == !args->carrier)
        return "give either `host` or `carrier`";
    if (args->carrier && (args->ssh_config || args->ssh_options || args->remote_command))
        return "`ssh_config`, `ssh_options` and `remote_command` need `host`";
    if (args->upload_from && !args->upload)
        return "`upload_from` needs `upload`";
    if (args->carrier)
        return args->carrier[0] ? NULL : "`carrier` is empty";
    /* "--" protects ssh itself, but not a ProxyCommand that is handed the name. */
    return args->host[0] && args->host[0] != '-' ? NULL
                                                 : "a host name cannot be empty or start with '-'";
}

ewi_command ewi_carrier_command(ew_op *op)
{
    const ew_remote_args *args = ew_op_args(op);
    const char *problem = complaint(args);
    if (problem) {
        ew_op_set_error(op, EW_INVALID, 0, "remote: %s", problem);
        return (ewi_command){0};
    }
    if (args->carrier)
        return (ewi_command){.argv = args->carrier};
    ewi_command command = {.unset = ssh_unset(op), .is_ssh = true};
    if (command.unset && set_ssh_env(op, &command))
        command.argv = ssh_argv(op, args);
    return command;
}
