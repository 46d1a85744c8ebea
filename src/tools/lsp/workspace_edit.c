#include "workspace_edit.h"

#include <execworld/fs.h>

#include <string.h>

static bool refuse(ewi_lsp_edit *edit, ew_code code, const char *problem)
{
    edit->code = code;
    edit->problem = problem;
    return false;
}

/* Zeroed. */
static void *allocate(ewi_lsp_edit *edit, size_t size)
{
    void *memory = edit->allocate(edit->user, size);
    if (!memory)
        refuse(edit, EW_NO_MEMORY, "out of memory");
    return memory ? memset(memory, 0, size) : NULL;
}

/* Frees `text`. */
static bool keep(ewi_lsp_edit *edit, ewi_buffer *text, bool made, const char **out)
{
    char *copy = NULL;
    if (!made)
        refuse(edit, EW_NO_MEMORY, "out of memory");
    else if (memchr(text->data, '\0', text->length))
        refuse(edit, EW_NOT_TEXT, "it would put a NUL into a file");
    else if ((copy = allocate(edit, text->length + 1)))
        *out = memcpy(copy, text->data, text->length);
    ewi_buffer_free(text);
    return copy;
}

bool ewi_lsp_path_of(ewi_jtext uri, ewi_buffer *path)
{
    ewi_buffer text = {0};
    bool ok = ewi_jtext_decode(uri, &text) && ewi_buffer_reserve(path, text.length);
    bool whole = ok && strlen(text.data) == text.length;
    path->length = whole ? ew_uri_to_path(text.data, path->data, path->capacity) : 0;
    ewi_buffer_free(&text);
    return ok;
}

static bool read_path(ewi_lsp_edit *edit, ewi_jtext uri, const char **out)
{
    ewi_buffer path = {0};
    bool made = ewi_lsp_path_of(uri, &path);
    if (!made || path.length)
        return keep(edit, &path, made, out);
    ewi_buffer_free(&path);
    return refuse(edit, EW_UNSUPPORTED, "it names a document that is not a file: URI");
}

static size_t count_of(ewi_jtext container)
{
    size_t count = 0;
    for (ewi_jtext item = {0}; ewi_jtext_next(container, NULL, &item);)
        count++;
    return count;
}

static bool read_position(ewi_jtext position, uint64_t *line, uint64_t *column)
{
    int64_t numbers[2];
    if (!ewi_jtext_integer(ewi_jtext_get(position, "line"), &numbers[0]) ||
        !ewi_jtext_integer(ewi_jtext_get(position, "character"), &numbers[1]) || numbers[0] < 0 ||
        numbers[1] < 0)
        return false;
    *line = (uint64_t)numbers[0];
    *column = (uint64_t)numbers[1];
    return true;
}

static bool read_text_edit(ewi_lsp_edit *edit, ewi_jtext item, ew_range_edit *out)
{
    ewi_jtext range = ewi_jtext_get(item, "range");
    ewi_jtext new_text = ewi_jtext_get(item, "newText");
    out->size = sizeof *out;
    if (ewi_jtext_kind(new_text) != '"' ||
        !read_position(ewi_jtext_get(range, "start"), &out->start_line, &out->start_column) ||
        !read_position(ewi_jtext_get(range, "end"), &out->end_line, &out->end_column))
        return refuse(edit, EW_INVALID, "a TextEdit lacks a whole `range` or its `newText`");
    ewi_buffer text = {0};
    return keep(edit, &text, ewi_jtext_decode(new_text, &text), &out->new_text);
}

static ew_file_change *add_change(ewi_lsp_edit *edit, ew_action action)
{
    ew_file_change *change = allocate(edit, sizeof *change);
    if (change) {
        *change = (ew_file_change){.size = sizeof *change, .action = action};
        edit->changes[edit->count++] = change;
    }
    return change;
}

/* Without a `uri`, they are for the caller's file. */
static bool read_text_edits(ewi_lsp_edit *edit, ewi_jtext uri, ewi_jtext list, int64_t version)
{
    size_t count = count_of(list);
    if (ewi_jtext_kind(list) != '[')
        return refuse(edit, EW_INVALID, "a document's edits are not an array");
    if (!count)
        return true;
    edit->versions[edit->count] = version;
    ew_file_change *change = add_change(edit, EW_ACTION_EDIT);
    ew_range_edit *items = allocate(edit, count * sizeof *items);
    const ew_range_edit **ranges = allocate(edit, (count + 1) * sizeof(ew_range_edit *));
    if (!change || !items || !ranges)
        return false;
    change->ranges = ranges;
    change->unit = edit->unit;
    change->path = edit->path;
    if (uri.data && !read_path(edit, uri, &change->path))
        return false;
    if (!change->path)
        return refuse(edit, EW_INVALID, "an array of TextEdits needs `path` to say for which file");
    for (ewi_jtext item = {0}; ewi_jtext_next(list, NULL, &item); *ranges++ = items++)
        if (!read_text_edit(edit, item, items))
            return false;
    return true;
}

static bool has_option(ewi_jtext operation, const char *name)
{
    return ewi_jtext_kind(ewi_jtext_get(ewi_jtext_get(operation, "options"), name)) == 't';
}

static bool read_operation(ewi_lsp_edit *edit, ewi_jtext item, ewi_jtext kind)
{
    bool overwrite = has_option(item, "overwrite");
    ew_file_change *change = add_change(edit, EW_ACTION_REMOVE);
    if (!change)
        return false;
    change->optional = !overwrite && has_option(item, "ignoreIfExists");
    if (ewi_jtext_is(kind, "rename")) {
        change->action = EW_ACTION_RENAME;
        change->overwrite = overwrite;
        return read_path(edit, ewi_jtext_get(item, "oldUri"), &change->path) &&
               read_path(edit, ewi_jtext_get(item, "newUri"), &change->to);
    }
    if (ewi_jtext_is(kind, "create")) {
        change->action = overwrite ? EW_ACTION_WRITE : EW_ACTION_CREATE;
        change->text = "";
    } else if (ewi_jtext_is(kind, "delete")) {
        change->recursive = has_option(item, "recursive");
        change->optional = has_option(item, "ignoreIfNotExists");
    } else {
        return refuse(edit, EW_UNSUPPORTED,
                      "it has a kind of change other than create, rename and delete");
    }
    return read_path(edit, ewi_jtext_get(item, "uri"), &change->path);
}

static bool read_document_change(ewi_lsp_edit *edit, ewi_jtext item)
{
    ewi_jtext kind = ewi_jtext_get(item, "kind");
    ewi_jtext document = ewi_jtext_get(item, "textDocument");
    ewi_jtext uri = ewi_jtext_get(document, "uri");
    int64_t version = 0;
    ewi_jtext_integer(ewi_jtext_get(document, "version"), &version);
    if (uri.data)
        return read_text_edits(edit, uri, ewi_jtext_get(item, "edits"), version);
    if (!kind.data)
        return refuse(edit, EW_INVALID, "one of `documentChanges` has no `textDocument` or `kind`");
    return read_operation(edit, item, kind);
}

static bool make_room(ewi_lsp_edit *edit, size_t count)
{
    edit->changes = allocate(edit, (count + 1) * sizeof(ew_file_change *));
    edit->versions = allocate(edit, (count + 1) * sizeof *edit->versions);
    return edit->changes && edit->versions;
}

static bool read_workspace_edit(ewi_lsp_edit *edit, ewi_jtext json)
{
    ewi_jtext ordered = ewi_jtext_get(json, "documentChanges");
    ewi_jtext by_uri = ewi_jtext_get(json, "changes");
    bool has_order = ewi_jtext_kind(ordered) == '[';
    if (ewi_jtext_get(json, "title").data)
        return refuse(edit, EW_INVALID,
                      "the code action has no `edit`: resolve it, or execute its command");
    if (!ordered.data && !by_uri.data && count_of(json))
        return refuse(edit, EW_INVALID, "it has neither `changes` nor `documentChanges`");
    if (!has_order && by_uri.data && !strchr("{n", ewi_jtext_kind(by_uri)))
        return refuse(edit, EW_INVALID, "its `changes` are not an object");
    ewi_jtext list = has_order ? ordered : by_uri;
    bool ok = make_room(edit, count_of(list));
    ewi_jtext uri;
    for (ewi_jtext item = {0}; ok && ewi_jtext_next(list, &uri, &item);)
        ok = has_order ? read_document_change(edit, item) : read_text_edits(edit, uri, item, 0);
    return ok;
}

bool ewi_lsp_edit_read(ewi_lsp_edit *edit, ewi_jtext json)
{
    ewi_jtext inner = ewi_jtext_get(json, "edit");
    if (ewi_jtext_kind(inner) == '{')
        json = inner;
    if (ewi_jtext_kind(json) == '[')
        return make_room(edit, 1) && read_text_edits(edit, (ewi_jtext){0}, json, 0);
    if (ewi_jtext_kind(json) == '{' || ewi_jtext_kind(json) == 'n')
        return read_workspace_edit(edit, json);
    return refuse(edit, EW_INVALID, "it is not a JSON object or array");
}
