#include "catalog/methods.h"
#include "core/schema.h"

#include <string.h>

static const ewi_method *const *const groups[] = {ewi_stream_methods,    ewi_process_methods,
                                                  ewi_terminal_methods,  ewi_fs_methods,
                                                  ewi_fs_change_methods, NULL};

const ewi_method *ewi_method_at(size_t index)
{
    for (size_t group = 0; groups[group]; group++) {
        size_t length = ewi_list_length(groups[group]);
        if (index < length)
            return groups[group][index];
        index -= length;
    }
    return NULL;
}

const ewi_method *ewi_method_find(const char *name)
{
    const ewi_method *method;
    for (size_t i = 0; (method = ewi_method_at(i)); i++) {
        if (strcmp(method->type.name, name) == 0)
            break;
    }
    return method;
}
