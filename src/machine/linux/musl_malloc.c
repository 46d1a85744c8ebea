/* Keeps a few freed blocks of each size for the next malloc, in this project's own programs. musl
 * gives memory back at once, so a buffer for each message would be mapped and faulted in each time.
 *
 * The linker's --wrap leads here. There is no lock, so a fork finds nothing half done. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void __real_free(void *block);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void __wrap_free(void *block);

enum {
    SMALLEST_BITS = 6,
    LARGEST_BITS = 21,
    SMALLEST = 1 << SMALLEST_BITS,
    LARGEST = 1 << LARGEST_BITS,
    STEPS = 4, /* sizes from one power of two to the next */
    CLASSES = (LARGEST_BITS - SMALLEST_BITS) * STEPS + 1,
    SLOTS = 16,
    KEPT_BYTES = 8 << 20, /* of the blocks above SMALL */
    SMALL = 4096
};

static _Atomic(void *) kept[CLASSES][SLOTS];
static atomic_size_t kept_bytes;

/* Rounds `size`, which is at most LARGEST, up to that of its class, and returns the class's slots.
 */
static _Atomic(void *) *slots_for(size_t *size)
{
    if (*size <= SMALLEST) {
        *size = SMALLEST;
        return kept[0];
    }
    size_t bits = (size_t)(63 - __builtin_clzl(*size - 1));
    size_t steps = ((*size - 1) >> (bits - 2)) + 1;
    *size = steps << (bits - 2);
    return kept[(bits - SMALLEST_BITS) * STEPS + steps - STEPS];
}

void *__wrap_malloc(size_t size)
{
    if (size > LARGEST)
        return __real_malloc(size);
    _Atomic(void *) *slots = slots_for(&size);
    for (size_t i = 0; i < SLOTS; i++) {
        void *block = atomic_load_explicit(&slots[i], memory_order_relaxed);
        if (!block || !(block = atomic_exchange(&slots[i], NULL)))
            continue;
        if (size > SMALL)
            kept_bytes -= size;
        return block;
    }
    return __real_malloc(size);
}

/* musl's would take a large block from malloc to be fresh, and not clear it. */
void *__wrap_calloc(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > LARGEST)
        return __real_calloc(count, size);
    void *block = __wrap_malloc(total);
    return block ? memset(block, 0, total) : NULL;
}

void __wrap_free(void *block)
{
    size_t usable = block ? malloc_usable_size(block) : 0;
    size_t size = usable;
    _Atomic(void *) *slots = usable <= LARGEST ? slots_for(&size) : NULL;
    size_t counted = size > SMALL ? size : 0;
    bool fits = slots && size == usable && (!counted || kept_bytes + counted <= KEPT_BYTES);
    for (size_t i = 0; fits && i < SLOTS; i++) {
        void *none = NULL;
        if (atomic_load_explicit(&slots[i], memory_order_relaxed) ||
            !atomic_compare_exchange_strong(&slots[i], &none, block))
            continue;
        if (counted)
            kept_bytes += counted;
        return;
    }
    __real_free(block);
}
