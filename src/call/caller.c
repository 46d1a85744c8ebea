/* A caller, and the closing of the handles that it holds. */
#include "call/caller.h"
#include "core/handle.h"
#include "core/runtime.h"

#include <execworld/shell.h>

#include <stdlib.h>

ew_caller *ew_caller_new(ew_runtime *runtime, ew_world *world)
{
    ew_caller *caller = runtime ? calloc(1, sizeof *caller) : NULL;
    if (!caller)
        return NULL;
    caller->runtime = ewi_runtime_retain(runtime);
    caller->world = world;
    ewi_table_init(&caller->table);
    return caller;
}

const char *ewi_slot_name(ew_slot slot, ewi_kind kind)
{
    static const char *const channels[EWI_CHANNEL_COUNT] = {"stdin", "stdout", "stderr", "control"};
    return slot <= EW_SLOT_CONTROL ? channels[slot] : ewi_kind_name(kind);
}

void ewi_held_forget(ewi_held *held)
{
    ewi_list_remove(&held->entry.link);
    free(held);
}

static bool is_in_world(const ewi_numbered *entry, const void *world)
{
    const ewi_held *held = (const ewi_held *)entry;
    return held->kind != EWI_KIND_WORLD && ((const ew_handle *)held->target)->world == world;
}

static bool is_any(const ewi_numbered *entry, const void *unused)
{
    (void)entry, (void)unused;
    return true;
}

static void close_chosen(ew_caller *caller, bool (*chosen)(const ewi_numbered *, const void *),
                         const void *user)
{
    ewi_list closing;
    ewi_table_extract(&caller->table, chosen, user, &closing);
    for (ewi_list *link; (link = ewi_list_shift(&closing));)
        ewi_held_close(caller, EWI_OWNER(link, ewi_held, entry.link));
}

void ewi_held_close(ew_caller *caller, ewi_held *held)
{
    ewi_kind kind = held->kind;
    void *target = held->target;
    ewi_held_forget(held);
    if (kind == EWI_KIND_WORLD) {
        close_chosen(caller, is_in_world, target);
        ew_world_close(target);
    } else if (kind == EWI_KIND_SHELL) {
        ew_shell_close(target);
    } else {
        ew_handle_close(target);
    }
}

void ew_caller_close(ew_caller *caller)
{
    if (!caller)
        return;
    ew_runtime *runtime = caller->runtime;
    ew_runtime_lock(runtime);
    close_chosen(caller, is_any, NULL);
    ew_runtime_unlock(runtime);
    ewi_buffer_free(&caller->schema);
    free(caller);
    ewi_runtime_release(runtime);
}
