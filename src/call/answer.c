/* From a settled op to the JSON answer of a call by name, with a number for each handle. */
#include "call/caller.h"
#include "catalog/json/encode.h"
#include "core/op.h"
#include "core/schema.h"

#include <stdlib.h>

/* The numbers are kept in the op, so that a second answer gives the same. */
typedef struct ewi_numbering {
    size_t count;
    struct {
        const char *name;
        uint64_t number;
    } handles[EW_SLOT_LIMIT + 1];
} ewi_numbering;

static void hold(ew_caller *caller, ewi_numbering *numbering, ewi_held *held, ew_slot slot,
                 ewi_kind kind, void *target)
{
    *held = (ewi_held){.kind = kind, .target = target};
    ewi_table_add(&caller->table, &held->entry);
    numbering->handles[numbering->count].name = ewi_slot_name(slot, kind);
    numbering->handles[numbering->count++].number = held->entry.number;
}

/* All the handles move or none does, so the memory for each entry is found first. */
static bool number_handles(ew_caller *caller, ew_op *op)
{
    ewi_held *entries[EW_SLOT_LIMIT + 1] = {NULL};
    size_t count = op->opened != NULL;
    for (size_t slot = 0; slot < EW_SLOT_LIMIT; slot++)
        count += op->slots[slot] != NULL;
    if (!count || op->numbering)
        return true;
    ewi_numbering *numbering = ewi_arena_alloc(&op->arena, sizeof *numbering);
    size_t made = 0;
    while (numbering && made < count && (entries[made] = malloc(sizeof(ewi_held))))
        made++;
    if (numbering && made == count) {
        numbering->count = 0;
        op->numbering = numbering;
        if (op->opened)
            hold(caller, numbering, entries[--made], EW_SLOT_OBJECT, EWI_KIND_WORLD,
                 ew_op_take_world(op));
        ewi_held *process = NULL;
        /* From the top, so that a process has the first number. */
        for (ew_slot slot = EW_SLOT_LIMIT; made && slot-- > 0;) {
            ew_handle *handle = ew_op_take(op, slot);
            if (!handle)
                continue;
            hold(caller, numbering, entries[--made], slot, ewi_handle_kind(handle), handle);
            if (slot == EW_SLOT_CONTROL && process)
                process->control = entries[made]->entry.number;
            else if (slot == EW_SLOT_PROCESS)
                process = entries[made];
        }
    }
    while (made)
        free(entries[--made]);
    return op->numbering != NULL;
}

static void write_handles(ewi_json *json, const ewi_numbering *numbering)
{
    ewi_json_open(json, "handles", '{');
    for (size_t i = 0; i < numbering->count; i++)
        ewi_json_number(json, numbering->handles[i].name, (int64_t)numbering->handles[i].number);
    ewi_json_close(json, '}');
}

static bool has_anything(const ew_type *type, const void *result)
{
    for (size_t i = 0; type && type->fields[i]; i++) {
        if (!ewi_field_is_zero(type->fields[i], result))
            return true;
    }
    return false;
}

static const char *answer(ew_caller *caller, ew_op *op, const ew_field *except)
{
    if (op->code != EW_OK && !has_anything(op->type->result, op->result))
        return "null";
    ew_runtime_lock(op->runtime);
    bool numbered = op->code != EW_OK || number_handles(caller, op);
    const ewi_numbering *numbering = op->numbering;
    ew_runtime_unlock(op->runtime);
    if (!numbered)
        return NULL;
    ewi_json json = {.form = EWI_JSON_CALL};
    ewi_json_open(&json, NULL, '{');
    ewi_json_fields(&json, op->type->result, op->result, except);
    if (numbering)
        write_handles(&json, numbering);
    ewi_json_close(&json, '}');
    return ewi_json_keep(&json, op);
}

static bool can_answer(const ew_caller *caller, const ew_op *op)
{
    return caller && op && op->runtime == caller->runtime && ew_op_settled(op);
}

const char *ew_call_answer(ew_caller *caller, ew_op *op)
{
    return can_answer(caller, op) ? answer(caller, op, NULL) : NULL;
}

const char *ew_call_answer_raw(ew_caller *caller, ew_op *op, const void **content, size_t *length)
{
    *content = NULL;
    *length = 0;
    if (!can_answer(caller, op))
        return NULL;
    const ew_field *field = ewi_type_content(op->type->result);
    *content = field ? ewi_field_pointer(field, op->result) : NULL;
    *length = *content ? ewi_field_length(field, op->result) : 0;
    return answer(caller, op, *content ? field : NULL);
}
