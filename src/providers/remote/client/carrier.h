/* The program that leads to the server. It runs in a private local world, so it and all that it
 * starts are cleaned up as any other process is. */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_CARRIER_H
#define EWI_PROVIDERS_REMOTE_CLIENT_CARRIER_H

#include <execworld/process.h>
#include <execworld/provider.h>

#include <stdbool.h>

/* The variables that tell the script of hops_linux.c what to add, and which shell comes next. */
#define EWI_HOP_OPTIONS "EXECWORLD_HOP_OPTIONS"
#define EWI_HOP_SHELL "EXECWORLD_HOP_SHELL"

enum {
    EWI_COMMAND_ENV = 3
};

typedef struct ewi_command {
    const char *const *argv;
    const char *const *unset;         /* what it does not get of the host's environment */
    const char *env[EWI_COMMAND_ENV]; /* what it gets besides, up to the first NULL */
    bool is_ssh;
    bool lasting; /* what it starts outlives its own exit, until ewi_carrier_end */
} ewi_command;

/* Zeroed, it has not started. */
typedef struct ewi_carrier {
    ewi_command command;
    ew_world *world;
    ew_process *process;
    ew_op *step;
    bool has_hop_script;
    int hop_script;
    void (*started)(void *user, ew_op *failure, int input_fd, int output_fd);
    void (*heard)(void *user);
    void (*ended)(void *user);
    void *user;
    char words[1200]; /* after its end: how it exited by itself, and the last of its stderr */
} ewi_carrier;

/* The carrier that the ew_remote_args of `op` describe, in the op's memory. Its `argv` is NULL
 * after a failure, which is recorded. */
ewi_command ewi_carrier_command(ew_op *op);

/* Writes the path of a script for ssh's SHELL, and returns the descriptor that keeps it there. -1
 * where programs cannot be run from memory. */
int ewi_hop_script_open(char *path, size_t capacity);

/* The carrier must be new, or gone. Calls `started` once, perhaps at once. It is lent the
 * descriptors or, if they are -1, the op that failed, which may be NULL. The lists of `command`
 * must last until then. */
void ewi_carrier_start(ewi_carrier *carrier, ew_runtime *runtime, ewi_command command,
                       void (*started)(void *, ew_op *, int, int), void *user);

/* At any stage: leaves the carrier `patience_ms` to exit, and calls `heard` when `words` is final.
 * Then ends it, and calls `ended` once it is gone. Both may run at once; `started` no longer does.
 */
void ewi_carrier_end(ewi_carrier *carrier, uint64_t patience_ms, void (*heard)(void *),
                     void (*ended)(void *), void *user);

/* Appends ": " and the bytes to a string, on one line and as far as they fit. */
void ewi_append_words(char *text, size_t capacity, const char *words, size_t length);

#endif
