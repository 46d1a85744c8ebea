/* The walker alone, on real trees. */
#include "harness.h"

#include "machine/walk/walk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void start(ewt *t, ewi_walk *walk, const char *top, ewi_walk_args args)
{
    args.path = top ? ewt_path(t, top) : t->dir;
    args.dir = open(args.path, O_PATH | O_CLOEXEC);
    ewi_walk_open(walk, &args);
    close(args.dir);
}

/* The rest of a walk: each entry, and with `steps` also where directories are entered and left. */
static const char *rest_of(ewt *t, ewi_walk *walk, bool steps)
{
    const char *told = "";
    for (const ewi_walk_entry *entry; (entry = ewi_walk_next(walk));) {
        if (entry->step == EWI_WALK_ENTRY)
            told = ewt_format(t, "%s%s ", told, entry->relative);
        else if (entry->step == EWI_WALK_PROBLEM)
            told = ewt_format(t, "%s%s:%d ", told, entry->relative, entry->error);
        else if (steps)
            told = ewt_format(t, "%s%s ", told, entry->step == EWI_WALK_ENTERED ? "(" : ")");
    }
    assert_int_equal(ewi_walk_close(walk), 0);
    return told;
}

static const char *walked(ewt *t, const char *top, ewi_walk_args args)
{
    ewi_walk walk;
    start(t, &walk, top, args);
    return rest_of(t, &walk, false);
}

/* Ignore rules count, for a user whose home is "home". */
static ewi_walk_args ignoring(ewt *t)
{
    static const char *const env[] = {"GIT_CONFIG_NOSYSTEM=1", NULL};
    ewi_local *local = ewt_alloc(t, sizeof *local);
    local->env = env;
    local->info.home = ewt_path(t, "home");
    return (ewi_walk_args){.filter = {.skip_dotfiles = true, .ignore_as = local}};
}

static void entries_come_in_order_each_before_what_is_beneath_it(void **state)
{
    ewt *t = *state;
    ewi_walk walk;
    ewt_sh(t,
           "mkdir -p a/b e; touch a.c a/b/f a/z B \"$(printf 'caf\\351')\"; mkfifo p; ln -s a l");
    start(t, &walk, NULL, (ewi_walk_args){0});
    assert_string_equal(rest_of(t, &walk, true),
                        "( B a ( a/b ( a/b/f ) a/z ) a.c caf\xe9 e ( ) l p ) ");
    assert_string_equal(walked(t, "a", (ewi_walk_args){.max_depth = 1}), "b z ");
    assert_string_equal(walked(t, NULL, (ewi_walk_args){.from = "a/b/g"}),
                        "a/z a.c caf\xe9 e l p ");
    assert_string_equal(walked(t, "a", (ewi_walk_args){.from = "b"}), "b b/f z ");
}

static void a_followed_link_that_loops_is_a_problem(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p a o; touch o/f; ln -s ../o a/out; ln -s . a/self; ln -s gone a/void");
    assert_string_equal(walked(t, "a", (ewi_walk_args){.follow = true}),
                        ewt_format(t, "out out/f self self:%d void ", ELOOP));
}

static void what_vanishes_or_becomes_a_link_is_not_entered(void **state)
{
    ewt *t = *state;
    ewi_walk walk;
    ewt_sh(t, "mkdir -p top/a top/b top/c top/d out; touch out/secret top/c/x top/d/f");
    start(t, &walk, "top", (ewi_walk_args){0});
    assert_int_equal(ewi_walk_next(&walk)->step, EWI_WALK_ENTERED);
    ewt_sh(t, "rmdir top/a top/b; ln -s ../out top/b");
    assert_string_equal(ewi_walk_next(&walk)->name, "a");
    assert_string_equal(ewi_walk_next(&walk)->name, "b");
    assert_string_equal(ewi_walk_next(&walk)->name, "c");
    ewi_walk_skip(&walk);
    assert_string_equal(rest_of(t, &walk, false), "d d/f ");
}

static void the_way_back_from_a_moved_directory_stays_in_the_tree(void **state)
{
    ewt *t = *state;
    ewi_walk walk;
    ewt_sh(t, "mkdir -p top/a/b/c/d/e/f/g/h/i/j top/a/z out/z; touch top/a/z/mine out/z/other");
    start(t, &walk, "top", (ewi_walk_args){0});
    while (strcmp(ewi_walk_next(&walk)->name, "j") != 0)
        continue;
    ewt_sh(t, "mv top/a/b out");
    assert_string_equal(rest_of(t, &walk, false), "a/z a/z/mine ");
}

static void a_very_deep_tree_takes_few_descriptors(void **state)
{
    ewt *t = *state;
    const size_t depth = 20000;
    int dir = open(t->dir, O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < depth; i++) {
        assert_int_equal(mkdirat(dir, "d", 0700), 0);
        int next = openat(dir, "d", O_PATH | O_CLOEXEC);
        close(dir);
        dir = next;
    }
    close(dir);
    size_t descriptors = ewt_descriptors();
    size_t removed = 0;
    ewi_walk walk;
    start(t, &walk, NULL, (ewi_walk_args){0});
    for (const ewi_walk_entry *entry; (entry = ewi_walk_next(&walk));) {
        if (entry->depth == depth) {
            assert_in_range(ewt_descriptors(), descriptors, descriptors + 8);
            assert_int_equal(strlen(entry->relative), 2 * depth - 1);
        }
        if (entry->step == EWI_WALK_LEFT && entry->depth)
            removed += unlinkat(entry->dir, entry->name, AT_REMOVEDIR) == 0;
    }
    assert_int_equal(ewi_walk_close(&walk), 0);
    assert_int_equal(removed, depth);
}

static void rules_come_from_every_level_up_to_the_repository(void **state)
{
    ewt *t = *state;
    ewt_put(t, ".gitignore", "outer\n");
    ewt_put(t, "home/.config/git/ignore", "global\nwanted\n");
    ewt_put(t, "r/.git/info/exclude", "excluded\n");
    ewt_put(t, "r/.gitignore", "*.log\n/s/anchored\n!wanted\n");
    ewt_put(t, "r/.ignore", "dotted\n");
    ewt_put(t, "r/s/.gitignore", "!keep.log\n!dotted\n");
    ewt_sh(t, "cd r/s; touch outer global wanted excluded a.log keep.log anchored dotted");
    assert_string_equal(walked(t, "r/s", ignoring(t)), "keep.log outer wanted ");
    ewt_put(t, "home/.gitconfig", "[include]\npath = more\n");
    ewt_put(t, "home/more", "[Core]\n\texcludesfile = ~/mine\n");
    ewt_put(t, "home/mine", "outer\n");
    assert_string_equal(walked(t, "r", ignoring(t)), "s s/global s/keep.log s/wanted ");
}

static void a_nested_repository_or_worktree_has_its_own_rules(void **state)
{
    ewt *t = *state;
    ewt_put(t, "r/.gitignore", "*.o\n");
    ewt_put(t, "r/.git/info/exclude", "common\n");
    ewt_put(t, "r/.git/worktrees/w/commondir", "../..\n");
    ewt_put(t, "r/w/.git", "gitdir: ../.git/worktrees/w\n");
    ewt_sh(t, "mkdir -p r/n/.git; cd r; touch a.o n/a.o n/common w/a.o w/common");
    assert_string_equal(walked(t, "r", ignoring(t)), "n n/a.o n/common w w/a.o ");
}

static void outside_a_repository_only_rules_from_the_top_down_count(void **state)
{
    ewt *t = *state;
    ewt_put(t, ".gitignore", "a\n");
    ewt_put(t, "top/.gitignore", "b\n");
    ewt_sh(t, "cd top; mkdir d; touch a b d/b; mkfifo d/.gitignore");
    assert_string_equal(walked(t, "top", ignoring(t)), "a d ");
}

static void an_ignored_top_is_walked(void **state)
{
    ewt *t = *state;
    ewt_put(t, ".gitignore", "*.log\nout/**\n");
    ewt_sh(t, "mkdir -p .git out/d; touch out/d/f out/d/a.log");
    assert_string_equal(walked(t, "out/d", ignoring(t)), "f ");
}

static void rules_that_cannot_be_read_are_a_problem(void **state)
{
    ewt *t = *state;
    ewt_put_bytes(t, "d/.gitignore", "\xff\xfe*\0\n\0", 6);
    assert_string_equal(walked(t, NULL, ignoring(t)), ewt_format(t, "d d/.gitignore:%d ", EILSEQ));
}

static bool conceals_secrets(const void *policy, const char *path, bool through_link)
{
    (void)policy;
    (void)through_link;
    return strstr(path, "/secret") != NULL;
}

static void what_is_concealed_is_neither_entered_nor_reported(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p a/secret; touch a/secret/key a/f secret");
    assert_string_equal(walked(t, NULL, (ewi_walk_args){.filter.conceals = conceals_secrets}),
                        "a a/f ");
}

EWT_MAIN(EWT_TEST(entries_come_in_order_each_before_what_is_beneath_it),
         EWT_TEST(a_followed_link_that_loops_is_a_problem),
         EWT_TEST(what_vanishes_or_becomes_a_link_is_not_entered),
         EWT_TEST(the_way_back_from_a_moved_directory_stays_in_the_tree),
         EWT_TEST(a_very_deep_tree_takes_few_descriptors),
         EWT_TEST(rules_come_from_every_level_up_to_the_repository),
         EWT_TEST(a_nested_repository_or_worktree_has_its_own_rules),
         EWT_TEST(outside_a_repository_only_rules_from_the_top_down_count),
         EWT_TEST(an_ignored_top_is_walked), EWT_TEST(rules_that_cannot_be_read_are_a_problem),
         EWT_TEST(what_is_concealed_is_neither_entered_nor_reported))
