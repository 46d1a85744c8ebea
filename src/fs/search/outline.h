/* An outline of a regular expression: a simpler one that matches at least all that it does. Most
 * anchors and all lookarounds are left out. From it come the quick tests that spare PCRE2 most of
 * the text. */
#ifndef EWI_FS_SEARCH_OUTLINE_H
#define EWI_FS_SEARCH_OUTLINE_H

#include "fs/search/finder.h"
#include "util/buffer.h"

enum {
    /* What PCRE2 is shown in place of a byte that is not UTF-8: ASCII's "substitute". */
    EWI_STRAY_BYTE = 0x1A
};

/* What a node can match in place of a byte of its set. */
typedef enum ewi_beyond {
    EWI_BEYOND_NOTHING,
    EWI_BEYOND_FOLDS, /* U+017F and U+212A, which are "s" and "k" when case is ignored */
    EWI_BEYOND_ANY    /* a character that is not ASCII, or a stray byte */
} ewi_beyond;

typedef struct ewi_node {
    enum {
        EWI_NODE_SEQUENCE,
        EWI_NODE_CHOICE,
        EWI_NODE_REPEAT,
        EWI_NODE_BYTE,
        EWI_NODE_LINE_START, /* these two only at the very ends of a pattern for single lines */
        EWI_NODE_LINE_END
    } kind;
    ewi_beyond beyond;
    uint32_t child; /* these two are indexes, and 0 for none */
    uint32_t next;
    uint32_t least;
    uint32_t most;
    ewi_byte_set set;
} ewi_node;

typedef struct ewi_outline {
    /* Set by the caller. */
    bool caseless;
    bool multiline;
    bool names_cr;
    /* Adds the ASCII characters that a class or an escape matches. False if it cannot tell. */
    bool (*members)(const char *atom, size_t length, bool caseless, ewi_byte_set *set);

    ewi_buffer nodes;    /* the first is the whole */
    const char *newline; /* the first place where the pattern asks for one, if any */
} ewi_outline;

/* For a pattern that PCRE2 has accepted. Returns 0, ENOMEM, or ENOTSUP wherever it is not sure of
 * the syntax. Free `nodes` whatever it returns. */
int ewi_outline_parse(ewi_outline *outline, const char *pattern);

/* Fills a zeroed finder with rare needles, one of which every match holds. Returns 0, ENOMEM or
 * ENOTSUP. `*cost` is a guess at the share of bytes that will need a closer look. */
int ewi_outline_needles(const ewi_node *nodes, ewi_finder *finder, double *cost);

#endif
