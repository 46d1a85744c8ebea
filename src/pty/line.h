/* Follows how long the unfinished input line is, because the kernel drops what does not fit in one.
 *
 * The count errs on the high side, as after an erase. It goes on in raw mode, since
 * a program may turn canonical mode on before the kernel has looked at what was typed. */
#ifndef EWI_PTY_LINE_H
#define EWI_PTY_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <termios.h>

/* Zeroed is an empty line. */
typedef struct ewi_line {
    size_t length;
    bool quoted;  /* the last byte was VLNEXT */
    bool flushed; /* the last byte was a VEOF of ours */
} ewi_line;

bool ewi_line_is_canonical(const struct termios *mode);

/* Whether there is a VEOF that hands an unfinished line to its reader. */
bool ewi_line_can_flush(const struct termios *mode);

/* Whether `byte`, unquoted, completes a line. */
bool ewi_line_ends_at(const struct termios *mode, unsigned char byte);

/* How many bytes of `data` come before one that would take the last free place in the line. */
size_t ewi_line_room(ewi_line line, const struct termios *mode, const unsigned char *data,
                     size_t length);

/* Accounts for bytes that went in. */
void ewi_line_advance(ewi_line *line, const struct termios *mode, const unsigned char *data,
                      size_t length);

#endif
