/* Takes the place of musl's slowest string functions in this project's own programs, and so in the
 * static file. musl's go a byte or a word at a time; these use SSE2 or NEON.
 *
 * A search loads aligned blocks, which cross no page, so it may look past its end. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Addresses are integers here, since C leaves a pointer outside its object undefined.
 * NOLINTBEGIN(performance-no-int-to-ptr,readability-inconsistent-declaration-parameter-name) */

typedef uint8_t lanes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint64_t halves __attribute__((vector_size(16)));

enum {
    LANES = sizeof(lanes),
    BLOCK = 4 * LANES
};

#define AT(type, address) (*(type *)(uintptr_t)(address))

/* One bit for each lane in which a comparison held. */
static inline unsigned bits_of(lanes held)
{
#ifdef __SSE2__
    typedef char bytes __attribute__((vector_size(16)));
    return (unsigned)__builtin_ia32_pmovmskb128((bytes)held);
#else
    const uint64_t gather = 0x0102040810204080;
    halves ones = (halves)(held & 1);
    return (unsigned)(ones[0] * gather >> 56 | ones[1] * gather >> 56 << 8);
#endif
}

static inline lanes equal(uintptr_t at, uint8_t byte)
{
    return (lanes)(AT(const lanes, at) == byte);
}

static inline bool block_has(uintptr_t at, uint8_t byte)
{
    return bits_of(equal(at, byte) | equal(at + LANES, byte) | equal(at + BLOCK / 2, byte) |
                   equal(at + BLOCK - LANES, byte)) != 0;
}

/* `length` may be more than there is, provided that the byte is found. */
static inline size_t find(uintptr_t start, uint8_t byte, size_t length)
{
    size_t skipped = start % LANES;
    unsigned found = bits_of(equal(start - skipped, byte)) >> skipped;
    if (found)
        return (size_t)__builtin_ctz(found);
    for (size_t at = LANES - skipped; at < length; at += LANES) {
        if ((start + at) % BLOCK == 0) {
            while (length - at > BLOCK && !block_has(start + at, byte))
                at += BLOCK;
        }
        found = bits_of(equal(start + at, byte));
        if (found)
            return at + (size_t)__builtin_ctz(found);
    }
    return length;
}

void *memchr(const void *text, int byte, size_t length)
{
    size_t at = length ? find((uintptr_t)text, (uint8_t)byte, length) : 0;
    return at < length ? &AT(char, (uintptr_t)text + at) : NULL;
}

size_t strlen(const char *text)
{
    return find((uintptr_t)text, 0, SIZE_MAX);
}

void *memrchr(const void *text, int byte, size_t length)
{
    uintptr_t start = (uintptr_t)text;
    for (; length >= LANES; length -= LANES) {
        unsigned found = bits_of(equal(start + length - LANES, (uint8_t)byte));
        if (found)
            return &AT(char, start + length - LANES + (size_t)(31 - __builtin_clz(found)));
    }
    while (length--) {
        if (AT(uint8_t, start + length) == (uint8_t)byte)
            return &AT(char, start + length);
    }
    return NULL;
}

int memcmp(const void *left, const void *right, size_t length)
{
    const uint8_t *a = left;
    const uint8_t *b = right;
    size_t at = 0;
    for (; length - at >= LANES; at += LANES) {
        unsigned differ = bits_of((lanes)(AT(const lanes, a + at) != AT(const lanes, b + at)));
        if (differ) {
            at += (size_t)__builtin_ctz(differ);
            break;
        }
    }
    for (; at < length; at++) {
        if (a[at] != b[at])
            return a[at] - b[at];
    }
    return 0;
}

/* On aarch64, musl's own copying is fast. */
#ifdef __x86_64__
typedef uint64_t eight __attribute__((aligned(1), may_alias));
typedef uint32_t four __attribute__((aligned(1), may_alias));

/* Both ends are loaded before either is stored, so they may overlap each other and the target. */
#define MOVE_ENDS(type)                                                                            \
    do {                                                                                           \
        type head = AT(const type, from);                                                          \
        type tail = AT(const type, from + length - sizeof(type));                                  \
        AT(type, to) = head;                                                                       \
        AT(type, to + length - sizeof(type)) = tail;                                               \
    } while (0)

static inline void move_short(uintptr_t to, uintptr_t from, size_t length)
{
    if (length >= LANES) {
        MOVE_ENDS(lanes);
    } else if (length >= sizeof(eight)) {
        MOVE_ENDS(eight);
    } else if (length >= sizeof(four)) {
        MOVE_ENDS(four);
    } else if (length) {
        uint8_t middle = AT(const uint8_t, from + length / 2);
        MOVE_ENDS(uint8_t);
        AT(uint8_t, to + length / 2) = middle;
    }
}

static inline void move_long(uintptr_t to, uintptr_t from, size_t length)
{
    /* The processor's own copy is the fastest once it has got going, if the two are far apart. */
    const size_t worth_starting = 2048;
    if (length >= worth_starting && to - from >= length && from - to >= length) {
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(length) : : "memory");
        return;
    }
    lanes head = AT(const lanes, from);
    lanes tail = AT(const lanes, from + length - LANES);
    if (to - from >= length) {
        for (size_t at = LANES; at < length - LANES; at += LANES)
            AT(lanes, to + at) = AT(const lanes, from + at);
    } else {
        for (size_t end = length - LANES; end > LANES; end -= LANES)
            AT(lanes, to + end - LANES) = AT(const lanes, from + end - LANES);
    }
    AT(lanes, to) = head;
    AT(lanes, to + length - LANES) = tail;
}

void *memmove(void *target, const void *source, size_t length)
{
    if (length <= BLOCK / 2)
        move_short((uintptr_t)target, (uintptr_t)source, length);
    else
        move_long((uintptr_t)target, (uintptr_t)source, length);
    return target;
}

void *memcpy(void *target, const void *source, size_t length) __attribute__((alias("memmove")));
#endif

/* NOLINTEND(performance-no-int-to-ptr,readability-inconsistent-declaration-parameter-name) */
