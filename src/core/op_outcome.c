/* Recording an op's outcome, for providers. */
#include "core/op.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A long message gets memory of its own. If there is none it is cut, so recording cannot fail. */
static void __attribute__((format(printf, 3, 0)))
set_message(ew_op *op, const char *cause, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *text = op->short_message;
    size_t capacity = sizeof op->short_message;
    int printed = vsnprintf(text, capacity, format, arguments);
    size_t length = printed < 0 ? 0 : (size_t)printed;
    size_t needed = length + (cause ? strlen(cause) + 2 : 0) + 1;
    char *larger = needed > capacity ? ewi_arena_alloc(&op->arena, needed) : NULL;
    if (larger) {
        text = larger;
        capacity = needed;
        vsnprintf(text, capacity, format, again);
    }
    va_end(again);
    if (cause && length < capacity)
        snprintf(text + length, capacity - length, "%s%s", length ? ": " : "", cause);
    op->message = text;
}

static ew_code __attribute__((format(printf, 4, 0)))
record(ew_op *op, ew_code code, int errnum, const char *format, va_list arguments)
{
    if (op->code != EW_OK || ew_op_settled(op))
        return op->code;
    op->code = code != EW_OK ? code : ewi_code_from_errno(errnum);
    /* strerror is safe on any thread in glibc and musl, whose strerror_r differ. */
    set_message(op, errnum ? strerror(errnum) : NULL, format, arguments);
    if (errnum)
        ewi_op_set_errno_name(op, ewi_errno_name(errnum));
    return op->code;
}

void ewi_op_set_errno_name(ew_op *op, const char *name)
{
    snprintf(op->errno_name, sizeof op->errno_name, "%s", name ? name : "");
}

ew_code ew_op_set_error(ew_op *op, ew_code code, int errnum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    code = record(op, code, errnum, format, arguments);
    va_end(arguments);
    return code;
}

void ew_op_fail(ew_op *op, ew_code code, int errnum, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(op, code, errnum, format, arguments);
    va_end(arguments);
    ew_op_settle(op);
}

void ew_op_set_denial(ew_op *op, const ew_denial *denial)
{
    if (!denial || !denial->target || op->code != EW_POLICY_DENIED || op->denial ||
        ew_op_settled(op))
        return;
    size_t size = strlen(denial->target) + 1;
    ew_denial *copy = ewi_arena_alloc(&op->arena, sizeof *copy + size);
    if (!copy)
        return;
    *copy = (ew_denial){.size = sizeof *copy,
                        .kind = denial->kind,
                        .target = memcpy(copy + 1, denial->target, size)};
    op->denial = copy;
}

void ew_op_set_effect(ew_op *op, ew_effect effect)
{
    if (ew_op_settled(op))
        return;
    op->effect = effect;
    op->effect_set = true;
}

void ew_op_set_outcome(ew_op *op, ew_op *source)
{
    if (ew_op_settled(op))
        return;
    if (ew_op_code(source) != EW_OK && op->code == EW_OK) {
        ew_op_set_error(op, ew_op_code(source), 0, "%s", ew_op_message(source));
        ewi_op_set_errno_name(op, ew_op_errno_name(source));
        ew_op_set_denial(op, ew_op_denial(source));
    }
    ew_op_set_effect(op, ew_op_effect(source));
    const void *result = ew_op_result_as(source, op->type->result);
    if (result) {
        ew_op *earlier = op->source;
        memcpy(op->result, result, op->type->result->struct_size);
        op->source = ew_op_retain(source);
        ew_op_release(earlier);
    }
}

const void *ew_op_args(const ew_op *op)
{
    return op->args;
}

void *ew_op_result(ew_op *op)
{
    return op->result;
}

static void *out_of_memory(ew_op *op)
{
    ew_op_set_error(op, EW_NO_MEMORY, 0, "%s: out of memory", op->type->name);
    return NULL;
}

void *ew_op_alloc(ew_op *op, size_t size)
{
    void *memory = ewi_arena_alloc(&op->arena, size);
    return memory ? memory : out_of_memory(op);
}

char *ew_op_copy(ew_op *op, const void *data, size_t length)
{
    char *copy = ew_op_alloc(op, length < SIZE_MAX ? length + 1 : length);
    if (!copy)
        return NULL;
    if (length)
        memcpy(copy, data, length);
    copy[length] = '\0';
    return copy;
}

void *ew_op_adopt(ew_op *op, void *memory)
{
    if (memory && ewi_arena_adopt(&op->arena, memory))
        return memory;
    free(memory);
    return out_of_memory(op);
}
