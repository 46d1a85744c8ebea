/* What a world says of itself. */
#include "core/describe.h"
#include "core/world.h"

#include <string.h>

const ew_type ewi_policy_type = EW_TYPE(
    ew_policy,
    EWI_ENUM(
        ew_policy, mode, EW_NAMES("default", "full", "workspace_write", "read_only"),
        "What may be changed. The default is full for a world, and the world's mode for a call."),
    EWI_FLAG(ew_policy, no_network, "No network, io_uring or connections to Unix sockets."),
    EWI_FLAG(ew_policy, allow_ptys, "Let confined programs open further PTYs, the user's too."),
    EWI_STRING(ew_policy, workspace,
               "The writable directory. By default the world's workspace, or its cwd."),
    EWI_STRINGS(ew_policy, roots, "Further writable directories or files."),
    EWI_STRINGS(ew_policy, hide,
                "Paths that cannot be read or changed, or patterns for names in the workspace, "
                "such as *.pem.",
                .since = 2),
    EWI_STRINGS(ew_policy, protect, "Paths that cannot be changed, even inside a writable root.",
                .since = 2),
    EWI_FLAG(ew_policy, hide_credentials, "Also hide ~/.ssh, ~/.aws and the other usual stores.",
             .since = 2),
    EWI_ENUM(
        ew_policy, protect_git, EW_NAMES("none", "hooks", "all"),
        "Protect the hooks and config of the workspace's repository, or its whole git directory.",
        .since = 2),
    EWI_FLAG(ew_policy, writable_git,
             "Make that git directory a writable root, as a worktree needs.", .since = 2),
    EWI_FLAG(ew_policy, loopback, "No network but a private loopback.", .since = 2),
    EWI_STRINGS(ew_policy, allow_hosts,
                "That loopback, and these through a proxy: host, *.domain or an address, each with "
                "an optional :port.",
                .since = 2),
    EWI_NUMBER(ew_policy, max_processes, "Kill a command's tree when it has more processes.",
               .since = 2),
    EWI_NUMBER(ew_policy, max_memory_bytes, "Kill a command's tree when it has more memory in all.",
               .since = 2));

const ew_type ewi_denial_type =
    EW_TYPE(ew_denial,
            EWI_ENUM(ew_denial, kind, EW_NAMES("read", "write", "network", "appeared"),
                     "What was refused. Appeared means that a hidden or protected path was missing "
                     "at the start, and is there now."),
            EWI_STRING(ew_denial, target, "The path, or the host and port.", .present = 1),
            EWI_FLAG(ew_denial, inferred, "It was read from an error message of the program's."));

const ew_type ewi_info_type = EW_TYPE(
    ew_info, EWI_STRING(ew_info, label, "A name for display. It grants nothing."),
    EWI_STRING(ew_info, os, "The operating system: linux.", .present = 1),
    EWI_STRING(ew_info, arch, "The architecture, as uname -m gives it.", .present = 1),
    EWI_STRING(ew_info, cwd, "Where relative paths start.", .present = 1),
    EWI_STRING(ew_info, home, "What ~ stands for.", .present = 1),
    EWI_STRING(ew_info, temp, "The temp directory under the world's own policy.", .present = 1),
    EWI_STRING(ew_info, sandbox_temp, "The private TMPDIR of everything confined.", .present = 1),
    EWI_STRING(ew_info, shell, "The user's preferred shell.", .present = 1),
    EWI_STRINGS(ew_info, capabilities, "What the world can do, such as terminal or sandbox.",
                .present = 1),
    EWI_STRINGS(ew_info, dropped_env, "The variables that a scrubbed environment leaves out.",
                .present = 1),
    EWI_STRUCT(ew_info, policy, &ewi_policy_type, "The ceiling, with its defaults filled in.",
               .present = 1),
    EWI_STRUCT(ew_info, default_policy, &ewi_policy_type,
               "That of a call without one, if it is not the ceiling.", .since = 2),
    EWI_NUMBER(ew_info, max_message_bytes,
               "The largest arguments or result of one call, or 0 for any.", .since = 2));

const ew_info *ew_world_info(const ew_world *world)
{
    return world ? &world->info : NULL;
}

int ew_world_can(const ew_world *world, const char *capability)
{
    const char *const *names = world && capability ? world->info.capabilities : NULL;
    for (; names && *names; names++) {
        if (strcmp(*names, capability) == 0)
            return 1;
    }
    return 0;
}

ew_runtime *ew_world_runtime(const ew_world *world)
{
    return world ? world->runtime : NULL;
}

void *ew_world_self(const ew_world *world, const ew_provider *provider)
{
    bool known = world && world->identity == provider && world->state != EWI_WORLD_CLOSED;
    return known ? world->self : NULL;
}
