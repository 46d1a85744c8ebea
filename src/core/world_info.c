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
    EWI_STRINGS(ew_policy, roots, "Further writable directories."));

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
               .present = 1));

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
