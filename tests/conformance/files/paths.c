/* Paths, identity and stat. */
#include "calls.h"

#define RESOLVED(t, ...) PATH_OF(t, FS_RESOLVE(t, __VA_ARGS__))->path

static void a_relative_path_starts_from_the_calls_cwd_else_the_worlds(void **state)
{
    ewt *t = *state;
    t->world = ewt_open(t, NULL);
    const char *const cases[][2] = {{NULL, "a"}, {"sub", "sub/a"}, {ewt_path(t, "x"), "x/a"}};
    for (size_t i = 0; i < 3; i++) {
        const ew_path_args *args = EW_ARGS(ew_path_args, .path = "a", .cwd = cases[i][0]);
        assert_string_equal(PATH_OF(t, ew_fs_resolve(t->world, args, NULL))->path,
                            ewt_path(t, cases[i][1]));
    }
}

static void a_tilde_is_the_worlds_home(void **state)
{
    ewt *t = *state;
    const char *home = ewt_mkdir(t, "home");
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = EWT_LIST(ewt_format(t, "HOME=%s", home))));
    assert_string_equal(RESOLVED(t, .path = "~"), home);
    assert_string_equal(RESOLVED(t, .path = "~//a"), ewt_path(t, "home/a"));
    assert_string_equal(RESOLVED(t, .path = "~a"), ewt_path(t, "~a"));
    assert_string_equal(RESOLVED(t, .path = "./~/a"), ewt_path(t, "~/a"));
}

static void aliases_resolve_to_one_path(void **state)
{
    ewt *t = *state;
    const char *real = ewt_put(t, "real/f", "x");
    ewt_link(t, "relative", "real");
    ewt_link(t, "absolute", real);
    assert_string_equal(RESOLVED(t, .path = "relative/f"), real);
    assert_string_equal(RESOLVED(t, .path = "absolute"), real);
    assert_string_equal(RESOLVED(t, .path = ".//real/./../real/f"), real);
    assert_string_equal(RESOLVED(t, .path = "absolute", .no_follow = 1), ewt_path(t, "absolute"));
    assert_string_equal(RESOLVED(t, .path = "/.."), "/");
}

static void a_missing_file_resolves_through_its_nearest_ancestor(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "real");
    ewt_link(t, "link", "real");
    ewt_link(t, "dangling", "link/new");
    assert_string_equal(RESOLVED(t, .path = "link/no/such"), ewt_path(t, "real/no/such"));
    assert_string_equal(RESOLVED(t, .path = "dangling"), ewt_path(t, "real/new"));
    assert_string_equal(RESOLVED(t, .path = "no/../link/a"), ewt_path(t, "real/a"));
    ewt_put(t, "real/a", "found");
    assert_string_equal(ewt_get(t, "no/../link/a", NULL), "found");
}

static void dot_dot_after_a_link_is_physical(void **state)
{
    ewt *t = *state;
    const char *inner = ewt_put(t, "a/f", "inner");
    ewt_put(t, "f", "outer");
    ewt_mkdir(t, "a/b");
    ewt_link(t, "link", "a/b");
    assert_string_equal(RESOLVED(t, .path = "link/../f"), inner);
    assert_string_equal(ewt_get(t, "link/../f", NULL), "inner");
    ewt_fails(t, FS_RESOLVE(t, .path = "f/.."), EW_NOT_DIRECTORY);
}

static void paths_that_lead_nowhere_are_refused_with_the_cause(void **state)
{
    ewt *t = *state;
    ewt_link(t, "loop", "loop");
    assert_string_equal(ew_op_errno_name(ewt_fails(t, FS_STAT(t, .path = "loop"), EW_INVALID)),
                        "ELOOP");
    ASSERT_REFUSED(t, FS_STAT(t, .path = ""), EW_INVALID, "empty");
    ew_op *op = ewt_fails(t, FS_READ(t, .path = ewt_repeat(t, "a/", 5000)), EW_INVALID);
    assert_string_equal(ew_op_errno_name(op), "ENAMETOOLONG");
}

static void a_name_that_is_not_utf8_works_everywhere(void **state)
{
    ewt *t = *state;
    const char *name = "d\xff/-a %41+#?\n\xfc";
    ewt_put(t, name, "one");
    ewt_ok(t, FS_EDIT(t, .path = name, .old_text = "one", .new_text = "two"));
    assert_string_equal(ewt_names(t, "d\xff"), "-a %41+#?\n\xfc ");
    const ew_path *path = PATH_OF(t, FS_RESOLVE(t, .path = name));
    ewt_assert_contains(path->uri, "/d%FF/-a%20%2541%2B%23%3F%0A%FC");
    char back[4096];
    assert_int_equal(ew_uri_to_path(path->uri, back, sizeof back), strlen(path->path));
    assert_string_equal(back, path->path);
    assert_string_equal(ewt_sh(t, "cat '%s'", path->path), "two");
}

static void stat_follows_a_link_and_lstat_does_not(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "f", "12345");
    ewt_link(t, "link", "f");
    ewt_sh(t, "chmod 640 f && touch -d @1500000000.25 f");
    const ew_stat *file = STAT_OF(t, FS_STAT(t, .path = "link"));
    assert_int_equal(file->type, EW_FILE_REGULAR);
    assert_string_equal(file->path, path);
    assert_int_equal(file->bytes, 5);
    assert_int_equal(file->mode, 0640);
    assert_int_equal(file->mtime_ns, 1500000000250000000);
    assert_string_equal(file->version, ewt_lstat(t, "f")->version);
    assert_int_equal(ewt_lstat(t, "link")->type, EW_FILE_SYMLINK);
    assert_int_equal(ewt_lstat(t, ".")->type, EW_FILE_DIRECTORY);
    assert_int_equal(ewt_lstat(t, "/dev/null")->type, EW_FILE_DEVICE);
}

static void absence_is_a_result(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "");
    ewt_link(t, "dangling", "none");
    for (const char *const *name = EWT_LIST("none", "no/ne", "f/x", "f/", "dangling"); *name;
         name++) {
        const ew_stat *status = STAT_OF(t, FS_STAT(t, .path = *name));
        assert_int_equal(status->type, EW_FILE_ABSENT);
        assert_null(status->version);
        assert_true(ew_path_contains(t->dir, status->path));
    }
}

EWT_GROUP(files_paths, EWT_TEST(a_relative_path_starts_from_the_calls_cwd_else_the_worlds),
          EWT_TEST(a_tilde_is_the_worlds_home), EWT_TEST(aliases_resolve_to_one_path),
          EWT_TEST(a_missing_file_resolves_through_its_nearest_ancestor),
          EWT_TEST(dot_dot_after_a_link_is_physical),
          EWT_TEST(paths_that_lead_nowhere_are_refused_with_the_cause),
          EWT_TEST(a_name_that_is_not_utf8_works_everywhere),
          EWT_TEST(stat_follows_a_link_and_lstat_does_not), EWT_TEST(absence_is_a_result));
