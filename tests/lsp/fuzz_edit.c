/* Any JSON is either refused as an edit, with a reason, or gives changes that are whole. */
#include "tools/lsp/workspace_edit.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void *allocate(void *blocks, size_t size)
{
    void *block = malloc(size);
    require(block && ewi_buffer_append(blocks, (const void *)&block, sizeof block));
    return block;
}

static void check(const ew_file_change *change)
{
    require(change->path[0] == '/' && (change->action != EW_ACTION_RENAME || change->to[0] == '/'));
    require((change->action == EW_ACTION_EDIT) == (change->ranges && change->ranges[0]));
    for (const ew_range_edit *const *range = change->ranges; range && *range; range++)
        require((*range)->size == sizeof **range && (*range)->new_text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ewi_buffer blocks = {0};
    ewi_lsp_edit edit = {.allocate = allocate, .user = &blocks, .path = size % 2 ? "/a" : NULL};
    if (ewi_lsp_edit_read(&edit, ewi_jtext_parse((const char *)data, size))) {
        for (size_t i = 0; i < edit.count; i++)
            check(edit.changes[i]);
        require(!edit.changes[edit.count]);
    } else {
        require(edit.code != EW_OK && edit.problem);
    }
    for (size_t at = 0; at < blocks.length; at += sizeof(void *)) {
        void *block;
        memcpy((void *)&block, blocks.data + at, sizeof block);
        free(block);
    }
    ewi_buffer_free(&blocks);
    return 0;
}
