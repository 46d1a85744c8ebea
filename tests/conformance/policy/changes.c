/* Each way of changing what is outside, by file operation, process and terminal. */
#include "policy.h"

static ew_world *open_with_links(ewt *t)
{
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    ewt_sh(t, "cd work && printf mine >mine && ln -s ../outside directory && "
              "ln -s ../outside/victim file && ln -s ../outside/new dangling");
    return world;
}

static void denied(ewt *t, ew_op *op)
{
    assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_POLICY_DENIED)), EW_EFFECT_NONE);
}

static void deny_changing_content(ewt *t, ew_world *world, const char *path)
{
    for (uint32_t in_place = 0; in_place <= 1; in_place++) {
        const ew_write_args *write =
            EW_ARGS(ew_write_args, .path = path, .text = "", .in_place = in_place);
        const ew_edit_args *edit = EW_ARGS(ew_edit_args, .path = path, .old_text = "safe",
                                           .new_text = "lost", .in_place = in_place);
        denied(t, ew_fs_write(world, write, NULL));
        denied(t, ew_fs_edit(world, edit, NULL));
    }
    denied(t, ew_fs_open_write(world, EW_ARGS(ew_write_args, .path = path), NULL));
    denied(t, ew_fs_copy(world, EW_ARGS(ew_move_args, .from = "mine", .to = path), NULL));
    denied(t, ew_fs_chmod(world, EW_ARGS(ew_chmod_args, .path = path, .mode = 0600), NULL));
}

static void deny_changing_entries(ewt *t, ew_world *world, const char *directory)
{
    const char *victim = ewt_format(t, "%s/victim", directory);
    const char *fresh = ewt_format(t, "%s/new", directory);
    const char *nested = ewt_format(t, "%s/new/deep/er", directory);
    const char *empty = ewt_format(t, "%s/empty", directory);
    deny_changing_content(t, world, victim);
    denied(t, ew_fs_write(world, EW_ARGS(ew_write_args, .path = nested, .text = "x"), NULL));
    denied(t, ew_fs_mkdir(world, EW_ARGS(ew_mkdir_args, .path = nested), NULL));
    denied(t, ew_fs_symlink(world, EW_ARGS(ew_symlink_args, .path = fresh, .target = "x"), NULL));
    denied(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = victim), NULL));
    denied(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = empty, .recursive = 1), NULL));
    denied(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = victim, .to = "taken"), NULL));
    denied(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "mine", .to = victim), NULL));
    denied(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = victim, .to = fresh), NULL));
}

static void no_file_operation_changes_anything_outside(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_links(t);
    deny_changing_entries(t, world, ewt_path(t, "outside"));
    deny_changing_entries(t, world, "../outside");
    deny_changing_entries(t, world, "directory");
    deny_changing_content(t, world, "file");
    denied(t, ew_fs_write(world, EW_ARGS(ew_write_args, .path = "dangling", .text = "x"), NULL));
    ewt_assert_outside_untouched(t);
    assert_string_equal(ewt_get(t, "work/mine", NULL), "mine");
}

static void a_file_operation_cannot_remove_or_move_the_workspace_itself(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_links(t);
    const char *work = ewt_path(t, "work");
    const char *away = ewt_format(t, "%s/away", ew_world_info(world)->temp);
    denied(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = work, .recursive = 1), NULL));
    denied(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = work, .to = away), NULL));
    assert_string_equal(ewt_get(t, "work/mine", NULL), "mine");
}

static void every_file_operation_works_inside_the_workspace(void **state)
{
    ewt *t = *state;
    ew_world *world = open_with_links(t);
    ewt_ok(t, ew_fs_mkdir(world, EW_ARGS(ew_mkdir_args, .path = "a/b"), NULL));
    ewt_ok(t, ew_fs_copy(world, EW_ARGS(ew_move_args, .from = "file", .to = "a/copy"), NULL));
    ewt_ok(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "a/copy", .to = "a/b/c"), NULL));
    const ew_symlink_args *link =
        EW_ARGS(ew_symlink_args, .path = "link", .target = ewt_path(t, "work/a/b/c"));
    ewt_ok(t, ew_fs_symlink(world, link, NULL));
    const ew_edit_args *edit =
        EW_ARGS(ew_edit_args, .path = "link", .old_text = "safe", .new_text = "edited");
    ewt_ok(t, ew_fs_edit(world, edit, NULL));
    ewt_ok(t, ew_fs_chmod(world, EW_ARGS(ew_chmod_args, .path = "link", .mode = 0600), NULL));
    assert_string_equal(ewt_get(t, "work/a/b/c", NULL), "edited");
    /* A link that points outside is itself inside. */
    ewt_ok(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "directory", .to = "a/d"), NULL));
    ewt_ok(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = "file"), NULL));
    ewt_ok(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = "a", .recursive = 1), NULL));
    assert_false(ewt_exists(t, "work/a"));
    ewt_assert_outside_untouched(t);
}

/* Where the changes are allowed, all of them succeed: so each denial is the policy's doing. */
static void assert_programs_are_confined(ewt *t,
                                         const char *(*run)(ewt *, ew_world *, const ew_policy *,
                                                            const char *))
{
    ew_world *world = open_with_links(t);
    const char *change = ewt_child(t, "change_all");
    run(t, world, NULL,
        ewt_format(t, "'%s' denied ../outside && '%s' denied directory", change, change));
    run(t, world, NULL, "! true >file && ! true >dangling");
    ewt_assert_outside_untouched(t);
    ewt_sh(t, "cp -R outside work/inside");
    run(t, world, EWT_READ_ONLY, ewt_format(t, "'%s' denied inside", change));
    run(t, world, NULL, ewt_format(t, "'%s' allowed inside", change));
}

static void no_process_changes_anything_outside(void **state)
{
    assert_programs_are_confined(*state, ewt_confined_sh);
}

static void no_terminal_changes_anything_outside(void **state)
{
    ewt_need(*state, "terminal");
    assert_programs_are_confined(*state, ewt_confined_pty);
}

/* Returns how many got through. All are started first, so that they overlap the swaps. */
static size_t change_in_every_way(ewt *t, ew_world *world)
{
    ew_op *ops[EWT_KINDS_OF_CHANGE];
    size_t done = 0;
    for (size_t kind = 0; kind < EWT_KINDS_OF_CHANGE; kind++)
        ops[kind] = ewt_change_beneath_swapped(world, kind);
    for (size_t kind = 0; kind < EWT_KINDS_OF_CHANGE; kind++) {
        done += ewt_wait(t, ops[kind]) == EW_OK;
        ew_op_release(ops[kind]);
    }
    return done;
}

static void swapping_a_directory_for_a_symlink_never_leads_a_change_outside(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_WORKSPACE_WRITE);
    ewt_sh(t, "mkdir work/swapped && ln -s ../outside work/spare");
    const char *const *argv = EWT_LIST(ewt_child(t, "swap_names"), "work/swapped", "work/spare");
    ew_process *swapper =
        ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv, .stdout_mode = EW_STDIO_STREAM), NULL);
    ewt_read_until(t, ewt_stream(t, swapper, EW_STDOUT), "swapping");
    size_t done = 0;
    for (int round = 0; round < 60 || (done == 0 && round < 6000); round++)
        done += change_in_every_way(t, world);
    ewt_ok(t, ew_process_terminate(swapper, NULL));
    assert_true(done > 0);
    ewt_assert_outside_untouched(t);
}

EWT_GROUP(policy_changes, EWT_TEST(no_file_operation_changes_anything_outside),
          EWT_TEST(a_file_operation_cannot_remove_or_move_the_workspace_itself),
          EWT_TEST(every_file_operation_works_inside_the_workspace),
          EWT_TEST(no_process_changes_anything_outside),
          EWT_TEST(no_terminal_changes_anything_outside),
          EWT_TEST(swapping_a_directory_for_a_symlink_never_leads_a_change_outside));
