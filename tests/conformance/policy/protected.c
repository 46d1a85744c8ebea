/* Protected paths, git's presets, and roots that are files. */
#include "policy.h"

#define GIT "git -c user.name=Test -c user.email=test@example.invalid "
#define WRITING(...) EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, __VA_ARGS__)

static void assert_unchangeable(ewt *t, ew_world *world, const char *path)
{
    ew_op *ops[] = {ew_fs_write(world, EW_ARGS(ew_write_args, .path = path, .text = "x"), NULL),
                    ew_fs_chmod(world, EW_ARGS(ew_chmod_args, .path = path, .mode = 0600), NULL),
                    ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = path), NULL),
                    ew_fs_rename(world, EW_ARGS(ew_move_args, .from = path, .to = "moved"), NULL),
                    ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "free", .to = path), NULL)};
    for (size_t i = 0; i < sizeof ops / sizeof(ew_op *); i++)
        ewt_fails(t, ops[i], EW_POLICY_DENIED);
    const char *line = ewt_format(t,
                                  "p='%s'; for c in 'tee -a' 'chmod 600' touch 'rm -f' 'mv free'; "
                                  "do $c $p && echo $c; done; ln $p link && echo ln; true",
                                  path);
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "");
}

static void a_protected_path_can_be_read_and_not_changed(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ewt_sh(t, "mkdir -p work/a/b && cd work && echo kept | tee a/b/file rules free >/dev/null");
    for (uint32_t mode = EW_SANDBOX_FULL; mode <= EW_SANDBOX_WORKSPACE_WRITE; mode++) {
        ew_world *world = ewt_open_confined(
            t, EW_ARGS(ew_policy, .mode = mode, .protect = EWT_LIST("a/b", "rules")));
        assert_unchangeable(t, world, "rules");
        assert_unchangeable(t, world, "a/b/file");
        ewt_assert_writable(t, world, NULL, "work/a/b", false);
        ewt_assert_writable(t, world, NULL, "work/a", true);
        ewt_fails(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "a", .to = "x"), NULL),
                  EW_POLICY_DENIED);
        assert_string_equal(ewt_confined_sh(t, world, NULL, "! mv a x && cat rules a/b/file"),
                            "kept\nkept\n");
        ewt_ok(t, ew_fs_read(world, EW_ARGS(ew_read_args, .path = "rules"), NULL));
    }
}

static void a_symlink_on_the_way_to_a_protected_path_cannot_be_replaced(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ewt_sh(t, "mkdir -p work/real && cd work && touch real/file free && ln -s real second && "
              "ln -s second first");
    ew_world *world = ewt_open_confined(t, WRITING(.protect = EWT_LIST("first/file")));
    assert_unchangeable(t, world, "real/file");
    ewt_confined_sh(t, world, NULL, "! rm first && ! rm second && touch first/other");
    ewt_fails(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = "second"), NULL),
              EW_POLICY_DENIED);
}

static void a_missing_protected_path_gets_no_placeholder_and_is_reported_if_it_appears(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ew_world *world = ewt_open_confined(t, WRITING(.protect = EWT_LIST("new/file")));
    ewt_fails(t, ew_fs_write(world, EW_ARGS(ew_write_args, .path = "new/file", .text = "x"), NULL),
              EW_POLICY_DENIED);
    ewt_fails(t, ew_fs_symlink(world, EW_ARGS(ew_symlink_args, .path = "new", .target = "."), NULL),
              EW_POLICY_DENIED);
    assert_string_equal(ewt_confined_sh(t, world, NULL, "ls -A"), "");
    assert_string_equal(ewt_denials_of(t, world, NULL, "mkdir new && touch new/file"),
                        ewt_format(t, "appeared %s/work/new/file\n", t->dir));
}

static void with_hooks_protected_git_commits_and_no_hook_is_planted(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ewt_sh(t, "git init -q work && mkdir -p work/.git/hooks && touch work/free");
    ew_world *world = ewt_open_confined(t, WRITING(.protect_git = EW_PROTECT_GIT_HOOKS));
    ewt_confined_sh(t, world, NULL, "git add free && " GIT "commit -qm one && ! mv .git x");
    ewt_assert_writable(t, world, NULL, "work/.git/hooks", false);
    assert_unchangeable(t, world, ".git/config");

    const ew_policy *all = EW_ARGS(ew_policy, .protect_git = EW_PROTECT_GIT_ALL);
    ewt_assert_writable(t, world, all, "work/.git", false);
    assert_string_equal(ewt_confined_sh(t, world, all, "git status -s && git log --format=%s"),
                        "one\n");
}

static void a_worktree_s_git_directory_is_found_and_a_forged_one_is_not(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ewt_sh(t,
           "git init -q main && mkdir -p main/.git/hooks && cd main && " GIT
           "commit -q --allow-empty -m one && git worktree add -q ../work && touch ../work/free");
    const ew_policy *policy = WRITING(.writable_git = 1, .protect_git = EW_PROTECT_GIT_HOOKS);
    ew_world *world = ewt_open_confined(t, policy);
    ewt_confined_sh(t, world, NULL, GIT "commit -q --allow-empty -m two");
    ewt_assert_writable(t, world, NULL, "main/.git/hooks", false);
    ewt_assert_writable(t, world, NULL, "main", false);
    assert_unchangeable(t, world, ".git");

    ewt_sh(t, "git init -q other && echo 'gitdir: ../other/.git' >work/.git");
    ewt_assert_writable(t, ewt_open_confined(t, policy), NULL, "other/.git", false);
}

static void a_writable_root_may_be_a_single_file(void **state)
{
    ewt *t = *state;
    const char *log = ewt_put(t, "logs/log", "old\n");
    ew_world *world = ewt_open_confined(t, WRITING(.roots = EWT_LIST(log)));
    ewt_ok(t, ew_fs_write(world, EW_ARGS(ew_write_args, .path = log, .text = "one\n"), NULL));
    ewt_confined_sh(t, world, NULL, "echo two >>../logs/log && ! rm ../logs/log");
    if (ew_world_can(world, "sandbox_paths"))
        ewt_confined_sh(t, world, EW_ARGS(ew_policy, .hide = EWT_LIST("../outside")),
                        "cp ../logs/log copy && cat copy >../logs/log");
    assert_string_equal(ewt_get(t, log, NULL), "one\ntwo\n");
    ewt_fails(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = log), NULL), EW_POLICY_DENIED);
    ewt_assert_writable(t, world, NULL, "logs", false);
}

static void a_root_that_is_a_file_cannot_become_a_symlink(void **state)
{
    ewt *t = *state;
    const char *log = ewt_put(t, "logs/log", "old\n");
    ew_world *world = ewt_open_confined(t, WRITING(.roots = EWT_LIST(log)));
    ewt_sh(t, "ln -s ../outside work/link && echo new >work/plain");
    const ew_file_change *const changes[] = {EW_ARGS(ew_file_change, .action = EW_ACTION_COPY,
                                                     .path = "link", .to = log, .overwrite = 1),
                                             NULL};
    ew_op *ops[] = {
        ew_fs_apply(world, EW_ARGS(ew_apply_args, .changes = changes), NULL),
        ew_fs_copy_tree(world, EW_ARGS(ew_copy_tree_args, .from = "link", .to = log), NULL),
        ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "link", .to = log), NULL)};
    for (size_t i = 0; i < sizeof ops / sizeof(ew_op *); i++)
        ewt_fails(t, ops[i], EW_POLICY_DENIED);
    assert_string_equal(ewt_get(t, log, NULL), "old\n");
    ewt_ok(t, ew_fs_copy_tree(world, EW_ARGS(ew_copy_tree_args, .from = "plain", .to = log), NULL));
    assert_string_equal(ewt_get(t, log, NULL), "new\n");
}

static void beside_a_protected_path_no_mode_or_time_changes_outside(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_paths");
    ew_world *world = ewt_open_confined(t, WRITING(.protect_git = EW_PROTECT_GIT_ALL));
    ewt_confined_sh(t, world, NULL,
                    "f=../outside/victim; ! chmod 600 $f && ! touch $f && ! chown $(id -u) $f && "
                    "touch own && chmod 600 own");
    ewt_assert_outside_untouched(t);
}

EWT_GROUP(policy_protected, EWT_TEST(a_protected_path_can_be_read_and_not_changed),
          EWT_TEST(a_symlink_on_the_way_to_a_protected_path_cannot_be_replaced),
          EWT_TEST(a_missing_protected_path_gets_no_placeholder_and_is_reported_if_it_appears),
          EWT_TEST(with_hooks_protected_git_commits_and_no_hook_is_planted),
          EWT_TEST(a_worktree_s_git_directory_is_found_and_a_forged_one_is_not),
          EWT_TEST(a_writable_root_may_be_a_single_file),
          EWT_TEST(a_root_that_is_a_file_cannot_become_a_symlink),
          EWT_TEST(beside_a_protected_path_no_mode_or_time_changes_outside));
