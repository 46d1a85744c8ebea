/* The head-and-tail buffer against the whole stream, for random sizes, chunks and pages. */
#include "subprocess/retained.h"
#include "harness.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

static unsigned seed = 1;

static size_t below(size_t limit)
{
    return (size_t)rand_r(&seed) % limit;
}

static size_t random_text(char *text, size_t characters)
{
    static const uint32_t samples[] = {'a', '\n', 0xe9, 0x20ac, 0x1f600};
    size_t length = 0;
    while (characters--)
        length += ewi_utf8_encode(samples[below(5)], text + length);
    return length;
}

static bool is_boundary(const char *text, size_t length, uint64_t offset)
{
    return offset == length || (text[offset] & 0xc0) != 0x80;
}

/* Pages through all that is kept, and returns how many bytes that gave. */
static size_t check_pages(const ewi_retained *kept, const char *stream, uint32_t text)
{
    size_t delivered = 0;
    ew_output_args args = {.text = text};
    while (args.offset < kept->total) {
        args.max_bytes = below(4) ? 4 + below(12) : 0;
        ewi_view view = ewi_retained_view(kept, &args, true);
        size_t page = 0;
        for (int run = 0; run < 2; run++) {
            char bytes[512];
            size_t length = view.end[run] - view.start[run];
            ewi_retained_copy(kept, view.start[run], view.end[run], bytes);
            assert_true(memcmp(bytes, stream + view.start[run], length) == 0);
            assert_true(!text || !length ||
                        (is_boundary(stream, kept->total, view.start[run]) &&
                         is_boundary(stream, kept->total, view.end[run])));
            page += length;
        }
        assert_true(!args.max_bytes || page <= args.max_bytes);
        assert_true(view.end[1] > args.offset);
        args.offset = view.end[1];
        delivered += page;
    }
    return delivered;
}

static void pages_agree_with_the_stream_and_cut_no_character(void **state)
{
    (void)state;
    for (int round = 0; round < 20000; round++) {
        char stream[256];
        size_t length = random_text(stream, below(40));
        ewi_retained kept = {.head = below(24), .tail = below(40)};
        while (kept.total < length)
            assert_true(
                ewi_retained_append(&kept, stream + kept.total, 1 + below(length - kept.total)));
        size_t room = kept.head + kept.tail;
        size_t expected = length < room ? length : room;
        assert_true(kept.capacity <= room);
        assert_int_equal(check_pages(&kept, stream, 0), expected);
        assert_in_range(expected - check_pages(&kept, stream, 1), 0, length > room ? 6 : 0);
        free(kept.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_agree_with_the_stream_and_cut_no_character)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
