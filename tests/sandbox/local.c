/* What only the local provider's sandbox can be asked, or only this machine can show. */
#include "core/runtime.h"
#include "harness.h"

#include <linux/capability.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define READ_ONLY EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY)

/* A world whose private temp directory lies in "temp". */
static ew_world *open_with_temp(ewt *t, const ew_policy *ceiling)
{
    const char *const *env =
        EWT_LIST("PATH=/usr/bin:/bin", ewt_format(t, "TMPDIR=%s", ewt_mkdir(t, "temp")));
    return ewt_open(t, EW_ARGS(ew_local_args, .policy = ceiling, .env = env));
}

static const ew_run_result *run(ewt *t, ew_world *world, const ew_spawn_args *spawn,
                                const char *line)
{
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = line, .spawn = spawn);
    return ew_op_run(ewt_ok(t, ew_run(world, args, NULL)));
}

static void a_world_that_confines_nothing_makes_nothing_in_the_temp_directory(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_temp(t, NULL);
    run(t, world, NULL, "true");
    run(t, world, EW_ARGS(ew_spawn_args, .policy = EW_ARGS(ew_policy, .no_network = 1)), "true");
    ewt_ok(t, ew_fs_write(world, EW_ARGS(ew_write_args, .path = "x", .text = "x"), NULL));
    assert_string_equal(ewt_sh(t, "ls -A temp"), "");
}

static void the_temp_directory_goes_with_its_world_whatever_it_holds(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_temp(t, READ_ONLY);
    ewt_put(t, "kept/file", "safe");
    const char *line = "kept=$PWD/kept && cd \"$TMPDIR\" && ln -s \"$kept\" link && "
                       "mkdir -p 0/1/2 locked/in && touch 1 0/1/2/f locked/in/f && mkfifo pipe && "
                       "ln -s \"$kept\" 0/1/link && chmod 0 locked/in && chmod 500 locked && "
                       "mkdir -p $(printf 'deep/%.0s' $(seq 1500)) && chmod 0 .";
    assert_int_equal(run(t, world, NULL, line)->status->exit_code, 0);
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_string_equal(ewt_sh(t, "ls -A temp"), "");
    assert_string_equal(ewt_get(t, "kept/file", NULL), "safe");
}

static void wait_at_gate(ew_op *op, void *gate)
{
    (void)op;
    sem_wait(gate);
}

static void occupy_worker(void *gate, ew_op *op)
{
    ewi_op_work_on_tree(op, wait_at_gate, NULL, gate);
}

/* With every tree worker held, removal cannot go on unless it has the loop. */
static void the_temp_directory_is_not_removed_on_the_loop(void **state)
{
    enum {
        WORKERS = 16
    };
    static const ew_op_type hold = EW_OP_TYPE("test.hold", NULL, NULL);
    static sem_t gate;
    ewt *t = *state;
    ew_world *world = open_with_temp(t, READ_ONLY);
    ewt_sh(t, "cd temp/* && touch file");
    assert_int_equal(t->runtime->workers.trees.most, WORKERS);
    sem_init(&gate, 0, 0);
    ew_op *holds[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        holds[i] = ew_runtime_call(t->runtime, &hold, occupy_worker, &gate, NULL, NULL);
    ew_op *shutdown = ew_world_shutdown(world, NULL);
    int status = ewt_sh_status(t, "test -e temp/*/file");
    for (int i = 0; i < WORKERS; i++)
        sem_post(&gate);
    for (int i = 0; i < WORKERS; i++)
        ewt_ok(t, holds[i]);
    ewt_ok(t, shutdown);
    assert_int_equal(status, 0);
    assert_string_equal(ewt_sh(t, "ls -A temp"), "");
}

static void a_temp_directory_that_a_cleaner_removed_is_made_again(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_temp(t, READ_ONLY);
    ewt_sh(t, "rmdir temp/*");
    assert_int_equal(run(t, world, NULL, "mktemp")->status->exit_code, 0);
}

static void a_symlink_in_place_of_the_temp_directory_is_refused(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_temp(t, NULL);
    ewt_put(t, "kept/file", "safe");
    ewt_sh(t, "ln -s ../kept '%s'", ew_world_info(world)->sandbox_temp);
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"), .policy = READ_ONLY);
    ewt_fails(t, ew_spawn(world, args, NULL), EW_POLICY_DENIED);
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_string_equal(ewt_get(t, "kept/file", NULL), "safe");
}

static void tmpdir_is_set_over_any_base_and_under_the_calls_own_word(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_temp(t, READ_ONLY);
    const char *line = "printf %s \"${TMPDIR-unset}\"";
    const ew_spawn_args *empty = EW_ARGS(ew_spawn_args, .env_base = EW_ENV_EMPTY);
    const ew_spawn_args *set = EW_ARGS(ew_spawn_args, .env = EWT_LIST("TMPDIR=/mine"));
    const ew_spawn_args *unset = EW_ARGS(ew_spawn_args, .unset = EWT_LIST("TMPDIR"));
    assert_string_equal(run(t, world, empty, line)->out->data, ew_world_info(world)->temp);
    assert_string_equal(run(t, world, set, line)->out->data, "/mine");
    assert_string_equal(run(t, world, unset, line)->out->data, "unset");
}

static void a_confined_program_has_no_way_to_more_privilege(void **state)
{
    ewt *t = *state;
    const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .policy = READ_ONLY);
    const char *status = run(t, t->world, spawn, "cat /proc/self/status")->out->data;
    ewt_assert_contains(status, "NoNewPrivs:\t1");
    unsigned long long held = strtoull(strstr(status, "CapPrm:") + strlen("CapPrm:"), NULL, 16);
    assert_int_equal(held >> (CAP_NET_BIND_SERVICE + 1), 0);
}

static void a_reused_keeper_is_not_left_confined(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open(t, EW_ARGS(ew_local_args, .keeper_pool = 1));
    const char *line = "echo $PPID; grep -E 'NoNewPrivs|Seccomp|CapPrm' /proc/self/status; true >x";
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .no_network = 1);
    const char *before = run(t, world, NULL, line)->out->data;
    const ew_run_result *confined = run(t, world, EW_ARGS(ew_spawn_args, .policy = policy), line);
    const ew_run_result *after = run(t, world, NULL, line);
    assert_int_not_equal(confined->status->exit_code, 0);
    assert_int_equal(after->status->exit_code, 0);
    assert_string_equal(after->out->data, before);
}

static void a_world_does_not_open_with_a_root_that_it_cannot_use(void **state)
{
    ewt *t = *state;
    ew_policy policy = {
        .size = sizeof policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .roots = EWT_LIST("missing")};
    const ew_local_args *args = EW_ARGS(ew_local_args, .cwd = t->dir, .policy = &policy);
    ew_op *open = ewt_fails(t, ew_local_open(t->runtime, args, NULL), EW_NOT_FOUND);
    ewt_assert_contains(ew_op_message(open), "missing");
    policy.roots = EWT_LIST("");
    ewt_fails(t, ew_local_open(t->runtime, args, NULL), EW_NOT_FOUND);
    policy.mode = EW_SANDBOX_READ_ONLY;
    policy.roots = EWT_LIST(".");
    ewt_fails(t, ew_local_open(t->runtime, args, NULL), EW_INVALID);
}

EWT_MAIN(EWT_TEST(a_world_that_confines_nothing_makes_nothing_in_the_temp_directory),
         EWT_TEST(the_temp_directory_goes_with_its_world_whatever_it_holds),
         EWT_TEST(the_temp_directory_is_not_removed_on_the_loop),
         EWT_TEST(a_temp_directory_that_a_cleaner_removed_is_made_again),
         EWT_TEST(a_symlink_in_place_of_the_temp_directory_is_refused),
         EWT_TEST(tmpdir_is_set_over_any_base_and_under_the_calls_own_word),
         EWT_TEST(a_confined_program_has_no_way_to_more_privilege),
         EWT_TEST(a_reused_keeper_is_not_left_confined),
         EWT_TEST(a_world_does_not_open_with_a_root_that_it_cannot_use))
