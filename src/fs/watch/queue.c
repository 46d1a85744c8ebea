#include "fs/watch/queue.h"

#include <execworld/fs.h>

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_of(const ewi_name_queue *queue)
{
    return queue->names.length / sizeof(char *);
}

void ewi_name_queue_clear(ewi_name_queue *queue)
{
    tdestroy(queue->known, free);
    ewi_buffer_free(&queue->names);
    *queue = (ewi_name_queue){.max = queue->max};
}

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static bool enqueue(ewi_name_queue *queue, const char *name)
{
    if (tfind(name, &queue->known, by_name))
        return true;
    queue->has_child |= name[0] != '\0';
    char *copy = count_of(queue) < queue->max ? strdup(name) : NULL;
    if (copy && tsearch(copy, &queue->known, by_name))
        return ewi_buffer_append(&queue->names, &copy, sizeof copy);
    free(copy);
    return false;
}

/* A rescan says everything, so it takes the place of the names. It needs no memory. */
void ewi_name_queue_add(ewi_name_queue *queue, const char *name)
{
    if (!queue->rescan && name && enqueue(queue, name))
        return;
    ewi_name_queue_clear(queue);
    queue->rescan = true;
}

static const char *path_of(ew_op *op, const char *base, const char *name)
{
    size_t size = strlen(base) + strlen(name) + 2;
    char *path = ew_op_alloc(op, size);
    if (path)
        snprintf(path, size, "%s%s%s", base, name[0] && base[1] ? "/" : "", name);
    return path;
}

void ewi_name_queue_hand_over(ewi_name_queue *queue, const char *base, ew_op *op)
{
    size_t count = count_of(queue);
    const char **paths = ew_op_alloc(op, (count + 1) * sizeof *paths);
    if (!paths)
        return;
    for (size_t i = 0; i < count; i++) {
        paths[i] = path_of(op, base, ((const char **)(void *)queue->names.data)[i]);
        if (!paths[i])
            return;
    }
    paths[count] = NULL;
    ew_watch_events *events = ew_op_result(op);
    events->paths = paths;
    events->count = count;
    events->rescan = queue->rescan;
    ewi_name_queue_clear(queue);
}
