/* Finding and searching in a repository, with enough directories for a second thread. */
#include "replay.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* With no memory and no descriptor. Each file is the harness's, which as rules ignores "one". */
static void make_tree(const char *top)
{
    char file[512];
    char path[512];
    snprintf(file, sizeof file, "%s/file", top);
    for (const char *const *name = EWT_LIST(".git/", "a/", "a/.gitignore", "a/b/", "a/b/one",
                                            "a/b/f", "a/c/", "d/", "d/f");
         *name; name++) {
        int length = snprintf(path, sizeof path, "%s/%s", top, *name);
        if (access(path, F_OK) != 0)
            assert_int_equal(path[length - 1] == '/' ? mkdir(path, 0700) : link(file, path), 0);
    }
}

static void find(play *p)
{
    make_tree(p->t->dir);
    const ew_find_args *args = EW_ARGS(ew_find_args, .path = "a", .max_entries = 5,
                                       .globs = EWT_LIST("{f,one}"), .sort = EW_SORT_MTIME);
    const ew_found *found = ew_op_found(step(p, ew_fs_find(p->world, args, NULL)));
    if (!found)
        return;
    assert_int_equal(found->count, 1);
    assert_int_equal(found->problem_count, 0);
    assert_string_equal(found->entries[0]->path, "a/b/f");
}

static void search(play *p)
{
    make_tree(p->t->dir);
    const ew_search_args *args =
        EW_ARGS(ew_search_args, .pattern = "t\\w|[w-z]", .before = 1, .max_matches = 2,
                .paths = EWT_LIST("missing", "file", "."));
    const ew_matches *found = ew_op_matches(step(p, ew_fs_search(p->world, args, NULL)));
    if (!found)
        return;
    assert_true(found->truncated);
    assert_int_equal(found->problem_count, 1);
    assert_string_equal(found->matches[1]->path, "./a/b/f");
    assert_string_equal(found->matches[1]->before[0]->text, "one");
}

const scenario find_scenario = {.open = open_local, .act = find};
const scenario search_scenario = {.open = open_local, .act = search};
