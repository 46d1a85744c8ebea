#include "pty/line.h"

#include <unistd.h>

enum {
    LINE_CAPACITY = 4095 /* the kernel's buffer, less the place of the terminator */
};

typedef enum role {
    STORED,
    NOT_STORED,
    QUOTES,
    DISCARDS_LINE,
    ENDS_LINE
} role;

static bool is_key(const struct termios *mode, int key, unsigned char byte)
{
    return byte != _POSIX_VDISABLE && mode->c_cc[key] == byte;
}

static role editing_role(const struct termios *mode, unsigned char byte)
{
    bool extended = (mode->c_lflag & IEXTEN) != 0;
    if (is_key(mode, VERASE, byte) || (extended && is_key(mode, VWERASE, byte)))
        return NOT_STORED;
    if (is_key(mode, VKILL, byte))
        return DISCARDS_LINE;
    if (extended && is_key(mode, VLNEXT, byte))
        return QUOTES;
    if (extended && (mode->c_lflag & ECHO) && is_key(mode, VREPRINT, byte))
        return NOT_STORED;
    if (byte == '\n' || is_key(mode, VEOF, byte) || is_key(mode, VEOL, byte) ||
        (extended && is_key(mode, VEOL2, byte)))
        return ENDS_LINE;
    return STORED;
}

/* The tests come in the order in which the line discipline makes them. */
static role role_of(const struct termios *mode, unsigned char byte)
{
    if (!ewi_line_is_canonical(mode))
        return byte == '\n' || byte == '\r' ? ENDS_LINE : STORED;
    if (mode->c_iflag & ISTRIP)
        byte &= 0x7f;
    if ((mode->c_iflag & IXON) && (is_key(mode, VSTART, byte) || is_key(mode, VSTOP, byte)))
        return NOT_STORED;
    if ((mode->c_lflag & ISIG) &&
        (is_key(mode, VINTR, byte) || is_key(mode, VQUIT, byte) || is_key(mode, VSUSP, byte)))
        return (mode->c_lflag & NOFLSH) ? NOT_STORED : DISCARDS_LINE;
    if (byte == '\r' && (mode->c_iflag & IGNCR))
        return NOT_STORED;
    if (byte == '\r' && (mode->c_iflag & ICRNL))
        return editing_role(mode, '\n');
    if (byte == '\n' && (mode->c_iflag & INLCR))
        return editing_role(mode, '\r');
    return editing_role(mode, byte);
}

static void count(ewi_line *line, const struct termios *mode, unsigned char byte)
{
    role its = line->quoted ? STORED : role_of(mode, byte);
    line->quoted = its == QUOTES;
    /* Under PARMRK the kernel sets three places aside for each byte. */
    if (its == STORED)
        line->length += (mode->c_iflag & PARMRK) ? 3 : 1;
    else if (its == DISCARDS_LINE || its == ENDS_LINE)
        line->length = 0;
}

bool ewi_line_is_canonical(const struct termios *mode)
{
    return (mode->c_lflag & (ICANON | EXTPROC)) == ICANON;
}

bool ewi_line_can_flush(const struct termios *mode)
{
    unsigned char key = mode->c_cc[VEOF];
    return key != _POSIX_VDISABLE && key != '\n' && key != '\r' && ewi_line_ends_at(mode, key);
}

bool ewi_line_ends_at(const struct termios *mode, unsigned char byte)
{
    return role_of(mode, byte) == ENDS_LINE;
}

size_t ewi_line_room(ewi_line line, const struct termios *mode, const unsigned char *data,
                     size_t length)
{
    for (size_t i = 0; i < length; i++) {
        count(&line, mode, data[i]);
        if (line.length >= LINE_CAPACITY)
            return i;
    }
    return length;
}

void ewi_line_advance(ewi_line *line, const struct termios *mode, const unsigned char *data,
                      size_t length)
{
    for (size_t i = 0; i < length; i++)
        count(line, mode, data[i]);
    line->flushed = false;
}
