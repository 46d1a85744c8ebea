/* Finding and searching in a world that hides paths. */
#include "policy.h"

static ew_world *open_hiding(ewt *t)
{
    ewt_need(t, "sandbox_paths");
    ewt_put(t, "work/keys/id", "token");
    ewt_put(t, "work/a/.env", "token");
    ewt_put(t, "work/a/open", "token");
    ewt_sh(t, "ln -s keys work/door; ln -s ../keys/id work/a/link");
    return ewt_open_confined(t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                        .hide = EWT_LIST("keys", "**/.env")));
}

static void find_neither_enters_nor_lists_what_is_hidden(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t);
    const ew_find_args *all = EW_ARGS(ew_find_args, .hidden = 1, .type = EW_FIND_ANY);
    const ew_found *found = ew_op_found(ewt_ok(t, ew_fs_find(world, all, NULL)));
    const char *paths = "";
    for (size_t i = 0; i < found->count; i++)
        paths = ewt_format(t, "%s%s ", paths, found->entries[i]->path);
    assert_string_equal(paths, "a a/link a/open door ");
    assert_int_equal(found->problem_count, 0);
    ewt_fails(t, ew_fs_find(world, EW_ARGS(ew_find_args, .path = "door"), NULL), EW_POLICY_DENIED);
    ewt_fails(t, ew_fs_find(world, EW_ARGS(ew_find_args, .follow = 1), NULL), EW_POLICY_DENIED);
}

static void search_reads_nothing_that_is_hidden(void **state)
{
    ewt *t = *state;
    ewt_need(t, "search");
    ew_world *world = open_hiding(t);
    ew_search_args args = {sizeof args, .pattern = "token", .hidden = 1, .no_ignore = 1};
    const ew_matches *found = ew_op_matches(ewt_ok(t, ew_fs_search(world, &args, NULL)));
    assert_int_equal(found->count, 1);
    assert_string_equal(found->matches[0]->path, "a/open");
    for (const char *const *path = EWT_LIST("keys", "door/id", "a/link", "a/.env"); *path; path++) {
        args.paths = EWT_LIST(*path);
        ewt_fails(t, ew_fs_search(world, &args, NULL), EW_POLICY_DENIED);
    }
}

EWT_GROUP(policy_searching, EWT_TEST(find_neither_enters_nor_lists_what_is_hidden),
          EWT_TEST(search_reads_nothing_that_is_hidden));
