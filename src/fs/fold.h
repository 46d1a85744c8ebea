/* The differences between two texts that a loose match ignores. */
#ifndef EWI_FS_FOLD_H
#define EWI_FS_FOLD_H

#include <stdbool.h>
#include <stdint.h>

enum {
    EWI_BOM_CHARACTER = 0xFEFF
};

static inline bool ewi_is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\f' || byte == '\v';
}

/* The ASCII for a typographic quote, dash or space; else the character itself. */
static inline uint32_t ewi_fold(uint32_t c)
{
    if ((c >= 0x2010 && c <= 0x2015) || c == 0x2212)
        return '-';
    if (c >= 0x2018 && c <= 0x201F)
        return c < 0x201C ? '\'' : '"';
    bool space = c == 0xA0 || (c >= 0x2000 && c <= 0x200A) || c == 0x202F || c == 0x205F ||
                 c == 0x3000 || c == EWI_BOM_CHARACTER;
    return space ? ' ' : c;
}

#endif
