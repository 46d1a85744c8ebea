/* The files that a server has registered an interest in, and workspace/didChangeWatchedFiles. */
#include "state.h"
#include "util/glob.h"
#include "workspace_edit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_WATCHER_BYTES = 1024 * 1024,
    /* The protocol's WatchKind. */
    WANTS_CREATED = 1,
    WANTS_CHANGED = 2,
    WANTS_REMOVED = 4
};

static const char method[] = "workspace/didChangeWatchedFiles";

typedef struct watcher {
    ewi_list link;
    ewi_buffer id;    /* of its registration */
    ewi_buffer base;  /* the directory that it starts from; empty for the root */
    ewi_buffer globs; /* its pattern with the braces written out, each followed by a NUL */
    int64_t kinds;
} watcher;

static size_t size_of(const watcher *self)
{
    return sizeof *self + self->id.length + self->base.length + self->globs.length;
}

static void drop(watcher *self)
{
    ewi_list_remove(&self->link);
    ewi_buffer_free(&self->id);
    ewi_buffer_free(&self->base);
    ewi_buffer_free(&self->globs);
    free(self);
}

void ewi_lsp_free_watchers(ewi_lsp *lsp)
{
    EWI_LIST_EACH (link, &lsp->watchers)
        drop(EWI_OWNER(link, watcher, link));
}

/* To be told too much does a server no harm, so a pattern that we cannot use takes everything. */
static bool read_globs(ewi_jtext pattern, ewi_buffer *globs)
{
    ewi_buffer text = {0};
    size_t at;
    int error = ewi_jtext_decode(pattern, &text) ? 0 : ENOMEM;
    if (!error)
        error = ewi_glob_check(text.data, &at) ? E2BIG : ewi_glob_expand(text.data, globs);
    ewi_buffer_free(&text);
    if (error != E2BIG)
        return !error;
    globs->length = 0;
    return ewi_buffer_append(globs, "**", sizeof "**");
}

static bool read_watcher(watcher *self, ewi_jtext id, ewi_jtext json)
{
    ewi_jtext pattern = ewi_jtext_get(json, "globPattern");
    ewi_jtext base = ewi_jtext_get(pattern, "baseUri");
    if (ewi_jtext_kind(base) == '{')
        base = ewi_jtext_get(base, "uri");
    self->kinds = WANTS_CREATED | WANTS_CHANGED | WANTS_REMOVED;
    ewi_jtext_integer(ewi_jtext_get(json, "kind"), &self->kinds);
    if (!ewi_jtext_decode(id, &self->id) || !ewi_lsp_path_of(base, &self->base))
        return false;
    while (self->base.length > 1 && self->base.data[self->base.length - 1] == '/')
        self->base.data[--self->base.length] = '\0';
    return read_globs(base.data ? ewi_jtext_get(pattern, "pattern") : pattern, &self->globs);
}

static void add_watchers(ewi_lsp *lsp, ewi_jtext registration)
{
    ewi_jtext list = ewi_jtext_get(ewi_jtext_get(registration, "registerOptions"), "watchers");
    for (ewi_jtext item = {0}; lsp->phase < EWI_LSP_ENDING && ewi_jtext_next(list, NULL, &item);) {
        watcher *self = calloc(1, sizeof *self);
        if (self)
            ewi_list_append(&lsp->watchers, &self->link);
        if (!self || !read_watcher(self, ewi_jtext_get(registration, "id"), item))
            ewi_lsp_fail_memory(lsp);
        else if ((lsp->watcher_bytes += size_of(self)) > MOST_WATCHER_BYTES)
            ewi_lsp_fail(lsp, EW_LIMIT, "registered more than 1 MiB of file patterns");
    }
}

void ewi_lsp_register(ewi_lsp *lsp, ewi_jtext params)
{
    ewi_jtext list = ewi_jtext_get(params, "registrations");
    for (ewi_jtext item = {0}; ewi_jtext_next(list, NULL, &item);)
        if (ewi_jtext_is(ewi_jtext_get(item, "method"), method))
            add_watchers(lsp, item);
}

void ewi_lsp_unregister(ewi_lsp *lsp, ewi_jtext params)
{
    ewi_jtext list = ewi_jtext_get(params, "unregisterations"); /* the protocol's spelling */
    for (ewi_jtext item = {0}; lsp->phase < EWI_LSP_ENDING && ewi_jtext_next(list, NULL, &item);) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): what was dropped has left the list */
        EWI_LIST_EACH (link, &lsp->watchers) {
            watcher *self = EWI_OWNER(link, watcher, link);
            if (!ewi_jtext_is(ewi_jtext_get(item, "method"), method) ||
                !ewi_jtext_is(ewi_jtext_get(item, "id"), self->id.data))
                continue;
            lsp->watcher_bytes -= size_of(self);
            drop(self);
        }
    }
}

/* A directory that goes takes along files that may not be named, so it matches any pattern. */
static bool matches(const watcher *self, const char *root, const ew_watch_change *change)
{
    static const int64_t kinds[] = {[EW_WATCH_CHANGED] = WANTS_CHANGED,
                                    [EW_WATCH_CREATED] = WANTS_CREATED,
                                    [EW_WATCH_REMOVED] = WANTS_REMOVED};
    const char *base = self->base.length ? self->base.data : root;
    if (!(self->kinds & kinds[change->kind]) || !ew_path_contains(base, change->path))
        return false;
    const char *rest = change->path + strlen(base);
    rest += *rest == '/';
    bool found = change->directory && change->kind == EW_WATCH_REMOVED;
    for (size_t at = 0; !found && at < self->globs.length;
         at += strlen(self->globs.data + at) + 1) {
        const char *glob = self->globs.data + at;
        const char *text = glob[0] == '/' ? change->path : rest;
        found = ewi_glob_match(glob, text, strlen(text), true);
    }
    return found;
}

static bool is_wanted(const ewi_lsp *lsp, const ew_watch_change *change)
{
    EWI_LIST_EACH (link, &lsp->watchers)
        if (matches(EWI_OWNER(link, watcher, link), lsp->root.data, change))
            return true;
    return false;
}

static void add_change(ewi_json *params, const char *path, ew_watch_kind kind)
{
    static const int types[] = {
        [EW_WATCH_CREATED] = 1, [EW_WATCH_CHANGED] = 2, [EW_WATCH_REMOVED] = 3};
    size_t size = ew_path_to_uri(path, NULL, 0) + 1;
    char *uri = malloc(size);
    if (!params->text.length)
        ewi_json_open(params, "changes", '[');
    if (uri)
        ew_path_to_uri(path, uri, size);
    params->failed |= !uri;
    ewi_json_open(params, NULL, '{');
    ewi_json_number(params, "type", types[kind]);
    ewi_json_text(params, "uri", uri);
    ewi_json_close(params, '}');
    free(uri);
}

bool ewi_lsp_tell_watchers(ewi_lsp *lsp, const ew_watch_events *events)
{
    ewi_json params = EWI_LSP_JSON;
    if (events->rescan && !ewi_list_empty(&lsp->watchers))
        add_change(&params, lsp->root.data, EW_WATCH_CHANGED);
    for (const ew_watch_change *const *change = events->changes; change && *change; change++) {
        if (is_wanted(lsp, *change))
            add_change(&params, (*change)->path, (ew_watch_kind)(*change)->kind);
    }
    if (!params.text.length && !params.failed)
        return true;
    ewi_json_close(&params, ']');
    return ewi_lsp_send_json(lsp, 0, method, &params);
}
