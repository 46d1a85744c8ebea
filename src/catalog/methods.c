/* Finding a method, and checking a result against its table. */
#include "catalog/methods.h"
#include "core/schema.h"

#include <string.h>

static const ewi_method *const *const provider_groups[] = {
    ewi_fs_methods,        ewi_fs_change_methods,
    ewi_fs_search_methods, ewi_change_set_methods,
    ewi_process_methods,   ewi_stream_methods,
    ewi_terminal_methods,  ewi_sandbox_methods,
    ewi_port_methods,      NULL,
};

const ewi_method *ewi_groups_at(const ewi_method *const *const *groups, size_t index)
{
    for (; *groups; groups++) {
        size_t length = ewi_list_length(*groups);
        if (index < length)
            return (*groups)[index];
        index -= length;
    }
    return NULL;
}

const ewi_method *ewi_groups_find(const ewi_method *const *const *groups, const char *name)
{
    for (; *groups; groups++) {
        for (const ewi_method *const *method = *groups; *method; method++) {
            if (strcmp((*method)->type.name, name) == 0)
                return *method;
        }
    }
    return NULL;
}

const ewi_method *ewi_method_at(size_t index)
{
    return ewi_groups_at(provider_groups, index);
}

const ewi_method *ewi_method_find(const char *name)
{
    return ewi_groups_find(provider_groups, name);
}

static bool field_complete(const ew_field *field, void *value)
{
    static const void *const nothing[] = {NULL};
    void *inner[2] = {NULL};
    if (!field->present && !field->type)
        return true;
    memcpy(inner, (char *)value + field->offset, sizeof *inner);
    if (!inner[0] && field->present && (ewi_field_is_list(field) || field->kind == EW_FIELD_BYTES))
        ewi_field_set_pointer(field, value, nothing);
    else if (!inner[0])
        return !field->present || field->since; /* an older server does not know of it */
    void **item = ewi_field_is_list(field) ? inner[0] : inner;
    for (; field->type && item && *item; item++) {
        if (!ewi_result_complete(field->type, *item))
            return false;
    }
    return true;
}

bool ewi_result_complete(const ew_type *type, void *value)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        if (!field_complete(type->fields[i], value))
            return false;
    }
    return true;
}
