/* From a patch's files to a change set. */
#include "patch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    CHANGES_PER_FILE = 2
};

typedef struct builder {
    ew_op *op;
    const ew_patch_args *args;
    const ewi_patch *patch;
    const ew_file_change **list;
    ew_file_change *changes;
    size_t count;
    bool failed;
} builder;

static void *allocate(builder *b, size_t size)
{
    void *memory = ew_op_alloc(b->op, size);
    b->failed |= !memory;
    return memory;
}

static ew_file_change *add(builder *b, ew_action action, const char *path)
{
    ew_file_change *change = b->changes + b->count;
    *change = (ew_file_change){.size = sizeof *change, .action = action, .path = path};
    b->list[b->count++] = change;
    return change;
}

static const char *const *anchors_of(builder *b, const ewi_patch_hunk *hunk)
{
    const char **list =
        hunk->anchor_count ? allocate(b, (hunk->anchor_count + 1) * sizeof *list) : NULL;
    const char *anchor = hunk->anchors;
    for (size_t i = 0; list && i < hunk->anchor_count; i++, anchor += strlen(anchor) + 1)
        list[i] = anchor;
    if (list)
        list[hunk->anchor_count] = NULL;
    return list;
}

/* The file's lines of one sign, and its empty context lines. With `bare` they are its content, and
 * without, still a hunk. */
static const char *join_side(builder *b, const ewi_patch_file *file, char sign, bool bare,
                             size_t *length)
{
    size_t room = 1;
    for (size_t i = 0; i < file->hunk_count; i++)
        room += ewi_patch_hunk_of(b->patch, file, i)->length;
    char *text = allocate(b, room);
    *length = 0;
    for (size_t i = 0; text && i < file->hunk_count; i++) {
        const ewi_patch_hunk *hunk = ewi_patch_hunk_of(b->patch, file, i);
        const char *end = hunk->body + hunk->length;
        bool taken = false;
        for (const char *line = hunk->body, *next; line < end; line = next) {
            next = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1;
            bool unends = *line == '\\' && taken;
            taken = *line == sign || *line == ' ';
            *length -= unends && bare;
            if (taken || (unends && !bare)) {
                memcpy(text + *length, line + bare, (size_t)(next - line) - bare);
                *length += (size_t)(next - line) - bare;
            }
        }
    }
    if (text)
        text[*length] = '\0';
    return text;
}

/* A file without hunks gets one without lines, which for a removal says that it must be empty. */
static ew_hunk *give_hunks(builder *b, const ewi_patch_file *file, ew_file_change *change)
{
    size_t count = file->hunk_count + !file->hunk_count;
    ew_hunk *hunks = allocate(b, count * sizeof *hunks);
    const ew_hunk **list = allocate(b, (count + 1) * sizeof *list);
    if (!hunks || !list)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        ewi_patch_hunk hunk =
            file->hunk_count ? *ewi_patch_hunk_of(b->patch, file, i) : (ewi_patch_hunk){0};
        hunks[i] = (ew_hunk){.size = sizeof *hunks,
                             .at_end = hunk.at_end,
                             .data = hunk.body,
                             .length = hunk.length,
                             .line = hunk.lines[EWI_OLD],
                             .anchors = anchors_of(b, &hunk)};
        list[i] = hunks + i;
    }
    list[count] = NULL;
    change->hunks = list;
    change->binary = b->args->binary;
    change->encoding = b->args->encoding;
    return hunks;
}

/* As git does, a unified diff takes away the directories that it empties. */
static uint32_t parents_to_prune(const ewi_patch_file *file)
{
    const char *name = file->names[EWI_OLD];
    uint32_t count = 0;
    for (const char *at = name; file->unified && name[0] != '/' && !strstr(name, "../") && *at;
         at++)
        count += *at == '/';
    return count;
}

static void create(builder *b, const ewi_patch_file *file)
{
    ew_file_change *change = add(b, EW_ACTION_CREATE, file->names[EWI_NEW]);
    size_t length;
    const char *content = join_side(b, file, '+', true, &length);
    if (S_ISLNK(file->modes[EWI_NEW])) {
        change->action = EW_ACTION_SYMLINK;
        change->to = content;
        return;
    }
    change->executable = (file->modes[EWI_NEW] & S_IXUSR) != 0;
    if (b->args->encoding && content && strlen(content) == length) {
        change->text = content;
        change->encoding = b->args->encoding;
    } else {
        change->data = content;
        change->length = length;
    }
}

static void remove_file(builder *b, const ewi_patch_file *file)
{
    ew_file_change *change = add(b, EW_ACTION_REMOVE, file->names[EWI_OLD]);
    change->prune = parents_to_prune(file);
    ew_hunk *hunks = file->hunk_count || file->empty ? give_hunks(b, file, change) : NULL;
    if (hunks && file->names[EWI_NEW])
        hunks->data = join_side(b, file, '-', false, &hunks->length);
}

static bool is_renamed(const ewi_patch_file *file)
{
    return file->names[EWI_OLD] && file->names[EWI_NEW] &&
           strcmp(file->names[EWI_OLD], file->names[EWI_NEW]) != 0;
}

static void modify(builder *b, const ewi_patch_file *file)
{
    ew_file_change *change = NULL;
    if (is_renamed(file)) {
        change = add(b, file->copy ? EW_ACTION_COPY : EW_ACTION_RENAME, file->names[EWI_OLD]);
        change->to = file->names[EWI_NEW];
        change->prune = file->copy ? 0 : parents_to_prune(file);
    }
    if (file->hunk_count)
        give_hunks(b, file, change = add(b, EW_ACTION_EDIT, file->names[EWI_NEW]));
    if (file->modes[EWI_NEW] && file->modes[EWI_NEW] != file->modes[EWI_OLD]) {
        change = change ? change : add(b, EW_ACTION_CHMOD, file->names[EWI_NEW]);
        change->executable = file->modes[EWI_NEW] & S_IXUSR ? 1 : EW_NONE;
    }
}

static void add_file(builder *b, const ewi_patch_file *file)
{
    bool new_link = S_ISLNK(file->modes[EWI_NEW]) && file->hunk_count;
    if (file->names[EWI_OLD] && file->names[EWI_NEW] && !new_link) {
        modify(b, file);
        return;
    }
    if (file->names[EWI_OLD] && !file->copy)
        remove_file(b, file);
    if (file->names[EWI_NEW])
        create(b, file);
}

typedef struct mention {
    const char *name;
    size_t order; /* twice the file's index, and one more for its new name */
} mention;

static int by_name(const void *a, const void *b)
{
    const mention *first = a;
    const mention *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : first->order < second->order ? -1 : 1;
}

/* Whether one of the files starts from what an earlier one made, as in two diffs end to end. */
static bool build_on_each_other(builder *b, const ewi_patch_file *files, size_t count)
{
    mention *mentions = allocate(b, 2 * count * sizeof *mentions);
    size_t total = 0;
    for (size_t i = 0; mentions && i < 2 * count; i++) {
        if (files[i / 2].names[i % 2] && (i % 2 || !files[i / 2].copy))
            mentions[total++] = (mention){files[i / 2].names[i % 2], i};
    }
    if (total)
        qsort(mentions, total, sizeof *mentions, by_name);
    for (size_t i = 1; i < total; i++) {
        if (mentions[i - 1].order % 2 && !(mentions[i].order % 2) &&
            strcmp(mentions[i - 1].name, mentions[i].name) == 0)
            return true;
    }
    return false;
}

/* git lists a commit's files by name, and means them all at once. Taken in this order, a copy is of
 * the old content, and a path is vacant before a file or a directory comes there. */
static int turn_of(const ewi_patch_file *file)
{
    return file->copy ? 0 : !file->names[EWI_NEW] ? 1 : is_renamed(file) ? 2 : 3;
}

static void add_commit(builder *b, const ewi_patch_file *files, size_t count)
{
    bool in_order = count == 1 || build_on_each_other(b, files, count);
    for (int turn = 0; turn < 4; turn++) {
        for (size_t i = 0; i < count; i++) {
            if ((in_order ? 0 : turn_of(files + i)) == turn)
                add_file(b, files + i);
        }
    }
}

const ew_file_change *const *ewi_patch_changes(ew_op *op, const ewi_patch *patch)
{
    size_t count;
    const ewi_patch_file *files = ewi_patch_files(patch, &count);
    builder b = {.op = op, .args = ew_op_args(op), .patch = patch};
    b.list = allocate(&b, (CHANGES_PER_FILE * count + 1) * sizeof *b.list);
    b.changes = allocate(&b, CHANGES_PER_FILE * count * sizeof *b.changes);
    if (!b.list || !b.changes)
        return NULL;
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && files[next].commit == files[first].commit)
            next++;
        add_commit(&b, files + first, next - first);
    }
    b.list[b.count] = NULL;
    return b.failed ? NULL : b.list;
}
