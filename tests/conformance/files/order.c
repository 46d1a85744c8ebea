/* Changes that are issued without waiting, and share a path. */
#include "calls.h"

enum {
    ROUNDS = 8,
    LARGE = 8 << 20
};

#define PUT(t, name, content) FS_WRITE(t, .path = (name), .text = (content), .no_sync = 1)

/* The ops were issued in this order, and all must succeed. */
static void all_succeed(ewt *t, ew_op **ops, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ewt_keep(t, ops[i]);
    for (size_t i = 0; i < count; i++)
        ewt_ok(t, ops[i]);
}

static void a_write_follows_a_rename_onto_its_path(void **state)
{
    ewt *t = *state;
    for (int round = 0; round < ROUNDS; round++) {
        ew_op *ops[3];
        ops[0] = FS_WRITE(t, .path = "t", .text = "first");
        ops[1] = FS_RENAME(t, .from = "t", .to = "u");
        ops[2] = PUT(t, "u", "last");
        all_succeed(t, ops, 3);
        ASSERT_FILE(t, "u", "last");
    }
}

static void a_rename_follows_the_writes_to_its_target(void **state)
{
    ewt *t = *state;
    for (int round = 0; round < ROUNDS; round++) {
        ew_op *ops[3];
        ewt_put(t, "a", "renamed");
        ops[0] = PUT(t, "b", "one");
        ops[1] = PUT(t, "b", "two");
        ops[2] = FS_RENAME(t, .from = "a", .to = "b");
        all_succeed(t, ops, 3);
        ASSERT_FILE(t, "b", "renamed");
    }
}

static void a_copy_takes_what_was_written_before_it_and_not_after(void **state)
{
    ewt *t = *state;
    for (int round = 0; round < ROUNDS; round++) {
        ew_op *ops[3];
        ops[0] = PUT(t, "a", "before");
        ops[1] = FS_COPY(t, .from = "a", .to = "b");
        ops[2] = PUT(t, "a", "after");
        all_succeed(t, ops, 3);
        ASSERT_FILE(t, "b", "before");
    }
}

static void a_small_write_does_not_overtake_a_large_one(void **state)
{
    ewt *t = *state;
    ew_op *ops[2];
    ops[0] = FS_WRITE(t, .path = "f", .data = ewt_alloc(t, LARGE), .length = LARGE, .no_sync = 1);
    ops[1] = PUT(t, "f", "small");
    all_succeed(t, ops, 2);
    ASSERT_FILE(t, "f", "small");
}

static void the_order_holds_however_the_path_is_spelled(void **state)
{
    ewt *t = *state;
    ewt_mkdir(t, "d");
    const char *spellings[] = {"d/f", "./d//f", ewt_path(t, "d/f"), "d/../d/./f"};
    ew_op *ops[1 + 2 * ROUNDS];
    ops[0] = PUT(t, "d/f", "<0>");
    for (int i = 0; i < 2 * ROUNDS; i++)
        ops[i + 1] = FS_EDIT(t, .path = spellings[i % 4], .old_text = ewt_format(t, "<%d>", i),
                             .new_text = ewt_format(t, "<%d>", i + 1));
    all_succeed(t, ops, 1 + 2 * ROUNDS);
}

static void a_change_to_a_directory_keeps_its_place_among_changes_inside_it(void **state)
{
    ewt *t = *state;
    for (int round = 0; round < ROUNDS; round++) {
        ew_op *ops[6];
        ops[0] = PUT(t, "d/sub/moved", "1");
        ops[1] = PUT(t, "d/moved", "2");
        ops[2] = FS_RENAME(t, .from = "d", .to = "e");
        ops[3] = FS_EDIT(t, .path = "e/sub/moved", .old_text = "1", .new_text = "3");
        ops[4] = FS_REMOVE(t, .path = "e", .recursive = 1);
        ops[5] = PUT(t, "e/new", "4");
        all_succeed(t, ops, 6);
        assert_string_equal(ewt_names(t, "."), "e ");
        assert_string_equal(ewt_names(t, "e"), "new ");
        ewt_ok(t, FS_REMOVE(t, .path = "e", .recursive = 1));
    }
}

static void the_end_of_a_streamed_write_is_a_change_like_any_other(void **state)
{
    ewt *t = *state;
    const size_t length = LARGE / 4;
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .no_sync = 1));
    ew_op *ops[4];
    ops[0] = FS_WRITE(t, .path = "f", .data = ewt_alloc(t, LARGE), .length = LARGE, .no_sync = 1);
    ops[1] = ew_stream_write(stream, ewt_alloc(t, length), length, NULL);
    ops[2] = ew_stream_end(stream, NULL);
    ops[3] = FS_RENAME(t, .from = "f", .to = "g");
    all_succeed(t, ops, 4);
    assert_string_equal(ewt_names(t, "."), "g ");
    assert_int_equal(ewt_lstat(t, "g")->bytes, length);
}

static void a_cancelled_change_holds_up_none_behind_it(void **state)
{
    ewt *t = *state;
    ew_op *ops[2];
    ops[0] = FS_WRITE(t, .path = "f", .data = ewt_alloc(t, LARGE), .length = LARGE, .no_sync = 1);
    ew_op *cancelled = ewt_keep(t, PUT(t, "f", "cancelled"));
    ops[1] = PUT(t, "f", "last");
    ew_op_cancel(cancelled);
    all_succeed(t, ops, 2);
    ewt_wait(t, cancelled);
    ASSERT_FILE(t, "f", "last");
}

EWT_GROUP(files_order, EWT_TEST(a_write_follows_a_rename_onto_its_path),
          EWT_TEST(a_rename_follows_the_writes_to_its_target),
          EWT_TEST(a_copy_takes_what_was_written_before_it_and_not_after),
          EWT_TEST(a_small_write_does_not_overtake_a_large_one),
          EWT_TEST(the_order_holds_however_the_path_is_spelled),
          EWT_TEST(a_change_to_a_directory_keeps_its_place_among_changes_inside_it),
          EWT_TEST(the_end_of_a_streamed_write_is_a_change_like_any_other),
          EWT_TEST(a_cancelled_change_holds_up_none_behind_it));
