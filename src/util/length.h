#ifndef EWI_UTIL_LENGTH_H
#define EWI_UTIL_LENGTH_H

#include <stddef.h>

/* The length of an array of pointers that ends in NULL; 0 for NULL. */
static inline size_t ewi_list_length(const void *list)
{
    const void *const *items = list;
    size_t length = 0;
    while (items && items[length])
        length++;
    return length;
}

#endif
