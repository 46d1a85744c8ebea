/* Collected output, and spill files. */
#include "helpers.h"

static const ew_output *whole(ewt *t, ew_process *process)
{
    return ewt_collected(t, process, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END));
}

static void expect_kept(ewt *t, size_t total, int64_t head_bytes, int64_t tail_bytes, size_t head,
                        size_t tail)
{
    ew_process *process = ewt_spawn(t,
                                    EW_ARGS(ew_spawn_args, .argv = ewt_pattern(t, total),
                                            .head_bytes = head_bytes, .tail_bytes = tail_bytes),
                                    NULL);
    const ew_output *output = whole(t, process);
    assert_int_equal(output->length, head + tail);
    assert_int_equal(output->dropped, total - head - tail);
    assert_int_equal(output->gap, output->dropped ? head : 0);
    assert_int_equal(output->total, total);
    assert_int_equal(output->next_offset, total);
    assert_true(output->eof);
    ewt_assert_pattern(output->data, head, 0);
    ewt_assert_pattern(output->data + head, tail, total - tail);
}

static void a_head_and_a_tail_are_kept_and_the_rest_is_counted(void **state)
{
    expect_kept(*state, 0, 10, 20, 0, 0);
    expect_kept(*state, 30, 10, 20, 10, 20);
    expect_kept(*state, 31, 10, 20, 10, 20);
    expect_kept(*state, 300001, 10, EW_NONE, 10, 0);
    expect_kept(*state, 300001, EW_NONE, 70001, 0, 70001);
    expect_kept(*state, 300001, EW_NONE, EW_NONE, 0, 0);
}

static void the_default_is_64_kib_of_head_and_a_mib_of_tail(void **state)
{
    expect_kept(*state, 65536 + 1048576, 0, 0, 65536, 1048576);
    expect_kept(*state, 65536 + 1048576 + 1, 0, 0, 65536, 1048576);
}

static void readers_hold_their_own_offsets_and_consume_nothing(void **state)
{
    ewt *t = *state;
    ew_process *process =
        ewt_spawn(t, EWT_SH("printf 0123456789", .head_bytes = 3, .tail_bytes = 3), NULL);
    ewt_finish(t, process);
    const ew_output *page = ewt_collected(t, process, EW_ARGS(ew_output_args, .max_bytes = 2));
    assert_string_equal(page->data, "01");
    assert_false(page->eof);
    page = ewt_collected(t, process, EW_ARGS(ew_output_args, .offset = 2, .max_bytes = 2));
    assert_string_equal(page->data, "27");
    assert_true(page->gap == 1 && page->dropped == 4 && page->next_offset == 8);
    page = ewt_collected(t, process, EW_ARGS(ew_output_args, .offset = 5));
    assert_string_equal(page->data, "789");
    assert_true(page->gap == 0 && page->dropped == 2 && page->eof);
    assert_string_equal(whole(t, process)->data, "012789");
    ewt_fails(t, ew_process_output(process, EW_ARGS(ew_output_args, .offset = 11), NULL),
              EW_INVALID);
}

static void a_reader_can_wait_for_more(void **state)
{
    ewt *t = *state;
    ew_process *cat = ewt_spawn(t, EWT_SH("printf a; cat", .stdin_mode = EW_STDIO_STREAM), NULL);
    ew_stream *in = ewt_stream(t, cat, EW_STDIN);
    ewt_await_output(t, cat, "a");
    const ew_output_args *args = EW_ARGS(ew_output_args, .offset = 1, .wait = EW_OUTPUT_MORE);
    ew_op *more = ewt_keep(t, ew_process_output(cat, args, NULL));
    ewt_fails(t, ew_process_output(cat, args, ewt_token(t, 1)), EW_TIMED_OUT);
    ewt_ok(t, ew_stream_write(in, "b", 1, NULL));
    assert_string_equal(ew_op_output(ewt_ok(t, more))->data, "b");

    args = EW_ARGS(ew_output_args, .offset = 2, .wait = EW_OUTPUT_MORE);
    ew_op *end = ewt_keep(t, ew_process_output(cat, args, NULL));
    ewt_ok(t, ew_stream_end(in, NULL));
    assert_true(ew_op_output(ewt_ok(t, end))->eof);
}

#define EURO "\xe2\x82\xac"

static void the_text_view_cuts_no_character_at_the_gap_or_a_page_end(void **state)
{
    ewt *t = *state;
    ew_process *process = ewt_spawn(
        t, EWT_SH("printf " EURO EURO EURO EURO EURO EURO, .head_bytes = 7, .tail_bytes = 5), NULL);
    assert_int_equal(whole(t, process)->length, 12);
    const ew_output *text = ewt_collected(t, process, EW_ARGS(ew_output_args, .text = 1));
    assert_string_equal(text->data, EURO EURO EURO);
    assert_true(text->gap == 6 && text->dropped == 9 && text->eof);
    text = ewt_collected(t, process, EW_ARGS(ew_output_args, .text = 1, .max_bytes = 5));
    assert_string_equal(text->data, EURO);
    assert_int_equal(text->next_offset, 3);
    ewt_fails(t,
              ew_process_output(process, EW_ARGS(ew_output_args, .text = 1, .max_bytes = 3), NULL),
              EW_INVALID);
}

static void the_text_view_waits_for_the_rest_of_a_character(void **state)
{
    ewt *t = *state;
    ew_process *cat = ewt_spawn(t, EWT_SH("cat", .stdin_mode = EW_STDIO_STREAM), NULL);
    ew_stream *in = ewt_stream(t, cat, EW_STDIN);
    ew_op *text = ewt_keep(
        t,
        ew_process_output(cat, EW_ARGS(ew_output_args, .text = 1, .wait = EW_OUTPUT_MORE), NULL));
    ewt_ok(t, ew_stream_write(in, "\xe2\x82", 2, NULL));
    ewt_await_output(t, cat, "\xe2\x82");
    ewt_ok(t, ew_stream_write(in, "\xac", 1, NULL));
    assert_string_equal(ew_op_output(ewt_ok(t, text))->data, EURO);
}

static ew_process *spill(ewt *t, size_t count, uint64_t cap, uint32_t keep)
{
    ewt_need(t, "spill");
    return ewt_spawn(t,
                     EW_ARGS(ew_spawn_args, .argv = ewt_pattern(t, count), .spill = 1,
                             .spill_bytes = cap, .keep_spill = keep, .head_bytes = EW_NONE,
                             .tail_bytes = 10, .stderr_mode = EW_STDIO_NULL),
                     NULL);
}

/* Its spill files go into the scratch directory. */
static void open_spilling_world(ewt *t, const char *directory, uint64_t cap)
{
    const char *const *env = EWT_LIST(ewt_format(t, "TMPDIR=%s", ewt_path(t, directory)));
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = env, .spill_bytes = cap));
}

static void a_spill_file_is_private_whole_and_removed_on_close_unless_kept(void **state)
{
    ewt *t = *state;
    ew_world *first = t->world;
    open_spilling_world(t, ".", 0);
    const char *path = whole(t, spill(t, 200000, 0, 0))->spill_path;
    const char *kept = whole(t, spill(t, 5, 0, 1))->spill_path;
    size_t length;
    const char *data = ewt_get(t, path, &length);
    assert_int_equal(length, 200000);
    ewt_assert_pattern(data, length, 0);
    assert_string_equal(ewt_sh(t, "stat -c %%a '%s'", path), "600\n");

    ewt_ok(t, ew_world_shutdown(t->world, NULL));
    t->world = first;
    assert_false(ewt_exists(t, path));
    assert_true(ewt_exists(t, kept));
}

static void expect_withdrawn(ewt *t, ew_process *process, size_t total)
{
    const ew_output *output = whole(t, process);
    assert_null(output->spill_path);
    assert_int_equal(output->length, 10);
    ewt_assert_pattern(output->data, 10, total - 10);
}

static void a_stream_over_its_cap_withdraws_its_file_and_keeps_its_tail(void **state)
{
    ewt *t = *state;
    open_spilling_world(t, ".", 0);
    expect_withdrawn(t, spill(t, 100001, 100000, 1), 100001);
    assert_string_equal(ewt_sh(t, "ls"), "");
    assert_non_null(whole(t, spill(t, 100000, 100000, 0))->spill_path);
}

static void spill_files_share_the_worlds_cap(void **state)
{
    ewt *t = *state;
    open_spilling_world(t, ".", 1000);
    assert_non_null(whole(t, spill(t, 600, 0, 0))->spill_path);
    expect_withdrawn(t, spill(t, 401, 0, 0), 401);
    assert_non_null(whole(t, spill(t, 400, 0, 0))->spill_path);
}

static void a_spill_file_that_cannot_be_made_leaves_the_tail(void **state)
{
    ewt *t = *state;
    open_spilling_world(t, "missing", 0);
    expect_withdrawn(t, spill(t, 100, 0, 0), 100);
}

static void only_a_stream_that_overflows_gets_a_file_in_a_private_directory(void **state)
{
    ewt *t = *state;
    ewt_need(t, "spill");
    ew_world *first = t->world;
    open_spilling_world(t, ".", 0);
    static const size_t counts[] = {0, 70000, 70001, 500000};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        const ew_spawn_args *args =
            EW_ARGS(ew_spawn_args, .argv = ewt_pattern(t, counts[i]), .spill_overflow = 1,
                    .head_bytes = 30000, .tail_bytes = 40000);
        const char *path = whole(t, ewt_spawn(t, args, NULL))->spill_path;
        if (counts[i] <= 70000) {
            assert_null(path);
            assert_string_equal(ewt_sh(t, "ls"), "");
            continue;
        }
        size_t length;
        const char *data = ewt_get(t, path, &length);
        assert_int_equal(length, counts[i]);
        ewt_assert_pattern(data, length, 0);
        assert_string_equal(ewt_sh(t, "stat -c %%a \"$(dirname '%s')\"", path), "700\n");
    }
    ewt_ok(t, ew_world_shutdown(t->world, NULL));
    ewt_drop(t, t->world);
    t->world = first;
    ewt_sh(t, "timeout 30 sh -c 'until test -z \"$(ls)\"; do sleep 0.01; done'");
}

static void stderr_can_have_caps_of_its_own(void **state)
{
    ewt *t = *state;
    ewt_need(t, "spill");
    open_spilling_world(t, ".", 0);
    const ew_spawn_args *spawn =
        EWT_SH("printf 0123456789; printf 0123456789 >&2", .head_bytes = 1, .tail_bytes = 2,
               .stderr_head_bytes = EW_NONE, .stderr_tail_bytes = 4, .spill_overflow = 1,
               .stderr_spill_bytes = 9);
    const ew_run_result *result =
        ew_op_run(ewt_ok(t, ew_run(t->world, EW_ARGS(ew_run_args, .spawn = spawn), NULL)));
    assert_string_equal(result->out->data, "089");
    assert_string_equal(result->err->data, "6789");
    assert_string_equal(ewt_get(t, result->out->spill_path, NULL), "0123456789");
    assert_null(result->err->spill_path);
}

EWT_GROUP(processes_collection, EWT_TEST(a_head_and_a_tail_are_kept_and_the_rest_is_counted),
          EWT_TEST(the_default_is_64_kib_of_head_and_a_mib_of_tail),
          EWT_TEST(readers_hold_their_own_offsets_and_consume_nothing),
          EWT_TEST(a_reader_can_wait_for_more),
          EWT_TEST(the_text_view_cuts_no_character_at_the_gap_or_a_page_end),
          EWT_TEST(the_text_view_waits_for_the_rest_of_a_character),
          EWT_TEST(a_spill_file_is_private_whole_and_removed_on_close_unless_kept),
          EWT_TEST(a_stream_over_its_cap_withdraws_its_file_and_keeps_its_tail),
          EWT_TEST(spill_files_share_the_worlds_cap),
          EWT_TEST(only_a_stream_that_overflows_gets_a_file_in_a_private_directory),
          EWT_TEST(stderr_can_have_caps_of_its_own),
          EWT_TEST(a_spill_file_that_cannot_be_made_leaves_the_tail));
