#include "variables.h"

#include <stdlib.h>
#include <string.h>

/* Entries are "NAME=value" in `text`, and `sorted` points to them in the order of their names. */
typedef struct listing {
    ewi_buffer text;
    const char **sorted;
    size_t count;
} listing;

/* `*at` is just past a backslash in $'...'. */
static char read_escape(const char **at)
{
    static const char letters[] = "abEefnrtv";
    static const char meanings[] = "\a\b\033\033\f\n\r\t\v";
    const char *letter = strchr(letters, **at);
    if (letter) {
        ++*at;
        return meanings[letter - letters];
    }
    unsigned byte = 0;
    int digits = 0;
    for (; digits < 3 && **at >= '0' && **at <= '7'; digits++)
        byte = byte * 8 + (unsigned)(*(*at)++ - '0');
    return (char)(digits ? byte : (unsigned char)*(*at)++);
}

/* Copies the rest of a line without its quoting, which never makes it longer. Returns its end. */
static const char *unquote(const char *at, char **out)
{
    char quote = 0; /* a double quote, a single one, or $ for the form with C's escapes */
    while (*at && (quote || *at != '\n')) {
        char byte = *at++;
        if (!quote && (byte == '"' || byte == '\'' || (byte == '$' && *at == '\''))) {
            quote = byte;
            at += byte == '$';
        } else if (quote && byte == (quote == '$' ? '\'' : quote)) {
            quote = 0;
        } else {
            if (byte == '\\' && *at && quote != '\'')
                byte = (char)(quote == '$' ? read_escape(&at) : *at++);
            if (byte)
                *(*out)++ = byte;
        }
    }
    return at;
}

/* An array never reaches a program, and whoever starts one sets PWD and _. */
static bool is_carried(const char *flags, const char *entry)
{
    return flags[strcspn(flags, "aA ")] == ' ' && *entry != '=' && strchr(entry, '=') &&
           strncmp(entry, "PWD=", 4) != 0 && strncmp(entry, "_=", 2) != 0;
}

static int compare_names(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    size_t length = strcspn(a, "=");
    return strncmp(a, b, length + 1);
}

static bool read_listing(const char *at, listing *list)
{
    static const char command[] = "declare -";
    if (!ewi_buffer_reserve(&list->text, strlen(at)))
        return false;
    char *entry = list->text.data;
    while ((at = strstr(at, command))) {
        const char *flags = at + sizeof command - 1;
        at = flags + strcspn(flags, " ");
        char *end = entry;
        at = unquote(at + (*at == ' '), &end);
        *end = '\0';
        if (is_carried(flags, entry)) {
            entry = end + 1;
            list->count++;
        }
    }
    list->sorted = (const char **)calloc(list->count + 1, sizeof *list->sorted);
    if (!list->sorted)
        return false;
    entry = list->text.data;
    for (size_t i = 0; i < list->count; i++, entry += strlen(entry) + 1)
        list->sorted[i] = entry;
    qsort((void *)list->sorted, list->count, sizeof *list->sorted, compare_names);
    return true;
}

static const char *find(const listing *list, const char *entry)
{
    const char *const *found =
        (const char *const *)bsearch((const void *)&entry, (const void *)list->sorted, list->count,
                                     sizeof *list->sorted, compare_names);
    return found ? *found : NULL;
}

bool ewi_variables_compare(const char *before, const char *after, ewi_buffer *changes)
{
    listing old = {0};
    listing new = {0};
    bool ok = read_listing(before, &old) && read_listing(after, &new);
    for (size_t i = 0; ok && i < new.count; i++) {
        const char *entry = new.sorted[i];
        const char *was = find(&old, entry);
        if (!was || strcmp(was, entry) != 0)
            ok = ewi_buffer_append(changes, entry, strlen(entry) + 1);
    }
    for (size_t i = 0; ok && i < old.count; i++) {
        const char *entry = old.sorted[i];
        if (!find(&new, entry))
            ok = ewi_buffer_append(changes, entry, strcspn(entry, "=")) &&
                 ewi_buffer_append(changes, "", 1);
    }
    ewi_buffer_free(&old.text);
    ewi_buffer_free(&new.text);
    free((void *)old.sorted);
    free((void *)new.sorted);
    return ok;
}
