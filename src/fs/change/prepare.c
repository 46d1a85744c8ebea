/* Writing all new content aside. A set may have more files than a process has descriptors, so these
 * drafts have names and are closed. They wait in the nearest directory that exists already. */
#include "fs/change/set.h"
#include "fs/file.h"
#include "fs/metadata.h"
#include "fs/publish.h"
#include "util/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void ewi_set_name(ewi_set *set, char name[EWI_ASIDE_NAME_SIZE])
{
    if (!set->names) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        set->names = ewi_hash_key(&now, sizeof now, ewi_thread_number());
    }
    snprintf(name, EWI_ASIDE_NAME_SIZE, EWI_DRAFT_PREFIX "%016" PRIx64, set->names++);
}

static ew_code cannot_write(const ewi_set *set, const ewi_node *node, int error)
{
    return ew_op_set_error(set->tree.op, EW_OK, error, "cannot write %s", node->label);
}

static ew_code give_metadata(ewi_set *set, const ewi_node *node, int fd)
{
    const ewi_node *origin = node->now.origin;
    ewi_place place;
    bool owner_lost = false;
    if (node->status.st_mode)
        ewi_metadata_advance(fd, &node->status);
    if (origin && (ewi_node_place(&set->tree, origin, &place) ||
                   ewi_metadata_inherit(set->tree.op, &place, fd, &owner_lost)))
        return EW_IO;
    node->report->owner_lost = owner_lost;
    if (ewi_node_changes_mode(node) && fchmod(fd, node->now.mode) != 0)
        return cannot_write(set, node, errno);
    return EW_OK;
}

static ew_code write_file(ewi_set *set, ewi_node *node, int dir)
{
    ew_op *op = set->tree.op;
    const ewi_buffer *content = ewi_node_content(node);
    ewi_draft draft;
    int error = ewi_draft_open(&draft, dir,
                               node->now.less_umask ? node->now.mode : EWI_DRAFT_PRIVATE, false);
    draft.will_sync = !set->args->no_sync;
    ew_code code =
        error ? cannot_write(set, node, error)
              : ewi_publish_append(op, &draft, node->label, content->data, content->length);
    if (!code && !(code = ewi_publish_flush(op, &draft, node->label)))
        code = give_metadata(set, node, draft.fd);
    if (!code && draft.will_sync && fsync(draft.fd) != 0 && errno != EINVAL)
        code = cannot_write(set, node, errno);
    memcpy(node->draft, draft.name, sizeof node->draft);
    draft.name[0] = '\0';
    ewi_draft_close(&draft);
    return code;
}

static ew_code write_link(ewi_set *set, ewi_node *node, int dir)
{
    ewi_set_name(set, node->draft);
    if (symlinkat(ewi_node_content(node)->data, dir, node->draft) == 0)
        return EW_OK;
    node->draft[0] = '\0';
    return cannot_write(set, node, errno);
}

ew_code ewi_set_prepare(ewi_set *set)
{
    ew_code code = EW_OK;
    for (size_t i = 0; !code && i < set->count; i++) {
        ewi_node *node = set->changed[i];
        if (!node->needs_draft)
            continue;
        int dir = ewi_tree_directory(&set->tree, ewi_node_shelter(node));
        if (dir < 0)
            return cannot_write(set, node, errno);
        code = (node->now.type == S_IFLNK ? write_link : write_file)(set, node, dir);
    }
    return code;
}

static void discard(ewi_set *set, const ewi_node *node, const char *name)
{
    if (!name[0])
        return;
    const ewi_node *shelter = ewi_node_shelter(node);
    int dir = ewi_tree_directory(&set->tree, shelter);
    if (dir < 0 || (unlinkat(dir, name, 0) != 0 && errno != ENOENT))
        ew_runtime_log(ew_op_runtime(set->tree.op), EW_LOG_WARNING, "cannot remove %s/%s",
                       shelter->path, name);
}

void ewi_set_clear(ewi_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        discard(set, set->changed[i], set->changed[i]->draft);
        discard(set, set->changed[i], set->changed[i]->aside);
    }
}
