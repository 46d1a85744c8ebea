/* The version of each file as the model last saw it, so that it never overwrites what it has not.
 */
#include "mcp.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct seen {
    ewi_list link;
    const char *path;
    char *version;
    char *reader; /* the id of the read that replaced `version_before`, or NULL */
    char *version_before;
    char *encoding;
    char storage[]; /* for the path */
} seen;

static int compare(const void *left, const void *right)
{
    return strcmp(((const seen *)left)->path, ((const seen *)right)->path);
}

static seen *find(mcp_server *server, const char *path)
{
    seen *const *found = tfind(&(seen){.path = path}, &server->seen, compare);
    return found ? *found : NULL;
}

static void forget_reader(seen *file)
{
    free(file->reader);
    free(file->version_before);
    file->reader = NULL;
    file->version_before = NULL;
}

static void forget(mcp_server *server, seen *file)
{
    forget_reader(file);
    ewi_list_remove(&file->link);
    tdelete(file, &server->seen, compare);
    free(file->version);
    free(file->encoding);
    free(file);
}

static seen *add(mcp_server *server, const char *path)
{
    size_t size = strlen(path) + 1;
    seen *file = calloc(1, sizeof *file + size);
    if (!file)
        return NULL;
    file->path = memcpy(file->storage, path, size);
    if (!tsearch(file, &server->seen, compare)) {
        free(file);
        return NULL;
    }
    ewi_list_append(&server->seen_files, &file->link);
    return file;
}

/* Without memory the old text stays, and an old version only refuses more. */
static void replace(char **kept, const char *text)
{
    char *copy = text ? strdup(text) : NULL;
    if (copy) {
        free(*kept);
        *kept = copy;
    }
}

void mcp_note_written(mcp_server *server, const char *path, const char *version)
{
    pthread_mutex_lock(&server->lock);
    seen *file = find(server, path);
    if (!file && version)
        file = add(server, path);
    if (file && version) {
        replace(&file->version, version);
        forget_reader(file);
    } else if (file) {
        forget(server, file);
    }
    pthread_mutex_unlock(&server->lock);
}

/* The token is looked at under the lock, so a cancel either comes before this or takes it back. */
void mcp_note_read(const mcp_call *call, const char *path, const char *version)
{
    mcp_server *server = call->server;
    pthread_mutex_lock(&server->lock);
    bool wanted = version && ew_cancel_reason(call->cli.cancel) == EW_OK;
    seen *file = wanted ? find(server, path) : NULL;
    if (wanted && !file)
        file = add(server, path);
    if (file && file->version && strcmp(file->version, version) != 0) {
        forget_reader(file);
        file->reader = strndup(call->id.data, call->id.length);
        replace(&file->version_before, file->version);
    }
    if (file) {
        replace(&file->version, version);
        replace(&file->encoding, call->args.encoding ? call->args.encoding : "");
    }
    pthread_mutex_unlock(&server->lock);
}

void mcp_take_back_read(mcp_server *server, ewi_jtext id)
{
    pthread_mutex_lock(&server->lock);
    EWI_LIST_EACH (link, &server->seen_files) {
        seen *file = EWI_OWNER(link, seen, link);
        if (file->reader && strlen(file->reader) == id.length &&
            memcmp(file->reader, id.data, id.length) == 0) {
            replace(&file->version, file->version_before);
            forget_reader(file);
        }
    }
    pthread_mutex_unlock(&server->lock);
}

void mcp_recall_seen(mcp_server *server, const char *path, char **version, char **encoding)
{
    *version = NULL;
    *encoding = NULL;
    pthread_mutex_lock(&server->lock);
    const seen *file = find(server, path);
    if (file) {
        replace(version, file->version);
        replace(encoding, file->encoding && *file->encoding ? file->encoding : NULL);
    }
    pthread_mutex_unlock(&server->lock);
}

void mcp_forget_seen(mcp_server *server)
{
    while (server->seen)
        forget(server, *(seen **)server->seen);
}
