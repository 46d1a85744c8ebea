/* watch. */
#include "calls.h"

#define WATCH(t, ...)                                                                              \
    ((ew_watch *)ewt_own(t, ew_op_take_watch(ewt_ok(t, FS_WATCH(t, __VA_ARGS__)))))

static const ew_watch_events *next(ewt *t, ew_watch *watch)
{
    return ew_op_watch_events(ewt_ok(t, ew_watch_next(watch, NULL)));
}

static size_t mentions(ewt *t, const ew_watch_events *events, const char *name)
{
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++)
        count += strcmp(events->paths[i], ewt_path(t, name)) == 0;
    return count;
}

/* Returns once every change so far has reached the world's watches, which hear in order. */
static void catch_up(ewt *t)
{
    ew_watch *probe = WATCH(t, .path = "probe");
    ewt_put(t, "probe", "");
    assert_true(mentions(t, next(t, probe), "probe"));
    ewt_drop(t, probe);
}

/* Takes all that the watch has to say about a command, so that none of it is left for the next. */
static const ew_watch_events *after(ewt *t, ew_watch *watch, const char *command)
{
    ewt_sh(t, "%s", command);
    catch_up(t);
    return next(t, watch);
}

static void a_file_is_watched_across_creation_replacement_and_removal(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ew_watch *watch = WATCH(t, .path = "d/e/f");
    for (const char *const *command = EWT_LIST(
             "mkdir -p d/e && echo 1 >d/e/f", "echo 2 >>d/e/f",
             "echo 3 >d/e/new && mv d/e/new d/e/f", "echo 4 >>d/e/f", "chmod 600 d/e/f", "rm -r d",
             "mkdir -p x/e && echo 5 >x/e/f && mv x d", "echo 6 >>d/e/f", "mv d away");
         *command; command++) {
        const ew_watch_events *events = after(t, watch, *command);
        assert_int_equal(events->count, 1);
        assert_int_equal(mentions(t, events, "d/e/f"), 1);
    }
}

static void a_directory_reports_each_changed_child_once_and_no_temporary_file(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ewt_put(t, "d/old", "");
    ewt_put(t, "d/#1", "");
    ewt_put(t, "d/sub/deep", "");
    ew_watch *watch = WATCH(t, .path = "d");
    ewt_put(t, "d/old", "replaced");
    const ew_watch_events *events =
        after(t, watch, "for i in 1 2 3; do echo >>d/a; echo >>d/#1; done; echo >d/sub/deep");
    assert_false(events->rescan);
    assert_int_equal(events->count, 3);
    assert_true(mentions(t, events, "d/old") && mentions(t, events, "d/a") &&
                mentions(t, events, "d/#1"));
}

static void a_directory_is_watched_again_once_it_is_recreated(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ewt_mkdir(t, "d");
    ew_watch *watch = WATCH(t, .path = "d");
    assert_true(after(t, watch, "rmdir d && mkdir d && echo >d/early")->rescan);
    assert_true(mentions(t, after(t, watch, "echo >d/late"), "d/late"));
}

static void a_full_queue_gives_way_to_a_rescan(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ewt_mkdir(t, "d");
    ew_watch *watch = WATCH(t, .path = "d", .max_queued = 3);
    const ew_watch_events *events = after(t, watch, "touch d/1 d/2 d/3");
    assert_int_equal(events->count, 3);
    assert_false(events->rescan);
    assert_true(after(t, watch, "touch d/1 d/2 d/3 d/4")->rescan);
    assert_false(after(t, watch, "touch d/5")->rescan);
}

static void a_cancelled_next_loses_nothing_and_a_close_ends_one(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ew_watch *watch = WATCH(t, .path = "f");
    ew_op *waiting = ew_watch_next(watch, NULL);
    ewt_put(t, "neighbour", "");
    catch_up(t);
    ew_op_cancel(waiting);
    ewt_fails(t, waiting, EW_CANCELLED);
    assert_true(mentions(t, after(t, watch, "echo >f"), "f"));
    waiting = ew_watch_next(watch, NULL);
    ewt_drop(t, watch);
    ewt_fails(t, waiting, EW_CLOSED);
}

static void closing_one_watch_leaves_another_on_the_same_directory(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ewt_mkdir(t, "d");
    ew_watch *first = WATCH(t, .path = "d");
    ew_watch *second = WATCH(t, .path = "d");
    ewt_drop(t, first);
    assert_true(mentions(t, after(t, second, "echo >d/f"), "d/f"));
}

/* As Kubernetes mounts configuration: conf -> ..data/conf, and ..data -> one version. */
static void a_watch_follows_a_symlink_that_is_pointed_elsewhere(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ewt_sh(
        t,
        "mkdir v1 v2; echo 1 >v1/conf; echo 2 >v2/conf; ln -s v1 ..data; ln -s ..data/conf conf");
    ew_watch *watch = WATCH(t, .path = "conf");
    assert_true(mentions(t, after(t, watch, "echo >>v1/conf"), "v1/conf"));
    ew_op *waiting = ew_watch_next(watch, NULL);
    ewt_sh(t, "ln -s v2 new && mv -T new ..data");
    assert_true(mentions(t, ew_op_watch_events(ewt_ok(t, waiting)), "v2/conf"));
    ewt_sh(t, "echo >>v1/conf");
    assert_int_equal(ew_op_watch_events(ewt_ok(t, ew_watch_poll(watch, NULL)))->count, 0);
    assert_true(mentions(t, after(t, watch, "echo >>v2/conf"), "v2/conf"));
    assert_true(mentions(t, after(t, watch, "rm conf"), "conf"));
    assert_true(mentions(t, after(t, watch, "ln -s v1/conf conf"), "v1/conf"));
    assert_true(mentions(t, after(t, watch, "echo >>v1/conf"), "v1/conf"));
}

static void a_link_to_a_directory_that_is_pointed_elsewhere_is_a_rescan(void **state)
{
    ewt *t = *state;
    ewt_need(t, "watch");
    ewt_sh(t, "mkdir v1 v2; ln -s v1 current");
    ew_watch *watch = WATCH(t, .path = "current");
    assert_true(after(t, watch, "ln -sfn v2 current")->rescan);
    assert_true(mentions(t, after(t, watch, "echo >v2/f"), "v2/f"));
}

EWT_GROUP(files_watching, EWT_TEST(a_file_is_watched_across_creation_replacement_and_removal),
          EWT_TEST(a_directory_reports_each_changed_child_once_and_no_temporary_file),
          EWT_TEST(a_directory_is_watched_again_once_it_is_recreated),
          EWT_TEST(a_full_queue_gives_way_to_a_rescan),
          EWT_TEST(a_cancelled_next_loses_nothing_and_a_close_ends_one),
          EWT_TEST(closing_one_watch_leaves_another_on_the_same_directory),
          EWT_TEST(a_watch_follows_a_symlink_that_is_pointed_elsewhere),
          EWT_TEST(a_link_to_a_directory_that_is_pointed_elsewhere_is_a_rescan));
