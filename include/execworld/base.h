/* What every other header builds on: the rules for structs, the error codes and the version.
 *
 * Structs. Every argument, result and vtable struct starts with its own size and grows only at the
 * end. Zero in any field means the default. An argument that this library, or the world's provider,
 * does not know is refused with EW_UNSUPPORTED when it is not zero. Fields named `reserved` must be
 * zero. Flags are uint32_t fields, on when not zero. Lists are arrays of pointers that end in NULL.
 *
 * In C, EW_ARGS fills in the size. Elsewhere, zero the struct and set `size` to its sizeof.
 *
 * Paths and other strings are bytes that end in NUL. They need not be UTF-8 unless a field says so.
 */
#ifndef EXECWORLD_BASE_H
#define EXECWORLD_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define EW_API extern "C" __attribute__((visibility("default")))
#else
#define EW_API __attribute__((visibility("default")))
#endif

/* A pointer to an argument struct that lives to the end of the enclosing block. */
#define EW_ARGS(type, ...) (&(type){.size = (uint32_t)sizeof(type), __VA_ARGS__})

enum {
    /* Rises by one in each release that adds an argument or a method. */
    EW_API_LEVEL = 2,
    /* For a signed amount whose zero means the default: none at all. */
    EW_NONE = -1
};

typedef struct ew_runtime ew_runtime;
typedef struct ew_world ew_world;
typedef struct ew_op ew_op;
typedef struct ew_cancel ew_cancel;
typedef struct ew_stream ew_stream;
typedef struct ew_process ew_process;
typedef struct ew_watch ew_watch;

/* Why an op failed. The numbers are stable; treat one that you do not know as EW_IO. */
typedef enum ew_code {
    EW_OK = 0,
    EW_INVALID = 1, /* a bad argument */
    EW_NO_MEMORY = 2,
    EW_UNSUPPORTED = 3, /* this build or this provider cannot do it */
    EW_CANCELLED = 4,
    EW_TIMED_OUT = 5,
    EW_CLOSED = 6, /* the handle, its world or the other end of a stream is closed */
    EW_BUSY = 7,
    EW_LIMIT = 8, /* too many of something: ops, descriptors, processes, watches */
    EW_NOT_FOUND = 9,
    EW_EXISTS = 10,
    EW_NOT_DIRECTORY = 11,
    EW_NOT_REGULAR = 12,
    EW_NOT_EMPTY = 13,
    EW_NOT_TEXT = 14,
    EW_TOO_LARGE = 15,
    EW_NO_SPACE = 16,
    EW_PERMISSION_DENIED = 17,   /* by the operating system */
    EW_POLICY_DENIED = 18,       /* by an ew_policy */
    EW_SANDBOX_UNAVAILABLE = 19, /* the policy cannot be enforced, so nothing ran */
    EW_STALE_VERSION = 20,
    EW_NO_MATCH = 21,
    EW_AMBIGUOUS = 22,
    EW_EXEC_NOT_FOUND = 23,
    EW_EXEC_FAILED = 24,
    EW_PROTOCOL = 25,
    EW_DISCONNECTED = 26,    /* the request was never sent */
    EW_OUTCOME_UNKNOWN = 27, /* it may have happened */
    EW_IO = 28,
    EW_REFUSED = 29 /* nothing listens on that port or socket */
} ew_code;

/* The code in lower case without its prefix, such as "not_found". Static; never NULL. */
EW_API const char *ew_code_name(ew_code code);

/* The version of the library in use, as "major.minor.patch". Static. */
EW_API const char *ew_version(void);

#endif
