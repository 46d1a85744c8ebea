/* watch, on a tree. */
#include "calls.h"

#include <stdlib.h>

#define WATCH_TREE(t, ...)                                                                         \
    (ewt_need(t, "watch"),                                                                         \
     (ew_watch *)ewt_own(t,                                                                        \
                         ew_op_take_watch(ewt_ok(t, FS_WATCH(t, .recursive = 1, __VA_ARGS__)))))

static int by_path(const void *a, const void *b)
{
    return strcmp(*(char *const *)a + 1, *(char *const *)b + 1);
}

/* In path order: "+created ~changed -removed ", with a slash after a directory; or "rescan". */
static const char *summary(ewt *t, ew_op *op)
{
    static const char signs[] = {
        [EW_WATCH_CHANGED] = '~', [EW_WATCH_CREATED] = '+', [EW_WATCH_REMOVED] = '-'};
    const ew_watch_events *events = ew_op_watch_events(ewt_ok(t, op));
    char **words = ewt_alloc(t, (events->count + 1) * sizeof *words);
    for (size_t i = 0; i < events->count; i++) {
        const ew_watch_change *change = events->changes[i];
        assert_string_equal(change->path, events->paths[i]);
        assert_true(ew_path_contains(t->dir, change->path));
        const char *name = change->path + strlen(t->dir);
        words[i] = ewt_format(t, "%c%s%s", signs[change->kind], name + (*name == '/'),
                              change->directory ? "/" : "");
    }
    qsort(words, events->count, sizeof *words, by_path);
    const char *text = events->rescan ? "rescan" : "";
    for (size_t i = 0; i < events->count; i++)
        text = ewt_format(t, "%s%s ", text, words[i]);
    return text;
}

#define ASSERT_CHANGES(t, watch, command, wanted)                                                  \
    do {                                                                                           \
        ewt_sh(t, "%s", command);                                                                  \
        assert_string_equal(summary(t, ew_watch_poll(watch, NULL)), wanted);                       \
    } while (0)

static void a_poll_says_which_files_a_command_created_changed_and_removed(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p d/e; for f in kept d/edited d/e/gone d/e/saved .env; do echo >$f; done");
    ew_watch *watch = WATCH_TREE(t, .path = ".");
    ASSERT_CHANGES(t, watch, "cat kept; ls -R", "");
    ASSERT_CHANGES(t, watch, "echo >>d/edited; echo >>.env; rm d/e/gone; echo >d/new; echo >>d/new",
                   "~.env -d/e/gone ~d/edited +d/new ");
    ASSERT_CHANGES(t, watch, "echo >d/e/tmp; mv d/e/tmp d/e/saved; echo >brief; rm brief",
                   "~d/e/saved ");
    ASSERT_CHANGES(t, watch, "rm kept; mkdir kept; chmod 600 d/new", "~d/new ~kept/ ");
    ewt_put(t, "d/edited", "by the world");
    ewt_put(t, "d/written", "by the world");
    ASSERT_CHANGES(t, watch, "true", "~d/edited +d/written ");
}

static void what_is_made_in_a_new_directory_is_reported(void **state)
{
    ewt *t = *state;
    ew_watch *watch = WATCH_TREE(t, .path = ".");
    ASSERT_CHANGES(t, watch, "mkdir -p a/b; touch a/b/f", "+a/ +a/b/ +a/b/f ");
    ASSERT_CHANGES(t, watch, "echo >>a/b/f", "~a/b/f ");
    ASSERT_CHANGES(t, watch, "rm -r a; mkdir -p a/b; touch a/b/g", "~a/ ~a/b/ -a/b/f +a/b/g ");
    ASSERT_CHANGES(t, watch, "ln -s a link", "+link ");
    ASSERT_CHANGES(t, watch, "touch link/h", "+a/h ");
}

static void a_moved_directory_is_reported_with_its_files_and_is_silent_once_outside(void **state)
{
    ewt *t = *state;
    ewt_put(t, "in/a/sub/f", "");
    ew_watch *watch = WATCH_TREE(t, .path = "in");
    ASSERT_CHANGES(t, watch, "mv in/a in/b",
                   "-in/a/ -in/a/sub/ -in/a/sub/f +in/b/ +in/b/sub/ +in/b/sub/f ");
    ASSERT_CHANGES(t, watch, "echo >>in/b/sub/f", "~in/b/sub/f ");
    ASSERT_CHANGES(t, watch, "mv in/b out", "-in/b/ -in/b/sub/ -in/b/sub/f ");
    ASSERT_CHANGES(t, watch, "echo >>out/sub/f; touch out/g", "");
    ASSERT_CHANGES(t, watch, "mv out/sub in", "+in/sub/ +in/sub/f ");
}

static void ignored_paths_and_git_are_left_out_unless_asked_for(void **state)
{
    ewt *t = *state;
    ewt_put(t, ".gitignore", "node_modules/\n*.o\n");
    ewt_sh(t, "mkdir .git node_modules");
    ew_watch *watch = WATCH_TREE(t, .path = ".");
    ew_watch *all = WATCH_TREE(t, .path = ".", .no_ignore = 1);
    ASSERT_CHANGES(t, watch, "touch .git/index node_modules/m a.o a.c", "+a.c ");
    ASSERT_CHANGES(t, all, "true", "+a.c +a.o +node_modules/m ");
    ASSERT_CHANGES(t, watch,
                   "mkdir -p d/node_modules; echo '!keep.o' >d/.gitignore; touch d/keep.o d/x.o",
                   "+d/ +d/.gitignore +d/keep.o ");
    ewt_fails(t, FS_WATCH(t, .path = ".", .no_ignore = 1), EW_INVALID);
}

static void new_rules_apply_at_once_and_what_they_uncover_is_a_rescan(void **state)
{
    ewt *t = *state;
    ewt_put(t, "build/old", "");
    ew_watch *watch = WATCH_TREE(t, .path = ".");
    ASSERT_CHANGES(t, watch, "touch build/new f; echo build >.gitignore", "+.gitignore +f ");
    ASSERT_CHANGES(t, watch, "touch build/newer", "");
    ASSERT_CHANGES(t, watch, "echo '*.log' >>.gitignore", "~.gitignore ");
    ASSERT_CHANGES(t, watch, "rm .gitignore", "rescan");
    ASSERT_CHANGES(t, watch, "rm build/newer", "-build/newer ");
}

static void too_many_changes_are_a_rescan_and_the_watch_goes_on(void **state)
{
    ewt *t = *state;
    ew_watch *watch = WATCH_TREE(t, .path = ".", .max_queued = 3);
    ASSERT_CHANGES(t, watch, "mkdir d; touch d/1 d/2", "+d/ +d/1 +d/2 ");
    ASSERT_CHANGES(t, watch, "mkdir e; touch e/1 e/2 e/3", "rescan");
    ASSERT_CHANGES(t, watch, "rm e/3", "-e/3 ");
}

static void the_top_may_be_absent_replaced_a_file_or_a_link(void **state)
{
    ewt *t = *state;
    ew_watch *watch = WATCH_TREE(t, .path = "up/top");
    ASSERT_CHANGES(t, watch, "mkdir -p up/top; touch up/top/f", "+up/top/ +up/top/f ");
    ASSERT_CHANGES(t, watch, "mv up away", "-up/top/ -up/top/f ");
    ASSERT_CHANGES(t, watch, "mkdir up; echo >up/top", "+up/top ");
    ASSERT_CHANGES(t, watch, "echo >>up/top", "~up/top ");
    ASSERT_CHANGES(t, watch, "ln -sf ../away/top up/top", "rescan");
    ASSERT_CHANGES(t, watch, "rm away/top/f", "-away/top/f ");
}

static void next_waits_for_a_change_and_a_cancelled_call_loses_nothing(void **state)
{
    ewt *t = *state;
    ewt_put(t, ".gitignore", "*.o\n");
    ewt_mkdir(t, "d");
    ew_watch *watch = WATCH_TREE(t, .path = ".");
    ew_op *waiting = ewt_keep(t, ew_watch_next(watch, NULL));
    ewt_sh(t, "touch d/a.o");
    ewt_put(t, "d/f", "");
    assert_string_equal(summary(t, waiting), "+d/f ");
    ewt_sh(t, "mkdir -p x/y; touch x/y/f");
    ew_op *cancelled = ewt_keep(t, ew_watch_poll(watch, NULL));
    ew_op_cancel(cancelled);
    ew_op *answered = ewt_wait(t, cancelled) == EW_OK ? cancelled : ew_watch_poll(watch, NULL);
    assert_string_equal(summary(t, answered), "+x/ +x/y/ +x/y/f ");
}

EWT_GROUP(files_tree_watching,
          EWT_TEST(a_poll_says_which_files_a_command_created_changed_and_removed),
          EWT_TEST(what_is_made_in_a_new_directory_is_reported),
          EWT_TEST(a_moved_directory_is_reported_with_its_files_and_is_silent_once_outside),
          EWT_TEST(ignored_paths_and_git_are_left_out_unless_asked_for),
          EWT_TEST(new_rules_apply_at_once_and_what_they_uncover_is_a_rescan),
          EWT_TEST(too_many_changes_are_a_rescan_and_the_watch_goes_on),
          EWT_TEST(the_top_may_be_absent_replaced_a_file_or_a_link),
          EWT_TEST(next_waits_for_a_change_and_a_cancelled_call_loses_nothing));
