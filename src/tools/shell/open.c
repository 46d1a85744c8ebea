/* Starts bash, and runs an empty command and then each startup file before publishing the shell. */
#include "script.h"
#include "state.h"
#include "tools/unattended.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    DEFAULT_HEAD_BYTES = 64 * 1024,
    DEFAULT_SCROLLBACK_BYTES = 1024 * 1024,
    DEFAULT_SPILL_BYTES = 256 * 1024 * 1024,
    QUOTED_OUTPUT_BYTES = 200
};

typedef struct opening {
    ew_op *op;
    const ew_shell_args *args;
    ew_world *world;
    ewi_shell *shell;
    uint64_t deadline;
    size_t files_begun;
} opening;

static const ew_handle_vtable shell_vtable = {.size = sizeof shell_vtable, .close = ewi_shell_free};

static void settle_failed(ew_op *terminate, void *user)
{
    (void)terminate;
    opening *open = user;
    ewi_shell_free(open->shell);
    ew_op_settle(open->op);
}

/* Settles with the failure that was recorded, once whatever was started is gone. */
static void give_up(opening *open)
{
    ewi_shell *shell = open->shell;
    ew_op_on_stop(open->op, NULL, NULL);
    if (shell && shell->terminal) {
        ew_op_set_effect(open->op, open->files_begun ? EW_EFFECT_PARTIAL : EW_EFFECT_NONE);
        ewi_shell_break(shell, EW_CLOSED, "the shell did not open");
        if (ew_op_continue(ew_process_terminate(shell->terminal, NULL), settle_failed, open) ==
            EW_OK)
            return;
    }
    settle_failed(NULL, open);
}

static void give_up_as(opening *open, ew_op *failure)
{
    ew_op_check_stop(open->op);
    ew_op_set_outcome(open->op, failure);
    give_up(open);
}

static const char *program_of(const ew_shell_args *args)
{
    return args->program ? args->program : "bash";
}

static uint64_t timeout_of(const ew_shell_args *args)
{
    return args->timeout_ms ? args->timeout_ms : DEFAULT_TIMEOUT_MS;
}

/* The last line of the output, which as a rule is the prompt or the complaint. */
static ewi_transcript_span last_words(const ew_shell_reply *reply)
{
    const char *end = reply->output + reply->output_length;
    while (end > reply->output && end[-1] == '\n')
        end--;
    const char *start = end;
    while (start > reply->output && start[-1] != '\n' && end - start < QUOTED_OUTPUT_BYTES)
        start--;
    return (ewi_transcript_span){start, (size_t)(end - start)};
}

static void explain(const opening *open, const ew_shell_reply *reply)
{
    static const char *const what[] = {[EW_SHELL_RUNNING] = "was not ready in time",
                                       [EW_SHELL_DONE] = "cannot be read",
                                       [EW_SHELL_WAITING] = "waits for input",
                                       [EW_SHELL_EXITED] = "ended the shell"};
    size_t begun = open->files_begun;
    bool late = reply->state == EW_SHELL_RUNNING;
    ewi_transcript_span words = last_words(reply);
    if (!begun && !strncmp(words.data, EWI_SCRIPT_TOO_OLD, strlen(EWI_SCRIPT_TOO_OLD)))
        ew_op_set_error(open->op, EW_UNSUPPORTED, 0, "shell.open: %s is too old: %.*s",
                        program_of(open->args), (int)words.length, words.data);
    ew_op_set_error(open->op, late ? EW_TIMED_OUT : EW_EXEC_FAILED, 0, "shell.open: %s%s %s%s%.*s",
                    begun ? "the startup file " : "",
                    begun ? open->args->startup_files[begun - 1] : program_of(open->args),
                    begun || late ? what[reply->state] : "did not start as bash does",
                    words.length ? ": " : "", (int)words.length, words.data);
}

static void on_step(ew_op *step, void *user);

/* Ends the step at once. Cancelling it would interrupt the command and wait for that. */
static void on_stop(ew_op *op, void *user)
{
    const opening *open = user;
    ewi_shell_break(open->shell, ew_op_stop_reason(op), "the shell did not open");
    ewi_shell_advance(open->shell);
}

/* `command` is NULL when there was no memory for it. */
static void run_step(opening *open, const char *command)
{
    const ew_shell_run_args *args = EW_ARGS(ew_shell_run_args, .command = command, .no_poll = 1,
                                            .timeout_ms = ewi_shell_ms_until(open->deadline));
    ew_op *step = command ? ew_runtime_call(ew_op_runtime(open->op), ewi_shell_run_type,
                                            ewi_shell_run, open->shell, args, NULL)
                          : NULL;
    if (ew_op_continue(step, on_step, open) == EW_OK)
        ew_op_on_stop(open->op, on_stop, open);
    else
        give_up_as(open, NULL);
}

/* A new bash reads the file from the same directory, with nobody to see or answer it. */
static bool note_for_restart(ewi_shell *shell, const char *command)
{
    ewi_buffer *startup = &shell->restart.startup;
    return (startup->length || ewi_script_builtin(startup, "cd", shell->cwd.data)) &&
           ewi_buffer_printf(startup, "{ %s; } </dev/null >/dev/null 2>&1 || \\builtin :\n",
                             command);
}

static void source_next_file(opening *open)
{
    ewi_buffer command = {0};
    const char *home = ew_world_info(open->world)->home;
    const char *path = open->args->startup_files[open->files_begun++];
    bool ok = ewi_script_source(&command, home ? home : "", path) &&
              note_for_restart(open->shell, command.data);
    run_step(open, ok ? command.data : NULL);
    ewi_buffer_free(&command);
}

/* Until here, an exit is a failure to open, and no output deserves a file. */
static void finish_building(const opening *open)
{
    const ew_shell_args *args = open->args;
    ewi_shell *shell = open->shell;
    shell->opened = true;
    if (args->spill) {
        shell->spill.limit = args->spill_bytes ? args->spill_bytes : DEFAULT_SPILL_BYTES;
        shell->display.transcript.overflow = &shell->spill.waiting;
    }
}

static void on_step(ew_op *step, void *user)
{
    opening *open = user;
    const ew_shell_reply *reply = ew_op_shell_reply(step);
    const char *const *files = open->args->startup_files;
    if (ew_op_code(step) != EW_OK || ew_op_stop_reason(open->op) != EW_OK) {
        give_up_as(open, step);
    } else if (reply->state != EW_SHELL_DONE || reply->exit_code) {
        explain(open, reply);
        give_up(open);
    } else if (files && files[open->files_begun]) {
        source_next_file(open);
    } else {
        finish_building(open);
        ew_op_publish(open->op, EW_SLOT_OBJECT, &shell_vtable, open->shell);
        ew_op_settle(open->op);
    }
}

static void on_terminal(ew_op *spawn, void *user)
{
    opening *open = user;
    ewi_shell *shell = open->shell;
    if (ew_op_code(spawn) != EW_OK) {
        give_up_as(open, spawn);
        return;
    }
    const char *program = program_of(open->args);
    const char *slash = strrchr(program, '/');
    snprintf(shell->name, sizeof shell->name, "%s", slash ? slash + 1 : program);
    shell->first_open = ew_op_retain(spawn);
    ewi_shell_attach(shell, spawn);
    run_step(open, open->args->unattended ? ewi_script_utf8 : "");
}

static bool check(ew_world *world, ew_op *op, const ew_shell_args *args)
{
    if (!ew_world_can(world, "terminal") || !ew_world_can(world, "control"))
        ew_op_set_error(op, EW_UNSUPPORTED, 0,
                        "shell.open: this world lacks terminals or the control channel");
    else if (args->head_bytes < EW_NONE)
        ew_op_set_error(op, EW_INVALID, 0, "shell.open: head_bytes is negative");
    else
        return true;
    return false;
}

static bool build(opening *open)
{
    const ew_shell_args *args = open->args;
    uint32_t rows = args->rows ? args->rows : EWI_SCREEN_ROWS;
    uint32_t columns = args->columns ? args->columns : EWI_SCREEN_COLUMNS;
    if (!ewi_shell_check_size(open->op, rows, columns))
        return false;
    open->shell = calloc(1, sizeof *open->shell);
    ew_code code =
        open->shell ? ewi_screen_open(&open->shell->display.screen, rows, columns) : EW_NO_MEMORY;
    if (code != EW_OK) {
        ew_op_set_error(open->op, code, 0, "shell.open: %s",
                        code == EW_NO_MEMORY ? "out of memory" : "this build has no libtsm");
        return false;
    }
    open->shell->runtime = ew_op_runtime(open->op);
    open->shell->world = open->world;
    open->shell->restart =
        (ewi_restart){.wanted = args->restart != 0, .timeout_ms = timeout_of(args)};
    ewi_transcript *transcript = &open->shell->display.transcript;
    transcript->rendered = args->rendered != 0;
    transcript->limit = args->scrollback_bytes ? args->scrollback_bytes : DEFAULT_SCROLLBACK_BYTES;
    if (args->head_bytes != EW_NONE)
        transcript->head_limit = args->head_bytes ? (size_t)args->head_bytes : DEFAULT_HEAD_BYTES;
    return true;
}

/* -p keeps the launcher from reading BASH_ENV, and --norc from taking itself for an ssh command.
 * Jobs are ended only once the output is in, or one that sits out its grace would delay that. */
static ew_op *open_terminal(const opening *open)
{
    const ew_shell_args *args = open->args;
    const ewi_screen *screen = &open->shell->display.screen;
    const char *const argv[] = {program_of(args), "--norc", "-p", "-c", ewi_script_launcher, NULL};
    ew_spawn_args spawn = {.size = sizeof spawn,
                           .argv = argv,
                           .cwd = args->cwd,
                           .policy = args->policy,
                           .env = args->env,
                           .unset = args->unset,
                           .env_base = args->env_base,
                           .control = 1,
                           .lifetime = EW_LIFETIME_HANDLE,
                           .rows = screen->rows,
                           .columns = screen->columns,
                           .term = EWI_SCREEN_TERM};
    if (args->unattended && !ewi_make_unattended(open->op, &spawn))
        return NULL;
    return ew_terminal_open(open->world, &spawn, NULL);
}

void ewi_shell_open(void *world, ew_op *op)
{
    const ew_shell_args *args = ew_op_args(op);
    opening *open = check(world, op, args) ? ew_op_alloc(op, sizeof *open) : NULL;
    if (!open) {
        ew_op_settle(op);
        return;
    }
    *open = (opening){.op = op, .args = args, .world = world};
    open->deadline = ewi_shell_after(timeout_of(args));
    if (!build(open))
        give_up(open);
    else if (!ewi_shell_relay(op, open_terminal(open), on_terminal, open))
        give_up_as(open, NULL);
}
