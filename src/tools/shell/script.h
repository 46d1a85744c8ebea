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

/* For `bash -c`: prepares the terminal, and becomes the interactive shell. */
extern const char ewi_script_launcher[];

/* Goes ahead of the first command. */
extern const char ewi_script_prelude[];

/* Makes bash say so if a signal has cost it the rest of a command's line. */
extern const char ewi_script_probe[];

/* Each appends to `out`, and returns false when out of memory. Bash answers the first two with the
 * nonce on both routes: in a record, and on the terminal in a marker. */

/* Runs a command. */
bool ewi_script_command(ewi_buffer *out, const char *command, const char *nonce);

/* Discards unread input, and reports the last command again. */
bool ewi_script_discard(ewi_buffer *out, const char *nonce);

/* A command that sources a file, and fails only if that cannot be read. */
bool ewi_script_source(ewi_buffer *out, const char *home, const char *path);

typedef enum ewi_record_kind {
    EWI_RECORD_NOISE,
    EWI_RECORD_STARTED,
    EWI_RECORD_ABORTED, /* the command is over, but its line was cut short of the report */
    EWI_RECORD_REPORT
} ewi_record_kind;

typedef struct ewi_record {
    ewi_record_kind kind;
    int32_t exit_code;
    bool unmarked;   /* the nonce could not be written to the terminal */
    const char *cwd; /* inside the record */
} ewi_record;

/* Records end in NUL. A report with another nonce is noise. */
ewi_record ewi_script_parse(const char *record, const char *nonce);

#endif
