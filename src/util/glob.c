#include "util/glob.h"

#include "util/utf8.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

enum {
    STRAY_BYTES = 0x110000, /* where the bytes that are not UTF-8 are numbered, past Unicode */
    MOST_NESTING = 32
};

/* Takes the character at `*at`, of which at most `room` bytes may be read. */
static uint32_t take(const char **at, size_t room, bool unicode)
{
    uint32_t character = (unsigned char)**at;
    int length = 1;
    if (unicode && character >= 0x80 && (length = ewi_utf8_decode(*at, room, &character)) <= 0) {
        character = STRAY_BYTES + (unsigned char)**at;
        length = 1;
    }
    *at += length;
    return character;
}

/* The same in a glob, past a backslash if there is one. 0 at the end. */
static uint32_t take_literal(const char **at, bool unicode)
{
    *at += **at == '\\';
    return **at ? take(at, strnlen(*at, 4), unicode) : 0;
}

/* For "[:name:]": 1 if it holds `character`, 0 if not, and -1 if there is no such name. */
static int in_named_class(const char *name, size_t length, uint32_t character)
{
    static const struct {
        const char *name;
        const char *ranges; /* pairs of a first and a last character */
    } classes[] = {
        {"alnum", "09AZaz"},   {"alpha", "AZaz"},
        {"blank", "\t\t  "},   {"cntrl", "\1\37\177\177"},
        {"digit", "09"},       {"graph", "!~"},
        {"lower", "az"},       {"print", " ~"},
        {"punct", "!/:@[`{~"}, {"space", "\t\n\r\r  "},
        {"upper", "AZ"},       {"xdigit", "09AFaf"},
    };
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++) {
        if (strlen(classes[i].name) != length || memcmp(classes[i].name, name, length) != 0)
            continue;
        for (const char *pair = classes[i].ranges; *pair; pair += 2) {
            if (character >= (uint32_t)pair[0] && character <= (uint32_t)pair[1])
                return 1;
        }
        return 0;
    }
    return -1;
}

/* `at` is just past the "[". Returns the end of the class, or NULL if it is malformed. */
static const char *match_class(const char *at, uint32_t character, bool unicode, bool *matches)
{
    bool negated = *at == '!' || *at == '^';
    bool found = false;
    uint32_t previous = 0;
    at += negated;
    do {
        const char *close = at[0] == '[' && at[1] == ':' ? strchr(at + 2, ']') : NULL;
        if (close && close > at + 2 && close[-1] == ':') {
            int inside = in_named_class(at + 2, (size_t)(close - at - 3), character);
            if (inside < 0)
                return NULL;
            found |= inside > 0;
            previous = 0;
            at = close + 1;
            continue;
        }
        bool range = at[0] == '-' && previous && at[1] && at[1] != ']';
        at += range;
        uint32_t member = take_literal(&at, unicode);
        if (!member)
            return NULL;
        found |= range ? character >= previous && character <= member : character == member;
        previous = range ? 0 : member;
    } while (*at != ']');
    *matches = found != negated;
    return at + 1;
}

/* Matches what is at `*glob`, which is no star, with one character, and moves both on. */
static bool match_one(const char **glob, const char **text, const char *end, bool unicode)
{
    if (!**glob || *text == end)
        return false;
    if (**glob != '?' && **glob != '[') {
        *glob += **glob == '\\';
        return **glob && *(*glob)++ == *(*text)++;
    }
    uint32_t character = take(text, (size_t)(end - *text), unicode);
    bool matches = true;
    *glob = **glob == '?' ? *glob + 1 : match_class(*glob + 1, character, unicode, &matches);
    return *glob && matches && character != '/';
}

/* Where to try again after a mismatch, once the wildcard before `glob` has taken more. */
typedef struct retry {
    const char *glob;
    const char *text;
} retry;

/* Only the latest `*` and the latest `**` are ever retried: whatever an earlier one could take in
 * addition, the later one can take in its place. */
bool ewi_glob_match(const char *glob, const char *text, size_t length, bool unicode)
{
    const char *const start = glob;
    const char *const end = text + length;
    retry star = {0};
    retry levels = {0};
    while (*glob || text != end) {
        if (*glob == '*') {
            bool whole = glob[1] == '*' && (glob == start || glob[-1] == '/');
            while (*glob == '*')
                glob++;
            if (whole && !*glob)
                return true;
            star = (retry){glob, text};
            if (whole && *glob == '/') {
                levels = (retry){++glob, text};
                star.glob = NULL;
            }
            continue;
        }
        if (match_one(&glob, &text, end, unicode)) {
            star.glob = text[-1] == '/' ? NULL : star.glob;
        } else if (star.glob && star.text != end && *star.text != '/') {
            take(&star.text, (size_t)(end - star.text), unicode);
            glob = star.glob;
            text = star.text;
        } else {
            text = levels.glob ? memchr(levels.text, '/', (size_t)(end - levels.text)) : NULL;
            if (!text)
                return false;
            levels.text = ++text;
            glob = levels.glob;
            star.glob = NULL;
        }
    }
    return true;
}

/* Past one character, escape or class. NULL if that is malformed. */
static const char *skip(const char *at)
{
    bool matches;
    if (*at == '[')
        return match_class(at + 1, 0, true, &matches);
    return take_literal(&at, false) ? at : NULL;
}

const char *ewi_glob_check(const char *glob, size_t *at)
{
    size_t opened[MOST_NESTING];
    size_t depth = 0;
    *at = 0;
    if (!*glob)
        return "it is empty";
    for (const char *here = glob; *here;) {
        *at = (size_t)(here - glob);
        if (*at >= EWI_GLOB_MOST_BYTES)
            return "it is longer than 4096 bytes";
        if (*here == '{' && depth == MOST_NESTING)
            return "braces are nested too deeply";
        if (*here == '{')
            opened[depth++] = *at;
        else if (*here == '}' && depth)
            depth--;
        if (!(here = skip(here)))
            return glob[*at] == '[' ? "[ starts no valid class" : "nothing follows the backslash";
    }
    *at = depth ? opened[depth - 1] : 0;
    return depth ? "{ is never closed" : NULL;
}

/* As skip, but past one byte of what is malformed. */
static const char *step(const char *at)
{
    const char *next = skip(at);
    return next ? next : at + 1;
}

/* The comma or brace that ends the alternative at `at`, or else the end of the glob. */
static const char *alternative_end(const char *at)
{
    for (size_t depth = 0; *at && (depth || (*at != ',' && *at != '}'));) {
        depth += *at == '{';
        depth -= *at == '}';
        at = step(at);
    }
    return at;
}

/* Queues a glob for each alternative of the first braces in `glob`, which start at `open`. */
static bool split(const char *glob, const char *open, ewi_buffer *queue, size_t *count)
{
    const char *close = open;
    while (*close && *close != '}')
        close = alternative_end(close + 1);
    const char *rest = *close ? close + 1 : close;
    for (const char *at = open; at < close; ++*count) {
        const char *first = at + 1;
        at = alternative_end(first);
        if (*count > EWI_GLOB_MOST_ALTERNATIVES)
            continue;
        if (!ewi_buffer_append(queue, glob, (size_t)(open - glob)) ||
            !ewi_buffer_append(queue, first, (size_t)(at - first)) ||
            !ewi_buffer_append(queue, rest, strlen(rest) + 1))
            return false;
    }
    --*count;
    return true;
}

int ewi_glob_expand(const char *glob, ewi_buffer *out)
{
    ewi_buffer round = {0};
    size_t count = 1;
    bool fits = ewi_buffer_append(&round, glob, strlen(glob) + 1);
    while (fits && round.length && count <= EWI_GLOB_MOST_ALTERNATIVES) {
        ewi_buffer next = {0};
        for (size_t at = 0; fits && at < round.length; at += strlen(round.data + at) + 1) {
            const char *each = round.data + at;
            const char *open = each;
            while (*open && *open != '{')
                open = step(open);
            fits = *open ? split(each, open, &next, &count)
                         : ewi_buffer_append(out, each, strlen(each) + 1);
        }
        ewi_buffer_free(&round);
        round = next;
    }
    ewi_buffer_free(&round);
    return !fits ? ENOMEM : count > EWI_GLOB_MOST_ALTERNATIVES ? E2BIG : 0;
}
