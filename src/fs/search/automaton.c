/* Glushkov's construction numbers each byte of the outline as a position, and notes which may
 * follow which. A state of the table is the set of positions that may come next. The start of a
 * line counts as the LF before it, and its end as an LF or a CR. */
#include "fs/search/automaton.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_POSITIONS = 64,
    MOST_STATES = 256,
    MOST_STEPS = 20000,
    ROW = 256,
    MATCHED = 0, /* states are offsets of rows, and nothing leads out of this one */
    START = ROW,
    STRETCH = 256,
    BLOCK = 4 * STRETCH
};

struct ewi_automaton {
    size_t first; /* the state at the start of a line */
    uint16_t next[MOST_STATES * ROW];
};

typedef struct builder {
    const ewi_node *nodes;
    uint32_t most_copies; /* of a repeat; further ones become a loop, which matches more */
    size_t steps;
    size_t count;
    bool too_large;
    bool has_ends;
    bool beyond; /* a byte that is not ASCII is left to PCRE2 */
    uint64_t follows[MOST_POSITIONS];
    uint64_t takes[ROW]; /* the positions that match each byte */
    uint64_t states[MOST_STATES];
} builder;

typedef struct fragment {
    uint64_t first;
    uint64_t last;
    bool may_be_empty;
} fragment;

static void connect(builder *b, uint64_t from, uint64_t to)
{
    for (; from; from &= from - 1)
        b->follows[__builtin_ctzll(from)] |= to;
}

static fragment join(builder *b, fragment front, fragment back)
{
    connect(b, front.last, back.first);
    return (fragment){front.first | (front.may_be_empty ? back.first : 0),
                      back.last | (back.may_be_empty ? front.last : 0),
                      front.may_be_empty && back.may_be_empty};
}

static fragment add_position(builder *b, const ewi_node *node)
{
    uint64_t position = (uint64_t)1 << b->count++;
    for (unsigned byte = 0; byte < ROW; byte++)
        b->takes[byte] |= ewi_set_has(&node->set, (unsigned char)byte) ? position : 0;
    b->takes['\n'] |= node->kind != EWI_NODE_BYTE ? position : 0;
    b->takes['\r'] |= node->kind == EWI_NODE_LINE_END ? position : 0;
    b->has_ends |= node->kind != EWI_NODE_BYTE;
    b->beyond |= node->beyond != EWI_BEYOND_NOTHING;
    return (fragment){position, position, false};
}

static fragment build(builder *b, const ewi_node *node)
{
    fragment whole = {.may_be_empty = node->kind != EWI_NODE_CHOICE};
    bool is_position = node->kind >= EWI_NODE_BYTE;
    b->too_large |= ++b->steps > MOST_STEPS || (is_position && b->count == MOST_POSITIONS);
    if (b->too_large)
        return whole;
    if (is_position)
        return add_position(b, node);
    if (node->kind == EWI_NODE_REPEAT) {
        uint32_t copies = node->least < b->most_copies ? node->least : b->most_copies;
        copies += !copies;
        for (uint32_t i = 1; i <= copies; i++) {
            fragment copy = build(b, b->nodes + node->child);
            if (i == copies && node->most > copies)
                connect(b, copy.last, copy.first);
            whole = join(b, whole, copy);
        }
        whole.may_be_empty |= !node->least;
        return whole;
    }
    for (uint32_t i = node->child; i; i = b->nodes[i].next) {
        fragment part = build(b, b->nodes + i);
        whole = node->kind == EWI_NODE_SEQUENCE
                    ? join(b, whole, part)
                    : (fragment){whole.first | part.first, whole.last | part.last,
                                 whole.may_be_empty || part.may_be_empty};
    }
    return whole;
}

/* The state after the positions `taken`, which is added if it is new. */
static size_t state_after(builder *b, fragment whole, uint64_t taken, size_t *count)
{
    if (taken & whole.last)
        return MATCHED;
    uint64_t wanted = whole.first;
    for (; taken; taken &= taken - 1)
        wanted |= b->follows[__builtin_ctzll(taken)];
    size_t state = 1;
    while (state < *count && b->states[state] != wanted)
        state++;
    b->too_large |= state == MOST_STATES;
    if (state == *count && !b->too_large)
        b->states[(*count)++] = wanted;
    return state;
}

static void fill(builder *b, fragment whole, ewi_automaton *table)
{
    size_t count = 2;
    b->states[1] = whole.first;
    memset(table->next, 0, ROW * sizeof *table->next);
    for (size_t state = 1; state < count && !b->too_large; state++) {
        uint16_t *row = table->next + state * ROW;
        for (unsigned byte = 0; byte < ROW; byte++) {
            if (byte >= 0x80 && b->beyond)
                row[byte] = MATCHED;
            else if (byte && b->takes[byte] == b->takes[byte - 1])
                row[byte] = row[byte - 1];
            else
                row[byte] =
                    (uint16_t)(ROW *
                               state_after(b, whole, b->states[state] & b->takes[byte], &count));
        }
    }
}

int ewi_automaton_new(const ewi_node *nodes, ewi_automaton **made)
{
    builder *b = malloc(sizeof *b);
    ewi_automaton *table = malloc(sizeof *table);
    int error = b && table ? ENOTSUP : ENOMEM;
    for (uint32_t copies = MOST_POSITIONS; error == ENOTSUP && copies; copies /= 4) {
        *b = (builder){.nodes = nodes, .most_copies = copies};
        fragment whole = build(b, nodes);
        if (whole.may_be_empty || b->too_large)
            continue;
        fill(b, whole, table);
        table->first = b->has_ends ? table->next[START + '\n'] : START;
        error = b->too_large || table->first == MATCHED ? ENOTSUP : 0;
    }
    free(b);
    if (error)
        free(table);
    *made = error ? NULL : table;
    return error;
}

/* Whether anything may match in the next four stretches. Each step of the table waits for the one
 * before, which leaves a processor mostly idle, so the stretches are run side by side. Each starts
 * afresh, and is then run on into the next until what it had begun there has come to nothing. */
static bool may_match(const uint16_t *next, const unsigned char *text, size_t *state)
{
    size_t a = *state, b = START, c = START, d = START;
    for (const unsigned char *at = text; at < text + STRETCH; at++) {
        a = next[a + at[0]];
        b = next[b + at[STRETCH]];
        c = next[c + at[2 * (size_t)STRETCH]];
        d = next[d + at[3 * (size_t)STRETCH]];
    }
    const size_t ends[] = {a, b, c};
    for (size_t i = 0; i < 3; i++) {
        const unsigned char *at = text + (i + 1) * STRETCH;
        const unsigned char *end = at + STRETCH;
        for (size_t begun = ends[i], fresh = START; begun != fresh; at++) {
            if (begun == MATCHED || at == end)
                return true;
            begun = next[begun + *at];
            fresh = next[fresh + *at];
        }
    }
    *state = d == MATCHED ? *state : d;
    return d == MATCHED;
}

size_t ewi_automaton_find(const ewi_automaton *automaton, const char *text, size_t at, size_t end)
{
    const uint16_t *next = automaton->next;
    const unsigned char *bytes = (const unsigned char *)text;
    size_t state = automaton->first;
    if (at == end)
        return end;
    while (at < end) {
        /* One at a time at first, as matches come in clusters, and wherever one may be. */
        for (size_t stop = end - at > BLOCK ? at + BLOCK : end; at < stop; at++) {
            if ((state = next[state + bytes[at]]) == MATCHED)
                return at;
        }
        while (end - at >= BLOCK && !may_match(next, bytes + at, &state))
            at += BLOCK;
    }
    return text[end - 1] != '\n' && next[state + '\n'] == MATCHED ? end - 1 : end;
}
