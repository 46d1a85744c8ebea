#include "helpers.h"

const char *ewt_stdout_of(ewt *t, const ew_spawn_args *args)
{
    ew_process *process = ewt_spawn(t, args, NULL);
    assert_int_equal(ewt_finish(t, process)->exit_code, 0);
    return ewt_output(t, process, EW_STDOUT);
}

const char *ewt_refusal(ewt *t, const ew_spawn_args *args, ew_code code)
{
    ew_op *op = ewt_fails(t, ew_spawn(t->world, args, NULL), code);
    assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
    assert_null(ew_op_take_process(op));
    return ew_op_message(op);
}

const ew_output *ewt_collected(ewt *t, ew_process *process, const ew_output_args *args)
{
    return ew_op_output(ewt_ok(t, ew_process_output(process, args, NULL)));
}

const char *ewt_await_output(ewt *t, ew_process *process, const char *text)
{
    for (;;) {
        const ew_output *seen = ewt_collected(t, process, NULL);
        if (strstr(seen->data, text))
            return seen->data;
        if (seen->eof)
            fail_msg("the output ended without \"%s\", after \"%s\"", text, seen->data);
        ewt_collected(t, process,
                      EW_ARGS(ew_output_args, .offset = seen->next_offset, .wait = EW_OUTPUT_MORE));
    }
}

const ew_status *ewt_event(ewt *t, ew_process *process, ew_event event)
{
    return ew_op_status(ewt_ok(t, ew_process_wait(process, event, NULL)));
}

const ew_status *ewt_terminate(ewt *t, ew_process *process)
{
    const ew_status *status = ew_op_status(ewt_ok(t, ew_process_terminate(process, NULL)));
    assert_true(status->quiescent);
    return status;
}

int32_t ewt_pid_in(const char *text)
{
    long pid = strtol(text, NULL, 10);
    assert_true(pid > 0);
    return (int32_t)pid;
}

const char *const *ewt_pattern(ewt *t, size_t count)
{
    const char **argv = ewt_alloc(t, 3 * sizeof *argv);
    argv[0] = ewt_child(t, "pattern");
    argv[1] = ewt_format(t, "%zu", count);
    return argv;
}

void ewt_assert_pattern(const char *data, size_t length, uint64_t offset)
{
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)data[i] != (offset + i) % 251)
            fail_msg("the byte at offset %zu is wrong", (size_t)offset + i);
    }
}
