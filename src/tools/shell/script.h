/* The bash side of the control channel: the lines that are sent, and the records that come back.
 *
 * Bash reads the channel as it would read a keyboard. SIGINT makes it forget the line that it is
 * reading and take the rest for a new one, so every line is harmless from any point on, or is sent
 * only when no signal can be on its way.
 */
#ifndef EWI_TOOLS_SHELL_SCRIPT_H
#define EWI_TOOLS_SHELL_SCRIPT_H

#include "util/buffer.h"

#include <stdint.h>

/* How these two lines of output start. The version, or the cause, follows. */
#define EWI_SCRIPT_TOO_OLD "it needs bash 4.4 or later, and this is "
#define EWI_SCRIPT_CANNOT_GO_ON "execworld: bash cannot go on: "

/* Makes bash give up the command. It is a real-time signal, which commands have no use for. */
#define EWI_SCRIPT_STOP_SIGNAL 63
#define EWI_SCRIPT_STOP_SIGNAL_TEXT "63"

/* A word that sends traces to stderr, and remembers where they went. */
#define EWI_SCRIPT_PAUSE_TRACE "${BASH_XTRACEFD:+$((__ew_pause))}"

/* Where the shell's own descriptors start until bash has reported what `ulimit -n` allows. */
#define EWI_SCRIPT_LOWEST_DESCRIPTORS 10

/* ---- prelude.c ---- */

/* For `bash -c`: prepares the terminal, and becomes the interactive shell. */
extern const char ewi_script_launcher[];

/* Goes ahead of the first command. */
extern const char ewi_script_prelude[];

/* May follow that, to have bash list its variables as it exits. */
extern const char ewi_script_exit_trap[];

/* Makes bash say so if a signal has cost it the rest of a command's line. */
extern const char ewi_script_probe[];

/* A command that chooses a UTF-8 locale if none is set. */
extern const char ewi_script_utf8[];

/* ---- script.c. Each appends to `out`, and returns false when out of memory ---- */

typedef struct ewi_line_options {
    /* Bash answers with it on both routes: in a record, and on the terminal in a marker. */
    const char *nonce;
    unsigned descriptors; /* the first of the seven that are the shell's own; from a report */
    bool repair;          /* put the terminal's modes right first */
    bool variables;       /* list the exported variables ahead of the report */
} ewi_line_options;

/* Runs a command. */
bool ewi_script_command(ewi_buffer *out, const char *command, const ewi_line_options *options);

/* Discards unread input, and reports the last command again. */
bool ewi_script_discard(ewi_buffer *out, const ewi_line_options *options);

/* A command that sources a file, and fails only if that cannot be read. */
bool ewi_script_source(ewi_buffer *out, const char *home, const char *path);

/* A line of a command: a builtin, given one word as it is, whose failure is ignored. */
bool ewi_script_builtin(ewi_buffer *out, const char *builtin, const char *word);

/* ---- records.c ---- */

typedef enum ewi_record_kind {
    EWI_RECORD_NOISE,
    EWI_RECORD_STARTED,
    EWI_RECORD_ABORTED, /* the command is over, but its line was cut short of the report */
    EWI_RECORD_REPORT,
    EWI_RECORD_VARIABLES, /* they are whole only if a report or one of the next two follows */
    EWI_RECORD_BEGINNING,
    EWI_RECORD_EXIT
} ewi_record_kind;

typedef struct ewi_record {
    ewi_record_kind kind;
    const char *text; /* inside the record: the variables, or else the cwd */
    /* The rest is for a report. */
    int32_t exit_code;
    bool unmarked; /* the nonce could not be written to the terminal */
    unsigned descriptors;
    const char *obstacle; /* why bash can run no further command; or NULL */
    bool forked;          /* bash may have started a process since its last report */
} ewi_record;

/* Records end in NUL. A report with another nonce is noise. */
ewi_record ewi_script_parse(const char *record, const char *nonce);

/* Whether an unfinished record ends in bash's complaint that it could not report. */
bool ewi_script_gave_up(const char *text, size_t length, const char *nonce);

#endif
