#include "fs/search/outline.h"

#include "util/utf8.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NODES = 4096,
    MOST_DEPTH = 32
};

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"

/* After an error, whatever is added lands on the first node, and parsing runs to its end. */
typedef struct parser {
    ewi_outline *outline;
    const char *at;
    bool caseless; /* may be, here */
    size_t depth;
    int error;
} parser;

static ewi_node *node_at(const parser *p, uint32_t index)
{
    return (ewi_node *)(void *)p->outline->nodes.data + index;
}

static uint32_t give_up(parser *p, int error)
{
    p->error = p->error ? p->error : error;
    p->at = "";
    return 0;
}

static uint32_t add(parser *p, ewi_node node)
{
    size_t index = p->outline->nodes.length / sizeof node;
    if (index == MOST_NODES)
        return give_up(p, ENOTSUP);
    return ewi_buffer_append(&p->outline->nodes, &node, sizeof node) ? (uint32_t)index
                                                                     : give_up(p, ENOMEM);
}

/* Makes `child` the last of `parent`, after `*last`. */
static void link_child(parser *p, uint32_t parent, uint32_t *last, uint32_t child)
{
    *(*last ? &node_at(p, *last)->next : &node_at(p, parent)->child) = child;
    *last = child;
}

static uint32_t add_byte(parser *p, ewi_byte_set set, ewi_beyond beyond)
{
    if (ewi_set_has(&set, EWI_STRAY_BYTE))
        beyond = EWI_BEYOND_ANY;
    if (!beyond && p->caseless && (ewi_set_has(&set, 's') || ewi_set_has(&set, 'k')))
        beyond = EWI_BEYOND_FOLDS;
    if (!p->outline->multiline)
        set.bits[0] &= ~((uint64_t)1 << '\n');
    return add(p, (ewi_node){.kind = EWI_NODE_BYTE, .beyond = beyond, .set = set});
}

/* A class or an escape, up to `end`. What it means is PCRE2's to say. */
static uint32_t parse_set(parser *p, const char *end, ewi_beyond beyond)
{
    ewi_byte_set set = {0};
    size_t length = end ? (size_t)(end - p->at) : 0;
    if (!end || !p->outline->members(p->at, length, false, &set) ||
        (p->caseless && !p->outline->members(p->at, length, true, &set)))
        return give_up(p, ENOTSUP);
    p->at = end;
    return add_byte(p, set, beyond);
}

static uint32_t parse_class(parser *p)
{
    const char *at = p->at + 1;
    ewi_beyond beyond = *at == '^' ? EWI_BEYOND_ANY : EWI_BEYOND_NOTHING;
    at += *at == '^';
    do {
        if (!*at || (at[0] == '\\' && strchr("QEc", at[1])))
            return give_up(p, ENOTSUP);
        if (at[0] == '[' && at[1] == ':') {
            at += 2 + (at[2] == '^');
            at += strspn(at, LETTERS);
            if (at[0] != ':' || at[1] != ']')
                return give_up(p, ENOTSUP);
            beyond = EWI_BEYOND_ANY;
            at++;
        } else if (at[0] == '\\') {
            at++;
            beyond = strchr("tnr-.[]\\/^", *at) ? beyond : EWI_BEYOND_ANY;
        }
        beyond = (unsigned char)*at++ < 0x80 ? beyond : EWI_BEYOND_ANY;
    } while (*at != ']');
    return parse_set(p, at + 1, beyond);
}

static uint32_t parse_literal(parser *p)
{
    const char *start = p->at;
    int length = ewi_utf8_decode(start, strnlen(start, 4), NULL);
    if (length <= 0)
        return give_up(p, ENOTSUP);
    p->at += length;
    if (*start == '\n' && !p->outline->newline)
        p->outline->newline = start;
    if (length > 1 && p->caseless) {
        bool folds = !strncmp(start, "\xC5\xBF", 2) || !strncmp(start, "\xE2\x84\xAA", 3);
        return folds ? give_up(p, ENOTSUP) : add_byte(p, (ewi_byte_set){0}, EWI_BEYOND_ANY);
    }
    uint32_t whole = length > 1 ? add(p, (ewi_node){.kind = EWI_NODE_SEQUENCE}) : 0;
    uint32_t last = 0;
    for (int i = 0; i < length; i++) {
        ewi_byte_set set = {0};
        ewi_set_add(&set, (unsigned char)start[i]);
        if (p->caseless && strchr(LETTERS, start[i]))
            ewi_set_add(&set, (unsigned char)(start[i] ^ 0x20));
        if (length == 1)
            return add_byte(p, set, EWI_BEYOND_NOTHING);
        link_child(p, whole, &last, add_byte(p, set, EWI_BEYOND_NOTHING));
    }
    return whole;
}

static uint32_t parse_escape(parser *p)
{
    const char *rest = p->at + 2;
    char letter = p->at[1];
    if (!letter)
        return give_up(p, ENOTSUP);
    if (!strchr(LETTERS DIGITS, letter)) {
        p->at++;
        return parse_literal(p);
    }
    if (letter == 'n' && !p->outline->newline)
        p->outline->newline = p->at;
    if (strchr("bBAZzK", letter)) {
        p->at = rest;
        return add(p, (ewi_node){.kind = EWI_NODE_SEQUENCE});
    }
    if (strchr("tnrfea", letter))
        return parse_set(p, rest, EWI_BEYOND_NOTHING);
    if (strchr("dDwWsShHvV", letter))
        return parse_set(p, rest, EWI_BEYOND_ANY);
    if (strchr("pPx", letter) && *rest == '{')
        return parse_set(p, strchr(rest, '}') ? strchr(rest, '}') + 1 : NULL, EWI_BEYOND_ANY);
    if (letter == 'x' && strspn(rest, DIGITS "abcdefABCDEF") >= 2)
        return parse_set(p, rest + 2, EWI_BEYOND_ANY);
    return give_up(p, ENOTSUP);
}

static uint32_t parse_choice(parser *p);

static uint32_t parse_group(parser *p)
{
    const char *at = p->at + 1;
    bool looks = false;
    if (*at == '?') {
        at++;
        size_t flags = strspn(at, "imsUnJ-");
        const char *name = at + (*at == 'P') + 1;
        p->caseless |= memchr(at, 'i', flags) != NULL;
        if ((looks = *at == '=' || *at == '!' || !strncmp(at, "<=", 2) || !strncmp(at, "<!", 2)))
            at += *at == '<' ? 2 : 1;
        else if (at[flags] == ':' || (flags && at[flags] == ')') || (!flags && *at == '>'))
            at += flags + (at[flags] != ')');
        else if (*at && name[-1] == '<' && name[strspn(name, LETTERS DIGITS "_")] == '>')
            at = strchr(name, '>') + 1;
        else
            return give_up(p, ENOTSUP);
    }
    if (*at == '*' || ++p->depth > MOST_DEPTH)
        return give_up(p, ENOTSUP);
    const char *newline = p->outline->newline;
    p->at = at;
    uint32_t inner = parse_choice(p);
    if (*p->at != ')')
        return give_up(p, ENOTSUP);
    p->at++;
    p->depth--;
    p->outline->newline = looks ? newline : p->outline->newline;
    return looks ? add(p, (ewi_node){.kind = EWI_NODE_SEQUENCE}) : inner;
}

static uint32_t parse_atom(parser *p)
{
    switch (*p->at) {
    case '(':
        return parse_group(p);
    case '[':
        return parse_class(p);
    case '\\':
        return parse_escape(p);
    case '.':
        p->at++;
        return add_byte(p, (ewi_byte_set){{UINT64_MAX, UINT64_MAX}}, EWI_BEYOND_ANY);
    case '^':
    case '$':
        p->at++;
        return add(p, (ewi_node){.kind = EWI_NODE_SEQUENCE});
    case '{':
        /* Releases of PCRE2 differ on whether "{,3}" and "{ 3 }" are counts. */
        if (p->at[1] != '}' && p->at[1 + strspn(p->at + 1, DIGITS ", \t")] == '}')
            return give_up(p, ENOTSUP);
        return parse_literal(p);
    default:
        return strchr("*+?", *p->at) ? give_up(p, ENOTSUP) : parse_literal(p);
    }
}

/* Reads a quantifier, if one comes next. */
static bool parse_counts(parser *p, ewi_node *repeat)
{
    const char *at = p->at;
    if (*at && strchr("*+?", *at)) {
        repeat->least = *at == '+';
        repeat->most = *at == '?' ? 1 : UINT32_MAX;
    } else if (*at == '{' && strspn(at + 1, DIGITS)) {
        repeat->least = repeat->most = (uint32_t)strtoul(++at, NULL, 10);
        at += strspn(at, DIGITS);
        if (*at == ',') {
            repeat->most = strspn(++at, DIGITS) ? (uint32_t)strtoul(at, NULL, 10) : UINT32_MAX;
            at += strspn(at, DIGITS);
        }
        if (*at != '}')
            return false;
    } else {
        return false;
    }
    p->at = at + 1 + (at[1] == '?' || at[1] == '+');
    return true;
}

static uint32_t parse_sequence(parser *p)
{
    const bool has_ends = !p->depth && !p->outline->multiline && !p->outline->names_cr;
    uint32_t whole = add(p, (ewi_node){.kind = EWI_NODE_SEQUENCE});
    for (uint32_t last = 0; *p->at && *p->at != '|' && *p->at != ')';) {
        char first = *p->at;
        ewi_node repeat = {.kind = EWI_NODE_REPEAT, .child = parse_atom(p)};
        uint32_t item = parse_counts(p, &repeat) ? add(p, repeat) : repeat.child;
        if (has_ends && item == repeat.child && first == '^' && !last)
            node_at(p, item)->kind = EWI_NODE_LINE_START;
        if (has_ends && item == repeat.child && first == '$' && (!*p->at || *p->at == '|'))
            node_at(p, item)->kind = EWI_NODE_LINE_END;
        link_child(p, whole, &last, item);
    }
    return whole;
}

static uint32_t parse_choice(parser *p)
{
    uint32_t first = parse_sequence(p);
    if (*p->at != '|')
        return first;
    uint32_t whole = add(p, (ewi_node){.kind = EWI_NODE_CHOICE, .child = first});
    for (uint32_t last = first; *p->at == '|';) {
        p->at++;
        link_child(p, whole, &last, parse_sequence(p));
    }
    return whole;
}

int ewi_outline_parse(ewi_outline *outline, const char *pattern)
{
    parser p = {.outline = outline, .at = pattern, .caseless = outline->caseless};
    add(&p, (ewi_node){.kind = EWI_NODE_SEQUENCE});
    if (p.error)
        return p.error;
    uint32_t whole = parse_choice(&p);
    node_at(&p, 0)->child = whole;
    return *p.at ? ENOTSUP : p.error;
}
