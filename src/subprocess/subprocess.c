#include "subprocess/subprocess.h"

#include "machine/path.h"
#include "sandbox/part.h"
#include "subprocess/part.h"
#include "subprocess/process.h"

#include <execworld/local.h>

#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_POOL = 4
};

const ew_subprocess_vtable ewi_subprocess_vtable = {
    .size = sizeof(ew_subprocess_vtable),
    .which = ewi_which,
    .spawn = ewi_spawn,
    .terminal_open = ewi_spawn_terminal,
    .denied_hosts = ewi_sandbox_denied_hosts,
    .allow_host = ewi_sandbox_allow_host,
    .infer_denials = ewi_sandbox_infer_denials,
    .port_connect = ewi_connect,
    .port_check = ewi_check_connect,
};

/* A range has a keeper until it ends, so no keeper left means no range left. */
static void check_shutdown(void *user)
{
    ewi_local *local = user;
    ewi_subprocess *part = local->subprocess;
    if (!part->shutdown || part->pool.running > 0)
        return;
    if (part->unseen) {
        ew_op_set_error(part->shutdown, EW_OUTCOME_UNKNOWN, 0,
                        "%zu of the world's process trees could not be seen to end", part->unseen);
        ew_op_set_effect(part->shutdown, EW_EFFECT_UNKNOWN);
    }
    part->after_shutdown(part->shutdown, local);
    part->shutdown = NULL;
}

/* Never the sandbox's temp directory, where a confined program could swap the files. */
static const char *spill_directory(const ewi_local *local)
{
    const char *directory = ewi_local_variable(local, "TMPDIR");
    return directory && directory[0] == '/' ? directory : "/tmp";
}

static ew_code open_pool(ewi_subprocess *part, const ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    if (args->keeper_pool < EW_NONE)
        return ew_op_set_error(op, EW_INVALID, 0, "keeper_pool is negative");
    if (args->keeper_pool != EW_NONE)
        part->pool.idle_limit = args->keeper_pool ? (size_t)args->keeper_pool : DEFAULT_POOL;
    if (!args->keeper_path)
        return EW_OK;
    char path[PATH_MAX];
    ew_code code = ewi_path_join(op, local, NULL, args->keeper_path, path);
    if (code == EW_OK && !(part->pool.program.path = ew_op_copy(op, path, strlen(path))))
        return EW_NO_MEMORY;
    return code;
}

ew_code ewi_subprocess_open(ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    ewi_subprocess *part = calloc(1, sizeof *part);
    if (!part)
        return ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    local->subprocess = part;
    part->pool = (ewi_pool){
        .runtime = local->runtime, .program.image = -1, .on_exit = check_shutdown, .user = local};
    part->pool.program.temp = local->info.sandbox_temp;
    ewi_list_init(&part->pool.idle);
    ewi_list_init(&part->processes);
    ewi_spill_space_open(&part->collecting.spills, spill_directory(local),
                         args->spill_bytes ? args->spill_bytes : EWI_LOCAL_SPILL_BYTES);

    ewi_local_can(local, "control");
    ewi_local_can(local, "inherit_stdio");
    ewi_local_can(local, "spill");
    ewi_local_can(local, "terminal");
    if (ewi_terminal_has_evidence())
        ewi_local_can(local, "input_wait");
    ew_code code = open_pool(part, local, op);
    return code == EW_OK ? ewi_bases_open(&part->bases, local, op) : code;
}

void ewi_subprocess_start(ewi_local *local)
{
    const ewi_rules *rules = ewi_sandbox_rules(local);
    local->subprocess->collecting.spills.world = local->world;
    if (rules->confined && local->subprocess->pool.idle_limit)
        ewi_pool_prime(&local->subprocess->pool, false);
}

void ewi_subprocess_shutdown(ewi_local *local, ew_op *op, ew_callback next)
{
    ewi_subprocess *part = local->subprocess;
    part->shutdown = op;
    part->after_shutdown = next;
    ewi_pool_drain(&part->pool);
    EWI_LIST_EACH (link, &part->processes)
        ewi_process_end(EWI_OWNER(link, ewi_process, link));
    check_shutdown(local);
}

void ewi_subprocess_close(ewi_local *local)
{
    if (!local->subprocess)
        return;
    ewi_program_close(&local->subprocess->pool.program);
    ewi_spill_space_close(&local->subprocess->collecting.spills);
    free(local->subprocess);
    local->subprocess = NULL;
}
