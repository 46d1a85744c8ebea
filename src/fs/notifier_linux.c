/* inotify follows inodes, and a listener wants a path. So each directory on the way is marked too,
 * and whenever the next name in it comes or goes, the path is marked afresh. */
#include "fs/notifier.h"

#include "core/chore.h"
#include "fs/draft.h"
#include "fs/file.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uv.h>

enum {
    BUCKETS = 256,
    NAME_EVENTS = IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO,
    CONTENT_EVENTS = IN_MODIFY | IN_ATTRIB,
    SELF_EVENTS = IN_DELETE_SELF | IN_MOVE_SELF,
    LOST_EVENTS = SELF_EVENTS | IN_IGNORED | IN_UNMOUNT
};

typedef struct ewi_mark {
    ewi_list link; /* in the bucket of `wd` */
    ewi_notifier_listener *listener;
    int wd;           /* -1 while there is nothing to mark */
    const char *next; /* the rest of the path; "" at its end */
} mark;

typedef struct ewi_notifier {
    uv_poll_t poll;
    int fd;
    ew_world *world;
    ewi_fs *fs;
    ewi_list listeners;
    ewi_list batch; /* listeners that this round of events has touched */
    ewi_list buckets[BUCKETS];
} notifier;

static ewi_list *bucket_of(notifier *n, int wd)
{
    return &n->buckets[(unsigned)wd % BUCKETS];
}

/* Moves a mark to `wd`. The kernel has one watch for each inode, which goes with its last mark. */
static void move_mark(notifier *n, mark *m, int wd)
{
    int old = m->wd;
    ewi_list_remove(&m->link);
    m->wd = wd;
    if (wd >= 0)
        ewi_list_append(bucket_of(n, wd), &m->link);
    if (old < 0)
        return;
    EWI_LIST_EACH (link, bucket_of(n, old)) {
        if (EWI_OWNER(link, mark, link)->wd == old)
            return;
    }
    inotify_rm_watch(n->fd, old);
}

static int add_watch(const notifier *n, const ewi_notifier_listener *listener, size_t level)
{
    char path[PATH_MAX];
    const char *next = listener->marks[level].next;
    size_t length = (size_t)(next - listener->path) - (level && next[0]);
    memcpy(path, listener->path, length);
    path[length] = '\0';
    uint32_t mask = NAME_EVENTS | SELF_EVENTS | IN_MASK_ADD | IN_DONT_FOLLOW | IN_EXCL_UNLINK;
    return inotify_add_watch(n->fd, path, mask | (next[0] ? IN_ONLYDIR : CONTENT_EVENTS));
}

/* From the top down, so that whatever appears behind a mark is reported by that mark. A directory
 * that may not be read cannot be marked: that matters only if nothing beneath it can be. */
static int mark_path(ewi_notifier_listener *listener)
{
    int error = 0;
    bool blind = false;
    for (size_t level = 0; level < listener->mark_count; level++) {
        int wd = add_watch(listener->notifier, listener, level);
        if (wd >= 0 || errno == EACCES)
            blind = wd < 0;
        else if (errno != ENOENT && errno != ENOTDIR)
            error = errno;
        move_mark(listener->notifier, listener->marks + level, wd);
    }
    listener->moved = false;
    return error ? error : blind ? EACCES : 0;
}

/* Drafts are the library's own affair. The kernel calls a nameless file "#" and its inode, and only
 * its absence tells it from a file that really has such a name. */
static bool is_draft(const ewi_notifier_listener *listener, const char *name, uint32_t mask)
{
    if (name[0] != '#' || mask & NAME_EVENTS || name[1 + strspn(name + 1, "0123456789")])
        return ewi_is_draft_name(name);
    char path[PATH_MAX + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", listener->path, name);
    return access(path, F_OK) != 0 && errno == ENOENT;
}

static void touch(ewi_notifier_listener *listener)
{
    if (ewi_list_empty(&listener->in_batch))
        ewi_list_append(&listener->notifier->batch, &listener->in_batch);
}

static bool is_next(const mark *m, const char *name)
{
    size_t length = strlen(name);
    return length && strncmp(m->next, name, length) == 0 &&
           (m->next[length] == '/' || !m->next[length]);
}

static void tell(mark *m, uint32_t mask, const char *name)
{
    ewi_notifier_listener *listener = m->listener;
    bool on_the_way = mask & NAME_EVENTS && is_next(m, name);
    if (on_the_way || mask & LOST_EVENTS) {
        listener->moved = true;
        if (on_the_way && !strchr(m->next, '/'))
            listener->changed(listener, "");
    } else if (m->next[0] || is_draft(listener, name, mask)) {
        return;
    } else {
        listener->changed(listener, name);
    }
    touch(listener);
}

static void handle_event(void *user, int wd, uint32_t mask, const char *name)
{
    notifier *n = user;
    if (mask & IN_Q_OVERFLOW) {
        EWI_LIST_EACH (link, &n->listeners) {
            ewi_notifier_listener *listener = EWI_OWNER(link, ewi_notifier_listener, link);
            listener->moved = true;
            listener->changed(listener, NULL);
            touch(listener);
        }
        return;
    }
    EWI_LIST_EACH (link, bucket_of(n, wd)) {
        mark *m = EWI_OWNER(link, mark, link);
        if (m->wd == wd)
            tell(m, mask, name);
    }
}

static int follow_move(ewi_notifier_listener *listener)
{
    const mark *last = listener->marks + listener->mark_count - 1;
    int before = last->wd;
    int error = mark_path(listener);
    if (last->wd == before)
        return error;
    listener->changed(listener, "");
    /* A directory that has just arrived may hold anything. */
    struct stat status;
    if (lstat(listener->path, &status) == 0 && S_ISDIR(status.st_mode))
        listener->changed(listener, NULL);
    return error;
}

void ewi_inotify_read(int fd, void (*take)(void *user, int wd, uint32_t mask, const char *name),
                      void *user)
{
    char buffer[2048];
    int left = 0;
    ioctl(fd, FIONREAD, &left);
    for (ssize_t length; left > 0 && (length = read(fd, buffer, sizeof buffer)) > 0;
         left -= (int)length) {
        for (size_t at = 0; at < (size_t)length;) {
            struct inotify_event event;
            memcpy(&event, buffer + at, sizeof event);
            take(user, event.wd, event.mask, event.len ? buffer + at + sizeof event : "");
            at += sizeof event + event.len;
        }
    }
}

static void catch_up(notifier *n)
{
    ewi_inotify_read(n->fd, handle_event, n);
    for (ewi_list *link; (link = ewi_list_shift(&n->batch));) {
        ewi_notifier_listener *listener = EWI_OWNER(link, ewi_notifier_listener, in_batch);
        bool moved = listener->moved;
        listener->flush(listener, moved, moved ? follow_move(listener) : 0);
    }
}

void ewi_listener_catch_up(ewi_notifier_listener *listener)
{
    catch_up(listener->notifier);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    catch_up(poll->data);
}

static void free_notifier(uv_handle_t *poll)
{
    free(poll->data);
}

static void close_notifier(notifier *n)
{
    n->fs->notifier = NULL;
    uv_close((uv_handle_t *)&n->poll, free_notifier);
    /* The kernel takes milliseconds to close an instance that has had watches. */
    ewi_close_later(n->world, n->fd);
}

static int open_notifier(const ewi_local *local)
{
    notifier *n = calloc(1, sizeof *n);
    if (!n)
        return ENOMEM;
    n->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int error = n->fd < 0 ? errno : -uv_poll_init(ew_runtime_loop(local->runtime), &n->poll, n->fd);
    if (error) {
        ewi_fd_close(n->fd);
        free(n);
        return error;
    }
    n->poll.data = n;
    n->world = local->world;
    n->fs = local->fs;
    n->fs->notifier = n;
    ewi_list_init(&n->listeners);
    ewi_list_init(&n->batch);
    for (size_t i = 0; i < BUCKETS; i++)
        ewi_list_init(&n->buckets[i]);
    error = -uv_poll_start(&n->poll, UV_READABLE, on_readable);
    if (error)
        close_notifier(n);
    return error;
}

static bool make_marks(ewi_notifier_listener *listener)
{
    size_t count = 1;
    for (const char *at = listener->path; *at; at++)
        count += at[0] == '/' && at[1];
    listener->marks = calloc(count, sizeof *listener->marks);
    if (!listener->marks)
        return false;
    const char *next = listener->path + 1;
    for (size_t level = 0; level < count; level++) {
        mark *m = listener->marks + level;
        *m = (mark){.listener = listener, .wd = -1, .next = next};
        ewi_list_init(&m->link);
        next += strcspn(next, "/");
        next += next[0] == '/';
    }
    listener->mark_count = count;
    return true;
}

int ewi_listener_start(ewi_notifier_listener *listener, const ewi_local *local)
{
    if (!make_marks(listener))
        return ENOMEM;
    int error = local->fs->notifier ? 0 : open_notifier(local);
    if (!local->fs->notifier)
        return error;
    listener->notifier = local->fs->notifier;
    ewi_list_init(&listener->in_batch);
    ewi_list_append(&listener->notifier->listeners, &listener->link);
    return mark_path(listener);
}

void ewi_listener_stop(ewi_notifier_listener *listener)
{
    notifier *n = listener->notifier;
    if (n) {
        for (size_t i = 0; i < listener->mark_count; i++)
            move_mark(n, listener->marks + i, -1);
        ewi_list_remove(&listener->link);
        if (ewi_list_empty(&n->listeners))
            close_notifier(n);
    }
    free(listener->marks);
}
