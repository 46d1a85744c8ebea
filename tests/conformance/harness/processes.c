/* Processes and streams in a world. */
#include "fixture.h"

#include <string.h>

enum {
    LOOK_AGAIN_MS = 5
};

typedef ew_op *(*start_fn)(ew_world *world, const ew_spawn_args *args, ew_cancel *cancel);

static ew_process *start(ewt *t, start_fn call, ew_spawn_args args, int32_t *pid)
{
    if (!args.cwd)
        args.cwd = t->dir;
    ew_op *op = ewt_ok(t, call(t->world, &args, NULL));
    if (pid)
        *pid = ew_op_spawned(op)->pid;
    ew_process *process = ew_op_take_process(op);
    ewt_drop(t, op);
    return ewt_own(t, process);
}

ew_process *ewt_spawn(ewt *t, const ew_spawn_args *args, int32_t *pid)
{
    return start(t, ew_spawn, *args, pid);
}

ew_process *ewt_terminal(ewt *t, const ew_spawn_args *args, int32_t *pid)
{
    return start(t, ew_terminal_open, *args, pid);
}

ew_stream *ewt_stream(ewt *t, ew_process *process, ew_channel channel)
{
    return ewt_own(t, ew_process_take_stream(process, channel));
}

const ew_status *ewt_finish(ewt *t, ew_process *process)
{
    return ew_op_status(ewt_ok(t, ew_process_wait(process, EW_EVENT_QUIESCENT, NULL)));
}

const char *ewt_output(ewt *t, ew_process *process, ew_channel channel)
{
    const ew_output_args *args = EW_ARGS(ew_output_args, .channel = channel, .wait = EW_OUTPUT_END);
    return ew_op_output(ewt_ok(t, ew_process_output(process, args, NULL)))->data;
}

static ew_process *start_line(ewt *t, const char *line)
{
    return ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("/bin/sh", "-c", line)), NULL);
}

static int finish_line(ewt *t, ew_process *shell)
{
    const ew_status *status = ewt_finish(t, shell);
    return status->signal ? 128 + status->signal : status->exit_code;
}

const char *ewt_sh(ewt *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = ewt_vformat(t, format, arguments);
    va_end(arguments);
    ew_process *shell = start_line(t, line);
    int status = finish_line(t, shell);
    if (status != 0)
        ewt_fail_at(EWT_HERE, "`%s` ended with %d: %s", line, status,
                    ewt_output(t, shell, EW_STDERR));
    const char *output = ewt_output(t, shell, EW_STDOUT);
    ewt_drop(t, shell);
    return output;
}

int ewt_sh_status(ewt *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = ewt_vformat(t, format, arguments);
    va_end(arguments);
    ew_process *shell = start_line(t, line);
    int status = finish_line(t, shell);
    ewt_drop(t, shell);
    return status;
}

typedef struct transcript {
    char *data;
    size_t length;
    size_t capacity;
} transcript;

static void append(ewt *t, transcript *seen, const char *data, size_t length)
{
    if (seen->length + length >= seen->capacity) {
        seen->capacity = 2 * (seen->length + length + 1);
        char *larger = ewt_alloc(t, seen->capacity);
        if (seen->data) {
            memcpy(larger, seen->data, seen->length);
            ewt_drop(t, seen->data);
        }
        seen->data = larger;
    }
    if (length)
        memcpy(seen->data + seen->length, data, length);
    seen->length += length;
}

/* Returns false at the end of the stream. */
static bool read_more(ewt *t, ew_stream *stream, transcript *seen)
{
    ew_op *op = ewt_ok(t, ew_stream_read(stream, 0, NULL));
    const ew_chunk *chunk = ew_op_chunk(op);
    append(t, seen, chunk->data, chunk->length);
    bool more = !chunk->eof;
    ewt_drop(t, op);
    return more;
}

const char *ewt_read_until(ewt *t, ew_stream *stream, const char *text)
{
    transcript seen = {0};
    size_t length = strlen(text);
    size_t from = 0;
    while (read_more(t, stream, &seen)) {
        if (memmem(seen.data + from, seen.length - from, text, length))
            return seen.data;
        from = seen.length > length ? seen.length - length : 0;
    }
    ewt_fail_at(EWT_HERE, "the stream ended without \"%s\", after \"%s\"", text, seen.data);
}

const char *ewt_read_all(ewt *t, ew_stream *stream, size_t *length)
{
    transcript seen = {0};
    while (read_more(t, stream, &seen)) {
    }
    if (length)
        *length = seen.length;
    return seen.data;
}

bool ewt_gone(ewt *t, int32_t pid)
{
    return !ewt_exists(t, ewt_format(t, "/proc/%d", pid));
}

static bool never(void *user)
{
    (void)user;
    return false;
}

void ewt_await_gone(ewt *t, int32_t pid)
{
    uint64_t end = uv_hrtime() + (uint64_t)EWT_WATCHDOG_MS * 1000000;
    while (!ewt_gone(t, pid)) {
        if (uv_hrtime() > end)
            ewt_fail_at(EWT_HERE, "process %d is still there", pid);
        ewt_drive(t, never, NULL, LOOK_AGAIN_MS);
    }
}
