/* Describes a size-prefixed struct as a table of fields. The library derives validation, copying,
 * JSON and the wire form from such tables. Only code that defines ops of its own needs this header.
 *
 * Tables are static. Their fields are in order and cover the struct, except for its `size` and its
 * reserved words.
 */
#ifndef EXECWORLD_SCHEMA_H
#define EXECWORLD_SCHEMA_H

#include <execworld/base.h>

typedef enum ew_field_kind {
    EW_FIELD_FLAG = 1, /* uint32_t */
    EW_FIELD_ENUM = 2, /* uint32_t, an index into `names` */
    EW_FIELD_U32 = 3,
    EW_FIELD_I32 = 4,
    EW_FIELD_U64 = 5,
    EW_FIELD_I64 = 6,
    EW_FIELD_STRING = 7,   /* const char *, or NULL */
    EW_FIELD_BYTES = 8,    /* a pointer and then a size_t: one field, for both */
    EW_FIELD_STRINGS = 9,  /* a list of strings, or NULL */
    EW_FIELD_STRUCT = 10,  /* a pointer to `type`, or NULL */
    EW_FIELD_STRUCTS = 11, /* a list of pointers to `type`, or NULL */
    EW_FIELD_COUNT = 12,   /* size_t: the length of the list just before it */
    EW_FIELD_POINTER = 13  /* copied as it is, and never shown or sent */
} ew_field_kind;

/* What a field means to JSON, beyond its kind. */
typedef enum ew_field_format {
    EW_FORMAT_PLAIN = 0,
    EW_FORMAT_WIDE = 1, /* an integer that can pass 2^53, so calls by name spell it as a string */
    EW_FORMAT_JSON = 2  /* a string of JSON text, which calls by name may also give as it is */
} ew_field_format;

typedef struct ew_type ew_type;

typedef struct ew_field {
    uint32_t size;
    uint32_t kind; /* ew_field_kind */
    const char *name;
    uint32_t offset;
    uint32_t required;        /* a pointer that may not be NULL; a list, not empty either */
    const ew_type *type;      /* STRUCT and STRUCTS */
    const char *const *names; /* ENUM: the list of its values' names */
    uint32_t since;           /* the API level that added it, if later than 1 */
    uint32_t reserved;
    const char *description; /* a sentence for the reference */
    int64_t default_value;   /* what zero stands for in a number, for the reference */
    uint32_t format;         /* ew_field_format */
    uint32_t present;        /* a pointer that is never NULL in the result of a success */
} ew_field;

struct ew_type {
    uint32_t size;
    uint32_t struct_size;
    const ew_field *const *fields;
    const char *name;
    uint32_t partial; /* it is a template for the struct, so no field is required */
    uint32_t reserved;
};

/* A kind of op. */
typedef struct ew_op_type {
    uint32_t size;
    uint32_t reserved;
    const char *name;
    const ew_type *args;   /* or NULL */
    const ew_type *result; /* or NULL */
} ew_op_type;

/* Shorthand for tables:
 *
 *     static const ew_type my_type = EW_TYPE(my_args,
 *         EW_FIELD(my_args, path, .kind = EW_FIELD_STRING, .required = 1),
 *         EW_FIELD(my_args, depth, .kind = EW_FIELD_U32));
 */
#define EW_FIELD(owner, member, ...)                                                               \
    (&(const ew_field){.size = (uint32_t)sizeof(ew_field),                                         \
                       .name = #member,                                                            \
                       .offset = (uint32_t)offsetof(owner, member),                                \
                       __VA_ARGS__})
#define EW_TYPE(owner, ...)                                                                        \
    {                                                                                              \
        (uint32_t)sizeof(ew_type), (uint32_t)sizeof(owner),                                        \
            (const ew_field *const[]){__VA_ARGS__, NULL}, #owner, 0, 0                             \
    }
#define EW_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EW_OP_TYPE(name, args, result)                                                             \
    {                                                                                              \
        (uint32_t)sizeof(ew_op_type), 0, (name), (args), (result)                                  \
    }

#endif
