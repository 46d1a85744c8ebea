/* Listing directories. */
#include "calls.h"

static void entries_come_in_byte_order_with_their_metadata(void **state)
{
    ewt *t = *state;
    ewt_put(t, "b", "123");
    ewt_put(t, "a/inner", "");
    ewt_put(t, "\xc3\xa4", "");
    ewt_put(t, "Z", "");
    ewt_link(t, ".dangling", "nowhere");
    assert_string_equal(ewt_names(t, "."), ".dangling Z a b \xc3\xa4 ");
    const ew_listing *listing = LISTING_OF(t, FS_LIST(t, .path = "."));
    assert_null(listing->cursor);
    assert_int_equal(listing->entries[0]->type, EW_FILE_SYMLINK);
    assert_int_equal(listing->entries[2]->type, EW_FILE_DIRECTORY);
    assert_int_equal(listing->entries[3]->type, EW_FILE_REGULAR);
    assert_int_equal(listing->entries[3]->bytes, 3);
    ewt_ok(t, FS_WRITE(t, .path = "b", .text = "", .if_version = listing->entries[3]->version));
}

static void a_cursor_goes_on_where_the_cap_stopped(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "touch a b c d");
    assert_null(LISTING_OF(t, FS_LIST(t, .path = ".", .max_entries = 4))->cursor);
    const ew_listing *first = LISTING_OF(t, FS_LIST(t, .path = ".", .max_entries = 3));
    assert_int_equal(first->count, 3);
    for (int again = 0; again < 2; again++) {
        const ew_listing *rest = LISTING_OF(t, FS_LIST(t, .path = ".", .cursor = first->cursor));
        assert_int_equal(rest->count, 1);
        assert_string_equal(rest->entries[0]->name, "d");
        assert_null(rest->cursor);
    }
}

static void removing_entries_between_pages_skips_no_other(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "touch a b c d e");
    const char *cursor = LISTING_OF(t, FS_LIST(t, .path = ".", .max_entries = 2))->cursor;
    ewt_sh(t, "rm a b d");
    const ew_listing *rest = LISTING_OF(t, FS_LIST(t, .path = ".", .cursor = cursor));
    assert_int_equal(rest->count, 2);
    assert_string_equal(rest->entries[0]->name, "c");
    assert_string_equal(rest->entries[1]->name, "e");
}

static void only_a_directory_is_listed(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo fifo && mkdir empty && ln -s empty link");
    assert_string_equal(ewt_names(t, "link"), "");
    ewt_fails(t, FS_LIST(t, .path = "fifo"), EW_NOT_DIRECTORY);
    ewt_fails(t, FS_LIST(t, .path = "missing"), EW_NOT_FOUND);
    ASSERT_REFUSED(t, FS_LIST(t, .path = ".", .cursor = "?"), EW_INVALID, "cursor");
}

static void an_entry_has_its_time_and_mode(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "touch -d @1000.5 f && chmod 641 f");
    const ew_entry *entry = LISTING_OF(t, FS_LIST(t, .path = "."))->entries[0];
    assert_int_equal(entry->mtime_ns, 1000500000000);
    assert_int_equal(entry->mode, 0641);
}

EWT_GROUP(files_listing, EWT_TEST(entries_come_in_byte_order_with_their_metadata),
          EWT_TEST(a_cursor_goes_on_where_the_cap_stopped),
          EWT_TEST(removing_entries_between_pages_skips_no_other),
          EWT_TEST(only_a_directory_is_listed), EWT_TEST(an_entry_has_its_time_and_mode));
