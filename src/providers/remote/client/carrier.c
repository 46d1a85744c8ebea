#include "providers/remote/client/carrier.h"

#include "machine/stream.h"
#include "providers/methods.h"

#include <execworld/cancel.h>
#include <execworld/local.h>
#include <execworld/stream.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    STDERR_TAIL = 1024
};

/* Runs `next` when `op` settles, or at once with NULL if there was no memory for it. */
static void step(ewi_carrier *carrier, ew_op *op, ew_callback next)
{
    carrier->step = op;
    if (ew_op_continue(op, next, carrier) != EW_OK)
        next(NULL, carrier);
}

static void on_spawned(ew_op *op, void *user)
{
    ewi_carrier *carrier = user;
    carrier->step = NULL;
    carrier->process = ew_op_take_process(op);
    if (!carrier->process) {
        carrier->started(carrier->user, op, -1, -1);
        return;
    }
    ew_stream *from = ew_process_take_stream(carrier->process, EW_STDOUT);
    ew_stream *to = ew_process_take_stream(carrier->process, EW_STDIN);
    carrier->started(carrier->user, NULL, ewi_stream_descriptor(from), ewi_stream_descriptor(to));
    ew_stream_close(from);
    ew_stream_close(to);
}

static void on_opened(ew_op *op, void *user)
{
    ewi_carrier *carrier = user;
    carrier->step = NULL;
    carrier->world = ew_op_take_world(op);
    if (!carrier->world) {
        carrier->started(carrier->user, op, -1, -1);
        return;
    }
    char shell[64] = "SHELL=";
    const char *env[EWI_COMMAND_ENV + 2] = {shell};
    memcpy(env + 1, carrier->command.env, sizeof carrier->command.env);
    if (carrier->command.is_ssh) {
        carrier->hop_script =
            ewi_hop_script_open(shell + strlen(shell), sizeof shell - strlen(shell));
        carrier->has_hop_script = carrier->hop_script >= 0;
    }
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = carrier->command.argv,
                .env = carrier->has_hop_script ? env : env + 1, .unset = carrier->command.unset,
                .lifetime = carrier->command.lasting ? EW_LIFETIME_HANDLE : EW_LIFETIME_ROOT,
                .env_base = EW_ENV_WHOLE, .stdin_mode = EW_STDIO_STREAM,
                .stdout_mode = EW_STDIO_STREAM, .head_bytes = EW_NONE, .tail_bytes = STDERR_TAIL);
    step(carrier, ew_spawn(carrier->world, args, NULL), on_spawned);
}

void ewi_carrier_start(ewi_carrier *carrier, ew_runtime *runtime, ewi_command command,
                       void (*started)(void *, ew_op *, int, int), void *user)
{
    *carrier = (ewi_carrier){.command = command, .started = started, .user = user};
    step(carrier,
         ewi_local_open_later(runtime, EW_ARGS(ew_local_args, .keeper_pool = EW_NONE), NULL),
         on_opened);
}

void ewi_append_words(char *text, size_t capacity, const char *words, size_t length)
{
    size_t at = strlen(text);
    const char *gap = at ? ": " : "";
    for (size_t i = 0; i < length && at + strlen(gap) + 1 < capacity; i++) {
        unsigned char byte = (unsigned char)words[i];
        if (byte <= ' ' || byte == 0x7f) {
            gap = *gap || !at ? gap : " ";
            continue;
        }
        at += (size_t)snprintf(text + at, capacity - at, "%s%c", gap, words[i]);
        gap = "";
    }
}

static void on_gone(ew_op *op, void *user)
{
    (void)op;
    ewi_carrier *carrier = user;
    carrier->step = NULL;
    ew_process_close(carrier->process);
    ew_world_close(carrier->world);
    if (carrier->has_hop_script)
        close(carrier->hop_script);
    carrier->has_hop_script = false;
    carrier->process = NULL;
    carrier->world = NULL;
    carrier->ended(carrier->user);
}

static void on_stderr(ew_op *op, void *user)
{
    ewi_carrier *carrier = user;
    const ew_output *output = ew_op_output(op);
    if (output)
        ewi_append_words(carrier->words, sizeof carrier->words, output->data, output->length);
    carrier->heard(carrier->user);
    step(carrier, ew_world_shutdown(carrier->world, NULL), on_gone);
}

static void on_waited(ew_op *op, void *user)
{
    ewi_carrier *carrier = user;
    const ew_status *status = ew_op_code(op) == EW_OK ? ew_op_status(op) : NULL;
    if (status)
        snprintf(carrier->words, sizeof carrier->words, "the carrier %s %d",
                 status->signal ? "died of signal" : "exited with status",
                 status->signal ? status->signal : status->exit_code);
    const ew_output_args *args = EW_ARGS(ew_output_args, .channel = EW_STDERR, .text = 1);
    step(carrier, ew_process_output(carrier->process, args, NULL), on_stderr);
}

void ewi_carrier_end(ewi_carrier *carrier, uint64_t patience_ms, void (*heard)(void *),
                     void (*ended)(void *), void *user)
{
    ew_op_abandon(carrier->step);
    carrier->heard = heard;
    carrier->ended = ended;
    carrier->user = user;
    if (!carrier->world) {
        heard(user);
        on_gone(NULL, carrier);
        return;
    }
    ew_cancel *deadline = carrier->process && patience_ms ? ew_cancel_new(NULL, patience_ms) : NULL;
    step(carrier,
         deadline ? ew_process_wait(carrier->process, EW_EVENT_OUTPUT_END, deadline) : NULL,
         on_waited);
    ew_cancel_release(deadline);
}
