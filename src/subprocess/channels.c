#include "subprocess/channels.h"

#include "machine/stream.h"
#include "machine/unshared.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static ew_code refuse(ew_op *op, const char *why)
{
    return ew_op_set_error(op, EW_INVALID, 0, "%s", why);
}

static ew_code choose_for_terminal(ewi_channels *self, ew_op *op, const ew_spawn_args *args)
{
    if (args->stdin_mode || args->input_length)
        return refuse(op, "a terminal takes no stdin_mode or input: write to it instead");
    if (args->stderr_mode && args->stderr_mode != EW_STDIO_MERGE)
        return refuse(op, "a terminal's stderr is always merged into its output");
    ew_stdio mode = args->stdout_mode ? args->stdout_mode : EW_STDIO_STREAM;
    if (mode != EW_STDIO_STREAM && mode != EW_STDIO_COLLECT)
        return refuse(op, "a terminal's stdout_mode must be stream or collect");
    self->modes[EW_STDIN] = EW_STDIO_NULL;
    self->modes[EW_STDOUT] = mode;
    self->modes[EW_STDERR] = EW_STDIO_MERGE;
    return EW_OK;
}

static ew_code choose_for_pipes(ewi_channels *self, ew_op *op, const ew_spawn_args *args)
{
    if (args->rows || args->columns || args->term)
        return refuse(op, "rows, columns and term are for terminals only");
    if (args->stdin_mode == EW_STDIO_COLLECT || args->stdin_mode == EW_STDIO_MERGE)
        return refuse(op, "stdin_mode must be null, stream or inherit");
    if (args->stdin_mode && args->input_length)
        return refuse(op, "input needs the default stdin_mode");
    if (args->stdout_mode == EW_STDIO_MERGE)
        return refuse(op, "only stderr can be merged");
    ew_stdio input = args->input_length ? EW_STDIO_COLLECT : EW_STDIO_NULL;
    self->modes[EW_STDIN] = args->stdin_mode ? args->stdin_mode : input;
    self->modes[EW_STDOUT] = args->stdout_mode ? args->stdout_mode : EW_STDIO_COLLECT;
    self->modes[EW_STDERR] = args->stderr_mode ? args->stderr_mode : EW_STDIO_COLLECT;
    return EW_OK;
}

ew_code ewi_channels_choose(ewi_channels *self, ew_op *op, bool terminal)
{
    const ew_spawn_args *args = ew_op_args(op);
    if (args->head_bytes < EW_NONE || args->tail_bytes < EW_NONE)
        return refuse(op, "head_bytes or tail_bytes is negative");
    if (args->stderr_head_bytes < EW_NONE || args->stderr_tail_bytes < EW_NONE)
        return refuse(op, "stderr_head_bytes or stderr_tail_bytes is negative");
    self->modes[EW_CONTROL] = args->control ? EW_STDIO_STREAM : EW_STDIO_NULL;
    return terminal ? choose_for_terminal(self, op, args) : choose_for_pipes(self, op, args);
}

/* These return 0 or an errno value. */
static int adopt(ewi_channels *self, ew_op *op, int channel, int fd, ewi_port_kind kind)
{
    self->ports[channel] = ewi_port_new(ew_op_runtime(op), fd, kind);
    if (self->ports[channel])
        return 0;
    int error = errno;
    ewi_unshared_close(fd);
    return error;
}

static int open_pair(ewi_channels *self, ew_op *op, int channel, ewi_child_ends *ends)
{
    int pair[2];
    bool duplex = channel == EW_CONTROL;
    if (duplex ? ewi_unshared_socketpair(pair) : ewi_unshared_pipe(pair))
        return errno;
    int ours = channel == EW_STDIN;
    ends->fds[channel] = pair[!ours];
    ends->owned[channel] = true;
    return adopt(self, op, channel, pair[ours], duplex ? EWI_PORT_SOCKET : EWI_PORT_PIPE);
}

static int open_terminal(ewi_channels *self, ew_op *op, const ewi_terminal *terminal,
                         ewi_child_ends *ends)
{
    for (int channel = EW_STDIN; channel <= EW_STDERR; channel++)
        ends->fds[channel] = ewi_terminal_slave(terminal);
    int master = fcntl(ewi_terminal_master(terminal), F_DUPFD_CLOEXEC, 0);
    return master < 0 ? errno : adopt(self, op, EW_STDOUT, master, EWI_PORT_TERMINAL);
}

static int open_channel(ewi_channels *self, ew_op *op, int channel, ewi_child_ends *ends)
{
    ew_stdio mode = self->modes[channel];
    if (mode == EW_STDIO_STREAM || mode == EW_STDIO_COLLECT)
        return open_pair(self, op, channel, ends);
    if (mode == EW_STDIO_MERGE)
        ends->fds[channel] = ends->fds[EW_STDOUT];
    if (mode == EW_STDIO_INHERIT && fcntl(channel, F_GETFD) >= 0)
        ends->fds[channel] = channel;
    return 0;
}

ew_code ewi_channels_open(ewi_channels *self, ew_op *op, const ewi_terminal *terminal,
                          ewi_child_ends *ends)
{
    int error = terminal ? open_terminal(self, op, terminal, ends) : 0;
    for (int channel = terminal ? EW_CONTROL : EW_STDIN; channel < EWI_CHANNELS && !error;
         channel++)
        error = open_channel(self, op, channel, ends);
    return error ? ew_op_set_error(op, EW_OK, error, "cannot make the child's pipes") : EW_OK;
}

void ewi_child_ends_close(const ewi_child_ends *ends)
{
    for (int slot = 0; slot < EWI_FD_COUNT; slot++) {
        if (ends->owned[slot])
            ewi_unshared_close(ends->fds[slot]);
    }
}

ew_code ewi_channels_start(ewi_channels *self, ew_op *op, ewi_collecting *shared,
                           ewi_port_fn on_end, void *user)
{
    const ew_spawn_args *args = ew_op_args(op);
    if (args->input_length &&
        !ewi_feed_start(&self->feed, self->ports[EW_STDIN], args->input, args->input_length))
        return ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    for (int channel = EW_STDOUT; channel <= EW_STDERR; channel++) {
        if (self->modes[channel] == EW_STDIO_COLLECT)
            ewi_collector_start(&self->collectors[channel - EW_STDOUT], self->ports[channel],
                                (ew_channel)channel, args, shared, on_end, user);
    }
    return EW_OK;
}

ew_code ewi_channels_publish(ewi_channels *self, ew_op *op)
{
    ew_code code = EW_OK;
    for (int channel = 0; channel < EWI_CHANNELS && code == EW_OK; channel++) {
        if (self->modes[channel] == EW_STDIO_STREAM)
            code = ewi_stream_publish(op, (ew_slot)channel, self->ports[channel]);
    }
    return code;
}

void ewi_channels_read(ewi_channels *self, ew_op *op)
{
    const ew_output_args *args = ew_op_args(op);
    uint32_t channel = args->channel ? args->channel : EW_STDOUT;
    if (channel > EW_STDERR)
        ew_op_fail(op, EW_INVALID, 0, "only stdout and stderr are collected");
    else if (self->modes[channel] != EW_STDIO_COLLECT)
        ew_op_fail(op, EW_INVALID, 0, "this process's %s is not collected",
                   channel == EW_STDOUT ? "stdout" : "stderr");
    else
        ewi_collector_read(&self->collectors[channel - EW_STDOUT], op);
}

void ewi_channels_complete(ewi_channels *self)
{
    /* A terminal is over once its leader is, whoever else still has it open. */
    ewi_port *output = self->ports[EW_STDOUT];
    if (output && ewi_port_kind_of(output) == EWI_PORT_TERMINAL)
        ewi_port_finish(output);
    ewi_collector_complete(&self->collectors[0]);
    ewi_collector_complete(&self->collectors[1]);
}

bool ewi_channels_are_complete(const ewi_channels *self)
{
    return (!self->collectors[0].port || self->collectors[0].complete) &&
           (!self->collectors[1].port || self->collectors[1].complete);
}

void ewi_channels_finish(ewi_channels *self)
{
    for (int channel = 0; channel < EWI_CHANNELS; channel++) {
        if (self->ports[channel])
            ewi_port_finish(self->ports[channel]);
    }
    ewi_collector_finish(&self->collectors[0]);
    ewi_collector_finish(&self->collectors[1]);
}

bool ewi_channels_are_spilling(const ewi_channels *self)
{
    return ewi_spill_busy(self->collectors[0].spill) || ewi_spill_busy(self->collectors[1].spill);
}

void ewi_channels_free(ewi_channels *self)
{
    ewi_feed_free(&self->feed);
    ewi_collector_free(&self->collectors[0]);
    ewi_collector_free(&self->collectors[1]);
    for (int channel = 0; channel < EWI_CHANNELS; channel++)
        ewi_port_release(self->ports[channel]);
}
