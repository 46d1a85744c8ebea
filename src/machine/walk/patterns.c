#include "machine/walk/patterns.h"

#include "util/glob.h"

#include <errno.h>
#include <string.h>

typedef struct pattern {
    uint64_t needs; /* as ewi_subject.bytes */
    uint32_t offset;
    uint32_t length;
    uint32_t prefix; /* how many bytes at each end are plain text */
    uint32_t suffix;
    bool negated;
    bool directories_only;
    bool anchored; /* it is for the path, and not for the name alone */
    bool unicode;
} pattern;

static pattern *first_of(const ewi_patterns *patterns)
{
    return (pattern *)(void *)patterns->list.data;
}

static size_t count_of(const ewi_patterns *patterns)
{
    return patterns->list.length / sizeof(pattern);
}

static uint64_t bit_for(char byte)
{
    unsigned value = (unsigned char)byte;
    /* This keeps small letters apart from digits and punctuation. */
    return (uint64_t)1 << ((value ^ (value >> 1 & 32)) & 63);
}

ewi_subject ewi_subject_of(const char *path, size_t length, bool is_directory)
{
    ewi_subject subject = {path, length, length, 0, is_directory};
    while (subject.name && path[subject.name - 1] != '/')
        subject.bytes |= bit_for(path[--subject.name]);
    return subject;
}

/* Notes what can be told of a match without running the glob. */
static void summarize(pattern *added, const char *glob)
{
    added->prefix = (uint32_t)strcspn(glob, "*?[\\");
    while (added->suffix < added->length &&
           !strchr("*?[]\\/", glob[added->length - added->suffix - 1]))
        added->needs |= bit_for(glob[added->length - ++added->suffix]);
    const char *slash = strrchr(glob, '/');
    const char *plain_end = glob + strcspn(glob, "[\\");
    for (const char *at = slash ? slash + 1 : glob; at < plain_end; at++)
        added->needs |= *at == '*' || *at == '?' ? 0 : bit_for(*at);
}

/* `added` has whatever is known already. */
static bool add(ewi_patterns *patterns, pattern added, const char *glob, size_t length)
{
    added.directories_only = length && glob[length - 1] == '/';
    length -= added.directories_only;
    added.anchored |= memchr(glob, '/', length) != NULL;
    if (length && glob[0] == '/') {
        glob++;
        length--;
    }
    if (!length)
        return true;
    added.offset = (uint32_t)patterns->text.length;
    added.length = (uint32_t)length;
    if (length >= UINT32_MAX - patterns->text.length ||
        !ewi_buffer_append(&patterns->text, glob, length) ||
        !ewi_buffer_append(&patterns->text, "", 1))
        return false;
    summarize(&added, patterns->text.data + added.offset);
    return ewi_buffer_append(&patterns->list, &added, sizeof added);
}

/* Spaces at the end do not count, unless a backslash comes first. */
static size_t without_trailing_spaces(const char *line, size_t length)
{
    size_t kept = 0;
    for (size_t at = 0; at < length; at++) {
        if (line[at] == ' ')
            continue;
        at += line[at] == '\\' && at + 1 < length;
        kept = at + 1;
    }
    return kept;
}

bool ewi_patterns_parse(ewi_patterns *patterns, const char *text, size_t length)
{
    size_t at = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    while (at < length) {
        const char *line = text + at;
        const char *newline = memchr(line, '\n', length - at);
        size_t size = newline ? (size_t)(newline - line) : length - at;
        at += size + 1;
        size -= size && line[size - 1] == '\r';
        size = without_trailing_spaces(line, strnlen(line, size));
        if (!size || line[0] == '#')
            continue;
        bool negated = line[0] == '!';
        patterns->has_plain |= !negated;
        if (!add(patterns, (pattern){.negated = negated}, line + negated, size - negated))
            return false;
    }
    return true;
}

static const char *without_dot(const char *path)
{
    while (path[0] == '.' && path[1] == '/')
        path += 2;
    return path;
}

int ewi_patterns_add_glob(ewi_patterns *patterns, const char *glob, const char *start)
{
    pattern added = {.negated = glob[0] == '!', .unicode = true};
    ewi_buffer all = {0};
    int error = ewi_glob_expand(glob + added.negated, &all);
    start = without_dot(start);
    size_t lead = strlen(start);
    while (lead && start[lead - 1] == '/')
        lead--;
    patterns->has_plain |= !added.negated;
    for (size_t at = 0; !error && at < all.length; at += strlen(all.data + at) + 1) {
        const char *each = without_dot(all.data + at);
        size_t length = strlen(each);
        added.anchored = each != all.data + at;
        bool repeats = lead && strncmp(each, start, lead) == 0 && each[lead] == '/';
        if (!add(patterns, added, each, length) ||
            (repeats && !add(patterns, added, each + lead, length - lead)))
            error = ENOMEM;
    }
    ewi_buffer_free(&all);
    return error;
}

static bool matches(const ewi_patterns *patterns, const pattern *each, const ewi_subject *subject,
                    size_t base)
{
    const char *glob = patterns->text.data + each->offset;
    size_t from = each->anchored ? base : subject->name;
    const char *text = subject->path + from;
    size_t length = subject->length - from;
    if ((each->directories_only && !subject->is_directory) || length < each->prefix ||
        length < each->suffix)
        return false;
    for (size_t i = 1; i <= each->suffix; i++) {
        if (text[length - i] != glob[each->length - i])
            return false;
    }
    for (size_t i = 0; i < each->prefix; i++) {
        if (text[i] != glob[i])
            return false;
    }
    return ewi_glob_match(glob, text, length, each->unicode);
}

ewi_verdict ewi_patterns_match(const ewi_patterns *patterns, const ewi_subject *subject,
                               size_t base)
{
    const pattern *list = first_of(patterns);
    uint64_t lacks = ~subject->bytes;
    for (size_t i = count_of(patterns); i--;) {
        if (!(list[i].needs & lacks) && matches(patterns, list + i, subject, base))
            return list[i].negated ? EWI_MATCHED_NEGATED : EWI_MATCHED;
    }
    return EWI_UNMATCHED;
}

bool ewi_patterns_reach(const ewi_patterns *patterns, const ewi_subject *directory, size_t base)
{
    const pattern *list = first_of(patterns);
    size_t length = directory->length - base;
    for (size_t i = 0; i < count_of(patterns); i++) {
        const char *glob = patterns->text.data + list[i].offset;
        size_t prefix = list[i].anchored ? list[i].prefix : 0;
        if (!list[i].negated &&
            memcmp(glob, directory->path + base, prefix < length ? prefix : length) == 0 &&
            (prefix <= length || glob[length] == '/'))
            return true;
    }
    return false;
}

void ewi_patterns_drop(ewi_patterns *patterns, const ewi_subject *subject, size_t base)
{
    pattern *list = first_of(patterns);
    size_t kept = 0;
    for (size_t i = 0; i < count_of(patterns); i++) {
        if (list[i].negated || !matches(patterns, list + i, subject, base))
            list[kept++] = list[i];
    }
    patterns->list.length = kept * sizeof *list;
}

void ewi_patterns_free(ewi_patterns *patterns)
{
    ewi_buffer_free(&patterns->text);
    ewi_buffer_free(&patterns->list);
    patterns->has_plain = false;
}
