/* Shorthand for descriptors. A field is given as its struct, its member, a sentence, and then any
 * further members of ew_field, such as `.required = 1` or `.since = 2`. */
#ifndef EWI_CORE_DESCRIBE_H
#define EWI_CORE_DESCRIBE_H

#include "core/method.h"

/* The names of ew_code, for an enum field. */
extern const char *const ewi_code_names[];

#define EWI_DESCRIBED(owner, member, field_kind, ...)                                              \
    EW_FIELD(owner, member, .kind = (field_kind), .description = __VA_ARGS__)

#define EWI_FLAG(owner, member, ...) EWI_DESCRIBED(owner, member, EW_FIELD_FLAG, __VA_ARGS__)
#define EWI_STRING(owner, member, ...) EWI_DESCRIBED(owner, member, EW_FIELD_STRING, __VA_ARGS__)
#define EWI_STRINGS(owner, member, ...) EWI_DESCRIBED(owner, member, EW_FIELD_STRINGS, __VA_ARGS__)
#define EWI_BYTES(owner, member, ...) EWI_DESCRIBED(owner, member, EW_FIELD_BYTES, __VA_ARGS__)
#define EWI_COUNT(owner, member) EW_FIELD(owner, member, .kind = EW_FIELD_COUNT)

/* These three take the values' names, or the inner table, before the sentence. */
#define EWI_ENUM(owner, member, values, ...)                                                       \
    EWI_DESCRIBED(owner, member, EW_FIELD_ENUM, __VA_ARGS__, .names = (values))
#define EWI_STRUCT(owner, member, table, ...)                                                      \
    EWI_DESCRIBED(owner, member, EW_FIELD_STRUCT, __VA_ARGS__, .type = (table))
#define EWI_STRUCTS(owner, member, table, ...)                                                     \
    EWI_DESCRIBED(owner, member, EW_FIELD_STRUCTS, __VA_ARGS__, .type = (table))

// clang-format off
#define EWI_NUMBER(owner, member, ...) \
    EWI_DESCRIBED(owner, member, \
                  _Generic(((owner *)0)->member, uint32_t: EW_FIELD_U32, int32_t: EW_FIELD_I32, \
                                                 uint64_t: EW_FIELD_U64, int64_t: EW_FIELD_I64), \
                  __VA_ARGS__)

/* The first members of an ewi_method. One of the next three, or `.on` and `.function`, follows. */
#define EWI_METHOD(name, args, result, sentence) \
    .type = EW_OP_TYPE(name, args, result), .description = (sentence)
#define EWI_IN_FS(member) \
    .on = EWI_KIND_WORLD, .vtable = EWI_VTABLE_FS, .vtable_offset = offsetof(ew_fs_vtable, member)
#define EWI_IN_SUBPROCESS(member) \
    .on = EWI_KIND_WORLD, .vtable = EWI_VTABLE_SUBPROCESS, \
    .vtable_offset = offsetof(ew_subprocess_vtable, member)
#define EWI_IN_HANDLE(kind, member) \
    .on = (kind), .vtable = EWI_VTABLE_HANDLE, .vtable_offset = offsetof(ew_handle_vtable, member)
// clang-format on

#endif
