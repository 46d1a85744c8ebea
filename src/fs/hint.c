#include "fs/hint.h"

#include "fs/fold.h"
#include "fs/nearest.h"
#include "fs/text.h"
#include "util/utf8.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum {
    SHOWN_BEFORE = 30,
    SHOWN_AFTER = 40,
    TELLING_LENGTH = 12, /* a shorter result could be anywhere by chance */
    /* In place of a character. */
    END_OF_TEXT = 0x110000,
    BAD_BYTE
};

/* A position in one of the two texts. */
typedef struct cursor {
    const char *text;
    size_t length;
    size_t at;
    char newline;
} cursor;

static void __attribute__((format(printf, 2, 3))) say(char *hint, const char *format, ...)
{
    size_t used = strlen(hint);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(hint + used, EWI_HINT_SIZE - used, format, arguments);
    va_end(arguments);
}

/* Moves past one character, and gives any line ending as LF. */
static uint32_t take(cursor *c)
{
    uint32_t character = BAD_BYTE;
    if (c->at == c->length)
        return END_OF_TEXT;
    int size = ewi_utf8_decode(c->text + c->at, c->length - c->at, &character);
    c->at += size > 0 ? (size_t)size : 1;
    if (size <= 0)
        return BAD_BYTE + (unsigned char)c->text[c->at - 1];
    bool crlf = character == '\r' && c->at < c->length && c->text[c->at] == '\n';
    c->at += crlf;
    return crlf || character == (uint32_t)c->newline ? '\n' : character;
}

static uint32_t peek(cursor c)
{
    return take(&c);
}

static bool ends_line(uint32_t character)
{
    return character == '\n' || character == END_OF_TEXT;
}

static void skip_surrounding_space(cursor *c, bool at_start)
{
    cursor ahead = *c;
    for (uint32_t next; (next = ewi_fold(peek(ahead))) < 0x80 && ewi_is_blank((char)next);)
        take(&ahead);
    if (at_start || ends_line(peek(ahead)))
        *c = ahead;
}

/* Moves both on to their first difference. False if there is none. */
static bool find_difference(cursor *file, cursor *wanted, bool loose)
{
    for (uint32_t last = '\n';;) {
        if (loose && last != ' ' && last != '\t') {
            skip_surrounding_space(file, last == '\n');
            skip_surrounding_space(wanted, last == '\n');
        }
        uint32_t has = loose ? ewi_fold(peek(*file)) : peek(*file);
        bool lacks_ending = loose && has == END_OF_TEXT && last != '\n';
        last = loose ? ewi_fold(peek(*wanted)) : peek(*wanted);
        if (last == END_OF_TEXT || (lacks_ending && wanted->at + 1 == wanted->length))
            return false;
        if (has != last || (wanted->text[wanted->at] == '\r' && file->text[file->at] != '\r'))
            return true;
        take(file);
        take(wanted);
    }
}

static bool is_accent(uint32_t character)
{
    return character >= 0x300 && character <= 0x36F;
}

static bool is_invisible(uint32_t c)
{
    return c < ' ' || (c >= 0x7F && c <= 0xA0) || c == 0xAD || (c != ' ' && ewi_fold(c) == ' ') ||
           (c >= 0x200B && c <= 0x200F) || (c >= 0x2028 && c <= 0x202E) || c == 0x2060;
}

static void name_character(char *hint, cursor c, const char *end)
{
    const char *bytes = c.text + c.at;
    uint32_t character = take(&c);
    int size = (int)(c.text + c.at - bytes);
    size_t run = 1;
    for (; (character == ' ' || character == '\t') && peek(c) == character; run++)
        take(&c);
    if (character == END_OF_TEXT)
        say(hint, "%s", end);
    else if (character == '\n')
        say(hint, "the end of the line%s", size == 2 ? " (CRLF)" : "");
    else if (run > 1)
        say(hint, "%zu %s", run, character == ' ' ? "spaces" : "tabs");
    else if (character == ' ' || character == '\t')
        say(hint, "a %s", character == ' ' ? "space" : "tab");
    else if (character >= BAD_BYTE)
        say(hint, "byte 0x%02x, which is not UTF-8,", (unsigned char)*bytes);
    else if (is_invisible(character))
        say(hint, "%s (U+%04" PRIX32 ")",
            character == 0xA0 || character == 0x202F ? "a non-breaking space"
                                                     : "an invisible character",
            character);
    else if (is_accent(peek(c)))
        say(hint, "a decomposed '%.*s' (U+%04" PRIX32 " U+%04" PRIX32 ")", size + 2, bytes,
            character, peek(c));
    else if (character >= 0x80)
        say(hint, "'%.*s' (U+%04" PRIX32 ")", size, bytes, character);
    else
        say(hint, "'%c'", *bytes);
}

static size_t start_of_line(cursor c)
{
    size_t after_lf = ewi_line_start(c.text, c.at, '\n');
    return after_lf ? after_lf : ewi_line_start(c.text, c.at, c.newline);
}

/* Quotes the line around the cursor, with what cannot be seen spelled out. */
static void quote(char *hint, cursor c)
{
    size_t line = start_of_line(c);
    size_t middle = c.at;
    c.at = middle - line > SHOWN_BEFORE ? middle - SHOWN_BEFORE : line;
    c.at += c.at > line ? ewi_utf8_remainder(c.text + c.at, middle - c.at) : 0;
    say(hint, "`%s", c.at > line ? "..." : "");
    while (!ends_line(peek(c)) && c.at < middle + SHOWN_AFTER) {
        const char *bytes = c.text + c.at;
        uint32_t character = take(&c);
        if (character == '\t')
            say(hint, "<TAB>");
        else if (character >= BAD_BYTE)
            say(hint, "<0x%02x>", (unsigned char)*bytes);
        else if (is_invisible(character) || is_accent(character))
            say(hint, "<U+%04" PRIX32 ">", character);
        else
            say(hint, "%.*s", (int)(c.text + c.at - bytes), bytes);
    }
    say(hint, "%s`", ends_line(peek(c)) ? "" : "...");
}

static size_t line_of(const ewi_miss *miss, size_t at)
{
    return 1 + ewi_text_count(miss->text, at, miss->newline);
}

static void describe(char *hint, const ewi_miss *miss, size_t start, cursor file, cursor wanted)
{
    size_t column = 1;
    for (size_t at = start_of_line(file); at < file.at; at++)
        column += (file.text[at] & 0xC0) != 0x80;
    say(hint, "; the nearest place starts at line %zu, and at line %zu, column %zu the file has ",
        line_of(miss, start), line_of(miss, file.at), column);
    name_character(hint, file, "its end");
    say(hint, " where %s has ", miss->name);
    name_character(hint, wanted, "nothing");
    say(hint, ": ");
    quote(hint, file);
    say(hint, " against ");
    quote(hint, wanted);
}

typedef struct comparison {
    bool found;
    bool differs;
    size_t start;
    cursor file;
    cursor wanted;
} comparison;

static comparison compare(const ewi_miss *miss)
{
    comparison c = {0};
    c.found = ewi_nearest(miss, &c.start);
    c.file = (cursor){miss->text, miss->length, c.start, miss->newline};
    c.wanted = (cursor){miss->wanted, miss->wanted_length, 0, miss->newline};
    c.differs = c.found && find_difference(&c.file, &c.wanted, miss->loose);
    return c;
}

void ewi_hint(const ewi_miss *miss, char hint[EWI_HINT_SIZE])
{
    hint[0] = '\0';
    comparison old = compare(miss);
    ewi_miss done = *miss;
    done.wanted = miss->result;
    done.wanted_length = miss->result_length;
    done.near = old.found ? old.start : miss->near;
    comparison new = miss->result ? compare(&done) : (comparison){0};
    if (new.found && !new.differs &&
        (miss->result_length >= TELLING_LENGTH ||
         (old.found && line_of(miss, old.start) == line_of(miss, new.start))))
        say(hint, "; the change seems to be there already, at line %zu", line_of(miss, new.start));
    if (old.differs)
        describe(hint, miss, old.start, old.file, old.wanted);
    else if (!hint[0] && !old.found)
        say(hint, "; nothing like it was seen in the file");
}
