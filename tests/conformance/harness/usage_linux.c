/* Measures what the host process holds, to find leaks in any kind of build. */
#include "fixture.h"

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

size_t ewt_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    if (!directory)
        ewt_fail_at(EWT_HERE, "cannot list /proc/self/fd");
    size_t count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

void ewt_show_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        char target[256] = "";
        if (readlinkat(dirfd(directory), entry->d_name, target, sizeof target - 1) > 0)
            print_error("descriptor %s: %s\n", entry->d_name, target);
    }
    if (directory)
        closedir(directory);
}

/* NOLINTNEXTLINE(readability-redundant-declaration): defined only by a sanitizer's runtime */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

#ifdef __GLIBC__
/* glibc counts the small blocks in a thread's cache as in use. A full cache is a constant. */
static void fill_thread_cache(void)
{
    enum {
        LARGEST = 1032,
        STEP = 16,
        ENOUGH = 32
    };
    void *volatile blocks[ENOUGH];
    for (size_t size = 24; size <= LARGEST; size += STEP) {
        for (size_t i = 0; i < ENOUGH; i++)
            blocks[i] = malloc(size);
        for (size_t i = 0; i < ENOUGH; i++)
            free(blocks[i]);
    }
}

/* Exact when no other thread is alive. */
static size_t heap_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    fill_thread_cache();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
#else
static size_t heap_bytes(void)
{
    if (__sanitizer_get_current_allocated_bytes)
        return __sanitizer_get_current_allocated_bytes();
    print_message("This C library does not tell how much of its heap is in use.\n");
    skip();
    return 0;
}
#endif

void ewt_assert_no_leak(void (*test)(void **state))
{
    enum {
        ATTEMPTS = 10
    };
    size_t before = 0;
    size_t after = heap_bytes();
    for (int i = 0; i < ATTEMPTS; i++) {
        void *state = NULL;
        before = after;
        assert_int_equal(ewt_setup(&state), 0);
        test(&state);
        ewt_teardown(&state);
        after = heap_bytes();
        if (after <= before)
            return;
    }
    ewt_fail_at(EWT_HERE, "each run leaks memory; the last, %zu bytes", after - before);
}
