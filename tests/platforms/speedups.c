/* The functions that the static file has in place of musl's. Those on strings are tried at every
 * alignment, and beside pages that must not be touched. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum {
    PAGE = 65536,
    SHORT = 150
};

static unsigned char *page;

static int map_page(void **state)
{
    (void)state;
    unsigned char *all =
        mmap(NULL, (size_t)3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page = all + PAGE;
    return all == MAP_FAILED || mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

/* The byte that is sought also lies just outside the text, on both sides. */
static void search_in(size_t start, size_t length)
{
    unsigned char *text = page + start;
    memset(page, 0, (size_t)2 * SHORT);
    memset(page + PAGE - SHORT - SHORT, 0, (size_t)2 * SHORT);
    memset(text, 0xFF, length);
    assert_null(memchr(text, 0, length));
    assert_null(memrchr(text, 0, length));
    for (size_t at = 0; at < length; at++) {
        text[at] = 0;
        assert_ptr_equal(memchr(text, 0x100, length), text + at);
        assert_ptr_equal(memrchr(text, 0, length), text + at);
        assert_int_equal(strlen((char *)text), at);
        assert_int_equal(strnlen((char *)text, PAGE), at);
        text[at] = 0xFF;
    }
    assert_ptr_equal(memchr(text, 0xFF, length), length ? text : NULL);
    assert_ptr_equal(memrchr(text, 0xFF, length), length ? text + length - 1 : NULL);
}

static void a_search_finds_the_nearest_byte_and_none_outside(void **state)
{
    (void)state;
    for (size_t length = 0; length <= SHORT; length++) {
        for (size_t gap = 0; gap <= 64; gap += gap < 17 ? 1 : 15) {
            search_in(gap, length);
            search_in(PAGE - length - gap, length);
        }
    }
}

static void the_first_difference_decides_a_comparison(void **state)
{
    (void)state;
    memset(page, 'a', PAGE);
    for (size_t length = 0; length <= SHORT; length++) {
        unsigned char *other = page + PAGE - length;
        assert_int_equal(memcmp(page, other, length), 0);
        for (size_t at = length; at--;) {
            other[at] = 0xF0;
            assert_true(memcmp(page, other, length) < 0 && memcmp(other, page, length) > 0);
            assert_int_equal(memcmp(page, other, at), 0);
            other[at] = 0;
        }
        memset(other, 'a', length);
    }
}

static unsigned char byte_at(size_t offset)
{
    return (unsigned char)(offset % 251);
}

static void move(size_t to, size_t from, size_t length)
{
    size_t end = (to > from ? to : from) + length + 32;
    for (size_t i = 0; i < end; i++)
        page[i] = byte_at(i);
    if (to - from >= length && from - to >= length)
        assert_ptr_equal(memcpy(page + to, page + from, length), page + to);
    else
        assert_ptr_equal(memmove(page + to, page + from, length), page + to);
    for (size_t i = 0; i < end; i++) {
        if (page[i] != byte_at(i - to < length ? i - to + from : i))
            fail_msg("%zu bytes from %zu to %zu: wrong at %zu", length, from, to, i);
    }
}

static void a_move_copes_with_any_overlap_and_touches_nothing_else(void **state)
{
    (void)state;
    for (size_t length = 0; length < 5000; length += length < 100 ? 1 : 973) {
        for (size_t distance = 0; distance < 5200; distance += distance < 35 ? 1 : distance) {
            move(distance, 0, length);
            move(0, distance, length);
        }
    }
}

/* Returns NULL if all was well. Each thread marks its blocks with a byte of its own. */
static void *churn(void *mark)
{
    unsigned char *blocks[32] = {0};
    size_t sizes[32] = {0};
    unsigned seed = *(unsigned char *)mark;
    int wrong = 0;
    for (size_t round = 0; round < 2000 + 32; round++) {
        size_t i = round % 32;
        for (size_t at = 0; at < sizes[i]; at += 1 + at / 8)
            wrong |= blocks[i][at] != *(unsigned char *)mark;
        free(blocks[i]);
        if (round >= 2000)
            continue;
        sizes[i] = 1 + ((size_t)rand_r(&seed) % ((size_t)3 << 20) >> rand_r(&seed) % 22);
        if (!(blocks[i] = calloc(1, sizes[i])))
            abort();
        for (size_t at = 0; at < sizes[i]; at += 1 + at / 8) {
            wrong |= blocks[i][at];
            blocks[i][at] = *(unsigned char *)mark;
        }
    }
    return wrong ? mark : NULL;
}

static void a_reused_block_is_cleared_and_has_one_owner(void **state)
{
    (void)state;
    unsigned char marks[] = {1, 2, 3};
    pthread_t threads[sizeof marks];
    for (size_t i = 0; i < sizeof marks; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, churn, &marks[i]), 0);
    for (size_t i = 0; i < sizeof marks; i++) {
        void *wrong;
        assert_int_equal(pthread_join(threads[i], &wrong), 0);
        assert_null(wrong);
    }
}

static void a_resized_block_keeps_its_bytes(void **state)
{
    (void)state;
    static const size_t sizes[] = {1, 64, 65, 5000, 3000, 100, 300000, 3000000, 200000, 7};
    unsigned char *block = NULL;
    size_t filled = 0;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        unsigned char *moved = realloc(block, sizes[i]);
        if (!moved)
            abort();
        block = moved;
        for (size_t at = 0; at < filled && at < sizes[i]; at += 1 + at / 64)
            assert_int_equal(block[at], byte_at(at));
        for (filled = 0; filled < sizes[i]; filled++)
            block[filled] = byte_at(filled);
    }
    free(block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_finds_the_nearest_byte_and_none_outside),
        cmocka_unit_test(the_first_difference_decides_a_comparison),
        cmocka_unit_test(a_move_copes_with_any_overlap_and_touches_nothing_else),
        cmocka_unit_test(a_reused_block_is_cleared_and_has_one_owner),
        cmocka_unit_test(a_resized_block_keeps_its_bytes),
    };
    return cmocka_run_group_tests(tests, map_page, NULL);
}
