/* Hidden paths, for programs and file operations alike. Every secret here is made up. */
#include "policy.h"

#include <string.h>

#define HIDING(...)                                                                                \
    EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .hide = EWT_LIST(__VA_ARGS__))

static ew_world *open_hiding(ewt *t, const ew_policy *ceiling)
{
    ewt_need(t, "sandbox_paths");
    ewt_sh(t, "mkdir -p work/deep/keys home/keys && echo plain >work/deep/plain && "
              "for f in work/.env work/deep/.env work/deep/keys/key home/keys/key; "
              "do echo SECRET >$f; done && ln -s ../home/keys work/door");
    return ewt_open_confined(t, ceiling);
}

static void assert_unreadable(ewt *t, ew_world *world, const char *path)
{
    const ew_read_args *read = EW_ARGS(ew_read_args, .path = path);
    const ew_path_args *name = EW_ARGS(ew_path_args, .path = path);
    ew_op *ops[] = {
        ew_fs_read(world, read, NULL),
        ew_fs_open_read(world, read, NULL),
        ew_fs_read_lines(world, EW_ARGS(ew_lines_args, .path = path), NULL),
        ew_fs_stat(world, name, NULL),
        ew_fs_resolve(world, name, NULL),
        ew_fs_list(world, EW_ARGS(ew_list_args, .path = path), NULL),
        ew_fs_watch(world, EW_ARGS(ew_watch_args, .path = path), NULL),
        ew_fs_copy(world, EW_ARGS(ew_move_args, .from = path, .to = "copy"), NULL),
        ew_fs_write(world, EW_ARGS(ew_write_args, .path = path, .text = "x"), NULL),
        ew_fs_edit(world, EW_ARGS(ew_edit_args, .path = path, .old_text = "S", .new_text = "x"),
                   NULL)};
    for (size_t i = 0; i < sizeof ops / sizeof(ew_op *); i++)
        ewt_fails(t, ops[i], EW_POLICY_DENIED);
    const char *line = ewt_format(
        t, "p='%s'; cat $p; cp -r $p copy; ln $p link; cat copy link copy/*; rm -rf copy link",
        path);
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "");
}

static void a_hidden_path_is_unreadable_by_every_spelling(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("../home/keys", ".env"));
    const char *const paths[] = {".env",
                                 "deep/..//./.env",
                                 "../home/keys/key",
                                 "door/key",
                                 "door/../keys/key",
                                 "door",
                                 ewt_format(t, "/proc/self/root%s/work/.env", t->dir)};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        assert_unreadable(t, world, paths[i]);
    assert_string_equal(ewt_confined_sh(t, world, NULL, "ls door/; cat deep/plain"), "plain\n");
    assert_string_equal(ewt_get(t, "work/.env", NULL), "SECRET\n");
}

static void no_path_leads_out_again_from_a_hidden_one(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("../home/keys", "**/*.link"));
    ewt_sh(t, "ln -s ../../work/deep/plain home/keys/link && ln -s deep/plain work/a.link");
    for (const char *const *path =
             EWT_LIST("door/link", "deep/../a.link", "door/key/../../../work/deep/plain",
                      "door/missing/../../../work/deep/plain");
         *path; path++) {
        assert_unreadable(t, world, *path);
        const ew_file_change *const changes[] = {
            EW_ARGS(ew_file_change, .action = EW_ACTION_WRITE, .path = *path, .text = "x"), NULL};
        ewt_fails(t, ew_fs_apply(world, EW_ARGS(ew_apply_args, .changes = changes), NULL),
                  EW_POLICY_DENIED);
    }
    const ew_move_args *move = EW_ARGS(ew_move_args, .from = "deep/plain", .to = "door/key/../x");
    ewt_fails(t, ew_fs_rename(world, move, NULL), EW_POLICY_DENIED);
}

static void which_finds_no_hidden_program(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("door"));
    ewt_sh(t, "chmod +x home/keys/key && touch work/deep/key && chmod +x work/deep/key");
    for (const char *const *program = EWT_LIST("door/key", "door/missing"); *program; program++)
        ewt_fails(t, ew_which(world, EW_ARGS(ew_which_args, .program = *program), NULL),
                  EW_POLICY_DENIED);
    const ew_which_args *args =
        EW_ARGS(ew_which_args, .program = "key", .env = EWT_LIST("PATH=door:deep"));
    assert_string_equal(ew_op_path(ewt_ok(t, ew_which(world, args, NULL)))->path,
                        ewt_path(t, "work/deep/key"));
}

static void hiding_works_in_every_mode_and_on_a_terminal(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, NULL);
    const char *line = "cat door/key 2>/dev/null || printf refused";
    for (uint32_t mode = EW_SANDBOX_FULL; mode <= EW_SANDBOX_READ_ONLY; mode++) {
        const ew_policy *policy = EW_ARGS(ew_policy, .mode = mode, .hide = EWT_LIST("door"));
        assert_string_equal(ewt_confined_sh(t, world, policy, line), "refused");
        if (ew_world_can(world, "terminal"))
            assert_string_equal(ewt_confined_pty(t, world, policy, line), "refused");
        ewt_assert_writable(t, world, policy, "outside", mode == EW_SANDBOX_FULL);
    }
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "SECRET\n");
}

static void a_call_cannot_uncover_what_its_world_hides(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING(".env"));
    const ew_policy *other = HIDING("deep/.env");
    assert_string_equal(ewt_confined_sh(t, world, other, "cat .env deep/.env; true"), "");
    const ew_move_args *copy = EW_ARGS(ew_move_args, .from = ".env", .to = "copy", .policy = other);
    ewt_fails(t, ew_fs_copy(world, copy, NULL), EW_POLICY_DENIED);
}

static void the_parents_of_a_hidden_path_stay_where_they_are(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("deep/keys/key"));
    ewt_fails(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "deep", .to = "x"), NULL),
              EW_POLICY_DENIED);
    ewt_fails(t, ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = "deep", .recursive = 1), NULL),
              EW_POLICY_DENIED);
    ewt_confined_sh(t, world, NULL, "! mv deep x && ! mv deep/keys x && ! rm deep/keys/key");
    /* A hard link would fail between mounts, and has no copy to fall back on as mv has. */
    ewt_confined_sh(t, world, NULL, "ln deep/plain linked && mv linked deep/keys/");
    assert_string_equal(ewt_get(t, "work/deep/keys/key", NULL), "SECRET\n");
}

static void a_pattern_hides_names_at_any_depth_of_the_workspace(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("**/.env", "k?y*"));
    assert_unreadable(t, world, "deep/.env");
    assert_unreadable(t, world, "deep/keys/key");
    ewt_put(t, "work/new/.env", "SECRET");
    assert_unreadable(t, world, "new/.env");
    const char *temp = ewt_format(t, "%s/moved", ew_world_info(world)->sandbox_temp);
    ewt_fails(t, ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "new", .to = temp), NULL),
              EW_POLICY_DENIED);
    ewt_confined_sh(t, world, NULL, "chmod 300 new");
    assert_string_equal(ewt_confined_sh(t, world, NULL, "cat new/.env; cat door/key"), "SECRET\n");
    ewt_sh(t, "chmod 700 work/new");
}

static void a_file_that_replaces_a_hidden_one_is_hidden_from_the_next_command(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING(".env", "later"));
    const char *line = "cat .env later; ls";
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "deep\ndoor\n");
    ewt_put(t, "work/.env", "SECRET");
    ewt_put(t, "work/later", "SECRET");
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "deep\ndoor\nlater\n");
}

static void a_listing_and_a_watch_tell_nothing_of_a_hidden_file(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING(".env"));
    const ew_listing *listing =
        ew_op_listing(ewt_ok(t, ew_fs_list(world, EW_ARGS(ew_list_args, .path = "."), NULL)));
    assert_string_equal(listing->entries[0]->name, ".env");
    assert_int_equal(listing->entries[0]->bytes, 0);
    ew_op *start = ewt_ok(t, ew_fs_watch(world, EW_ARGS(ew_watch_args, .path = "."), NULL));
    ew_watch *watch = ewt_own(t, ew_op_take_watch(start));
    ewt_sh(t, "echo more >>work/.env && echo more >work/seen");
    const ew_watch_events *events = ew_op_watch_events(ewt_ok(t, ew_watch_next(watch, NULL)));
    assert_int_equal(events->count, 1);
    assert_string_equal(events->paths[0], ewt_path(t, "work/seen"));
}

static void a_watch_of_a_tree_tells_nothing_of_what_is_hidden(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("**/.env", "deep/keys"));
    ew_watch_args args = {.size = sizeof args, .path = "deep/keys", .recursive = 1, .no_ignore = 1};
    ewt_fails(t, ew_fs_watch(world, &args, NULL), EW_POLICY_DENIED);
    args.path = ".";
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, ew_fs_watch(world, &args, NULL))));
    ewt_sh(t, "mkdir made && touch made/.env && cd work && mv ../made . && "
              "for f in deep/.env deep/keys/key deep/keys/new deep/plain; do echo more >>$f; done");
    for (bool seen = false; !seen;) {
        const ew_watch_events *events = ew_op_watch_events(ewt_ok(t, ew_watch_next(watch, NULL)));
        for (size_t i = 0; i < events->count; i++) {
            const char *name = events->paths[i] + strlen(t->dir);
            seen |= strcmp(name, "/work/deep/plain") == 0;
            if (strstr(name, ".env") || strstr(name, "keys"))
                fail_msg("%s was reported", name);
        }
    }
}

/* Which names are ignored would tell what the file says. */
static void a_hidden_file_is_not_read_as_ignore_rules(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, HIDING("../home/keys"));
    ewt_put(t, "work/.git/config", "[core]\nexcludesFile = door/key\n");
    const ew_watch_args *args = EW_ARGS(ew_watch_args, .path = ".", .recursive = 1);
    ew_watch *watch = ewt_own(t, ew_op_take_watch(ewt_ok(t, ew_fs_watch(world, args, NULL))));
    ewt_sh(t, "touch work/SECRET");
    assert_int_equal(ew_op_watch_events(ewt_ok(t, ew_watch_poll(watch, NULL)))->count, 1);
    const ew_find_args *find = EW_ARGS(ew_find_args, .max_depth = 1);
    assert_string_equal(ew_op_found(ewt_ok(t, ew_fs_find(world, find, NULL)))->entries[0]->path,
                        "SECRET");
}

static void a_confined_world_does_not_show_its_own_process(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_confined(t, EWT_READ_ONLY);
    ewt_sh(t, "ln -s /proc/self/environ work/link");
    const char *const paths[] = {
        "/proc/self/environ", "/proc/thread-self/environ", "link",
        "/proc/self/mem",     "/proc/self/maps",           "/proc/self/auxv"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        ewt_fails(t, ew_fs_read(world, EW_ARGS(ew_read_args, .path = paths[i], .binary = 1), NULL),
                  EW_POLICY_DENIED);
    ewt_fails(t, ew_fs_list(world, EW_ARGS(ew_list_args, .path = "/proc/self/fd"), NULL),
              EW_POLICY_DENIED);
    ewt_fails(t, ew_fs_resolve(world, EW_ARGS(ew_path_args, .path = "/proc/self/fd/2"), NULL),
              EW_POLICY_DENIED);
    ewt_ok(t, ew_fs_read(world, EW_ARGS(ew_read_args, .path = "/proc/self/status"), NULL));
    ewt_ok(t, ew_fs_read(world, EW_ARGS(ew_read_args, .path = "/proc/meminfo"), NULL));
}

static void an_entry_that_would_hide_nothing_or_everything_is_refused(void **state)
{
    ewt *t = *state;
    ew_world *world = open_hiding(t, NULL);
    const char *const entries[] = {"", "/", "..", "deep/*/key", "**/keys/key", "/proc/cpuinfo"};
    for (size_t i = 0; i < sizeof entries / sizeof *entries; i++) {
        const ew_spawn_args *args =
            EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"), .policy = HIDING(entries[i]));
        ewt_fails(t, ew_spawn(world, args, NULL), EW_INVALID);
    }
}

EWT_GROUP(policy_hidden, EWT_TEST(a_hidden_path_is_unreadable_by_every_spelling),
          EWT_TEST(no_path_leads_out_again_from_a_hidden_one),
          EWT_TEST(which_finds_no_hidden_program),
          EWT_TEST(hiding_works_in_every_mode_and_on_a_terminal),
          EWT_TEST(a_call_cannot_uncover_what_its_world_hides),
          EWT_TEST(the_parents_of_a_hidden_path_stay_where_they_are),
          EWT_TEST(a_pattern_hides_names_at_any_depth_of_the_workspace),
          EWT_TEST(a_file_that_replaces_a_hidden_one_is_hidden_from_the_next_command),
          EWT_TEST(a_listing_and_a_watch_tell_nothing_of_a_hidden_file),
          EWT_TEST(a_watch_of_a_tree_tells_nothing_of_what_is_hidden),
          EWT_TEST(a_hidden_file_is_not_read_as_ignore_rules),
          EWT_TEST(a_confined_world_does_not_show_its_own_process),
          EWT_TEST(an_entry_that_would_hide_nothing_or_everything_is_refused));
