#include "core/arena.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 16,
    FIRST_BLOCK = 1024,
    LARGEST_BLOCK = 64 * 1024
};

/* Newest first, so a node in a block is passed before that block is freed. */
typedef struct ewi_owned {
    struct ewi_owned *next;
    void *memory;
} ewi_owned;

size_t ewi_arena_round(size_t size)
{
    return (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static char *new_block(ewi_arena *arena, size_t size)
{
    ewi_owned *block = malloc(sizeof *block + size);
    if (!block)
        return NULL;
    *block = (ewi_owned){.next = arena->owned, .memory = block};
    arena->owned = block;
    return (char *)(block + 1);
}

void *ewi_arena_alloc(ewi_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = ewi_arena_round(size ? size : 1);
    if (size > arena->free_length) {
        size_t length = arena->next_block ? arena->next_block : FIRST_BLOCK;
        if (size > length / 2)
            return new_block(arena, size);
        char *block = new_block(arena, length);
        if (!block)
            return NULL;
        arena->free_start = block;
        arena->free_length = length;
        arena->next_block = length < LARGEST_BLOCK ? length * 2 : length;
    }
    char *memory = arena->free_start;
    arena->free_start += size;
    arena->free_length -= size;
    return memory;
}

bool ewi_arena_adopt(ewi_arena *arena, void *memory)
{
    ewi_owned *node = ewi_arena_alloc(arena, sizeof *node);
    if (!node)
        return false;
    *node = (ewi_owned){.next = arena->owned, .memory = memory};
    arena->owned = node;
    return true;
}

void ewi_arena_free(ewi_arena *arena)
{
    while (arena->owned) {
        ewi_owned node = *arena->owned;
        arena->owned = node.next;
        free(node.memory);
    }
}
