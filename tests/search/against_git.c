/* Random trees and ignore rules: find lists what git calls untracked and not ignored. */
#include "calls.h"
#include "random.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#define PICK(seed, list) (list)[random_below(seed, sizeof(list) / sizeof *(list))]

static const char *const names[] = {"a",   "b",  "ab", "a.log", "keep.log", "b.c", ".h",
                                    "a b", "#a", "!b", "[a]",   "a ",       "A",   "\xc3\xa9"};
static const char *const parts[] = {
    "a",     "b",   "ab",   "*",  "*",    "**",   "*.log",  "keep.log",    "*.*",
    "a*",    "*b",  "?",    "??", "[ab]", "[!a]", "[a-c]*", "\\#a",        "\\!b",
    "\\[a]", "a b", "a\\ ", "a ", ".h",   "*.c",  "[",      "[[:upper:]]", "#a"};

static void write_rules(const char *path, uint64_t *seed)
{
    FILE *file = fopen(path, "we");
    const char *ending = random_below(seed, 4) ? "\n" : "\r\n";
    fputs(random_below(seed, 8) ? "" : "\xef\xbb\xbf", file);
    for (size_t lines = 1 + random_below(seed, 4); lines; lines--) {
        fputs(random_below(seed, 3) ? "" : "!", file);
        fputs(random_below(seed, 5) ? "" : "/", file);
        for (size_t more = random_below(seed, 2) ? 0 : random_below(seed, 3); more; more--)
            fprintf(file, "%s/", PICK(seed, parts));
        fputs(PICK(seed, parts), file);
        fputs(random_below(seed, 5) ? "" : "/", file);
        fputs(lines > 1 || random_below(seed, 4) ? ending : "", file);
    }
    fclose(file);
}

static void make_tree(ewt *t, const char *path, size_t depth, uint64_t *seed)
{
    if (mkdir(path, 0700) != 0)
        return;
    if (random_below(seed, 3))
        write_rules(ewt_format(t, "%s/.gitignore", path), seed);
    for (size_t count = 3 + random_below(seed, 5); count; count--) {
        const char *child = ewt_format(t, "%s/%s", path, PICK(seed, names));
        if (depth && !random_below(seed, 3))
            make_tree(t, child, depth - 1, seed);
        else
            mknod(child, S_IFREG | 0600, 0);
    }
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Returns how many files there were. */
static size_t compare(ewt *t, ew_world *world, const char *start, uint32_t page_size)
{
    const char *rest = ewt_sh(t,
                              "export HOME=\"$PWD\" GIT_CONFIG_NOSYSTEM=1; unset XDG_CONFIG_HOME;"
                              "cd %s; git ls-files -z --others --exclude-standard | tr '\\0' '\\n'",
                              start);
    const char **paths = ewt_alloc(t, 10000 * sizeof *paths);
    size_t count = 0;
    ew_find_args args = {sizeof args, page_size, .cwd = start, .hidden = 1};
    do {
        const ew_found *found = ew_op_found(ewt_ok(t, ew_fs_find(world, &args, NULL)));
        for (size_t i = 0; i < found->count; i++)
            paths[count++] = found->entries[i]->path;
        args.cursor = found->cursor;
    } while (args.cursor);
    qsort(paths, count, sizeof *paths, by_bytes);
    for (size_t i = 0; i < count; rest += strlen(paths[i++]) + 1) {
        if (strncmp(rest, paths[i], strlen(paths[i])) != 0 || rest[strlen(paths[i])] != '\n')
            fail_msg("EW_TEST_SEED=%" PRIu64 ", %s: we have %s where git has %.80s", random_seed(),
                     start, paths[i], rest);
    }
    assert_string_equal(rest, "");
    return count;
}

static ew_world *open_at_home(ewt *t)
{
    const char *home = ewt_format(t, "HOME=%s", t->dir);
    return ewt_open(t, EW_ARGS(ew_local_args, .env = EWT_LIST(home, "GIT_CONFIG_NOSYSTEM=1")));
}

static void random_rules_leave_what_they_leave_in_git(void **state)
{
    ewt *t = *state;
    uint64_t seed = random_seed();
    ew_world *world = open_at_home(t);
    size_t total = 0;
    ewt_sh(t, "mkdir -p .config/git; git init -q --template= r; mkdir r/.git/info");
    for (size_t i = 0; i < 100; i++)
        make_tree(t, ewt_format(t, "%s/r/%zu", t->dir, i), 3, &seed);
    for (size_t round = 0; round < 12; round++) {
        write_rules(ewt_path(t, ".config/git/ignore"), &seed);
        write_rules(ewt_path(t, "r/.git/info/exclude"), &seed);
        write_rules(ewt_path(t, "r/.gitignore"), &seed);
        total += compare(t, world, "r", 20 + (uint32_t)random_below(&seed, 1000));
    }
    assert_true(total > 1000);
}

static void the_rules_that_other_tools_got_wrong_agree_with_git(void **state)
{
    ewt *t = *state;
    ew_world *world = open_at_home(t);
    ewt_sh(t, "git init -q --template= r; mkdir -p r/d/e; cd r; touch a a.c d/b d/b.c d/e/c.c");
    ewt_put(t, "r/.gitignore", "*\n!*.*\n!*/\n");
    assert_int_equal(compare(t, world, "r", 0), 4);
    assert_int_equal(compare(t, world, "r/d", 0), 2);
    ewt_put(t, "r/.gitignore", "*.log\n");
    ewt_put(t, "r/d/.gitignore", "!keep.log\n");
    ewt_sh(t, "cd r; touch keep.log d/keep.log d/other.log d/e/keep.log");
    assert_int_equal(compare(t, world, "r", 0), 9);
}

static void a_real_worktree_and_a_configured_global_file_agree_with_git(void **state)
{
    ewt *t = *state;
    ew_world *world = open_at_home(t);
    ewt_sh(t, "export HOME=\"$PWD\"; unset XDG_CONFIG_HOME; echo global > 'my rules';"
              "git config --global core.excludesFile '~/my rules'; git init -q r; cd r;"
              "git -c user.name=x -c user.email=x@example.com commit -q --allow-empty -m x;"
              "git worktree add -q ../w; echo shared >> .git/info/exclude;"
              "cd ../w; mkdir d; touch d/global d/shared d/kept");
    assert_int_equal(compare(t, world, "w", 0), 1);
    assert_int_equal(compare(t, world, "w/d", 0), 1);
}

EWT_MAIN(EWT_TEST(random_rules_leave_what_they_leave_in_git),
         EWT_TEST(the_rules_that_other_tools_got_wrong_agree_with_git),
         EWT_TEST(a_real_worktree_and_a_configured_global_file_agree_with_git))
