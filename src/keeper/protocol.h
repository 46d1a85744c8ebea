/* What the library and a keeper say to each other, over a stream socket that is the keeper's
 * descriptor 0. Both ends come from one build, so structs travel as they are. */
#ifndef EWI_KEEPER_PROTOCOL_H
#define EWI_KEEPER_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EWI_KEEPER_MAGIC = 0x65774b04,    /* the last byte changes with any struct here */
    EWI_LAUNCH_MAX = 8 * 1024 * 1024, /* more than any kernel lets execve take */
    EWI_LIMIT_COUNT = 16,
    EWI_CONTROL_FD = 7
};

/* ---- To the keeper. While it has no range, it ignores all but a launch ---- */

typedef enum ewi_request_kind {
    EWI_REQUEST_LAUNCH = 1,
    EWI_REQUEST_TERMINATE,
    EWI_REQUEST_SIGNAL_ROOT,
    EWI_REQUEST_SIGNAL_RANGE
} ewi_request_kind;

typedef struct ewi_keeper_request {
    uint32_t magic;
    uint32_t kind;
    uint32_t length; /* of the launch that follows */
    int32_t signal;
} ewi_keeper_request;

/* The descriptors that may come with a launch, in this order. Absent stdio is /dev/null. */
typedef enum ewi_launch_fd {
    EWI_FD_STDIN,
    EWI_FD_STDOUT,
    EWI_FD_STDERR,
    EWI_FD_CONTROL,
    EWI_FD_RULESET,
    EWI_FD_COUNT
} ewi_launch_fd;

enum {
    EWI_LAUNCH_TERMINAL = 1,      /* stdin is a PTY slave, to be the controlling terminal */
    EWI_LAUNCH_KEEP_LEFTOVERS = 2 /* the range outlives its root */
};

/* The lists of paths for a launch's mounts, in the order that they are sent. */
typedef enum ewi_path_list {
    EWI_PATHS_WRITABLE,
    EWI_PATHS_PROTECTED,
    EWI_PATHS_HIDDEN,
    EWI_PATHS_COUNT
} ewi_path_list;

/* Followed by the cwd, the arguments, the environment and the paths, each string with its NUL. */
typedef struct ewi_launch {
    uint64_t timeout_ms; /* 0 for none */
    uint64_t grace_ms;
    uint32_t flags;
    uint32_t confinement;
    uint32_t argument_count;
    uint32_t variable_count;
    uint32_t descriptors; /* a bit for each ewi_launch_fd that was sent */
    uint32_t limited;     /* a bit for each entry of `limits` that applies */
    uint64_t limits[EWI_LIMIT_COUNT];
    uint64_t max_processes; /* of the whole range; 0 for no cap */
    uint64_t max_memory_bytes;
    uint32_t path_counts[EWI_PATHS_COUNT];
    uint32_t reserved;
} ewi_launch;

/* ---- From the keeper ---- */

typedef enum ewi_report_kind {
    EWI_REPORT_FAILED = 1, /* nothing ran, and the keeper is free */
    EWI_REPORT_FORKED,     /* see forker.h */
    EWI_REPORT_STARTED,
    EWI_REPORT_SIGNALLED, /* the answer to a signal request */
    EWI_REPORT_EXITED,
    EWI_REPORT_LINGERED, /* leftovers live on, and output has had its time to end */
    EWI_REPORT_STUCK,    /* SIGKILL has not emptied the range */
    EWI_REPORT_EMPTY     /* the range is proven empty, and the keeper is free */
} ewi_report_kind;

typedef enum ewi_launch_stage {
    EWI_STAGE_SETUP,
    EWI_STAGE_CWD,
    EWI_STAGE_LOOKUP,
    EWI_STAGE_MOUNTS,
    EWI_STAGE_SANDBOX,
    EWI_STAGE_RLIMIT,
    EWI_STAGE_EXEC,
    EWI_STAGE_INTERPRETER
} ewi_launch_stage;

/* Numbered as ew_cap is. */
typedef enum ewi_cap {
    EWI_CAP_NONE,
    EWI_CAP_PROCESSES,
    EWI_CAP_MEMORY
} ewi_cap;

typedef struct ewi_report {
    uint32_t magic;
    uint32_t kind;
    int32_t error;      /* FAILED, SIGNALLED, STUCK: an errno value, or 0 */
    uint32_t stage;     /* FAILED */
    uint32_t resource;  /* FAILED at EWI_STAGE_RLIMIT */
    int32_t root;       /* STARTED */
    int32_t keeper;     /* FORKED; STARTED: as /proc numbers it, perhaps in another namespace */
    int32_t exit_code;  /* EXITED */
    int32_t signal;     /* EXITED */
    uint32_t timed_out; /* EXITED */
    uint32_t cap;       /* EXITED, EMPTY: the ewi_cap that the range was killed for */
    uint32_t reserved;
    uint64_t cpu_us; /* EMPTY */
    uint64_t peak_rss_bytes;
    uint64_t leftovers; /* EMPTY: members that outlived the root, and had to be ended */
    char path[256];     /* FAILED: the program or interpreter at fault, if known; perhaps cut */
} ewi_report;

/* ---- Checks, before either end acts on a message ---- */

bool ewi_request_valid(const ewi_keeper_request *request);
bool ewi_report_valid(const ewi_report *report);

/* How many pointers ewi_launch_split needs for a launch with `length` bytes of strings, or 0 if it
 * is malformed. */
size_t ewi_launch_words(const ewi_launch *launch, size_t length);

/* Fills `words` with the cwd, the arguments, NULL, the environment, NULL, the paths and NULL. False
 * if the strings are not exactly those that `launch` announced. */
bool ewi_launch_split(const ewi_launch *launch, char *strings, size_t length, char **words);

#endif
