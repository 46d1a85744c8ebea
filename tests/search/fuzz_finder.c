/* Needles made from the first bytes, in the text that follows: the finder must agree with comparing
 * every needle at every offset, with its vectors and without. */
#include "fs/search/finder.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool lies_at(const ewi_needle *needle, const uint8_t *text, size_t at, size_t size)
{
    size_t same = 0;
    while (same < needle->length && at + same < size &&
           ewi_set_has(needle->sets + same, text[at + same]))
        same++;
    return same == needle->length;
}

/* `found` must be inside a needle, and no needle may end at or before it. */
static void check(const ewi_finder *finder, const uint8_t *text, size_t from, size_t size,
                  size_t found)
{
    bool inside = found == size;
    for (size_t at = from; at <= found && at < size; at++) {
        for (size_t i = 0; i < finder->count; i++) {
            if (!lies_at(finder->needles + i, text, at, size))
                continue;
            if (at + finder->needles[i].length <= found)
                abort();
            inside = true;
        }
    }
    if (!inside)
        abort();
}

/* Up to the first newline: "|" starts a needle, "~" adds the other case of the byte before it, and
 * "-" adds the nine bytes after that one. */
static size_t read_needles(ewi_finder *finder, const uint8_t *data, size_t size)
{
    ewi_needle *needle = finder->needles;
    size_t at = 0;
    for (; at < size && data[at] != '\n'; at++) {
        if (needle->length && data[at] == '|' && needle < finder->needles + EWI_MOST_NEEDLES - 1)
            needle++;
        else if (needle->length && data[at] == '~')
            ewi_set_add(needle->sets + needle->length - 1, data[at - 1] ^ 0x20);
        else if (needle->length && data[at] == '-')
            for (int i = 1; i < 10; i++)
                ewi_set_add(needle->sets + needle->length - 1, (uint8_t)(data[at - 1] + i));
        else if (needle->length < EWI_NEEDLE_BYTES)
            ewi_set_add(needle->sets + needle->length++, data[at]);
    }
    finder->count = (size_t)(needle - finder->needles) + (needle->length > 0);
    return at;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ewi_finder *finder = calloc(1, sizeof *finder);
    if (!finder)
        abort();
    size_t start = read_needles(finder, data, size);
    ewi_finder_prepare(finder);
    for (int round = 0; round < 2; round++, finder->skip = NULL) {
        for (size_t from = start, found; from < size; from = found + 1) {
            found = ewi_finder_find(finder, (const char *)data, from, size);
            check(finder, data, from, size, found);
        }
    }
    free(finder);
    return 0;
}
