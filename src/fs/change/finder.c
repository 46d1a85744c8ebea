#include "fs/change/finder.h"

#include "fs/fold.h"
#include "fs/version.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

/* A run of lines sums to its hashes taken as the digits of a number in this base. */
static const uint64_t base = 0x9E3779B97F4A7C15;

static ewi_split_line fold(ewi_finder *f, ewi_split_line line)
{
    if (!ewi_buffer_reserve(&f->folded, line.length)) {
        f->no_memory = true;
        return line;
    }
    char *out = f->folded.data;
    for (size_t at = 0; at < line.length;) {
        uint32_t character = 0;
        int size = ewi_utf8_decode(line.text + at, line.length - at, &character);
        bool folds = size > 1 && ewi_fold(character) != character;
        *out++ = (char)(folds ? (char)ewi_fold(character) : line.text[at]);
        at += folds ? (size_t)size : 1;
    }
    return (ewi_split_line){f->folded.data, (size_t)(out - f->folded.data), 0};
}

static uint64_t hash_line(ewi_finder *f, ewi_split_line line, ew_looseness looseness)
{
    if (looseness == EW_MATCH_TYPOGRAPHY)
        line = fold(f, line);
    while (looseness >= EW_MATCH_TRAILING_SPACE && line.length &&
           ewi_is_blank(line.text[line.length - 1]))
        line.length--;
    for (; looseness >= EW_MATCH_SURROUNDING_SPACE && line.length && ewi_is_blank(*line.text);
         line.text++)
        line.length--;
    return ewi_hash_key(line.text, line.length, 0);
}

static bool is_before(ewi_line_key a, ewi_line_key b)
{
    return a.hash < b.hash || (a.hash == b.hash && a.line < b.line);
}

static int by_key(const void *a, const void *b)
{
    const ewi_line_key *first = a;
    const ewi_line_key *second = b;
    return is_before(*second, *first) - is_before(*first, *second);
}

static bool make_index(ewi_finder *f, ewi_line_index *index, ew_looseness looseness)
{
    size_t count = f->lines->count;
    index->keys = malloc((count + 1) * sizeof *index->keys);
    index->sums = malloc((count + 1) * sizeof *index->sums);
    if (!index->keys || !index->sums)
        return false;
    index->sums[0] = 0;
    for (size_t i = 0; i < count; i++) {
        index->keys[i] = (ewi_line_key){hash_line(f, ewi_split_at(f->lines, i), looseness), i};
        index->sums[i + 1] = index->sums[i] * base + index->keys[i].hash;
    }
    qsort(index->keys, count, sizeof *index->keys, by_key);
    return true;
}

/* The first key that is not before this one. */
static size_t seek(const ewi_finder *f, uint64_t hash, size_t line)
{
    size_t low = 0;
    for (size_t high = f->lines->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (is_before(f->index->keys[middle], (ewi_line_key){hash, line}))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t *hashes_of(const ewi_finder *f)
{
    return (uint64_t *)(void *)f->hashes.data;
}

void ewi_finder_want(ewi_finder *f, const ewi_split_line *wanted, size_t count,
                     ew_looseness looseness)
{
    ewi_line_index *index = f->indexes + looseness;
    if (f->no_memory || (!index->keys && !make_index(f, index, looseness)) ||
        !ewi_buffer_reserve(&f->hashes, count * sizeof(uint64_t))) {
        f->no_memory = true;
        return;
    }
    f->index = index;
    f->count = count;
    f->sum = 0;
    f->power = 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = hashes_of(f)[i] = hash_line(f, wanted[i], looseness);
        f->sum = f->sum * base + hash;
        f->power *= base;
        if (i && f->after - f->first <= 1)
            continue;
        size_t first = seek(f, hash, 0);
        size_t after = seek(f, hash, EWI_NOWHERE);
        if (!i || after - first < f->after - f->first) {
            f->rarest = i;
            f->first = first;
            f->after = after;
        }
    }
}

/* The sum rules out nearly every place at once, even in a file of one line over and over. */
static bool matches_at(const ewi_finder *f, size_t line)
{
    const uint64_t *sums = f->index->sums + line;
    if (f->count > f->lines->count - line || sums[f->count] - sums[0] * f->power != f->sum)
        return false;
    for (size_t i = 0; i < f->count; i++) {
        if (sums[i + 1] - sums[i] * base != hashes_of(f)[i])
            return false;
    }
    return true;
}

static size_t key_from(const ewi_finder *f, size_t line)
{
    return seek(f, hashes_of(f)[f->rarest], line + f->rarest);
}

size_t ewi_finder_next(const ewi_finder *f, size_t from)
{
    if (f->no_memory)
        return EWI_NOWHERE;
    for (size_t key = key_from(f, from); key < f->after; key++) {
        size_t line = f->index->keys[key].line - f->rarest;
        if (matches_at(f, line))
            return line;
    }
    return EWI_NOWHERE;
}

size_t ewi_finder_last(const ewi_finder *f, size_t from, size_t before)
{
    if (f->no_memory)
        return EWI_NOWHERE;
    for (size_t key = key_from(f, before), least = key_from(f, from); key > least; key--) {
        size_t line = f->index->keys[key - 1].line - f->rarest;
        if (matches_at(f, line))
            return line;
    }
    return EWI_NOWHERE;
}

void ewi_finder_free(ewi_finder *f)
{
    for (size_t i = 0; i <= EW_MATCH_TYPOGRAPHY; i++) {
        free(f->indexes[i].keys);
        free(f->indexes[i].sums);
    }
    ewi_buffer_free(&f->folded);
    ewi_buffer_free(&f->hashes);
}
