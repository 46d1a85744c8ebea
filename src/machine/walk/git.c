#include "machine/walk/git.h"

#include "machine/walk/trail.h"
#include "util/home.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_CONFIG_FILES = 32 /* includes may form a circle */
};

static int read_rest(int fd, size_t expected, ewi_buffer *text)
{
    for (;;) {
        if (expected > EWI_RULES_MOST_BYTES || text->length > EWI_RULES_MOST_BYTES)
            return EFBIG;
        if (!ewi_buffer_reserve(text, text->length ? 1 : expected + 1))
            return ENOMEM;
        size_t room = text->capacity - text->length - 1;
        ssize_t count = pread(fd, text->data + text->length, room, (off_t)text->length);
        if (count < 0)
            return errno;
        text->length += (size_t)count;
        text->data[text->length] = '\0';
        if (!count || text->length == expected)
            return 0;
    }
}

int ewi_git_read(const ewi_filter *filter, int dir, const char *path, bool through_link,
                 ewi_buffer *text)
{
    const char *name = dir < 0 ? path : strrchr(path, '/') + 1;
    struct stat status;
    if (ewi_filter_conceals(filter, path, through_link))
        return 0;
    if (fstatat(dir, name, &status, dir < 0 ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOMEM ? ENOMEM : 0;
    if (!S_ISREG(status.st_mode) || !status.st_size)
        return 0;
    int fd = openat(dir, name,
                    O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (dir < 0 ? 0 : O_NOFOLLOW));
    if (fd < 0)
        return errno == ENOENT ? 0 : errno;
    int error = read_rest(fd, (size_t)status.st_size, text);
    close(fd);
    if (!error && (!strncmp(text->data, "\xFF\xFE", 2) || !strncmp(text->data, "\xFE\xFF", 2)))
        error = EILSEQ;
    return error;
}

/* Undoes quotes and escapes, and drops a comment. Returns the start of the next line. */
static char *take_value(char *at)
{
    char *out = at;
    char *kept = at;
    bool quoted = false;
    for (; *at && *at != '\n' && (quoted || (*at != '#' && *at != ';')); at++) {
        if (*at == '"') {
            quoted = !quoted;
        } else if (*at == '\\' && at[1]) {
            at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
            if (*at != '\n')
                *out++ = (char)(*at == 't' ? '\t' : *at == 'n' ? '\n' : *at);
        } else if (*out++ = *at, !quoted && strchr(" \t\r", *at)) {
            continue;
        }
        kept = out;
    }
    at += strcspn(at, "\n");
    at += *at != '\0';
    *kept = '\0';
    return at;
}

bool ewi_git_next_setting(char **text, const char **section, const char **key, const char **value)
{
    for (char *at = *text; *(at += strspn(at, " \t\r\n\xEF\xBB\xBF"));) {
        char *end = at + strcspn(at, *at == '[' ? "]\n" : "= \t#;\n");
        char *sign = end + strspn(end, " \t");
        if (*at == '[' && *end == ']') {
            *section = at + 1;
            *end = '\0';
            at = end + 1;
        } else if (*sign == '=') {
            char *start = sign + 1 + strspn(sign + 1, " \t");
            *text = take_value(start);
            *end = '\0';
            *key = at;
            *value = start;
            return true;
        } else {
            at += strcspn(at, "\n");
        }
    }
    return false;
}

typedef struct lookup {
    const ewi_filter *filter;
    const char *root;
    ewi_buffer *global;
    size_t files;
    int error;
} lookup;

/* Sets `out` to `path`, which starts from `base` unless it is absolute or under "~". */
static void join(lookup *l, ewi_buffer *out, const char *base, const char *path)
{
    const char *home = l->filter->ignore_as->info.home;
    ewi_buffer joined = {0};
    bool fits =
        home && ewi_starts_at_home(path)
            ? ewi_buffer_printf(&joined, "%s%s", home, path + 1)
            : ewi_buffer_printf(&joined, "%s/%s", *path == '/' ? "" : base, path + (*path == '/'));
    l->error = fits ? l->error : ENOMEM;
    ewi_buffer_free(out);
    *out = joined;
}

/* False if there is nothing in it, or nothing that can be had. */
static bool load(lookup *l, const ewi_buffer *path, ewi_buffer *text)
{
    int error = l->error ? l->error : ewi_git_read(l->filter, -1, path->data, true, text);
    l->error = ewi_walk_is_fatal(error) ? error : 0;
    return !error && text->length;
}

static void read_config(lookup *l, const char *base, const char *name)
{
    ewi_buffer path = {0};
    ewi_buffer text = {0};
    join(l, &path, base, name);
    if (l->files++ < MOST_CONFIG_FILES && load(l, &path, &text)) {
        *strrchr(path.data, '/') = '\0';
        const char *section = "";
        const char *key;
        const char *value;
        for (char *at = text.data; ewi_git_next_setting(&at, &section, &key, &value);) {
            if (!strcasecmp(section, "core") && !strcasecmp(key, "excludesFile"))
                join(l, l->global, l->root, value);
            else if (!strcasecmp(section, "include") && !strcasecmp(key, "path"))
                read_config(l, path.data, value);
        }
    }
    ewi_buffer_free(&path);
    ewi_buffer_free(&text);
}

/* If the file `name` in `base` is `lead` and then a path, sets `directory` to that. */
static void follow_pointer(lookup *l, ewi_buffer *directory, const char *base, const char *name,
                           const char *lead)
{
    ewi_buffer path = {0};
    ewi_buffer text = {0};
    if (!l->error)
        join(l, &path, base, name);
    if (load(l, &path, &text) && strncmp(text.data, lead, strlen(lead)) == 0) {
        text.data[strcspn(text.data, "\r\n")] = '\0';
        join(l, directory, base, text.data + strlen(lead));
    }
    ewi_buffer_free(&path);
    ewi_buffer_free(&text);
}

/* In git's order, so that the last setting stands. */
static void read_user_config(lookup *l)
{
    const ewi_local *local = l->filter->ignore_as;
    const char *folder = ewi_local_variable(local, "XDG_CONFIG_HOME");
    const char *system = ewi_local_variable(local, "GIT_CONFIG_SYSTEM");
    const char *user = ewi_local_variable(local, "GIT_CONFIG_GLOBAL");
    bool has_folder = folder && folder[0] == '/';
    join(l, l->global, has_folder ? folder : "",
         has_folder ? "git/ignore" : "~/.config/git/ignore");
    if (!ewi_local_variable(local, "GIT_CONFIG_NOSYSTEM"))
        read_config(l, l->root, system ? system : "/etc/gitconfig");
    if (!user)
        read_config(l, has_folder ? folder : "",
                    has_folder ? "git/config" : "~/.config/git/config");
    read_config(l, l->root, user ? user : "~/.gitconfig");
}

int ewi_git_locate(const ewi_filter *filter, const char *root, ewi_buffer *exclude,
                   ewi_buffer *global)
{
    lookup l = {.filter = filter, .root = root, .global = global};
    ewi_buffer directory = {0};
    join(&l, &directory, root, ".git");
    follow_pointer(&l, &directory, root, ".git", "gitdir: ");
    follow_pointer(&l, &directory, directory.data, "commondir", "");
    read_user_config(&l);
    if (!l.error) {
        read_config(&l, directory.data, "config");
        join(&l, exclude, directory.data, "info/exclude");
    }
    ewi_buffer_free(&directory);
    return l.error;
}
