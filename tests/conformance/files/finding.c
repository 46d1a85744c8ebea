/* ew_fs_find. */
#include "calls.h"

#define FS_FIND(t, ...) FS_CALL(t, ew_fs_find, ew_find_args, __VA_ARGS__)
#define FOUND(t, ...) paths_of(t, (ew_find_args){__VA_ARGS__})

/* The paths of every page, each followed by a space. */
static const char *paths_of(ewt *t, ew_find_args args)
{
    const char *paths = "";
    args.size = sizeof args;
    args.cwd = t->dir;
    do {
        const ew_found *found = ew_op_found(ewt_ok(t, ew_fs_find(t->world, &args, NULL)));
        assert_int_equal(found->problem_count, 0);
        assert_int_equal(found->truncated, found->cursor != NULL);
        assert_true(found->count || !args.cursor);
        assert_true(!args.max_entries || found->count <= args.max_entries);
        for (size_t i = 0; i < found->count; i++)
            paths = ewt_format(t, "%s%s ", paths, found->entries[i]->path);
        args.cursor = found->cursor;
    } while (args.cursor);
    return paths;
}

static void files_come_in_path_order_and_start_with_the_path_as_given(void **state)
{
    ewt *t = *state;
    ewt_sh(t,
           "mkdir -p a/b e; touch a.c a/b/f a/z B \"$(printf 'caf\\351')\"; mkfifo p; ln -s a l");
    assert_string_equal(FOUND(t, 0), "B a/b/f a/z a.c caf\xe9 ");
    assert_string_equal(FOUND(t, .path = "./a/"), "./a/b/f ./a/z ");
    assert_string_equal(FOUND(t, .path = "l", .max_depth = 1), "l/z ");
    assert_string_equal(FOUND(t, .path = "a.c"), "a.c ");
    assert_string_equal(FOUND(t, .type = EW_FIND_DIRECTORY), "a a/b e ");
    assert_string_equal(FOUND(t, .type = EW_FIND_SYMLINK), "l ");
    ASSERT_REFUSED(t, FS_FIND(t, .path = "missing"), EW_NOT_FOUND, "missing");
}

static void pages_join_up_in_either_order(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p a/b; touch -d 2001-01-01 a/b/f a.c; touch -d 2003-01-01 a/z;"
              "touch -d 1960-01-01 \"$(printf 'a/\\377')\"; touch -d 2002-01-01 z");
    for (uint32_t size = 1; size <= 3; size += 2) {
        assert_string_equal(FOUND(t, .type = EW_FIND_ANY, .max_entries = size),
                            "a a/b a/b/f a/z a/\xff a.c z ");
        assert_string_equal(FOUND(t, .sort = EW_SORT_MTIME, .max_entries = size),
                            "a/z z a/b/f a.c a/\xff ");
    }
    assert_string_equal(FOUND(t, .path = "a", .max_bytes = 1), "a/b/f a/z a/\xff ");
    ASSERT_REFUSED(t, FS_FIND(t, .cursor = "a/b"), EW_INVALID, "cursor");
}

static void an_entry_has_its_size_and_time(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "printf abc > f; touch -d @1700000000.5 f");
    const ew_found_entry *entry = ew_op_found(ewt_ok(t, FS_FIND(t, .path = "f")))->entries[0];
    assert_int_equal(entry->type, EW_FILE_REGULAR);
    assert_int_equal(entry->bytes, 3);
    assert_int_equal(entry->mtime_ns, 1700000000500000000);
}

static void ignored_and_hidden_files_come_only_when_asked_for(void **state)
{
    ewt *t = *state;
    ewt_put(t, ".gitignore", "\xef\xbb\xbf*.log\r\nout/\r\n");
    ewt_put(t, "s/.gitignore", "!keep.log\n");
    ewt_sh(t, "mkdir .git out; touch .git/HEAD out/f s/a.log s/keep.log");
    assert_string_equal(FOUND(t, 0), "s/keep.log ");
    assert_string_equal(FOUND(t, .path = "s"), "s/keep.log ");
    assert_string_equal(FOUND(t, .path = "out"), "out/f ");
    assert_string_equal(FOUND(t, .globs = EWT_LIST("*.log")), "s/keep.log ");
    assert_string_equal(FOUND(t, .hidden = 1, .no_ignore = 1),
                        ".gitignore out/f s/.gitignore s/a.log s/keep.log ");
}

static void globs_narrow_and_the_last_that_matches_decides(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p src/x lib; touch a.c src/b.h src/x/c.c src/x/d.md lib/e.c");
    assert_string_equal(FOUND(t, .globs = EWT_LIST("*.{c,h}", "!lib")), "a.c src/b.h src/x/c.c ");
    assert_string_equal(FOUND(t, .globs = EWT_LIST("src/**/*.[ch]")), "src/b.h src/x/c.c ");
    assert_string_equal(FOUND(t, .globs = EWT_LIST("!*.c", "./*.c")), "a.c ");
    assert_string_equal(FOUND(t, .path = "src", .globs = EWT_LIST("x/*.c", "src/*.h")),
                        "src/b.h src/x/c.c ");
    assert_string_equal(FOUND(t, .type = EW_FIND_DIRECTORY, .globs = EWT_LIST("x")), "src/x ");
    ASSERT_REFUSED(t, FS_FIND(t, .globs = EWT_LIST("*.{c")), EW_INVALID, "at offset 2: { is never");
}

static void a_followed_link_that_loops_is_a_problem(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir a o; touch o/f; ln -s ../o a/out; ln -s . a/self");
    const ew_found *found = ew_op_found(ewt_ok(t, FS_FIND(t, .path = "a", .follow = 1)));
    assert_int_equal(found->count, 1);
    assert_string_equal(found->entries[0]->path, "a/out/f");
    assert_int_equal(found->problem_count, 1);
    assert_string_equal(found->problems[0]->path, "a/self");
    ewt_assert_contains(found->problems[0]->message, "circle");
}

EWT_GROUP(files_finding, EWT_TEST(files_come_in_path_order_and_start_with_the_path_as_given),
          EWT_TEST(pages_join_up_in_either_order), EWT_TEST(an_entry_has_its_size_and_time),
          EWT_TEST(ignored_and_hidden_files_come_only_when_asked_for),
          EWT_TEST(globs_narrow_and_the_last_that_matches_decides),
          EWT_TEST(a_followed_link_that_loops_is_a_problem));
