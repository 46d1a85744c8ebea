/* What a world says of itself. */
#include "core/world.h"

#include <string.h>

const ew_type ewi_policy_type =
    EW_TYPE(ew_policy,
            EW_FIELD(ew_policy, mode, .kind = EW_FIELD_ENUM,
                     .names = EW_NAMES("default", "full", "workspace_write", "read_only")),
            EW_FIELD(ew_policy, no_network, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_policy, allow_ptys, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_policy, workspace, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_policy, roots, .kind = EW_FIELD_STRINGS));

const ew_type ewi_info_type =
    EW_TYPE(ew_info, EW_FIELD(ew_info, label, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, os, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, arch, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, home, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, temp, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, sandbox_temp, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, shell, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_info, capabilities, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_info, dropped_env, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_info, policy, .kind = EW_FIELD_STRUCT, .type = &ewi_policy_type));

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
