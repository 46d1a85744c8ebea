/* write, its guards, and versions. */
#include "calls.h"

#define PUT(t, ...) FS_WRITE(t, .no_sync = 1, __VA_ARGS__)

static void a_write_creates_parents_and_says_what_it_did(void **state)
{
    ewt *t = *state;
    assert_true(CHANGE_OF(t, FS_WRITE(t, .path = "a/b/f", .text = "one"))->created);
    const ew_change *change =
        CHANGE_OF(t, FS_WRITE(t, .path = "a/b/f", .data = "2\0", .length = 2));
    assert_false(change->created || change->link_split || change->owner_lost);
    ASSERT_FILE(t, "a/b/f", "2\0");
    assert_string_equal(change->version,
                        CONTENT_OF(t, FS_READ(t, .path = "a/b/f", .binary = 1))->version);
    assert_string_equal(ewt_names(t, "a/b"), "f ");
    ewt_fails(t, PUT(t, .path = "a/b/f/g", .text = ""), EW_NOT_DIRECTORY);
    ewt_fails(t, PUT(t, .path = "new/", .text = ""), EW_NOT_REGULAR);
    ewt_fails(t, PUT(t, .path = "f", .text = "", .data = "x", .length = 1), EW_INVALID);
}

static void a_name_of_the_greatest_length_can_be_replaced(void **state)
{
    ewt *t = *state;
    const char *name = ewt_repeat(t, "n", 255);
    ewt_put(t, name, "one");
    ewt_put(t, name, "two");
    ASSERT_FILE(t, name, "two");
    ewt_fails(t, PUT(t, .path = ewt_repeat(t, "n", 256), .text = ""), EW_INVALID);
}

static void text_is_stored_in_the_encoding_that_is_named(void **state)
{
    ewt *t = *state;
    ewt_ok(t, PUT(t, .path = "f", .text = "\xc3\xbc\n", .encoding = "UTF-16BE", .bom = 1));
    ASSERT_FILE(t, "f", "\xfe\xff\0\xfc\0\n");
    ewt_ok(t, PUT(t, .path = "f", .text = "\xc3\xbc\n", .encoding = "ISO-8859-1"));
    ASSERT_FILE(t, "f", "\xfc\n");
    ASSERT_REFUSED(t, PUT(t, .path = "f", .text = "\xe2\x82\xac", .encoding = "ISO-8859-1"),
                   EW_NOT_TEXT, "U+20AC");
    ASSERT_REFUSED(t, PUT(t, .path = "f", .text = "ab\xfc"), EW_NOT_TEXT, "offset 2");
    ASSERT_FILE(t, "f", "\xfc\n");
}

static void text_is_written_back_with_the_files_bom_and_encoding(void **state)
{
    ewt *t = *state;
    ewt_put_bytes(t, "f", BYTES("\xff\xfex\0"));
    ewt_ok(t, PUT(t, .path = "f", .text = "y"));
    ASSERT_FILE(t, "f", "\xff\xfey\0");
    ewt_ok(t, PUT(t, .path = "f", .text = "z", .encoding = "UTF-8", .bom = 1));
    ewt_ok(t, PUT(t, .path = "f", .text = "x"));
    ASSERT_FILE(t, "f", "\xef\xbb\xbfx");
    ewt_ok(t, PUT(t, .path = "f", .text = "x", .encoding = "UTF-8"));
    ASSERT_FILE(t, "f", "x");
}

static void of_many_writes_if_absent_one_wins(void **state)
{
    ewt *t = *state;
    ew_world *worlds[] = {t->world, ewt_open(t, NULL)};
    ew_op *writes[8];
    for (size_t i = 0; i < 8; i++) {
        t->world = worlds[i % 2];
        writes[i] = PUT(t, .path = "f", .text = ewt_format(t, "%zu", i), .if_absent = 1);
    }
    size_t wins = 0;
    for (size_t i = 0; i < 8; i++) {
        bool won = ewt_wait(t, writes[i]) == EW_OK;
        ewt_fails(t, writes[i], won ? EW_OK : EW_EXISTS);
        if (won)
            assert_string_equal(ewt_get(t, "f", NULL), ewt_format(t, "%zu", i));
        wins += won;
    }
    assert_int_equal(wins, 1);
    assert_string_equal(ewt_names(t, "."), "f ");
}

static void of_changes_from_one_version_one_wins_through_any_alias(void **state)
{
    ewt *t = *state;
    const char *const *aliases = EWT_LIST("d/f", "link", "via/f", "d/../d/f", "hard");
    ewt_sh(t, "mkdir d && : >d/f && ln -s d/f link && ln -s d via && ln d/f hard");
    for (size_t round = 0; round < 8; round++) {
        /* Replacing splits the hard link, so the rounds in place come first. */
        bool in_place = round < 4;
        size_t count = in_place ? 5 : 4;
        const char *version = round % 2 ? ewt_lstat(t, "d/f")->version
                                        : CONTENT_OF(t, FS_READ(t, .path = "d/f"))->version;
        ew_op *writes[5];
        for (size_t i = 0; i < count; i++)
            writes[i] = PUT(t, .path = aliases[i], .text = ewt_format(t, "%zu %zu", round, i),
                            .if_version = version, .in_place = in_place);
        size_t wins = 0;
        for (size_t i = 0; i < count; i++) {
            bool won = ewt_wait(t, writes[i]) == EW_OK;
            ewt_fails(t, writes[i], won ? EW_OK : EW_STALE_VERSION);
            wins += won;
        }
        assert_int_equal(wins, 1);
    }
}

static void touch_keeps_a_version_and_a_disguised_rewrite_stales_it(void **state)
{
    ewt *t = *state;
    const char *version = CHANGE_OF(t, PUT(t, .path = "f", .text = "one"))->version;
    ewt_sh(t, "touch -d @1000 f");
    ewt_ok(t, PUT(t, .path = "f", .text = "two", .if_version = version));
    ewt_sh(t, "touch -d @1000 f");
    version = CONTENT_OF(t, FS_READ(t, .path = "f"))->version;
    ewt_sh(t, "printf six >f && touch -d @1000 f");
    ew_op *write = PUT(t, .path = "f", .text = "ten", .if_version = version);
    assert_int_equal(ew_op_effect(ewt_fails(t, write, EW_STALE_VERSION)), EW_EFFECT_NONE);
    ewt_fails(t, PUT(t, .path = "f", .text = "ten", .if_version = ""), EW_STALE_VERSION);
    ASSERT_FILE(t, "f", "six");
    ewt_fails(t, PUT(t, .path = "gone/f", .text = "", .if_version = version), EW_STALE_VERSION);
    assert_false(ewt_exists(t, "gone"));
}

static void replacing_keeps_the_mode_and_a_new_file_follows_the_umask(void **state)
{
    ewt *t = *state;
    ewt_sh(t, ": >by-shell && : >f && chmod 2751 f");
    uint32_t mode = ewt_lstat(t, "f")->mode;
    ewt_put(t, "f", "new");
    assert_int_equal(ewt_lstat(t, "f")->mode, mode);
    ewt_put(t, "new", "");
    assert_int_equal(ewt_lstat(t, "new")->mode, ewt_lstat(t, "by-shell")->mode);
    ewt_ok(t, PUT(t, .path = "private", .text = "", .mode = 0600));
    assert_int_equal(ewt_lstat(t, "private")->mode, 0600);
}

static void a_symlink_stays_and_its_target_changes(void **state)
{
    ewt *t = *state;
    ewt_link(t, "link", "d/target");
    assert_true(CHANGE_OF(t, PUT(t, .path = "link", .text = "one"))->created);
    ewt_put(t, "link", "two");
    assert_int_equal(ewt_lstat(t, "link")->type, EW_FILE_SYMLINK);
    ASSERT_FILE(t, "d/target", "two");
}

static void a_hard_link_is_split_unless_the_write_is_in_place(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "printf 'a long one' >f && ln f twin");
    const ew_change *change = CHANGE_OF(t, FS_WRITE(t, .path = "f", .text = "two", .in_place = 1));
    assert_false(change->link_split);
    ASSERT_FILE(t, "twin", "two");
    change = CHANGE_OF(t, PUT(t, .path = "f", .text = "three", .if_version = change->version));
    assert_true(change->link_split);
    ASSERT_FILE(t, "twin", "two");
    ASSERT_FILE(t, "f", "three");
}

static void a_cancelled_write_tells_the_truth_and_leaves_no_temporary_file(void **state)
{
    ewt *t = *state;
    const size_t size = 600000;
    const char *big = ewt_repeat(t, "new", size);
    for (int round = 0; round < 6; round++) {
        ewt_put(t, "f", "old");
        ew_op *write = ewt_keep(t, PUT(t, .path = "f", .data = big, .length = size));
        if (round % 2)
            ewt_lstat(t, "f");
        ew_op_cancel(write);
        bool done = ewt_wait(t, write) == EW_OK;
        ewt_fails(t, write, done ? EW_OK : EW_CANCELLED);
        assert_int_equal(ew_op_effect(write), done ? EW_EFFECT_DONE : EW_EFFECT_NONE);
        assert_int_equal(ewt_lstat(t, "f")->bytes, done ? size : 3);
        assert_string_equal(ewt_names(t, "."), "f ");
    }
}

static void a_streamed_write_shows_only_at_its_end(void **state)
{
    ewt *t = *state;
    for (uint32_t in_place = 0; in_place < 2; in_place++) {
        ewt_put(t, "f", "the old content");
        ewt_ok(t, FS_CHMOD(t, .path = "f", .mode = 0604));
        ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .in_place = in_place));
        ewt_keep(t, ew_stream_write(stream, "one ", 4, NULL));
        assert_int_equal(ew_op_written(ewt_ok(t, ew_stream_write(stream, "two", 3, NULL)))->bytes,
                         3);
        ASSERT_FILE(t, "f", "the old content");
        const ew_change *change = CHANGE_OF(t, ew_stream_end(stream, NULL));
        const ew_content *content = CONTENT_OF(t, FS_READ(t, .path = "f"));
        assert_string_equal(content->data, "one two");
        assert_string_equal(content->version, change->version);
        assert_int_equal(ewt_lstat(t, "f")->mode, 0604);
        ewt_fails(t, ew_stream_write(stream, "late", 4, NULL), EW_CLOSED);
    }
}

static void a_streamed_write_that_is_closed_early_changes_nothing(void **state)
{
    ewt *t = *state;
    ew_world *observer = t->world;
    ewt_put(t, "f", "old");
    t->world = ewt_open(t, NULL);
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f"));
    ewt_ok(t, ew_stream_write(stream, "new", 3, NULL));
    ewt_drop(t, stream);
    ewt_ok(t, ew_world_shutdown(t->world, NULL));
    t->world = observer;
    ASSERT_FILE(t, "f", "old");
    assert_string_equal(ewt_names(t, "."), "f ");
}

static void a_streamed_write_checks_its_guards_at_its_end(void **state)
{
    ewt *t = *state;
    ew_stream *absent = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .if_absent = 1));
    const char *version = CHANGE_OF(t, PUT(t, .path = "f", .text = "one"))->version;
    ew_stream *current = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .if_version = version));
    ewt_put(t, "f", "two");
    ewt_fails(t, ew_stream_end(absent, NULL), EW_EXISTS);
    ewt_fails(t, ew_stream_end(current, NULL), EW_STALE_VERSION);
    ASSERT_FILE(t, "f", "two");
    assert_string_equal(ewt_names(t, "."), "f ");
}

static void a_stream_is_not_published_after_a_write_that_never_began(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "old");
    ew_cancel *expired = ewt_token(t, 0);
    ew_cancel_request(expired);
    for (int invalid = 0; invalid < 2; invalid++) {
        ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f"));
        ew_op *first = ewt_keep(t, ew_stream_write(stream, "AAA", 3, NULL));
        ewt_fails(t, ew_stream_write(stream, invalid ? NULL : "BBB", 3, invalid ? NULL : expired),
                  invalid ? EW_INVALID : EW_CANCELLED);
        ewt_fails(t, ew_stream_write(stream, "CCC", 3, NULL), EW_CLOSED);
        ASSERT_REFUSED(t, ew_stream_end(stream, NULL), EW_CLOSED, "an earlier write");
        ewt_ok(t, first);
        ASSERT_FILE(t, "f", "old");
    }
}

static void a_stream_whose_queued_write_is_cancelled_is_whole_or_not_published(void **state)
{
    ewt *t = *state;
    const size_t length = 1 << 20;
    ewt_put(t, "f", "old");
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "f", .no_sync = 1));
    const void *part = ewt_alloc(t, length);
    ew_op *writes[3];
    for (size_t i = 0; i < 3; i++)
        writes[i] = ewt_keep(t, ew_stream_write(stream, part, length, NULL));
    ew_op *end = ewt_keep(t, ew_stream_end(stream, NULL));
    ew_op_cancel(writes[1]);
    bool whole = ewt_wait(t, writes[1]) == EW_OK;
    ewt_fails(t, end, whole ? EW_OK : EW_CLOSED);
    assert_int_equal(ewt_lstat(t, "f")->bytes, whole ? 3 * length : 3);
}

static void reads_and_changes_give_the_canonical_path(void **state)
{
    ewt *t = *state;
    const char *path = ewt_put(t, "d/f", "old");
    ewt_link(t, "link", "d/../d/f");
    assert_string_equal(CONTENT_OF(t, FS_READ(t, .path = "link"))->path, path);
    assert_string_equal(CONTENT_OF(t, FS_OPEN_READ(t, .path = "link"))->path, path);
    assert_string_equal(PAGE_OF(t, FS_LINES(t, .path = "link"))->path, path);
    assert_string_equal(CHANGE_OF(t, FS_WRITE(t, .path = "link", .text = "a"))->path, path);
    assert_string_equal(
        CHANGE_OF(t, FS_EDIT(t, .path = "link", .old_text = "a", .new_text = "b", .in_place = 1))
            ->path,
        path);
    assert_string_equal(CHANGE_OF(t, FS_COPY(t, .from = "link", .to = "./g"))->path,
                        ewt_path(t, "g"));
    ew_stream *stream = STREAM_OF(t, FS_OPEN_WRITE(t, .path = "link"));
    assert_string_equal(CHANGE_OF(t, ew_stream_end(stream, NULL))->path, path);
}

EWT_GROUP(files_writing, EWT_TEST(a_write_creates_parents_and_says_what_it_did),
          EWT_TEST(a_name_of_the_greatest_length_can_be_replaced),
          EWT_TEST(text_is_stored_in_the_encoding_that_is_named),
          EWT_TEST(text_is_written_back_with_the_files_bom_and_encoding),
          EWT_TEST(of_many_writes_if_absent_one_wins),
          EWT_TEST(of_changes_from_one_version_one_wins_through_any_alias),
          EWT_TEST(touch_keeps_a_version_and_a_disguised_rewrite_stales_it),
          EWT_TEST(replacing_keeps_the_mode_and_a_new_file_follows_the_umask),
          EWT_TEST(a_symlink_stays_and_its_target_changes),
          EWT_TEST(a_hard_link_is_split_unless_the_write_is_in_place),
          EWT_TEST(a_cancelled_write_tells_the_truth_and_leaves_no_temporary_file),
          EWT_TEST(a_streamed_write_shows_only_at_its_end),
          EWT_TEST(a_streamed_write_that_is_closed_early_changes_nothing),
          EWT_TEST(a_streamed_write_checks_its_guards_at_its_end),
          EWT_TEST(a_stream_is_not_published_after_a_write_that_never_began),
          EWT_TEST(a_stream_whose_queued_write_is_cancelled_is_whole_or_not_published),
          EWT_TEST(reads_and_changes_give_the_canonical_path));
