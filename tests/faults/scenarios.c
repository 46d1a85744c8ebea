/* The scenarios on this machine. The programs in them never fork. */
#include "replay.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void run(play *p)
{
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "read line; echo $line $A; echo err >&2; exit 3",
                .unattended = 1, .timeout_ms = 100000,
                .spawn = EW_ARGS(ew_spawn_args, .input = "in\n", .input_length = 3,
                                 .env = EWT_LIST("A=a")));
    const ew_run_result *result = ew_op_run(step(p, ew_run(p->world, args, NULL)));
    if (!result)
        return;
    assert_int_equal(result->status->exit_code, 3);
    assert_string_equal(result->out->data, "in a\n");
    assert_string_equal(result->err->data, "err\n");
}

const scenario run_scenario = {.open = open_local, .act = run};

/* Enough at once for a keeper to be forked. A spill file that is short of anything is withdrawn. */
static void burst(play *p)
{
    const ew_spawn_args *idle = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sleep", "60"),
                                        .stdout_mode = EW_STDIO_NULL, .stderr_mode = EW_STDIO_NULL);
    for (int i = 0; i < 4; i++) {
        if (!step(p, ew_spawn(p->world, idle, NULL)))
            return;
    }
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("echo", "spilt"),
                                        .spill_overflow = 1, .head_bytes = 1, .tail_bytes = 1);
    p->process = ew_op_take_process(step(p, ew_spawn(p->world, args, NULL)));
    const ew_output_args *all = EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END);
    const ew_output *output =
        p->process ? ew_op_output(step(p, ew_process_output(p->process, all, NULL))) : NULL;
    struct stat file;
    if (output)
        assert_string_equal(output->data, "s\n");
    if (output && output->spill_path)
        assert_true(stat(output->spill_path, &file) == 0 && file.st_size == 6);
}

const scenario burst_scenario = {.open = open_local, .act = burst};

static bool read_exactly(play *p, const char *expected)
{
    for (;;) {
        const ew_chunk *chunk = ew_op_chunk(step(p, ew_stream_read(p->stream, 0, NULL)));
        if (!chunk)
            return false;
        assert_in_range(chunk->length, 1, strlen(expected));
        assert_memory_equal(chunk->data, expected, chunk->length);
        expected += chunk->length;
        if (!*expected)
            return true;
    }
}

static void use_terminal(play *p)
{
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("cat"));
    p->process = ew_op_take_process(step(p, ew_terminal_open(p->world, args, NULL)));
    p->stream = ew_process_take_stream(p->process, EW_STDOUT);
    if (!p->process || !step(p, ew_terminal_resize(p->process, 30, 90, NULL)) ||
        !step(p, ew_terminal_write(p->process, "hi\n", 3, NULL)) ||
        !read_exactly(p, "hi\r\nhi\r\n"))
        return;
    ew_op *inspect = step(p, ew_terminal_inspect(p->process, NULL));
    if (!inspect || !step(p, ew_terminal_wait_input(p->process, NULL, NULL)) ||
        !step(p, ew_terminal_signal(p->process, SIGWINCH, NULL)))
        return;
    assert_int_equal(ew_op_terminal_state(inspect)->rows, 30);
    const ew_members *members = ew_op_members(step(p, ew_process_members(p->process, NULL)));
    if (!members)
        return;
    assert_int_equal(members->count, 1);
    const ew_status *status = ew_op_status(step(p, ew_process_terminate(p->process, NULL)));
    assert_true(!status || status->quiescent);
}

const scenario terminal_scenario = {.open = open_local, .act = use_terminal};

static void edit(play *p)
{
    const ew_read_args *whole = EW_ARGS(ew_read_args, .path = "file");
    const ew_content *content = ew_op_content(step(p, ew_fs_read(p->world, whole, NULL)));
    if (!content)
        return;
    const ew_edit_args *args =
        EW_ARGS(ew_edit_args, .path = "file", .old_text = "one\ntwo", .new_text = "1\n2",
                .if_version = content->version, .no_sync = 1);
    if (!step(p, ew_fs_edit(p->world, args, NULL)))
        return;
    const ew_lines_args *second = EW_ARGS(ew_lines_args, .path = "file", .first = 2);
    const ew_page *page = ew_op_page(step(p, ew_fs_read_lines(p->world, second, NULL)));
    if (!page)
        return;
    assert_string_equal(page->data, "2\r\n");
    const ew_list_args *here = EW_ARGS(ew_list_args, .path = ".");
    const ew_listing *listing = ew_op_listing(step(p, ew_fs_list(p->world, here, NULL)));
    assert_true(!listing || listing->count == 1);
}

static bool has_changed_file(const ew_op *op)
{
    return op && ew_op_effect(op) == EW_EFFECT_DONE &&
           (strcmp(ew_op_name(op), "fs.edit") == 0 || strcmp(ew_op_name(op), "stream.end") == 0);
}

/* The file is old or new as the op said, and no temporary file lies beside it. */
static void check_file(play *p)
{
    bool changed = false;
    for (size_t i = 0; i < p->op_count; i++)
        changed |= has_changed_file(p->ops[i]);
    assert_string_equal(ewt_get(p->t, "file", NULL), changed ? "1\r\n2\r\n" : "one\r\ntwo\r\n");
    if (p->stream)
        return;
    ew_op *list = ew_fs_list(p->t->world, EW_ARGS(ew_list_args, .path = p->t->dir), NULL);
    assert_int_equal(ew_op_listing(ewt_ok(p->t, list))->count, 1);
}

const scenario edit_scenario = {.open = open_local, .act = edit, .check = check_file};

static bool write_streamed(play *p)
{
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = "file", .no_sync = 1);
    p->stream = ew_op_take_stream(step(p, ew_fs_open_write(p->world, args, NULL)));
    if (!p->stream || !step(p, ew_stream_write(p->stream, "1\r\n2\r\n", 6, NULL)) ||
        !step(p, ew_stream_end(p->stream, NULL)))
        return false;
    ew_stream_close(p->stream);
    p->stream = NULL;
    return true;
}

static void stream_files(play *p)
{
    ew_op *watching = step(p, ew_fs_watch(p->world, EW_ARGS(ew_watch_args, .path = "file"), NULL));
    if (!watching || !write_streamed(p))
        return;
    ew_watch *watch = ew_op_take_watch(watching);
    const ew_watch_events *events = ew_op_watch_events(step(p, ew_watch_next(watch, NULL)));
    ew_watch_close(watch);
    if (!events)
        return;
    assert_true(events->rescan || events->count == 1);
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = "file");
    p->stream = ew_op_take_stream(step(p, ew_fs_open_read(p->world, args, NULL)));
    if (p->stream)
        read_exactly(p, "1\r\n2\r\n");
}

/* The tree lies beside the scratch directory, in which check_file wants nothing else. */
static void stream_files_and_copy_a_watched_tree(play *p)
{
    const ew_write_args *file = EW_ARGS(ew_write_args, .path = "../tree/a/sub/f", .no_sync = 1);
    const ew_remove_args *tree = EW_ARGS(ew_remove_args, .path = "../tree", .recursive = 1);
    const ew_watch_args *all = EW_ARGS(ew_watch_args, .path = "../tree", .recursive = 1);
    const ew_copy_tree_args *copy =
        EW_ARGS(ew_copy_tree_args, .from = "../tree/a", .to = "../tree/b", .no_sync = 1);
    stream_files(p);
    if (p->failed || !step(p, ew_fs_write(p->world, file, NULL)) ||
        !step(p, ew_fs_remove(p->world, tree, NULL)) || !step(p, ew_fs_write(p->world, file, NULL)))
        return;
    ew_watch *watch = ew_op_take_watch(step(p, ew_fs_watch(p->world, all, NULL)));
    const ew_watch_events *events = NULL;
    if (watch && step(p, ew_fs_copy_tree(p->world, copy, NULL)))
        events = ew_op_watch_events(step(p, ew_watch_poll(watch, NULL)));
    ew_watch_close(watch);
    assert_true(!events || events->rescan || events->count == 3);
}

const scenario streams_scenario = {
    .open = open_local, .act = stream_files_and_copy_a_watched_tree, .check = check_file};

static ew_world *open_delayed(play *p)
{
    ew_world *inner = open_local(p);
    const ew_delayed_args *args = EW_ARGS(ew_delayed_args, .max_read = 5, .max_write = 2);
    return inner ? ew_op_take_world(step(p, ew_delayed_open(inner, args, NULL))) : NULL;
}

static void use_terminal_and_shut_down(play *p)
{
    use_terminal(p);
    if (!p->failed)
        step(p, ew_world_shutdown(p->world, NULL));
    ew_world_close(p->world);
    p->world = NULL;
}

const scenario delayed_scenario = {.open = open_delayed, .act = use_terminal_and_shut_down};

/* The end is queued behind the write, even one that had no memory for its op. */
static void write_and_end_at_once(play *p)
{
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = "file", .no_sync = 1);
    p->stream = ew_op_take_stream(step(p, ew_fs_open_write(p->world, args, NULL)));
    if (!p->stream)
        return;
    ew_op *write = ew_stream_write(p->stream, "1\r\n2\r\n", 6, NULL);
    step(p, ew_stream_end(p->stream, NULL));
    step(p, write);
}

const scenario pipelined_scenario = {
    .open = open_delayed, .act = write_and_end_at_once, .check = check_file};

static bool replies(play *p, ew_op *turn, ew_shell_state state, const char *output)
{
    const ew_shell_reply *reply = ew_op_shell_reply(step(p, turn));
    if (!reply)
        return false;
    assert_int_equal(reply->state, state);
    assert_string_equal(reply->output, output);
    return true;
}

static void use_shell(play *p)
{
    const ew_shell_run_args *ask = EW_ARGS(ew_shell_run_args, .command = "read x; echo got $x");
    const ew_shell_send_args *answer = EW_ARGS(ew_shell_send_args, .text = "it\n");
    const ew_shell_args *args = EW_ARGS(ew_shell_args, .timeout_ms = p->patience_ms);
    p->shell = ew_op_take_shell(step(p, ew_shell_open(p->world, args, NULL)));
    if (p->shell && replies(p, ew_shell_run(p->shell, ask, NULL), EW_SHELL_WAITING, "") &&
        replies(p, ew_shell_send(p->shell, answer, NULL), EW_SHELL_DONE, "it\ngot it\n") &&
        step(p, ew_shell_screen(p->shell, NULL)) &&
        step(p, ew_shell_scrollback(p->shell, NULL, NULL)))
        step(p, ew_shell_terminate(p->shell, NULL));
}

const scenario shell_scenario = {.open = open_local, .act = use_shell};

static bool runs(play *p, const char *command, ew_shell_state state, const char *output)
{
    return replies(p, ew_shell_run(p->shell, EW_ARGS(ew_shell_run_args, .command = command), NULL),
                   state, output);
}

/* A spill file that finds no memory is withdrawn, which is no failure. */
static bool spills(play *p)
{
    const ew_shell_reply *reply = ew_op_shell_reply(step(
        p, ew_shell_run(p->shell, EW_ARGS(ew_shell_run_args, .command = "printf %99s"), NULL)));
    if (reply && reply->spill_path)
        assert_int_equal(remove(reply->spill_path), 0);
    return reply != NULL;
}

static void use_bash_tool(play *p)
{
    const ew_shell_args *args =
        EW_ARGS(ew_shell_args, .timeout_ms = p->patience_ms, .unattended = 1, .rendered = 1,
                .restart = 1, .spill = 1, .head_bytes = 8, .scrollback_bytes = 32);
    p->shell = ew_op_take_shell(step(p, ew_shell_open(p->world, args, NULL)));
    if (p->shell && runs(p, "export A=1; printf 'a\\rb'; exit", EW_SHELL_DONE, "b") &&
        runs(p, "echo $A; read x", EW_SHELL_WAITING, "1\n") &&
        step(p, ew_shell_resize(p->shell, 30, 90, NULL)) &&
        replies(p, ew_shell_wait(p->shell, NULL, NULL), EW_SHELL_WAITING, "") &&
        replies(p, ew_shell_kill(p->shell, NULL, NULL), EW_SHELL_DONE, "") &&
        step(p, ew_shell_spawn(p->shell, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true")), NULL)) &&
        spills(p))
        step(p, ew_shell_terminate(p->shell, NULL));
}

const scenario bash_tool_scenario = {.open = open_local, .act = use_bash_tool};
