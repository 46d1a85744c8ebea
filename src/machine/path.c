#include "machine/path.h"
#include "util/home.h"

#include <execworld/fs.h>

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    LINKS_MAX = 40 /* as in the kernel */
};

/* Adds `name` to `out`, with one slash between. False if it does not fit. */
static bool extend(char *out, const char *name, size_t length)
{
    size_t at = strlen(out);
    bool slash = at && out[at - 1] != '/';
    if (at + slash + length >= PATH_MAX)
        return false;
    if (slash)
        out[at++] = '/';
    memcpy(out + at, name, length);
    out[at + length] = '\0';
    return true;
}

/* Moves `out` on by `path`, as cd would. */
static bool advance(char *out, const char *home, const char *path)
{
    bool from_home = ewi_starts_at_home(path);
    if (from_home || path[0] == '/')
        out[0] = '\0';
    if (!from_home)
        return extend(out, path, strlen(path));
    return extend(out, home, strlen(home)) && (!path[1] || extend(out, path + 2, strlen(path + 2)));
}

static bool is_relative(const char *path)
{
    return path[0] != '/' && !ewi_starts_at_home(path);
}

ew_code ewi_path_join(ew_op *op, const ewi_local *local, const char *cwd, const char *path,
                      char *out)
{
    const char *home = local->info.home;
    out[0] = '\0';
    if (!path[0])
        return ew_op_set_error(op, EW_INVALID, 0, "the path is empty");
    if (local->unreachable.error && is_relative(path) && (!cwd || is_relative(cwd)))
        return ew_op_set_error(op, EW_OK, local->unreachable.error,
                               "%.200s is relative to the world's cwd %s", path, local->info.cwd);
    if (!advance(out, home, local->info.cwd) || (cwd && !advance(out, home, cwd)) ||
        !advance(out, home, path))
        return ew_op_set_error(op, EW_INVALID, ENAMETOOLONG, "%.200s...", path);
    if (out[0] != '/')
        return ew_op_set_error(op, EW_INVALID, 0, "%s: the world's home is not absolute", path);
    return EW_OK;
}

typedef struct walk {
    char *done;          /* canonical so far */
    char rest[PATH_MAX]; /* still to look at, from `next` on */
    const char *next;
    unsigned links;
    ewi_buffer *trace; /* or NULL */
} walk;

static void go_up(char *path)
{
    char *slash = strrchr(path, '/');
    slash[slash == path] = '\0';
}

/* If `done` now ends in a symlink, puts the link's target in front of what is left. */
static int expand_link(walk *w)
{
    char target[PATH_MAX];
    ssize_t length = readlink(w->done, target, sizeof target);
    if (length < 0)
        return errno == EINVAL || errno == ENOENT || errno == ENOTDIR ? 0 : errno;
    /* /proc has links to things without a path, such as "pipe:[7]". Such a link is their name. */
    if (target[0] != '/' && memchr(target, ':', (size_t)length) &&
        strncmp(w->done, "/proc/", 6) == 0)
        return 0;
    if (++w->links > LINKS_MAX)
        return ELOOP;
    if (w->trace && !ewi_buffer_append(w->trace, w->done, strlen(w->done) + 1))
        return ENOMEM;
    size_t left = strlen(w->next);
    if ((size_t)length + left >= PATH_MAX)
        return ENAMETOOLONG;
    memmove(w->rest + length, w->next, left + 1);
    memcpy(w->rest, target, (size_t)length);
    w->next = w->rest;
    go_up(w->done);
    if (w->rest[0] == '/')
        w->done[1] = '\0';
    return 0;
}

/* Takes "..", which a file does not have. */
static int leave(walk *w)
{
    if (!extend(w->done, ".", 1))
        return ENAMETOOLONG;
    if (access(w->done, F_OK) != 0 && errno == ENOTDIR)
        return ENOTDIR;
    go_up(w->done);
    go_up(w->done);
    return 0;
}

static bool is_closed(const ewi_path_fence *fence, const char *path)
{
    return fence && fence->encloses(fence->user, path);
}

static int make_canonical(char *path, bool follow, const ewi_path_fence *fence, ewi_buffer *trace)
{
    walk w;
    w.done = path;
    w.next = memcpy(w.rest, path, strlen(path) + 1);
    w.links = 0;
    w.trace = trace;
    path[1] = '\0';
    int error = 0;
    while (!error) {
        const char *name = w.next + strspn(w.next, "/");
        size_t length = strcspn(name, "/");
        w.next = name + length;
        bool dots = length <= 2 && strspn(name, ".") == length;
        if (!length || (dots && length == 2 && is_closed(fence, path)))
            break;
        if (dots)
            error = length == 2 ? leave(&w) : 0;
        else if (!extend(path, name, length))
            error = ENAMETOOLONG;
        else if ((follow || w.next[strspn(w.next, "/")]) && !is_closed(fence, path))
            error = expand_link(&w);
    }
    return error;
}

int ewi_path_canonical(char *path, bool follow)
{
    return make_canonical(path, follow, NULL, NULL);
}

int ewi_path_canonical_outside(char *path, bool follow, const ewi_path_fence *fence)
{
    return make_canonical(path, follow, fence, NULL);
}

int ewi_path_trace(char *path, ewi_buffer *links)
{
    return make_canonical(path, true, NULL, links);
}

ew_code ewi_path_resolve(ew_op *op, const ewi_local *local, const char *cwd, const char *path,
                         bool follow, char *out)
{
    ew_code code = ewi_path_join(op, local, cwd, path, out);
    if (code)
        return code;
    int error = ewi_path_canonical(out, follow);
    return error ? ew_op_set_error(op, EW_OK, error, "%s", path) : EW_OK;
}

bool ewi_path_means_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return !name[0] || strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

void ewi_path_name_result(ew_op *op, const char *path, const char **path_out, const char **uri_out)
{
    size_t capacity = ew_path_to_uri(path, NULL, 0) + 1;
    char *uri = ew_op_alloc(op, capacity);
    const char *copy = ew_op_copy(op, path, strlen(path));
    if (!uri || !copy)
        return;
    ew_path_to_uri(path, uri, capacity);
    *path_out = copy;
    *uri_out = uri;
}
