/* Change sets: all or nothing, guards, the dry run and the undo. */
#include "changes.h"

static const char *make_project(ewt *t)
{
    ewt_sh(t, "mkdir -p src old/deep/empty && echo one > src/a && echo two > src/b && "
              "printf '\\0\\377' > old/deep/blob && ln -s ../src/a old/link && echo run > tool && "
              "chmod 644 src/a src/b && chmod 750 tool old/deep");
    return ewt_tree(t);
}

#define ONE_OF_EACH                                                                                \
    CHANGE(EDIT, "src/a", REPLACING("one", "1")), CHANGE(CREATE, "new/deep/c", .text = "c\n"),     \
        CHANGE(RENAME, "src/b", .to = "lib/b"), CHANGE(REPLACE, "lib/b", .text = "2\n"),           \
        CHANGE(REMOVE, "old", .recursive = 1), CHANGE(CHMOD, "tool", .mode = 0600),                \
        CHANGE(SYMLINK, "new/link", .to = "deep/c"), CHANGE(MKDIR, "out/empty", .mode = 0700),     \
        CHANGE(COPY, "src/a", .to = "src/copy")

static const char *list_files(ewt *t, const ew_applied *applied)
{
    const char *list = "";
    for (size_t i = 0; i < applied->count; i++) {
        const ew_changed_file *file = applied->files[i];
        list = ewt_format(t, "%s%c:%s ", list, "MCDR"[file->change], file -> path);
    }
    return list;
}

static void a_set_makes_every_kind_of_change_and_its_undo_restores_the_tree(void **state)
{
    ewt *t = *state;
    const char *before = make_project(t);
    const ew_applied *applied =
        APPLIED(t, FS_CALL(t, ew_fs_apply, ew_apply_args, .changes = CHANGES(ONE_OF_EACH)));
    assert_string_equal(list_files(t, applied),
                        "R:lib/b C:new/deep/c C:new/link D:old/deep/blob D:old/link M:src/a "
                        "C:src/copy M:tool ");
    assert_string_equal(applied->files[0]->from, "src/b");
    assert_string_equal(applied->files[0]->version,
                        CONTENT_OF(t, FS_READ(t, .path = "lib/b"))->version);
    assert_string_equal(ewt_sh(t, "cat src/a src/copy lib/b new/link"), "1\n1\n2\nc\n");
    assert_string_equal(ewt_names(t, "."), "lib new out src tool ");
    assert_int_equal(ewt_lstat(t, "tool")->mode, 0600);
    assert_int_equal(ewt_lstat(t, "out/empty")->mode, 0700);
    const char *after = ewt_tree(t);

    const ew_applied *undone =
        APPLIED(t, ew_fs_apply(t->world, EW_ARGS(ew_apply_args, .changes = applied->undo), NULL));
    assert_string_equal(ewt_tree(t), before);
    ewt_ok(t, FS_APPLY(t, .changes = undone->undo));
    assert_string_equal(ewt_tree(t), after);
}

static void a_set_whose_last_change_fails_leaves_no_trace(void **state)
{
    ewt *t = *state;
    const char *before = make_project(t);
    const struct {
        const ew_file_change *change;
        ew_code code;
    } cases[] = {
        {CHANGE(EDIT, "tool", REPLACING("walk", "x")), EW_NO_MATCH},
        {CHANGE(EDIT, "src/b", REPLACING("two", "x")), EW_NOT_FOUND},
        {CHANGE(CREATE, "tool", .text = ""), EW_EXISTS},
        {CHANGE(CREATE, "tool/x", .text = ""), EW_NOT_DIRECTORY},
        {CHANGE(RENAME, "tool", .to = "src/a"), EW_EXISTS},
        {CHANGE(RENAME, "src", .to = "src/inner"), EW_INVALID},
        {CHANGE(REMOVE, "src", .recursive = 0), EW_NOT_EMPTY},
        {CHANGE(REMOVE, "src/..", .recursive = 1), EW_INVALID},
        {CHANGE(REPLACE, "src", .text = ""), EW_NOT_REGULAR},
        {CHANGE(REPLACE, "tool", .text = NULL), EW_INVALID},
        {CHANGE(REMOVE, "tool", .to = "x"), EW_INVALID},
        {CHANGE(CHECK, "tool", .if_version = EW_VERSION_ABSENT), EW_STALE_VERSION},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ew_op *op = ewt_fails(t, APPLY(t, ONE_OF_EACH, cases[i].change), cases[i].code);
        assert_int_equal(ew_op_effect(op), EW_EFFECT_NONE);
        ewt_assert_contains(ew_op_message(op), cases[i].change->path);
    }
    assert_string_equal(ewt_tree(t), before);
}

static void a_dry_run_shows_what_its_version_then_applies(void **state)
{
    ewt *t = *state;
    const char *before = make_project(t);
    const ew_file_change *const *changes = CHANGES(ONE_OF_EACH);
    const ew_applied *shown = APPLIED(t, FS_APPLY(t, .changes = changes, .dry_run = 1));
    assert_string_equal(ewt_tree(t), before);
    assert_null(shown->undo);
    ewt_put(t, "old/unseen", "");
    ewt_fails(t, FS_APPLY(t, .changes = changes, .if_version = shown->version), EW_STALE_VERSION);
    ewt_ok(t, FS_REMOVE(t, .path = "old/unseen"));
    ewt_put(t, "src/a", "one more\n");
    ewt_fails(t, FS_APPLY(t, .changes = changes, .if_version = shown->version), EW_STALE_VERSION);
    ewt_put(t, "src/a", "one\n");
    const ew_applied *done =
        APPLIED(t, FS_APPLY(t, .changes = changes, .if_version = shown->version));
    assert_string_equal(done->diff, shown->diff);
}

static void an_undo_is_stale_once_any_of_its_files_has_changed(void **state)
{
    ewt *t = *state;
    const char *const meddling[] = {"echo x >> src/a",   "echo x >> lib/b",  "echo x > src/b",
                                    "rm new/deep/c",     "echo x > old",     "echo x >> tool",
                                    "ln -sf x new/link", "touch out/empty/x"};
    for (size_t i = 0; i < sizeof meddling / sizeof *meddling; i++) {
        ewt_sh(t, "rm -rf ./*");
        make_project(t);
        const ew_applied *applied = APPLIED(t, APPLY(t, ONE_OF_EACH));
        ewt_sh(t, "%s", meddling[i]);
        const char *before = ewt_tree(t);
        ewt_fails(t, FS_APPLY(t, .changes = applied->undo), EW_STALE_VERSION);
        assert_string_equal(ewt_tree(t), before);
    }
}

static void an_undo_leaves_a_new_directory_that_has_gained_other_files(void **state)
{
    ewt *t = *state;
    const ew_applied *applied = APPLIED(t, APPLY(t, CHANGE(CREATE, "a/b/c", .text = "")));
    ewt_put(t, "a/cache", "");
    ewt_ok(t, FS_APPLY(t, .changes = applied->undo));
    assert_string_equal(ewt_names(t, "a"), "cache ");
}

static void past_its_limit_there_is_no_undo_or_no_change(void **state)
{
    ewt *t = *state;
    ewt_put(t, "big", "0123456789");
    const ew_file_change *const *changes = CHANGES(CHANGE(REMOVE, "big", .prune = 0));
    ASSERT_REFUSED(
        t, FS_APPLY(t, .changes = changes, .max_undo_bytes = 9, .undo_mode = EW_UNDO_REQUIRED),
        EW_TOO_LARGE, "max_undo_bytes");
    assert_string_equal(ewt_names(t, "."), "big ");
    const ew_applied *applied =
        APPLIED(t, FS_APPLY(t, .changes = changes, .max_undo_bytes = 9, .max_diff_bytes = 9));
    assert_null(applied->undo);
    assert_null(applied->diff);
    ewt_assert_contains(applied->no_undo_reason, "big");
    assert_string_equal(ewt_names(t, "."), "");
}

static void a_file_too_large_to_read_can_still_be_renamed_and_put_back(void **state)
{
    ewt *t = *state;
    ewt_put(t, "big", "0123456789");
    const ew_applied *applied = APPLIED(
        t, FS_APPLY(t, .changes = CHANGES(CHANGE(RENAME, "big", .to = "d/x")), .max_bytes = 9));
    ewt_ok(t, FS_APPLY(t, .changes = applied->undo));
    assert_string_equal(ewt_names(t, "."), "big ");
    ewt_fails(
        t,
        FS_APPLY(t, .changes = CHANGES(CHANGE(EDIT, "big", REPLACING("0", "1"))), .max_bytes = 9),
        EW_TOO_LARGE);
}

static void each_change_takes_either_kind_of_version(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a", "1");
    ewt_put(t, "b", "2");
    const char *content = CONTENT_OF(t, FS_READ(t, .path = "a"))->version;
    const char *status = ewt_lstat(t, "b")->version;
    ewt_fails(t, APPLY(t, CHANGE(REMOVE, "b", .if_version = content)), EW_STALE_VERSION);
    ewt_fails(t, APPLY(t, CHANGE(RENAME, "a", .to = "c", .if_version = status)), EW_STALE_VERSION);
    ewt_ok(t, APPLY(t, CHANGE(RENAME, "a", .to = "c", .if_version = content),
                    CHANGE(EDIT, "c", REPLACING("1", "3"), .if_version = content),
                    CHANGE(REMOVE, "b", .if_version = status),
                    CHANGE(WRITE, "b", .text = "", .if_version = EW_VERSION_ABSENT)));
    assert_string_equal(ewt_sh(t, "cat b c"), "3");
}

static void files_links_and_directories_can_take_each_others_places(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir d real && echo x > x && echo y > y && echo f > f && echo in > d/in && "
              "ln -s real link && chmod 755 x && chmod 600 y");
    const char *before = ewt_tree(t);
    const ew_applied *applied = APPLIED(
        t, APPLY(t, CHANGE(RENAME, "x", .to = "t"), CHANGE(RENAME, "y", .to = "x"),
                 CHANGE(RENAME, "t", .to = "y"), CHANGE(RENAME, "f", .to = "f/inner"),
                 CHANGE(RENAME, "d/in", .to = "d", .prune = 1), CHANGE(REMOVE, "link", .prune = 0),
                 CHANGE(CREATE, "link/new", .text = "new\n")));
    assert_string_equal(ewt_sh(t, "cat x y f/inner d link/new"), "y\nx\nf\nin\nnew\n");
    assert_int_equal(ewt_lstat(t, "y")->mode, 0755);
    assert_string_equal(ewt_names(t, "real"), "");
    ewt_ok(t, FS_APPLY(t, .changes = applied->undo));
    assert_string_equal(ewt_tree(t), before);
}

static void a_directory_is_renamed_with_all_that_it_holds(void **state)
{
    ewt *t = *state;
    const char *before = make_project(t);
    const ew_applied *applied = APPLIED(t, APPLY(t, CHANGE(RENAME, "old", .to = "x/new"),
                                                 CHANGE(WRITE, "x/new/deep/more", .text = "")));
    assert_string_equal(list_files(t, applied),
                        "R:x/new/deep/blob C:x/new/deep/more R:x/new/link ");
    assert_string_equal(ewt_names(t, "x/new/deep"), "blob empty more ");
    assert_int_equal(ewt_lstat(t, "x/new/deep")->mode, 0750);
    assert_false(ewt_exists(t, "old"));
    ewt_ok(t, FS_APPLY(t, .changes = applied->undo));
    assert_string_equal(ewt_tree(t), before);
}

static void changes_that_come_to_nothing_touch_nothing(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a", "1");
    ewt_put(t, "b", "2");
    const char *version = ewt_lstat(t, "a")->version;
    const ew_applied *applied = APPLIED(
        t, APPLY(t, CHANGE(RENAME, "a", .to = "./a"), CHANGE(WRITE, "a", .text = "1"),
                 CHANGE(CREATE, "a", .text = "x", .optional = 1),
                 CHANGE(RENAME, "a", .to = "b", .optional = 1), CHANGE(REMOVE, "c", .optional = 1),
                 CHANGE(CREATE, "d/e", .text = ""), CHANGE(REMOVE, "d/e", .prune = 9)));
    assert_int_equal(applied->count, 0);
    assert_string_equal(applied->diff, "");
    assert_string_equal(ewt_names(t, "."), "a b ");
    assert_string_equal(ewt_lstat(t, "a")->version, version);
    ewt_ok(t, FS_APPLY(t, .changes = applied->undo));
    ewt_ok(t, APPLY(t, CHANGE(RENAME, "a", .to = "b", .overwrite = 1)));
    assert_string_equal(ewt_sh(t, "ls; cat b"), "b\n1");
}

static void new_content_keeps_the_mode_encoding_and_links_of_the_old(void **state)
{
    ewt *t = *state;
    ewt_put_bytes(t, "wide", BYTES("\xff\xfex\0\r\0\n\0"));
    ewt_sh(t, "echo old > real && chmod 751 real && ln -s real link && ln real twin");
    const ew_applied *applied = APPLIED(t, APPLY(t, CHANGE(EDIT, "link", REPLACING("old", "new")),
                                                 CHANGE(WRITE, "wide", .text = "y\r\n")));
    assert_string_equal(ewt_sh(t, "cat real twin; readlink link"), "new\nold\nreal\n");
    assert_int_equal(ewt_lstat(t, "real")->mode, 0751);
    assert_true(applied->files[0]->link_split);
    ASSERT_FILE(t, "wide", "\xff\xfey\0\r\0\n\0");
    ewt_assert_contains(applied->diff, "-x\r\n+y\r\n");
}

static void the_diff_is_in_gits_form(void **state)
{
    ewt *t = *state;
    ewt_sh(t,
           "seq 20 > 'a b' && printf x > gone && printf '\\0' > blob && : > \"$(printf 'q\\tr')\"");
    const ew_applied *applied = APPLIED(
        t, APPLY(t, CHANGE(EDIT, "a b", REPLACING("\n10\n", "\nten\nmore\n"), .executable = 1),
                 CHANGE(REMOVE, "gone", .prune = 0), CHANGE(WRITE, "blob", .text = "x"),
                 CHANGE(RENAME, "q\tr", .to = "s")));
    assert_string_equal(
        applied->diff,
        "diff --git a/a b b/a b\nold mode 100644\nnew mode 100755\n"
        "--- a/a b\t\n+++ b/a b\t\n"
        "@@ -7,7 +7,8 @@\n 7\n 8\n 9\n-10\n+ten\n+more\n 11\n 12\n 13\n"
        "diff --git a/blob b/blob\nBinary files a/blob and b/blob differ\n"
        "diff --git a/gone b/gone\ndeleted file mode 100644\n"
        "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\\ No newline at end of file\n"
        "diff --git \"a/q\\011r\" b/s\nrename from \"q\\011r\"\nrename to s\n");
    assert_int_equal(applied->files[0]->added_lines, 2);
    assert_int_equal(applied->files[0]->removed_lines, 1);
    assert_true(applied->files[1]->binary);
}

static void no_change_of_a_set_escapes_the_policy(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir work outside && echo safe > outside/victim && echo in > work/in && "
              "ln -s ../outside work/door");
    const char *before = ewt_tree(t);
    const ew_policy *policy =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .workspace = ewt_path(t, "work"));
    const ew_file_change *const escapes[] = {
        CHANGE(WRITE, "work/../outside/victim", .text = ""),
        CHANGE(WRITE, "work/door/victim", .text = ""),
        CHANGE(WRITE, "work/fresh/victim", .text = ""),
        CHANGE(RENAME, "work/in", .to = "outside/in"),
        CHANGE(RENAME, "outside/victim", .to = "work/stolen"),
        CHANGE(CHMOD, "work/door", .mode = 0777),
        CHANGE(MKDIR, "work/door/new", .mode = 0),
        CHANGE(REMOVE, "work", .recursive = 1),
    };
    for (size_t i = 0; i < sizeof escapes / sizeof *escapes; i++)
        ewt_fails(t,
                  FS_APPLY(t, .policy = policy,
                           .changes = CHANGES(CHANGE(SYMLINK, "work/fresh", .to = "../outside"),
                                              escapes[i])),
                  EW_POLICY_DENIED);
    assert_string_equal(ewt_tree(t), before);
    ewt_ok(t, FS_APPLY(t, .policy = policy,
                       .changes = CHANGES(CHANGE(REMOVE, "work/door", .prune = 9),
                                          CHANGE(REMOVE, "work/in", .prune = 9))));
    assert_string_equal(ewt_sh(t, "find . | sort"), ".\n./outside\n./outside/victim\n./work\n");
}

static void a_set_reads_nothing_hidden_and_changes_nothing_protected(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p keys conf/hooks && echo secret > keys/key && echo hook > conf/hooks/h && "
              "ln -s keys/key alias");
    const char *before = ewt_tree(t);
    const ew_policy *policy =
        EW_ARGS(ew_policy, .hide = EWT_LIST(ewt_path(t, "keys/key")),
                .protect = EWT_LIST(ewt_path(t, "conf/hooks"), ewt_path(t, "missing/config")));
    const ew_file_change *const denied[] = {
        CHANGE(COPY, "keys/key", .to = "out"),
        CHANGE(EDIT, "alias", REPLACING("secre_", "")),
        CHANGE(CHECK, "keys/key", .if_version = EW_VERSION_ABSENT),
        CHANGE(RENAME, "keys", .to = "out"),
        CHANGE(REMOVE, "keys", .recursive = 1),
        CHANGE(WRITE, "conf/hooks/new", .text = ""),
        CHANGE(CHMOD, "conf/hooks/h", .executable = 1),
        CHANGE(RENAME, "conf", .to = "out"),
        CHANGE(SYMLINK, "missing", .to = "."),
        CHANGE(COPY, "alias", .to = "missing"),
    };
    for (size_t i = 0; i < sizeof denied / sizeof *denied; i++)
        ewt_fails(t, FS_APPLY(t, .policy = policy, .changes = CHANGES(denied[i]), .dry_run = 1),
                  EW_POLICY_DENIED);
    assert_string_equal(ewt_tree(t), before);
    ewt_ok(t, FS_APPLY(t, .policy = policy,
                       .changes = CHANGES(CHANGE(COPY, "conf/hooks/h", .to = "out"))));
    ASSERT_FILE(t, "out", "hook\n");
}

static void sets_and_single_changes_that_share_a_path_keep_their_order(void **state)
{
    ewt *t = *state;
    ew_op *ops[] = {
        FS_WRITE(t, .path = "a", .text = "1", .no_sync = 1),
        APPLY(t, CHANGE(EDIT, "a", REPLACING("1", "2")), CHANGE(RENAME, "a", .to = "b")),
        FS_EDIT(t, .path = "b", .old_text = "2", .new_text = "3"),
        APPLY(t, CHANGE(COPY, "b", .to = "a")),
    };
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++)
        ewt_ok(t, ops[i]);
    ASSERT_FILE(t, "a", "3");
}

static void a_cancelled_set_is_wholly_done_or_not_at_all(void **state)
{
    ewt *t = *state;
    const char *before = make_project(t);
    ew_op *op = ewt_keep(t, APPLY(t, ONE_OF_EACH));
    ew_op_cancel(op);
    if (ewt_wait(t, op) == EW_OK)
        ewt_ok(t, FS_APPLY(t, .changes = ew_op_applied(op)->undo));
    else
        ewt_fails(t, op, EW_CANCELLED);
    assert_string_equal(ewt_tree(t), before);
}

static void a_plain_remove_and_a_plain_rename_can_be_guarded(void **state)
{
    ewt *t = *state;
    const char *old = CHANGE_OF(t, FS_WRITE(t, .path = "a", .text = "1", .no_sync = 1))->version;
    const char *new = CHANGE_OF(t, FS_WRITE(t, .path = "a", .text = "2", .no_sync = 1))->version;
    ewt_fails(t, FS_REMOVE(t, .path = "a", .if_version = old), EW_STALE_VERSION);
    ewt_fails(t, FS_RENAME(t, .from = "a", .to = "d/b", .if_version = old), EW_STALE_VERSION);
    ewt_fails(t, FS_COPY(t, .from = "a", .to = "b", .if_version = new), EW_INVALID);
    assert_string_equal(ewt_names(t, "."), "a ");
    ewt_ok(t, FS_RENAME(t, .from = "a", .to = "b", .if_version = new));
    ewt_fails(t, FS_REMOVE(t, .path = "a", .if_version = new), EW_STALE_VERSION);
    ewt_ok(t, FS_REMOVE(t, .path = "b", .if_version = ewt_lstat(t, "b")->version));
    assert_string_equal(ewt_names(t, "."), "");
}

static void a_write_and_an_edit_can_give_their_diff_and_the_old_content(void **state)
{
    ewt *t = *state;
    const ew_change *change =
        CHANGE_OF(t, FS_WRITE(t, .path = "./d/f", .text = "a\n", .with_diff = 1, .with_old = 1));
    assert_string_equal(change->diff, "diff --git a/d/f b/d/f\nnew file mode 100644\n--- "
                                      "/dev/null\n+++ b/d/f\n@@ -0,0 +1 @@\n+a\n");
    assert_null(change->old_data);
    change = CHANGE_OF(t, FS_EDIT(t, .path = "d/f", .old_text = "a", .new_text = "b", .in_place = 1,
                                  .with_diff = 1, .with_old = 1));
    assert_string_equal(change->diff,
                        "diff --git a/d/f b/d/f\n--- a/d/f\n+++ b/d/f\n@@ -1 +1 @@\n-a\n+b\n");
    assert_string_equal(change->old_data, "a\n");
    assert_int_equal(change->old_length, 2);
    change = CHANGE_OF(t, FS_WRITE(t, .path = "d/f", .text = "", .with_old = 1));
    assert_string_equal(change->old_data, "b\n");
    assert_null(change->diff);
    ewt_fails(t, FS_OPEN_WRITE(t, .path = "d/f", .with_diff = 1), EW_INVALID);
}

EWT_GROUP(files_applying, EWT_TEST(a_set_makes_every_kind_of_change_and_its_undo_restores_the_tree),
          EWT_TEST(a_set_whose_last_change_fails_leaves_no_trace),
          EWT_TEST(a_dry_run_shows_what_its_version_then_applies),
          EWT_TEST(an_undo_is_stale_once_any_of_its_files_has_changed),
          EWT_TEST(an_undo_leaves_a_new_directory_that_has_gained_other_files),
          EWT_TEST(past_its_limit_there_is_no_undo_or_no_change),
          EWT_TEST(a_file_too_large_to_read_can_still_be_renamed_and_put_back),
          EWT_TEST(each_change_takes_either_kind_of_version),
          EWT_TEST(files_links_and_directories_can_take_each_others_places),
          EWT_TEST(a_directory_is_renamed_with_all_that_it_holds),
          EWT_TEST(changes_that_come_to_nothing_touch_nothing),
          EWT_TEST(new_content_keeps_the_mode_encoding_and_links_of_the_old),
          EWT_TEST(the_diff_is_in_gits_form), EWT_TEST(no_change_of_a_set_escapes_the_policy),
          EWT_TEST(a_set_reads_nothing_hidden_and_changes_nothing_protected),
          EWT_TEST(sets_and_single_changes_that_share_a_path_keep_their_order),
          EWT_TEST(a_cancelled_set_is_wholly_done_or_not_at_all),
          EWT_TEST(a_plain_remove_and_a_plain_rename_can_be_guarded),
          EWT_TEST(a_write_and_an_edit_can_give_their_diff_and_the_old_content));
