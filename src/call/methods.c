/* The whole catalogue. A new tool adds its list here. */
#include "call/methods.h"
#include "providers/methods.h"
#include "tools/methods.h"

/* With the providers' methods, these are all. */
static const ewi_method *const *const groups[] = {
    ewi_run_methods,
    ewi_patch_methods,
    ewi_shell_methods,
    ewi_lsp_methods,
    ewi_frames_methods,
    ewi_forward_methods,
    ewi_local_methods,
    ewi_remote_methods,
    ewi_delayed_methods,
    ewi_builtin_methods,
    NULL,
};

const ewi_method *ewi_any_method_find(const char *name)
{
    const ewi_method *method = ewi_method_find(name);
    return method ? method : ewi_groups_find(groups, name);
}

const ewi_method *ewi_any_method_at(size_t index)
{
    size_t count = 0;
    while (ewi_method_at(count))
        count++;
    return index < count ? ewi_method_at(index) : ewi_groups_at(groups, index - count);
}

int ew_world_has(ew_world *world, const char *method)
{
    const ewi_method *found = world && method ? ewi_any_method_find(method) : NULL;
    return found && (!found->vtable || ewi_world_provides(world, found));
}
