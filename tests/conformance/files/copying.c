/* copy_tree. */
#include "calls.h"

#define COPY_TREE(t, ...) FS_CALL(t, ew_fs_copy_tree, ew_copy_tree_args, .no_sync = 1, __VA_ARGS__)

/* Each entry's name, type, mode, time, number of links and link target, and then all the content.
 */
static const char *describe(ewt *t, const char *top)
{
    return ewt_sh(t,
                  "cd %s && find . -printf '%%p %%y %%m %%T@ %%n %%l\\n' | sort && "
                  "find . -type f | sort | xargs cat",
                  top);
}

static void a_copy_keeps_modes_times_symlinks_and_hard_links(void **state)
{
    ewt *t = *state;
    ewt_sh(
        t,
        "mkdir -p a/sub/empty a/.git && cd a && echo one >f && echo two >sub/x && : >.git/HEAD &&"
        " echo '*' >.gitignore && ln f sub/twin && ln -s /nowhere dangling && ln -s sub link &&"
        " mkfifo pipe && chmod 751 sub/x && chmod 710 sub && chmod 444 f &&"
        " find . -exec touch -h -d @1000.25 {} +");
    ew_op *op = FS_CALL(t, ew_fs_copy_tree, ew_copy_tree_args, .from = "a", .to = "new/b");
    const ew_copied *copied = ew_op_copied(ewt_ok(t, op));
    assert_string_equal(describe(t, "new/b"), describe(t, "a"));
    assert_string_equal(copied->path, ewt_path(t, "new/b"));
    assert_int_equal(copied->entries, 12);
    assert_int_equal(copied->bytes, 10);
    assert_string_equal(ewt_names(t, "new"), "b ");
    ewt_sh(t, "test new/b/f -ef new/b/sub/twin && ! test new/b/f -ef a/f");
}

static void a_copy_onto_a_directory_merges_into_it(void **state)
{
    ewt *t = *state;
    ewt_sh(t,
           "mkdir -p a/both a/fresh b/both && echo new >a/both/f && echo new >a/fresh/g &&"
           " echo old >b/both/f && echo old >b/own && echo out >outside && ln -s ../outside b/h &&"
           " echo new >a/h && chmod 700 b/both");
    ewt_fails(t, COPY_TREE(t, .from = "a", .to = "b", .no_replace = 1), EW_EXISTS);
    ewt_ok(t, COPY_TREE(t, .from = "a", .to = "b"));
    assert_string_equal(ewt_sh(t, "cat b/both/f b/fresh/g b/h b/own outside"),
                        "new\nnew\nnew\nold\nout\n");
    assert_int_equal(ewt_lstat(t, "b/both")->mode, 0700);
    assert_string_equal(ewt_names(t, "b"), "both fresh h own ");
}

static void a_file_never_replaces_a_directory_nor_the_reverse(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p a/clash b && touch a/before b/clash");
    ew_op *op = ewt_fails(t, COPY_TREE(t, .from = "a", .to = "b"), EW_NOT_DIRECTORY);
    ewt_assert_contains(ew_op_message(op), "b/clash");
    assert_int_equal(ew_op_effect(op), EW_EFFECT_PARTIAL);
    op = ewt_fails(t, COPY_TREE(t, .from = "b/clash", .to = "a/clash"), EW_NOT_REGULAR);
    assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
    assert_string_equal(ewt_names(t, "b"), "before clash ");
}

static void a_link_is_copied_as_a_link_unless_a_slash_follows_it(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "f");
    ewt_link(t, "link", "d");
    for (int again = 0; again < 2; again++)
        ewt_ok(t, COPY_TREE(t, .from = "link", .to = "one"));
    ewt_ok(t, COPY_TREE(t, .from = "link/", .to = "two"));
    ewt_ok(t, COPY_TREE(t, .from = "link/f", .to = "three"));
    assert_int_equal(ewt_lstat(t, "one")->type, EW_FILE_SYMLINK);
    assert_int_equal(ewt_lstat(t, "two")->type, EW_FILE_DIRECTORY);
    assert_string_equal(ewt_sh(t, "cat one/f two/f three"), "fff");
}

static void a_copy_that_cannot_work_creates_nothing(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "f");
    ewt_link(t, "link", "d");
    ASSERT_REFUSED(t, COPY_TREE(t, .from = "d", .to = "link/x/y"), EW_INVALID, "into itself");
    ASSERT_REFUSED(t, COPY_TREE(t, .from = "d", .to = "link"), EW_INVALID, "into itself");
    ASSERT_REFUSED(t, COPY_TREE(t, .from = "missing", .to = "x/y"), EW_NOT_FOUND, "missing");
    ewt_fails(t, COPY_TREE(t, .from = "d/f", .to = "x/"), EW_NOT_DIRECTORY);
    assert_string_equal(ewt_sh(t, "find . | sort"), ".\n./d\n./d/f\n./link\n");
}

static void a_cancelled_copy_is_whole_or_leaves_nothing(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p a/sub && cd a/sub && seq 300 | xargs touch");
    for (uint64_t ms = 1; ms < 10; ms += 4) {
        const ew_copy_tree_args *args =
            EW_ARGS(ew_copy_tree_args, .cwd = t->dir, .from = "a", .to = "b", .no_sync = 1);
        ew_op *op = ewt_keep(t, ew_fs_copy_tree(t->world, args, ewt_token(t, ms)));
        if (ewt_wait(t, op) == EW_OK)
            ewt_sh(t, "diff -r a b && rm -r b");
        else
            assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_TIMED_OUT)), EW_EFFECT_NONE);
        assert_string_equal(ewt_names(t, "."), "a ");
    }
}

static void a_copy_keeps_its_place_among_changes_to_both_trees(void **state)
{
    ewt *t = *state;
    ewt_keep(t, FS_WRITE(t, .path = "a/f", .text = "before"));
    ewt_keep(t, COPY_TREE(t, .from = "a", .to = "b"));
    ewt_keep(t, FS_WRITE(t, .path = "a/f", .text = "after", .no_sync = 1));
    ewt_ok(t, FS_EDIT(t, .path = "b/f", .old_text = "before", .new_text = "edited"));
}

static void a_copy_obeys_the_policy(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox");
    ewt_sh(t, "mkdir -p a/keys a/conf in/b/conf && echo s >a/keys/s && echo new >a/conf/c && echo "
              "old >in/b/conf/c");
    const ew_policy *policy = EW_ARGS(
        ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .workspace = ewt_path(t, "in"),
        .hide = EWT_LIST(ewt_path(t, "a/keys")), .protect = EWT_LIST(ewt_path(t, "in/b/conf")));
    ewt_fails(t, COPY_TREE(t, .from = "a", .to = "out", .policy = policy), EW_POLICY_DENIED);
    ewt_fails(t, COPY_TREE(t, .from = "a", .to = "in/b", .policy = policy), EW_POLICY_DENIED);
    ewt_fails(t, COPY_TREE(t, .from = "a/keys", .to = "in/k", .policy = policy), EW_POLICY_DENIED);
    ewt_ok(t, COPY_TREE(t, .from = "a", .to = "in/c", .policy = policy));
    assert_string_equal(ewt_names(t, "in/c"), "conf ");
    ASSERT_FILE(t, "in/b/conf/c", "old\n");
}

EWT_GROUP(files_copying, EWT_TEST(a_copy_keeps_modes_times_symlinks_and_hard_links),
          EWT_TEST(a_copy_onto_a_directory_merges_into_it),
          EWT_TEST(a_file_never_replaces_a_directory_nor_the_reverse),
          EWT_TEST(a_link_is_copied_as_a_link_unless_a_slash_follows_it),
          EWT_TEST(a_copy_that_cannot_work_creates_nothing),
          EWT_TEST(a_cancelled_copy_is_whole_or_leaves_nothing),
          EWT_TEST(a_copy_keeps_its_place_among_changes_to_both_trees),
          EWT_TEST(a_copy_obeys_the_policy));
