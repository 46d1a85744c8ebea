/* The tool read: a page of a text file, a directory, or an image. */
#include "mcp.h"
#include "util/base64.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_LINES = 2000,
    PAGE_BYTES = 48 << 10,
    LINE_BYTES = 2000,
    DEFAULT_ENTRIES = 500,
    IMAGE_BYTES = 5 << 20
};

static uint64_t first_wanted(const mcp_call *call)
{
    return call->args.offset ? call->args.offset : 1;
}

static void tell_rest(mcp_call *call, uint64_t count, bool more, const char *what)
{
    uint64_t first = first_wanted(call);
    if (more) {
        mcp_note(call, "That is %s %" PRIu64 " to %" PRIu64 ". For more, read with offset %" PRIu64,
                 what, first, first + count - 1, first + count);
        ewi_json_number(&call->facts, "next_offset", (int64_t)(first + count));
    } else if (!count && first > 1) {
        mcp_note(call, "There are fewer than %" PRIu64 " %s", first, what);
    } else if (!count) {
        mcp_note(call, "It is empty");
    }
}

static void show_page(mcp_call *call, const ew_page *page)
{
    for (size_t i = 0; i < page->count; i++) {
        const char *text = page->data + page->lines[i]->offset;
        size_t length = page->lines[i]->length;
        length -= length && text[length - 1] == '\n';
        length -= length && text[length - 1] == '\r';
        call->starved |=
            !ewi_buffer_printf(&call->text, "%" PRIu64 "\t", page->first + i) ||
            !ewi_buffer_append(&call->text, text, length) ||
            !ewi_buffer_append_text(
                &call->text, page->lines[i]->cut ? " [the rest of this line is left out]\n" : "\n");
    }
    ewi_json_text(&call->facts, "path", page->path);
    tell_rest(call, page->count, !page->eof, "lines");
}

static void show_directory(mcp_call *call, const ew_listing *listing)
{
    uint64_t count = 0;
    uint64_t next = first_wanted(call) - 1;
    for (; next < listing->count && call->text.length < PAGE_BYTES; next++, count++) {
        const ew_entry *entry = listing->entries[next];
        const char *mark = entry->type == EW_FILE_DIRECTORY ? "/\n"
                           : entry->type == EW_FILE_SYMLINK ? "@\n"
                                                            : "\n";
        call->starved |=
            !cli_escape(&call->text, entry->name) || !ewi_buffer_append_text(&call->text, mark);
    }
    tell_rest(call, count, listing->cursor || next < listing->count, "entries");
}

static bool list_directory(mcp_call *call)
{
    uint64_t most =
        first_wanted(call) - 1 + (call->args.limit ? call->args.limit : DEFAULT_ENTRIES);
    ew_op *op =
        ew_fs_list(call->cli.world,
                   EW_ARGS(ew_list_args, .path = call->args.path, .max_entries = (uint32_t)most),
                   call->cli.cancel);
    ew_code code = mcp_await(call, op);
    if (code == EW_OK)
        show_directory(call, ew_op_listing(op));
    else if (code != EW_NOT_DIRECTORY)
        cli_fail_op(&call->cli, op);
    ew_op_release(op);
    return code != EW_NOT_DIRECTORY;
}

static const char *image_type(const ew_content *start)
{
    static const struct {
        const char *type;
        size_t offset;
        const char *mark;
    } kinds[] = {{"image/png", 0, "\x89PNG\r\n"},
                 {"image/jpeg", 0, "\xff\xd8\xff"},
                 {"image/gif", 0, "GIF8"},
                 {"image/webp", 8, "WEBPVP8"}};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        size_t length = strlen(kinds[i].mark);
        if (start->length >= kinds[i].offset + length &&
            memcmp(start->data + kinds[i].offset, kinds[i].mark, length) == 0)
            return kinds[i].type;
    }
    return NULL;
}

static bool show_image(mcp_call *call)
{
    const ew_read_args *args =
        EW_ARGS(ew_read_args, .path = call->args.path, .binary = 1, .length = IMAGE_BYTES + 1);
    ew_op *op = ew_fs_read(call->cli.world, args, call->cli.cancel);
    const ew_content *content = mcp_await(call, op) == EW_OK ? ew_op_content(op) : NULL;
    const char *type = content ? image_type(content) : NULL;
    if (type && content->length > IMAGE_BYTES) {
        cli_fail(&call->cli, EW_TOO_LARGE,
                 "%s is an image of over 5 MiB. Use bash to make a smaller copy.", args->path);
    } else if (type) {
        call->image_type = type;
        call->starved |= !ewi_base64_encode(&call->image, content->data, content->length);
        mcp_note(call, "%s, %zu bytes", type, content->length);
    }
    ew_op_release(op);
    return type != NULL;
}

static void read_path(mcp_call *call)
{
    const mcp_arguments *given = &call->args;
    const ew_lines_args *args =
        EW_ARGS(ew_lines_args, .path = given->path, .encoding = given->encoding,
                .first = given->offset, .count = given->limit ? given->limit : DEFAULT_LINES,
                .max_bytes = PAGE_BYTES, .max_line_bytes = LINE_BYTES);
    ew_op *op = ew_fs_read_lines(call->cli.world, args, call->cli.cancel);
    ew_code code = mcp_await(call, op);
    const ew_page *page = ew_op_page(op);
    if (code == EW_OK) {
        show_page(call, page);
        if (page->path)
            mcp_note_read(call, page->path, page->version);
    } else if (!(code == EW_NOT_REGULAR && list_directory(call)) &&
               !(code == EW_NOT_TEXT && show_image(call))) {
        cli_fail_op(&call->cli, op);
        if (code == EW_NOT_FOUND)
            mcp_note(call, "Relative paths start from %s. Use glob to look for it",
                     ew_world_info(call->cli.world)->cwd);
        else if (code == EW_NOT_TEXT)
            mcp_note(call, "Give `encoding` if it is text. For its bytes, use od in bash");
    }
    ew_op_release(op);
}

const mcp_tool mcp_read_tool = {
    .name = "read",
    .description = "Read a page of a text file, each line after its number and a tab. A directory "
                   "is listed, and an image is shown. "
                   "In all file tools, relative paths start from the workspace, not from the "
                   "shell's directory.",
    .params =
        (const mcp_param[]){
            MCP_PARAM(path, MCP_TEXT, .required = true),
            MCP_PARAM(offset, MCP_INTEGER, "The first line, from 1."),
            MCP_PARAM(limit, MCP_INTEGER, "How many lines. Default 2000."),
            MCP_PARAM(
                encoding, MCP_TEXT,
                "For a file that is not UTF-8, such as latin1. write and edit then use the same."),
            {0}},
    .run = read_path,
    .read_only = true};
