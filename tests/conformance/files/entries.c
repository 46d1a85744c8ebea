/* mkdir, remove, rename, copy, chmod and symlink. */
#include "calls.h"

static void mkdir_creates_parents_and_may_be_repeated(void **state)
{
    ewt *t = *state;
    ewt_ok(t, FS_MKDIR(t, .path = "a/b/c/", .mode = 0700, .if_absent = 1));
    assert_int_equal(ewt_lstat(t, "a/b/c")->mode, 0700);
    ewt_ok(t, FS_MKDIR(t, .path = "a/b/c"));
    ewt_fails(t, FS_MKDIR(t, .path = "a/b/c", .if_absent = 1), EW_EXISTS);
    ewt_put(t, "f", "");
    ewt_fails(t, FS_MKDIR(t, .path = "f"), EW_EXISTS);
    ewt_fails(t, FS_MKDIR(t, .path = "f/d"), EW_NOT_DIRECTORY);
}

static void remove_takes_a_tree_only_when_asked(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p d/a/b d/c empty && touch d/a/b/f d/a/g d/h && mkfifo d/fifo");
    ew_op *refused = ewt_fails(t, FS_REMOVE(t, .path = "d"), EW_NOT_EMPTY);
    assert_int_equal(ew_op_effect(refused), EW_EFFECT_NONE);
    ewt_fails(t, FS_REMOVE(t, .path = "d/a/..", .recursive = 1), EW_INVALID);
    ewt_fails(t, FS_REMOVE(t, .path = "d/.", .recursive = 1), EW_INVALID);
    ewt_ok(t, FS_REMOVE(t, .path = "d/h"));
    ewt_ok(t, FS_REMOVE(t, .path = "empty"));
    ew_op *removed = ewt_ok(t, FS_REMOVE(t, .path = "d/", .recursive = 1));
    assert_int_equal(ew_op_effect(removed), EW_EFFECT_DONE);
    assert_string_equal(ewt_names(t, "."), "");
    ewt_fails(t, FS_REMOVE(t, .path = "d/a"), EW_NOT_FOUND);
}

static void remove_never_follows_a_link(void **state)
{
    ewt *t = *state;
    ewt_put(t, "kept/f", "kept");
    ewt_link(t, "d/inner", "../kept");
    ewt_link(t, "link", "kept");
    ewt_fails(t, FS_REMOVE(t, .path = "link/", .recursive = 1), EW_NOT_DIRECTORY);
    ewt_ok(t, FS_REMOVE(t, .path = "link", .recursive = 1));
    ewt_ok(t, FS_REMOVE(t, .path = "d", .recursive = 1));
    assert_string_equal(ewt_names(t, "."), "kept ");
    ASSERT_FILE(t, "kept/f", "kept");
}

static void rename_replaces_unless_asked_not_to(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a", "a");
    ewt_put(t, "b", "b");
    ewt_fails(t, FS_RENAME(t, .from = "a", .to = "b", .no_replace = 1), EW_EXISTS);
    ASSERT_FILE(t, "b", "b");
    ewt_ok(t, FS_RENAME(t, .from = "a", .to = "b"));
    ewt_ok(t, FS_RENAME(t, .from = "b", .to = "b"));
    ewt_ok(t, FS_RENAME(t, .from = "b", .to = "d/c", .no_replace = 1));
    ewt_ok(t, FS_RENAME(t, .from = "d", .to = "e"));
    ASSERT_FILE(t, "e/c", "a");
    assert_string_equal(ewt_names(t, "."), "e ");
}

static void rename_moves_a_link_and_not_its_target(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "x");
    ewt_link(t, "link", "f");
    ewt_ok(t, FS_RENAME(t, .from = "link", .to = "moved"));
    assert_int_equal(ewt_lstat(t, "moved")->type, EW_FILE_SYMLINK);
    assert_string_equal(ewt_names(t, "."), "f moved ");
}

static void a_rename_that_cannot_work_creates_nothing(void **state)
{
    ewt *t = *state;
    ewt_put(t, "d/f", "");
    ewt_put(t, "full/f", "");
    ewt_fails(t, FS_RENAME(t, .from = "missing", .to = "new/f"), EW_NOT_FOUND);
    ewt_fails(t, FS_RENAME(t, .from = "d", .to = "d/sub/d"), EW_INVALID);
    ewt_fails(t, FS_RENAME(t, .from = "d/f", .to = "new/"), EW_NOT_DIRECTORY);
    ewt_fails(t, FS_RENAME(t, .from = "d", .to = "full"), EW_NOT_EMPTY);
    assert_string_equal(ewt_names(t, "."), "d full ");
    assert_string_equal(ewt_names(t, "d"), "f ");
}

static void copy_publishes_as_a_write_does(void **state)
{
    ewt *t = *state;
    const char *text = ewt_repeat(t, "\xff copy", 300000);
    ewt_put(t, "f", text);
    ewt_ok(t, FS_CHMOD(t, .path = "f", .mode = 0700));
    const ew_change *change = CHANGE_OF(t, FS_COPY(t, .from = "f", .to = "d/g"));
    assert_true(change->created);
    const ew_content *content = CONTENT_OF(t, FS_READ(t, .path = "d/g", .binary = 1));
    assert_string_equal(content->data, text);
    assert_string_equal(content->version, change->version);
    assert_int_equal(ewt_lstat(t, "d/g")->mode, 0700);
    ewt_put(t, "small", "small");
    ewt_fails(t, FS_COPY(t, .from = "small", .to = "f", .no_replace = 1), EW_EXISTS);
    ewt_ok(t, FS_COPY(t, .from = "small", .to = "f"));
    ewt_ok(t, FS_COPY(t, .from = "f", .to = "f"));
    ASSERT_FILE(t, "f", "small");
    assert_int_equal(ewt_lstat(t, "f")->mode, 0700);
}

static void chmod_sets_exactly_the_bits_given_through_a_link(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "");
    ewt_link(t, "link", "f");
    ewt_ok(t, FS_CHMOD(t, .path = "link", .mode = 0));
    assert_int_equal(ewt_lstat(t, "f")->mode, 0);
    ewt_ok(t, FS_CHMOD(t, .path = "f", .mode = 0777));
    assert_int_equal(ewt_lstat(t, "f")->mode, 0777);
    ewt_fails(t, FS_CHMOD(t, .path = "f", .mode = 010000), EW_INVALID);
    ewt_fails(t, FS_CHMOD(t, .path = "missing", .mode = 0600), EW_NOT_FOUND);
}

static void a_symlink_stores_its_target_as_given(void **state)
{
    ewt *t = *state;
    ewt_link(t, "d/link", "~/..//x");
    assert_string_equal(ewt_sh(t, "readlink d/link"), "~/..//x\n");
    ewt_fails(t, FS_SYMLINK(t, .path = "d/link", .target = "y"), EW_EXISTS);
    ewt_fails(t, FS_SYMLINK(t, .path = "other", .target = ""), EW_INVALID);
}

static void a_rename_onto_a_hard_link_does_not_claim_to_have_moved(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "echo x > a && ln a b");
    ASSERT_REFUSED(t, FS_RENAME(t, .from = "a", .to = "b"), EW_INVALID, "same file");
    ewt_ok(t, FS_RENAME(t, .from = "a", .to = "./a"));
    assert_string_equal(ewt_names(t, "."), "a b ");
}

static void a_dangling_symlink_is_not_absent(void **state)
{
    ewt *t = *state;
    ewt_link(t, "link", "target");
    ewt_put(t, "f", "f");
    ewt_fails(t, FS_WRITE(t, .path = "link", .text = "x", .if_absent = 1), EW_EXISTS);
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "link", .if_absent = 1));
    ewt_fails(t, ew_stream_end(stream, NULL), EW_EXISTS);
    ewt_fails(t, FS_MKDIR(t, .path = "link", .if_absent = 1), EW_EXISTS);
    ewt_fails(t, FS_COPY(t, .from = "f", .to = "link", .no_replace = 1), EW_EXISTS);
    ewt_fails(t, FS_RENAME(t, .from = "f", .to = "link", .no_replace = 1), EW_EXISTS);
    assert_string_equal(ewt_names(t, "."), "f link ");
}

EWT_GROUP(files_entries, EWT_TEST(mkdir_creates_parents_and_may_be_repeated),
          EWT_TEST(remove_takes_a_tree_only_when_asked), EWT_TEST(remove_never_follows_a_link),
          EWT_TEST(rename_replaces_unless_asked_not_to),
          EWT_TEST(rename_moves_a_link_and_not_its_target),
          EWT_TEST(a_rename_that_cannot_work_creates_nothing),
          EWT_TEST(copy_publishes_as_a_write_does),
          EWT_TEST(chmod_sets_exactly_the_bits_given_through_a_link),
          EWT_TEST(a_dangling_symlink_is_not_absent),
          EWT_TEST(a_symlink_stores_its_target_as_given),
          EWT_TEST(a_rename_onto_a_hard_link_does_not_claim_to_have_moved));
