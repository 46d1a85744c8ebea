/* Memory that is freed all at once. A zeroed arena is ready for use. */
#ifndef EWI_CORE_ARENA_H
#define EWI_CORE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ewi_arena {
    char *free_start;
    size_t free_length;
    size_t next_block;
    struct ewi_owned *owned;
} ewi_arena;

/* `size` rounded up to the alignment of every allocation. */
size_t ewi_arena_round(size_t size);

void *ewi_arena_alloc(ewi_arena *arena, size_t size);
bool ewi_arena_adopt(ewi_arena *arena, void *memory);
void ewi_arena_free(ewi_arena *arena);

#endif
