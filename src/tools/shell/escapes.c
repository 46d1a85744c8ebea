#include "escapes.h"

#include "util/utf8.h"

#include <stdint.h>
#include <string.h>

enum {
    IN_TEXT,
    IN_CHARACTER,
    IN_ESCAPE,
    IN_CSI,
    IN_STRING
};

enum {
    BEL = 0x07,
    CAN = 0x18,
    SUB = 0x1A,
    ESC = 0x1B,
    DEL = 0x7F,
    FIRST_AFTER_C1 = 0xA0,
    MOST_NUMBER = 100000
};

static const ewi_token replacement = {EWI_TOKEN_TEXT, "\xEF\xBF\xBD", 3};

static void enter(ewi_escapes *parser, unsigned state)
{
    parser->state = state;
    parser->length = 0;
    parser->overlong = false;
}

static void hold(ewi_escapes *parser, char byte)
{
    if (parser->length < sizeof parser->held - 1)
        parser->held[parser->length++] = byte;
    else
        parser->overlong = true;
}

static void emit_held(ewi_escapes *parser, ewi_token_kind kind, ewi_token *token)
{
    parser->held[parser->length] = '\0';
    if (!parser->overlong)
        *token = (ewi_token){kind, parser->held, parser->length};
    enter(parser, IN_TEXT);
}

/* A byte under 0x20 borrows into its top bit, and one over 0x7E carries into it or has it. */
static bool eight_are_printable_ascii(const char *data)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return !(((word - ones * 0x20) | (word + ones) | word) & ones * 0x80);
}

static size_t printable_run(const char *data, size_t length)
{
    size_t at = 0;
    while (at < length) {
        while (length - at >= 8 && eight_are_printable_ascii(data + at))
            at += 8;
        while (at < length && data[at] >= ' ' && (unsigned char)data[at] < DEL)
            at++;
        if (at == length || (unsigned char)data[at] <= DEL)
            break;
        uint32_t character;
        int size = ewi_utf8_decode(data + at, length - at, &character);
        if (size <= 0 || character < FIRST_AFTER_C1)
            break;
        at += (size_t)size;
    }
    return at;
}

/* These act in the middle of a sequence too. ESC always starts afresh, which is what lets a marker
 * be seen after any garbage. */
static size_t control(ewi_escapes *parser, const char *data, ewi_token *token)
{
    if (*data == ESC)
        enter(parser, IN_ESCAPE);
    else if (*data == CAN || *data == SUB)
        enter(parser, IN_TEXT);
    else if (*data != DEL)
        *token = (ewi_token){EWI_TOKEN_CONTROL, data, 1};
    return 1;
}

static bool is_control(char byte)
{
    return (unsigned char)byte < ' ' || byte == DEL;
}

static size_t in_character(ewi_escapes *parser, const char *data, ewi_token *token)
{
    hold(parser, *data);
    uint32_t character;
    int size = ewi_utf8_decode(parser->held, parser->length, &character);
    if (size == EWI_UTF8_INVALID) {
        /* A byte that broke off a character may well start another. */
        size_t consumed = parser->length == 1;
        enter(parser, IN_TEXT);
        *token = replacement;
        return consumed;
    }
    if (size != EWI_UTF8_INCOMPLETE)
        emit_held(parser, character < FIRST_AFTER_C1 ? EWI_TOKEN_NONE : EWI_TOKEN_TEXT, token);
    return 1;
}

static size_t in_text(ewi_escapes *parser, const char *data, size_t length, ewi_token *token)
{
    if (is_control(*data))
        return control(parser, data, token);
    size_t run = printable_run(data, length);
    if (run)
        *token = (ewi_token){EWI_TOKEN_TEXT, data, run};
    else
        enter(parser, IN_CHARACTER);
    return run;
}

static size_t in_sequence(ewi_escapes *parser, const char *data, ewi_token *token)
{
    if (is_control(*data))
        return control(parser, data, token);
    if ((unsigned char)*data > DEL) {
        enter(parser, IN_TEXT);
        return 0;
    }
    bool in_csi = parser->state == IN_CSI;
    bool first = !in_csi && !parser->length;
    if (first && *data == '[') {
        enter(parser, IN_CSI);
    } else if (first && strchr("]PX^_k", *data)) { /* k: a window title, under TERM=screen */
        enter(parser, IN_STRING);
    } else {
        hold(parser, *data);
        if (*data >= (in_csi ? '@' : '0'))
            emit_held(parser, in_csi ? EWI_TOKEN_CSI : EWI_TOKEN_ESCAPE, token);
    }
    return 1;
}

/* A marker's newline is part of it. In any other string a real terminal would go on; but then one
 * stray opener hides all the output after it. */
static size_t end_string_at_newline(ewi_escapes *parser, ewi_token *token)
{
    const size_t prefix = sizeof EWI_MARKER_PREFIX - 1;
    if (parser->overlong || parser->length < prefix ||
        memcmp(parser->held, EWI_MARKER_PREFIX, prefix) != 0) {
        enter(parser, IN_TEXT);
        return 0;
    }
    emit_held(parser, EWI_TOKEN_MARKER, token);
    token->data += prefix;
    token->length -= prefix;
    return 1;
}

static size_t in_string(ewi_escapes *parser, const char *data, ewi_token *token)
{
    if (*data == '\n')
        return end_string_at_newline(parser, token);
    if (*data == ESC || *data == CAN || *data == SUB)
        return control(parser, data, token);
    if (*data == BEL)
        enter(parser, IN_TEXT);
    else if (*data != '\r')
        hold(parser, *data);
    return 1;
}

size_t ewi_escapes_next(ewi_escapes *parser, const char *data, size_t length, ewi_token *token)
{
    token->kind = EWI_TOKEN_NONE;
    switch (parser->state) {
    case IN_TEXT:
        return in_text(parser, data, length, token);
    case IN_CHARACTER:
        return in_character(parser, data, token);
    case IN_STRING:
        return in_string(parser, data, token);
    default:
        return in_sequence(parser, data, token);
    }
}

static size_t read_number(const char **at)
{
    size_t number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = number < MOST_NUMBER ? number * 10 + (size_t)(**at - '0') : number;
    return number;
}

static const char *as_csi(const char *escape)
{
    static const char *const same[][2] = {{"7", "s"}, {"8", "u"}, {"M", "A"},
                                          {"D", "B"}, {"E", "E"}, {"c", "2J"}};
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        if (!strcmp(escape, same[i][0]))
            return same[i][1];
    return "";
}

bool ewi_escapes_read(const ewi_token *token, ewi_csi *csi)
{
    bool is_csi = token->kind == EWI_TOKEN_CSI;
    if (is_csi ? token->data[token->length - 1] == 'm' : token->kind != EWI_TOKEN_ESCAPE)
        return false;
    const char *at = is_csi ? token->data : as_csi(token->data);
    *csi = (ewi_csi){.private = *at == '?'};
    at += csi->private;
    csi->first = read_number(&at);
    csi->count = csi->first ? csi->first : 1;
    at += *at == ';';
    csi->second = read_number(&at);
    while (*at == ';' || (*at >= '0' && *at <= '9'))
        at++;
    csi->final = *at;
    return *at >= '@';
}
