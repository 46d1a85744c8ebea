/* The version of each file as the model last saw it, so that it never overwrites what it has not.
 */
#include "mcp.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct seen {
    const char *path;
    char *version;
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

static void forget(mcp_server *server, seen *file)
{
    tdelete(file, &server->seen, compare);
    free(file->version);
    free(file->encoding);
    free(file);
}

static seen *add(mcp_server *server, const char *path)
{
    size_t size = strlen(path) + 1;
    seen *file = calloc(1, sizeof *file + size);
    if (file)
        file->path = memcpy(file->storage, path, size);
    if (!file || tsearch(file, &server->seen, compare))
        return file;
    free(file);
    return NULL;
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

void mcp_note_seen(mcp_server *server, const char *path, const char *version, const char *encoding)
{
    pthread_mutex_lock(&server->lock);
    seen *file = find(server, path);
    if (!file && version)
        file = add(server, path);
    if (file && version) {
        replace(&file->version, version);
        replace(&file->encoding, encoding);
    } else if (file) {
        forget(server, file);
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
