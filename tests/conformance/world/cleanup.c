/* Nothing is left behind: no process, no descriptor and no memory. */
#include "harness.h"

#include <stdlib.h>

/* Leaves a daemon that only SIGKILL ends, and prints its pid once that is so. */
static ew_process *spawn_daemon(ewt *t, int32_t *daemon)
{
    const char *line = "setsid sh -c 'trap \"\" TERM HUP; echo $$; exec sleep 20' &";
    ew_process *root =
        ewt_spawn(t,
                  EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .grace_ms = 20,
                          .lifetime = EW_LIFETIME_HANDLE, .stdout_mode = EW_STDIO_STREAM),
                  NULL);
    *daemon = (int32_t)strtol(ewt_read_until(t, ewt_stream(t, root, EW_STDOUT), "\n"), NULL, 10);
    ewt_ok(t, ew_process_wait(root, EW_EVENT_EXIT, NULL));
    assert_false(ewt_gone(t, *daemon));
    return root;
}

static void quiescence_is_reported_only_once_the_range_is_empty(void **state)
{
    ewt *t = *state;
    int32_t daemon;
    ew_process *root = spawn_daemon(t, &daemon);
    assert_true(ew_op_status(ewt_ok(t, ew_process_terminate(root, NULL)))->quiescent);
    assert_true(ewt_gone(t, daemon));
}

static void shutdown_ends_everything_and_refuses_more(void **state)
{
    ewt *t = *state;
    ew_world *onlooker = t->world;
    ew_world *world = t->world = ewt_open(t, NULL);
    int32_t daemon;
    ew_process *root = spawn_daemon(t, &daemon);
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sleep", "20"));
    ew_op *pending = ewt_keep(t, ew_process_wait(ewt_spawn(t, args, NULL), EW_EVENT_EXIT, NULL));

    ewt_ok(t, ew_world_shutdown(world, NULL));
    t->world = onlooker;
    assert_true(ew_op_settled(pending));
    assert_true(ewt_gone(t, daemon));
    ewt_fails(t, ew_process_members(root, NULL), EW_CLOSED);
    ewt_fails(t, ew_spawn(world, args, NULL), EW_CLOSED);
    ewt_ok(t, ew_world_shutdown(world, NULL));
}

static void a_process_that_nobody_takes_ends_with_its_op(void **state)
{
    ewt *t = *state;
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sleep", "100"));
    ew_op *spawn = ewt_ok(t, ew_spawn(t->world, args, NULL));
    int32_t pid = ew_op_spawned(spawn)->pid;
    ewt_drop(t, spawn);
    ewt_await_gone(t, pid);
}

static void use_a_little_of_everything(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "a", "text");
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = path);
    ew_op *open = ewt_ok(t, ew_fs_open_read(t->world, args, NULL));
    assert_string_equal(ewt_read_all(t, ewt_own(t, ew_op_take_stream(open)), NULL), "text");
    assert_string_equal(ewt_sh(t, "cat a"), "text");
    ewt_fails(t, ew_fs_list(t->world, EW_ARGS(ew_list_args, .path = path), NULL), EW_NOT_DIRECTORY);
    if (ew_world_can(t->world, "terminal"))
        ewt_terminal(t, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("cat")), NULL);
}

static void a_world_leaves_no_memory_behind(void **state)
{
    (void)state;
    ewt_assert_no_leak(use_a_little_of_everything);
}

EWT_GROUP(world_cleanup, EWT_TEST(quiescence_is_reported_only_once_the_range_is_empty),
          EWT_TEST(shutdown_ends_everything_and_refuses_more),
          EWT_TEST(a_process_that_nobody_takes_ends_with_its_op),
          cmocka_unit_test(a_world_leaves_no_memory_behind));
