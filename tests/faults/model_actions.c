/* What the model test can do, and what must be true of each result. */
#include "model.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGEST_WRITE = 150000, /* more than a pipe holds */
    LETTER_BYTES = 300
};

static const char zeros[LARGEST_WRITE];

const char *model_shared_file(const record *r)
{
    static const char *const names[] = {"a", "b", "c"};
    return names[r->random % 3];
}

/* ---- Files. A shared one always holds one letter, as many times as that letter says ---- */

static size_t length_for(char letter)
{
    return (size_t)(letter - 'a' + 1) * LETTER_BYTES;
}

static ew_op *write_file(record *r, place *at)
{
    (void)at;
    char text[26 * LETTER_BYTES];
    char letter = (char)('a' + (r->random >> 8) % 26);
    memset(text, letter, sizeof text);
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = model_shared_file(r), .data = text,
                                        .length = length_for(letter), .no_sync = 1);
    return ew_fs_write(r->m->world, args, r->token);
}

static ew_op *read_file(record *r, place *at)
{
    (void)at;
    return ew_fs_read(r->m->world, EW_ARGS(ew_read_args, .path = model_shared_file(r)), r->token);
}

static void check_whole(record *r, ew_op *op)
{
    const ew_content *content = ew_op_content(op);
    if (ew_op_code(op) != EW_OK)
        return;
    char letter[] = {content->data[0], '\0'};
    if (content->length != length_for(letter[0]) ||
        strspn(content->data, letter) != content->length)
        model_violation(r->m, "a read saw a torn file of %zu bytes", content->length);
}

static ew_op *remove_file(record *r, place *at)
{
    (void)at;
    return ew_fs_remove(r->m->world, EW_ARGS(ew_remove_args, .path = model_shared_file(r)),
                        r->token);
}

static ew_op *list_files(record *r, place *at)
{
    (void)at;
    return ew_fs_list(r->m->world, EW_ARGS(ew_list_args, .path = "."), r->token);
}

static const char *own_file(const record *r, char name[static 32])
{
    snprintf(name, 32, "own-%td", r - r->m->records);
    return name;
}

static ew_op *create_file(record *r, place *at)
{
    (void)at;
    char name[32];
    const ew_write_args *args =
        EW_ARGS(ew_write_args, .path = own_file(r, name), .text = "x", .no_sync = 1);
    return ew_fs_write(r->m->world, args, r->token);
}

void model_check_files(model *m)
{
    ewt *t = m->t;
    for (const record *r = m->records; r < m->records + MODEL_OPS; r++) {
        char name[32];
        if (r->op && r->what->start == create_file && ew_op_effect(r->op) != EW_EFFECT_UNKNOWN)
            assert_int_equal(ewt_exists(t, own_file(r, name)),
                             ew_op_effect(r->op) == EW_EFFECT_DONE);
    }
    assert_string_equal(
        ewt_sh(t, "ls -A | sed -E '/^((own|tree)-[0-9]+|[abc]|streamed|tree|server.pid)$/d'"), "");
}

static ew_op *open_writer(record *r, place *at)
{
    (void)at;
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = "streamed", .no_sync = 1);
    return ew_fs_open_write(r->m->world, args, r->token);
}

static ew_op *open_watch(record *r, place *at)
{
    (void)at;
    return ew_fs_watch(r->m->world, EW_ARGS(ew_watch_args, .path = ".", .recursive = r->random & 1),
                       r->token);
}

static ew_op *next_change(record *r, place *at)
{
    return ew_watch_next(at->watch, r->token);
}

/* ---- Processes and streams ---- */

static ew_op *run_command(record *r, place *at)
{
    (void)at;
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "sleep 100 & printf ok", .pty = r->random & 1,
                .spawn = EW_ARGS(ew_spawn_args, .grace_ms = 20));
    return ew_run(r->m->world, args, r->token);
}

void model_check_ran(record *r, ew_op *op)
{
    if (ew_op_code(op) == EW_OK && strcmp(ew_op_run(op)->out->data, "ok") != 0)
        model_violation(r->m, "a run gave \"%s\"", ew_op_run(op)->out->data);
}

static ew_op *spawn_cat(record *r, place *at)
{
    (void)at;
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("cat"), .stdin_mode = EW_STDIO_STREAM,
                .stdout_mode = EW_STDIO_STREAM);
    return ew_spawn(r->m->world, args, r->token);
}

static ew_op *write_stream(record *r, place *at)
{
    size_t length = 1 + r->random % (r->random >> 32 & 3 ? 100 : LARGEST_WRITE);
    return ew_stream_write(at->in, zeros, length, r->token);
}

static void count_written(record *r, ew_op *op)
{
    r->bytes->written += ew_op_written(op)->bytes;
}

static ew_op *read_stream(record *r, place *at)
{
    return ew_stream_read(at->out, r->random & 1 ? 0 : 7, r->token);
}

static void count_read(record *r, ew_op *op)
{
    r->bytes->read += ew_op_chunk(op)->length;
}

/* With every op cancelled at some moment or other, not a byte may be lost or made up. */
void model_check_ledgers(model *m)
{
    ewt *t = m->t;
    for (place *at = m->places; at < m->places + MODEL_PLACES; at++) {
        if (at->kind != KIND_PIPED || at->bytes->spoiled)
            continue;
        size_t rest;
        ew_op *end = ewt_keep(t, ew_stream_end(at->in, NULL));
        ewt_read_all(t, at->out, &rest);
        ewt_ok(t, end);
        assert_int_equal(at->bytes->read + rest, at->bytes->written);
    }
}

static ew_op *end_stream(record *r, place *at)
{
    at->bytes->spoiled = true;
    return ew_stream_end(at->in, r->token);
}

static ew_op *terminate(record *r, place *at)
{
    at->bytes->spoiled = true;
    return ew_process_terminate(at->process, r->token);
}

static ew_op *await_end(record *r, place *at)
{
    return ew_process_wait(at->process, EW_EVENT_QUIESCENT, r->token);
}

static void check_quiescent(record *r, ew_op *op)
{
    if (ew_op_code(op) == EW_OK && !ew_op_status(op)->quiescent)
        model_violation(r->m, "%s succeeded short of quiescence", ew_op_name(op));
}

static ew_op *list_members(record *r, place *at)
{
    return ew_process_members(at->process, r->token);
}

/* ---- Terminals and shells ---- */

static ew_op *open_terminal(record *r, place *at)
{
    (void)at;
    return ew_terminal_open(r->m->world, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("cat")), r->token);
}

static ew_op *use_terminal(record *r, place *at)
{
    switch (r->random % 5) {
    case 0:
        return ew_terminal_write(at->process, "a line\n", 7, r->token);
    case 1:
        return ew_terminal_resize(at->process, 30, 90, r->token);
    case 2:
        return ew_terminal_inspect(at->process, r->token);
    case 3:
        return ew_terminal_wait_input(at->process, NULL, r->token);
    default:
        return ew_terminal_signal(at->process, r->random >> 8 & 7 ? SIGWINCH : SIGINT, r->token);
    }
}

static ew_op *open_shell(record *r, place *at)
{
    (void)at;
    const ew_shell_args *args = EW_ARGS(ew_shell_args, .timeout_ms = 100000,
                                        .restart = r->random & 1, .rendered = r->random >> 1 & 1);
    return ew_shell_open(r->m->world, args, r->token);
}

static ew_op *use_shell(record *r, place *at)
{
    const char *command = r->random >> 8 & 1 ? "echo ok" : "read line";
    switch (r->random % 4) {
    case 0:
        return ew_shell_send(at->shell, EW_ARGS(ew_shell_send_args, .text = "y\n"), r->token);
    case 1:
        return ew_shell_interrupt(at->shell, NULL, r->token);
    default:
        return ew_shell_run(at->shell, EW_ARGS(ew_shell_run_args, .command = command), r->token);
    }
}

/* ---- Handles ---- */

void model_take_handle(record *r, ew_op *op, place *at)
{
    at->kind = r->what->makes;
    at->bytes = &r->made;
    at->process = ew_op_take_process(op);
    at->in = at->process ? ew_process_take_stream(at->process, EW_STDIN) : ew_op_take_stream(op);
    at->out = ew_process_take_stream(at->process, EW_STDOUT);
    at->watch = ew_op_take_watch(op);
    at->shell = ew_op_take_shell(op);
    at->lsp = ew_op_take_lsp(op);
    at->forward = ew_op_take_forward(op);
    at->forward_port = at->forward ? ew_op_forwarding(op)->port : 0;
}

void model_close_place(place *at)
{
    if (at->kind == KIND_NONE)
        return;
    ew_stream_close(at->in);
    ew_process_close(at->process);
    ew_stream_close(at->out);
    ew_watch_close(at->watch);
    ew_shell_close(at->shell);
    ew_lsp_close(at->lsp);
    ew_forward_close(at->forward);
    at->kind = KIND_NONE;
}

/* An action that is listed twice is chosen twice as often. */
const action model_actions[] = {
    {.start = write_file},
    {.start = read_file, .check = check_whole, .also = {EW_NOT_FOUND}},
    {.start = remove_file, .also = {EW_NOT_FOUND}},
    {.start = list_files},
    {.start = create_file},
    {.start = run_command, .check = model_check_ran},
    {.start = open_writer, .makes = KIND_WRITER},
    {.start = open_watch, .makes = KIND_WATCH},
    {.start = spawn_cat, .makes = KIND_PIPED},
    {.start = open_terminal, .makes = KIND_TERMINAL},
    {.start = open_shell, .makes = KIND_SHELL, .also = {EW_UNSUPPORTED}},
    {.needs = KIND_WRITER, .start = write_stream},
    {.needs = KIND_WRITER, .start = end_stream, .rare = true},
    {.needs = KIND_WATCH, .start = next_change, .also = {EW_BUSY}},
    {.needs = KIND_PIPED, .start = write_stream, .check = count_written},
    {.needs = KIND_PIPED, .start = read_stream, .check = count_read},
    {.needs = KIND_PIPED, .start = await_end, .check = check_quiescent},
    {.needs = KIND_PIPED, .start = list_members},
    {.needs = KIND_PIPED, .start = end_stream, .rare = true},
    {.needs = KIND_PIPED, .start = terminate, .check = check_quiescent, .rare = true},
    {.needs = KIND_TERMINAL, .start = use_terminal, .also = {EW_NOT_FOUND}},
    {.needs = KIND_TERMINAL, .start = use_terminal, .also = {EW_NOT_FOUND}},
    {.needs = KIND_TERMINAL, .start = read_stream},
    {.needs = KIND_TERMINAL, .start = terminate, .check = check_quiescent, .rare = true},
    {.needs = KIND_SHELL, .start = use_shell, .also = {EW_BUSY, EW_INVALID}},
    {0},
};
