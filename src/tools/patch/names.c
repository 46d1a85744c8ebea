/* The names in a unified diff: their quoting, and their prefixes. */
#include "reader.h"

#include <string.h>

/* Writes what the escape after a backslash stands for, and returns where it ends. */
static const char *unescape(const char *at, const char *end, char *out)
{
    static const char letters[] = "abtnvfr";
    unsigned value = 0;
    const char *start = at;
    for (; at < end && at - start < 3 && *at >= '0' && *at <= '7'; at++)
        value = value * 8 + (unsigned)(*at - '0');
    const char *letter = *start ? strchr(letters, *start) : NULL;
    *out = (char)(at > start ? (int)value : letter ? '\a' + (int)(letter - letters) : *start);
    return at > start ? at : start + 1;
}

/* Reads a name that is quoted or runs to `end`, and returns where it ended; or NULL. */
static const char *read_until(ewi_patch_reader *r, const char *at, const char *end,
                              const char **name)
{
    char *kept = r->patch->pool.data + r->patch->pool.length;
    size_t length = 0;
    bool quoted = at < end && *at == '"';
    for (at += quoted; at < end && !(quoted && *at == '"'); length++) {
        if (quoted && *at == '\\' && at + 1 < end)
            at = unescape(at + 1, end, kept + length);
        else
            kept[length] = *at++;
    }
    *name = ewi_patch_keep(r, kept, length);
    if (length && strlen(*name) == length && (!quoted || at < end))
        return at + quoted;
    ewi_patch_fail(r->patch, EW_INVALID, r->line.number, "the file's name %s",
                   !length               ? "is missing"
                   : quoted && at == end ? "has no closing quote"
                                         : "has a NUL in it");
    return NULL;
}

bool ewi_patch_read_name(ewi_patch_reader *r, const char *text, const char **name)
{
    const char *end = r->line.text + r->line.length;
    const char *tab = memchr(text, '\t', (size_t)(end - text));
    /* git puts a tab after a name with a space in it. Only a "rename" line goes without. */
    while (!tab && r->line.text[0] != 'r' && end > text && end[-1] == ' ')
        end--;
    return read_until(r, text, tab ? tab : end, name);
}

/* The space between two equal names, whose prefixes may differ in length. */
static const char *find_middle(const char *text, const char *end)
{
    size_t length = (size_t)(end - text);
    const char *slash = memchr(text, '/', length);
    if (length % 2 && text[length / 2] == ' ' &&
        memcmp(text, text + length / 2 + 1, length / 2) == 0)
        return text + length / 2;
    const char *second = slash;
    for (const char *space = text; slash && (space = memchr(space, ' ', (size_t)(end - space)));
         space++) {
        if (second < space && !(second = memchr(space, '/', (size_t)(end - space))))
            break;
        if (space > slash && space - slash == end - second &&
            memcmp(slash, second, (size_t)(end - second)) == 0)
            return space;
    }
    return NULL;
}

bool ewi_patch_read_git_names(ewi_patch_reader *r, const char *text, const char *names[2])
{
    const char *end = r->line.text + r->line.length;
    bool quoted = text < end && *text == '"';
    const char *middle = quoted ? end : find_middle(text, end);
    if (!middle)
        return true;
    middle = read_until(r, text, middle, names + EWI_OLD);
    return middle && read_until(r, middle + (middle < end), end, names + EWI_NEW);
}

/* What follows the first component, or NULL if that is the last. */
static const char *below(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? slash + strspn(slash, "/") : NULL;
}

static void drop_usual_prefixes(const char *names[2])
{
    if (names[0] && names[1] && strcmp(names[0], names[1]) == 0)
        return;
    const char *rest[2] = {names[0] ? below(names[0]) : NULL, names[1] ? below(names[1]) : NULL};
    bool twins = rest[0] && rest[1] && strcmp(rest[0], rest[1]) == 0;
    for (size_t i = 0; i < 2; i++) {
        if (twins || (rest[i] && names[i][0] == "ab"[i] && names[i][1] == '/'))
            names[i] = rest[i];
    }
}

static bool drop_components(ewi_patch_reader *r, ewi_patch_file *file, int32_t count)
{
    for (size_t i = 0; i < 2; i++) {
        const char *given = file->names[i];
        for (int32_t left = count; given && left > 0; left--) {
            if (!(file->names[i] = below(file->names[i])))
                return ewi_patch_fail(r->patch, EW_INVALID, file->line,
                                      "%.200s has too few components to strip %d", given,
                                      (int)count);
        }
    }
    return true;
}

bool ewi_patch_settle_names(ewi_patch_reader *r, ewi_patch_file *file, bool moves)
{
    const char **names = file->names;
    if (!r->strip && !moves)
        drop_usual_prefixes(names);
    else if (r->strip > 0 && !drop_components(r, file, r->strip - moves))
        return false;
    /* Of "x" and "x.new", or "x.orig" and "x", the file is "x". */
    if (!moves && names[0] && names[1])
        names[0] = names[1] = names[strncmp(names[0], names[1], strlen(names[0])) != 0];
    for (size_t i = 0; i < 2; i++) {
        /* To diff and git, "~" is a name like any other. */
        if (names[i] && names[i][0] == '~') {
            const char *dot = ewi_patch_keep(r, ".", 1);
            r->patch->pool.data[r->patch->pool.length - 1] = '/';
            ewi_patch_keep(r, names[i], strlen(names[i]));
            names[i] = dot;
        }
    }
    return true;
}
