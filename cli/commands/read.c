/* execworld read. */
#include "cli.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Up to here a file takes one round trip, and prints nothing unless all of it is text. */
    WHOLE_BYTES = 4 * 1024 * 1024,
    CHUNK_BYTES = 1024 * 1024,
    PAGE_LINES = 100000,
    LINE_BYTES = 4 * 1024 * 1024,
    DEFAULT_JSON_BYTES = 64 * 1024 * 1024
};

static int print_stream(cli_context *cli, const ew_read_args *args)
{
    ew_op *op = ew_fs_open_read(cli->world, args, cli->cancel);
    int status = cli_wait(cli, op);
    ew_stream *stream = ew_op_take_stream(op);
    ew_op_release(op);
    for (bool more = true; more && status == CLI_OK;) {
        op = ew_stream_read(stream, CHUNK_BYTES, cli->cancel);
        status = cli_wait(cli, op);
        if (status == CLI_OK) {
            more = !ew_op_chunk(op)->eof;
            status = cli_print(cli, ew_op_chunk(op)->data, ew_op_chunk(op)->length);
        }
        ew_op_release(op);
    }
    ew_stream_close(stream);
    return status;
}

static int print_file(cli_context *cli, const ew_read_args *args)
{
    ew_read_args small = *args;
    bool own_cap = !args->max_bytes || args->max_bytes > WHOLE_BYTES;
    if (own_cap)
        small.max_bytes = WHOLE_BYTES;
    ew_op *op = ew_fs_read(cli->world, &small, cli->cancel);
    int status;
    if (ew_op_wait(op) == EW_OK)
        status = cli_print(cli, ew_op_content(op)->data, ew_op_content(op)->length);
    else if (ew_op_code(op) == EW_TOO_LARGE && own_cap)
        status = print_stream(cli, args);
    else
        status = cli_fail_op(cli, op);
    ew_op_release(op);
    return status;
}

/* The JSON can be nine times the size of the content, so it is never held whole. */
static int print_file_json(cli_context *cli, const ew_read_args *args)
{
    ew_op *op = ew_fs_read(cli->world, args, cli->cancel);
    int status = cli_wait(cli, op);
    const ew_content *content = ew_op_content(op);
    ewi_json json = {0};
    if (status == CLI_OK) {
        ewi_json_flag(&json, "eof", content->eof);
        status = cli_json_print_bytes(cli, &json, "text", content->data, content->length);
    }
    if (status == CLI_OK) {
        ewi_json_text(&json, "version", content->version);
        ewi_json_text(&json, "encoding", content->encoding);
        ewi_json_flag(&json, "bom", content->bom);
        ewi_json_text(&json, "path", content->path);
        status = cli_json_print(cli, &json);
    }
    ew_op_release(op);
    return status;
}

/* A range of lines, which may take several pages. */
typedef struct excerpt {
    const ew_read_args *file;
    uint64_t first;
    uint64_t last;
    uint64_t next;
    uint64_t bytes;
    ewi_buffer text; /* with --json */
    ew_op *page;     /* the latest */
} excerpt;

static bool scan_range(const char *text, excerpt *e)
{
    e->first = 1;
    if (*text != ':' && !cli_scan_number(&text, &e->first))
        return false;
    e->last = *text == ':' ? INT64_MAX : e->first;
    if (*text == ':' && *++text && !cli_scan_number(&text, &e->last))
        return false;
    e->next = e->first;
    return !*text && e->first && e->first <= e->last;
}

static int check_page(cli_context *cli, const excerpt *e, const ew_page *page)
{
    const char *path = e->file->path;
    const ew_page *before = ew_op_page(e->page);
    if (before && before->version && page->version && strcmp(before->version, page->version) != 0)
        return cli_fail(cli, EW_STALE_VERSION, "%s: it changed while it was being read", path);
    for (size_t i = 0; i < page->count; i++)
        if (page->lines[i]->cut)
            return cli_fail(cli, EW_TOO_LARGE,
                            "%s: line %" PRIu64 " is over %d bytes long; read it without --lines",
                            path, page->first + i, LINE_BYTES);
    uint64_t cap = e->file->max_bytes ? e->file->max_bytes : cli->json ? DEFAULT_JSON_BYTES : 0;
    if (cap && e->bytes + page->length > cap)
        return cli_fail(cli, EW_TOO_LARGE, "%s: the lines are over --max-bytes, %" PRIu64, path,
                        cap);
    return CLI_OK;
}

static int take_page(cli_context *cli, excerpt *e)
{
    uint64_t left = e->last - e->next + 1;
    const ew_lines_args *args =
        EW_ARGS(ew_lines_args, .path = e->file->path, .encoding = e->file->encoding,
                .first = e->next, .count = left < PAGE_LINES ? left : PAGE_LINES,
                .max_line_bytes = LINE_BYTES, .max_bytes = 2 * (uint64_t)LINE_BYTES);
    ew_op *op = ew_fs_read_lines(cli->world, args, cli->cancel);
    int status = cli_wait(cli, op);
    const ew_page *page = ew_op_page(op);
    if (status == CLI_OK)
        status = check_page(cli, e, page);
    ew_op_release(e->page);
    e->page = op;
    if (status != CLI_OK)
        return status;
    e->next += page->count;
    e->bytes += page->length;
    if (!cli->json)
        return cli_print(cli, page->data, page->length);
    return ewi_buffer_append(&e->text, page->data, page->length) ? CLI_OK : cli_fail_memory(cli);
}

static int print_excerpt_json(cli_context *cli, const excerpt *e)
{
    const ew_page *page = ew_op_page(e->page);
    ewi_json json = {0};
    int status =
        cli_json_print_bytes(cli, &json, "text", e->text.data ? e->text.data : "", e->text.length);
    if (status != CLI_OK)
        return status;
    ewi_json_text(&json, "encoding", page->encoding);
    ewi_json_text(&json, "version", page->version);
    ewi_json_number(&json, "first", (int64_t)e->first);
    ewi_json_number(&json, "count", (int64_t)(e->next - e->first));
    ewi_json_flag(&json, "eof", page->eof);
    ewi_json_text(&json, "path", page->path);
    return cli_json_print(cli, &json);
}

static int print_excerpt(cli_context *cli, excerpt *e)
{
    int status;
    do
        status = take_page(cli, e);
    while (status == CLI_OK && e->next <= e->last && !ew_op_page(e->page)->eof &&
           ew_op_page(e->page)->count);
    if (status == CLI_OK && cli->json)
        status = print_excerpt_json(cli, e);
    ew_op_release(e->page);
    ewi_buffer_free(&e->text);
    return status;
}

static int read_main(cli_context *cli)
{
    ew_read_args args = {.size = sizeof args};
    excerpt e = {.file = &args};
    const char *lines = NULL;
    uint64_t length = UINT64_MAX;
    const cli_option options[] = {
        {"bytes", &args.binary, CLI_SWITCH, 0, NULL, "the exact bytes"},
        {"lines", &lines, CLI_TEXT, 0, "A:B",
         "only lines A to B, counting from 1; also A, A: and :B"},
        {"encoding", &args.encoding, CLI_TEXT, 0, "NAME",
         "what the file is stored in, as iconv names it"},
        {"offset", &args.offset, CLI_NUMBER, 0, "N", "with --bytes: skip N bytes"},
        {"length", &length, CLI_NUMBER, 0, "N", "with --bytes: stop after N bytes"},
        {"max-bytes", &args.max_bytes, CLI_NUMBER, 0, "N",
         "refuse a larger result (default: 64 MiB with --json, else any)"},
        {0},
    };
    if (!cli_parse(cli, options, 1, 1))
        return cli->status;
    args.path = cli->operands[0];
    args.length = length == UINT64_MAX ? 0 : length;
    if (!length)
        return cli_bad_usage(cli, "--length needs 1 or more");
    if (args.binary && (lines || args.encoding))
        return cli_bad_usage(cli, "--lines and --encoding are for text, not for --bytes");
    if (!args.binary && (args.offset || args.length))
        return cli_bad_usage(cli, "--offset and --length go with --bytes");
    if (lines && !scan_range(lines, &e))
        return cli_bad_usage(cli, "--lines needs FIRST:LAST, counting from 1, not '%s'", lines);
    if (!cli_world(cli))
        return cli->status;
    if (lines)
        return print_excerpt(cli, &e);
    return cli->json ? print_file_json(cli, &args) : print_file(cli, &args);
}

const cli_command cli_read_command = {
    .name = "read",
    .usage = "[OPTIONS] PATH",
    .summary = "Print a file's text, or its exact bytes",
    .help = "Text comes out as UTF-8 without a BOM, with its line endings as they are. A file\n"
            "that is neither UTF-8 nor UTF-16 with a BOM needs --encoding or --bytes.\n",
    .examples = "execworld read --lines 10:20 src/main.c\n"
                "execworld read --encoding latin1 old-notes.txt\n"
                "execworld --ssh build-box read --bytes out/app.tar.gz > app.tar.gz\n",
    .run = read_main,
};
