/* Lists of strings in an op's memory. */
#include "sandbox/internal.h"

bool ewi_strings_add(ewi_strings *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++) {
        if (strcmp(list->items[i], text) == 0)
            return true;
    }
    if (list->count + 1 >= list->capacity) {
        size_t capacity = 2 * list->capacity + 8;
        const char **items = ew_op_alloc(list->op, capacity * sizeof *items);
        if (!items)
            return false;
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count] = ew_op_copy(list->op, text, strlen(text));
    if (!list->items[list->count])
        return false;
    list->items[++list->count] = NULL;
    return true;
}

bool ewi_strings_add_all(ewi_strings *list, const char *const *texts)
{
    for (; texts && *texts; texts++) {
        if (!ewi_strings_add(list, *texts))
            return false;
    }
    return true;
}
