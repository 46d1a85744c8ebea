/* Keeps some freed blocks of each size for the next malloc, in this project's own programs. musl
 * gives memory back at once, so a buffer for each message would be mapped and faulted in each time.
 *
 * The linker's --wrap leads here. Nobody waits for a shelf that is busy, not even the child of a
 * fork: musl serves them. */
#include <malloc.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *block, size_t size);
void __wrap_free(void *block);

enum {
    SMALLEST_BITS = 6,
    LARGEST_BITS = 21,
    SMALLEST = 1 << SMALLEST_BITS,
    LARGEST = 1 << LARGEST_BITS,
    STEPS = 4, /* sizes from one power of two to the next */
    CLASSES = (LARGEST_BITS - SMALLEST_BITS) * STEPS + 1,
    KEPT_BYTES = 8 << 20,
    SHELF_BYTES = KEPT_BYTES / 2
};

/* The blocks of one size. Each starts with the address of the next. */
typedef struct shelf {
    _Alignas(64) atomic_bool busy;
    void *first;
    size_t bytes;
} shelf;

static shelf shelves[CLASSES];
static atomic_size_t kept_bytes;

/* Rounds `size`, which is at most LARGEST, up to that of a shelf. */
static shelf *shelf_for(size_t *size)
{
    if (*size <= SMALLEST) {
        *size = SMALLEST;
        return shelves;
    }
    size_t bits = (size_t)(63 - __builtin_clzl(*size - 1));
    size_t steps = ((*size - 1) >> (bits - 2)) + 1;
    *size = steps << (bits - 2);
    return &shelves[(bits - SMALLEST_BITS) * STEPS + steps - STEPS];
}

static bool enter(shelf *at)
{
    return !atomic_exchange_explicit(&at->busy, true, memory_order_acquire);
}

static void leave(shelf *at)
{
    atomic_store_explicit(&at->busy, false, memory_order_release);
}

void *__wrap_malloc(size_t size)
{
    shelf *from = size <= LARGEST ? shelf_for(&size) : NULL;
    if (!from || !enter(from))
        return __real_malloc(size);
    void **block = from->first;
    if (block) {
        from->first = *block;
        from->bytes -= size;
        kept_bytes -= size;
    }
    leave(from);
    return block ? block : __real_malloc(size);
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

void *__wrap_realloc(void *block, size_t size)
{
    if (!block)
        return __wrap_malloc(size);
    size_t usable = malloc_usable_size(block);
    if (size > LARGEST || usable > LARGEST)
        return __real_realloc(block, size);
    if (size <= usable && size >= usable / 2)
        return block;
    void *moved = __wrap_malloc(size);
    if (!moved)
        return NULL;
    memcpy(moved, block, size < usable ? size : usable);
    __wrap_free(block);
    return moved;
}

static bool keep(void **block, size_t usable)
{
    size_t size = usable;
    shelf *onto = usable <= LARGEST ? shelf_for(&size) : NULL;
    if (!onto || size != usable || kept_bytes + size > KEPT_BYTES || !enter(onto))
        return false;
    bool fits = onto->bytes + size <= SHELF_BYTES;
    if (fits) {
        *block = onto->first;
        onto->first = block;
        onto->bytes += size;
        kept_bytes += size;
    }
    leave(onto);
    return fits;
}

void __wrap_free(void *block)
{
    if (block && !keep(block, malloc_usable_size(block)))
        __real_free(block);
}
