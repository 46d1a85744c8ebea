/* The result of a change set: its files, its diff and its version. */
#include "fs/change/diff.h"
#include "fs/change/set.h"

#include <string.h>

/* Without its content, a file is known by its status, which the commit brings up to date. */
static char *version_of(ew_op *op, const ewi_buffer *content, const ewi_node *on_disk)
{
    char *version = ew_op_alloc(op, EWI_VERSION_SIZE);
    if (version && content->data)
        ewi_content_version(content->data, content->length, version);
    else if (version)
        ewi_stat_version(&on_disk->status, version);
    return version;
}

static const char *copy_of(ew_op *op, const char *text)
{
    return ew_op_copy(op, text, strlen(text));
}

static ew_changed_file *describe(ew_op *op, ewi_node *node, const ewi_node *was)
{
    bool before = ewi_is_leaf(was->status.st_mode);
    bool after = ewi_is_leaf(node->now.type);
    ew_changed_file *file = ew_op_alloc(op, sizeof *file);
    if (!file)
        return NULL;
    if (after)
        node->version = version_of(op, ewi_node_content(node), node->now.origin);
    *file = (ew_changed_file){.size = sizeof *file,
                              .change = node->renamed ? EW_FILE_RENAMED
                                        : !before     ? EW_FILE_CREATED
                                        : !after      ? EW_FILE_REMOVED
                                                      : EW_FILE_MODIFIED,
                              .path = copy_of(op, node->label),
                              .from = node->renamed ? copy_of(op, was->label) : NULL,
                              .old_version =
                                  before ? version_of(op, &was->old, was) : EW_VERSION_ABSENT,
                              .version = after ? node->version : EW_VERSION_ABSENT,
                              .match = node->now.match,
                              .link_split = node->needs_draft && node->now.origin &&
                                            node->now.origin->status.st_nlink > 1};
    bool whole = file->path && file->old_version && file->version && (file->from || !node->renamed);
    return whole ? file : NULL;
}

static ew_code add_to_diff(ewi_diff *diff, const ewi_node *node, const ewi_node *was)
{
    const ewi_buffer *content = ewi_node_content(node);
    mode_t old_mode = was->status.st_mode;
    mode_t mode = node->now.type ? node->now.type | node->now.mode : 0;
    const ewi_diff_side sides[2] = {
        {was->label, ewi_is_leaf(old_mode) ? old_mode : 0, was->old.data, was->old.length},
        {node->label, ewi_is_leaf(mode) ? mode : 0, content->data, content->length}};
    ew_code code = ewi_diff_add(diff, sides,
                                node->now.origin == was && !node->dirty && ewi_is_leaf(mode) &&
                                    ewi_is_leaf(old_mode),
                                node->now.raw);
    node->report->removed_lines = diff->lines[0];
    node->report->added_lines = diff->lines[1];
    node->report->binary = diff->binary;
    return code;
}

static void add_to_version(ewi_hash *hash, const ewi_node *node)
{
    const mode_t modes[] = {node->status.st_mode, node->now.type | node->now.mode};
    ewi_hash_add(hash, node->path, strlen(node->path) + 1);
    ewi_hash_add(hash, modes, sizeof modes);
    if (node->report) {
        ewi_hash_add(hash, node->report->old_version, strlen(node->report->old_version) + 1);
        ewi_hash_add(hash, node->report->version, strlen(node->report->version) + 1);
    }
}

static ew_code list_files(ewi_set *set, const ew_changed_file **files, ewi_diff *diff)
{
    ew_op *op = set->tree.op;
    for (size_t i = 0; i < set->count; i++) {
        ewi_node *node = set->changed[i];
        const ewi_node *was = node->renamed ? node->now.origin : node;
        if (node->moved_to || !(ewi_is_leaf(was->status.st_mode) || ewi_is_leaf(node->now.type)))
            continue;
        files[set->result.count++] = node->report = describe(op, node, was);
        if (!node->report || ew_op_check_stop(op) ||
            (!set->args->no_diff && add_to_diff(diff, node, was)))
            return EW_IO;
    }
    files[set->result.count] = NULL;
    set->result.files = files;
    return EW_OK;
}

ew_code ewi_set_report(ewi_set *set)
{
    const ew_apply_args *args = set->args;
    ew_op *op = set->tree.op;
    ewi_diff diff = {
        .op = op, .max_bytes = args->max_diff_bytes ? args->max_diff_bytes : EWI_DIFF_DEFAULT_MAX};
    const ew_changed_file **files = ew_op_alloc(op, (set->count + 1) * sizeof *files);
    char *version = ew_op_alloc(op, EWI_VERSION_SIZE);
    ew_code code = files && version ? list_files(set, files, &diff) : EW_NO_MEMORY;
    if (!code && !args->no_diff && !diff.too_large &&
        !(set->result.diff = ewi_diff_take(&diff, &set->result.diff_length)))
        code = EW_NO_MEMORY;
    ewi_buffer_free(&diff.text);
    if (code)
        return code;
    ewi_hash hash;
    ewi_hash_start(&hash);
    for (size_t i = 0; i < set->count; i++)
        add_to_version(&hash, set->changed[i]);
    ewi_hash_version(&hash, version);
    set->result.version = version;
    if (!args->if_version || strcmp(args->if_version, version) == 0)
        return EW_OK;
    return ew_op_set_error(op, EW_STALE_VERSION, 0,
                           "the files or the changes are no longer those of that dry run; make "
                           "another");
}
