#include "fs/change/split.h"

#include "fs/text.h"

#include <stdlib.h>
#include <string.h>

bool ewi_split_text(ewi_split *split, const char *text, size_t length, char newline)
{
    size_t count = ewi_text_count(text, length, newline) + (length && text[length - 1] != newline);
    *split = (ewi_split){.text = text, .count = count, .newline = newline};
    split->starts = malloc((count + 1) * sizeof *split->starts);
    if (!split->starts)
        return false;
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        split->starts[i] = at;
        const char *end = memchr(text + at, newline, length - at);
        at = end ? (size_t)(end - text) + 1 : length;
    }
    split->starts[count] = length;
    return true;
}

ewi_split_line ewi_split_at(const ewi_split *split, size_t index)
{
    const char *text = split->text + split->starts[index];
    size_t whole = split->starts[index + 1] - split->starts[index];
    size_t ending = text[whole - 1] == split->newline;
    ending += !split->keep_cr && whole > 1 && text[whole - 1] == '\n' && text[whole - 2] == '\r';
    return (ewi_split_line){text, whole - ending, ending};
}

size_t ewi_split_find(const ewi_split *split, size_t offset)
{
    size_t low = 0;
    for (size_t high = split->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(split->starts[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}
