/* execworld write and edit. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 1024 * 1024
};

typedef struct input {
    char *data;
    size_t length;
    bool ended;
    size_t piece_bytes; /* of each write */
    bool refused;       /* the first block was too large for one message, and is still in `data` */
} input;

static int fill(cli_context *cli, input *in)
{
    for (in->length = 0; !in->ended && in->length < BLOCK_BYTES;) {
        ssize_t count =
            cli_read(STDIN_FILENO, in->data + in->length, BLOCK_BYTES - in->length, cli->cancel);
        if (count < 0)
            return cli_fail_errno(cli, errno, "stdin");
        in->length += (size_t)count;
        in->ended = !count;
    }
    return CLI_OK;
}

void cli_warn_of_change(cli_context *cli, const ew_op *op)
{
    static const char split[] = "execworld: other hard links keep the old content\n";
    static const char owner[] = "execworld: the file's owner or group could not be kept\n";
    const ew_change *change = !cli->json && ew_op_code(op) == EW_OK ? ew_op_change(op) : NULL;
    if (change && change->link_split)
        cli_write(STDERR_FILENO, split, sizeof split - 1, cli->cancel);
    if (change && change->owner_lost)
        cli_write(STDERR_FILENO, owner, sizeof owner - 1, cli->cancel);
}

static int complete_change(cli_context *cli, ew_op *op, const char *const *renames)
{
    ew_op_wait(op);
    cli_warn_of_change(cli, op);
    return cli_complete(cli, op, renames);
}

/* For cli_json_result: leaves out of an ew_change what only an edit fills in. */
static const char *const write_renames[] = {"replacements", "", "ranges",   "", "count", "",
                                            "diff",         "", "old_data", "", NULL};

/* Each block is read while the one before it is on its way, but for the first, which is kept until
 * the world has taken it. */
static int feed(cli_context *cli, ew_stream *stream, input *in)
{
    int status = CLI_OK;
    for (bool first = true; status == CLI_OK && in->length; first = false) {
        ew_op *ops[BLOCK_BYTES / CLI_SMALL_WRITE + 1] = {0};
        size_t count = 0;
        for (size_t at = 0; at < in->length; at += in->piece_bytes) {
            size_t length = in->length - at < in->piece_bytes ? in->length - at : in->piece_bytes;
            ops[count++] = ew_stream_write(stream, in->data + at, length, cli->cancel);
        }
        in->refused =
            first && in->piece_bytes > CLI_SMALL_WRITE && ew_op_wait(ops[0]) == EW_TOO_LARGE;
        status = in->refused ? CLI_FAILED : fill(cli, in);
        for (size_t i = 0; i < count; i++) {
            if (status == CLI_OK)
                status = cli_wait(cli, ops[i]);
            ew_op_release(ops[i]);
        }
    }
    return status;
}

static int write_streamed(cli_context *cli, const ew_write_args *args, input *in)
{
    ew_op *op = ew_fs_open_write(cli->world, args, cli->cancel);
    int status = cli_wait(cli, op);
    ew_stream *stream = ew_op_take_stream(op);
    ew_op_release(op);
    if (status == CLI_OK)
        status = feed(cli, stream, in);
    if (status == CLI_OK)
        status = complete_change(cli, ew_stream_end(stream, cli->cancel), write_renames);
    ew_stream_close(stream);
    return status;
}

static int store(cli_context *cli, const ew_write_args *args, input *in)
{
    int status = fill(cli, in);
    if (status != CLI_OK)
        return status;
    if (in->ended) {
        ew_write_args whole = *args;
        whole.data = in->data;
        whole.length = in->length;
        ew_op *op = ew_fs_write(cli->world, &whole, cli->cancel);
        if (ew_op_wait(op) != EW_TOO_LARGE || ew_op_effect(op) != EW_EFFECT_NONE)
            return complete_change(cli, op, write_renames);
        ew_op_release(op);
    } else {
        status = write_streamed(cli, args, in);
        if (!in->refused)
            return status;
    }
    /* A remote world may have a small limit on its messages. */
    in->piece_bytes = CLI_SMALL_WRITE;
    return write_streamed(cli, args, in);
}

static int write_main(cli_context *cli)
{
    ew_write_args args = {.size = sizeof args, .mode = UINT32_MAX};
    const cli_option options[] = {
        {"if-absent", &args.if_absent, CLI_SWITCH, 0, NULL, "fail if the file exists"},
        {"if-version", &args.if_version, CLI_TEXT, 0, "VERSION",
         "fail unless the file still has this version, as stat or any --json result gave it"},
        {"in-place", &args.in_place, CLI_SWITCH, 0, NULL,
         "keep the inode, for hard links and bind mounts; not atomic"},
        {"no-sync", &args.no_sync, CLI_SWITCH, 0, NULL, "do not wait for the disk"},
        {"mode", &args.mode, CLI_MODE, 'm', "MODE",
         "a new file's permissions in octal, before the umask"},
        {0},
    };
    if (!cli_parse(cli, options, 1, 1) || !cli_check_new_mode(cli, &args.mode))
        return cli->status;
    if (args.if_absent && args.if_version)
        return cli_bad_usage(cli, "give --if-absent or --if-version, not both");
    if (!cli_world(cli))
        return cli->status;
    args.path = cli->operands[0];
    input in = {.data = malloc(BLOCK_BYTES), .piece_bytes = BLOCK_BYTES};
    int status = in.data ? store(cli, &args, &in) : cli_fail_memory(cli);
    free(in.data);
    return status;
}

const cli_command cli_write_command = {
    .name = "write",
    .usage = "[OPTIONS] PATH",
    .summary = "Store standard input in a file, atomically",
    .help = "The bytes are stored as they are, and missing directories are created. Until the\n"
            "input has ended the file keeps its old content.\n",
    .examples = "echo 'port = 80' | execworld write --if-absent app.conf\n"
                "execworld --ssh build-box write --mode 755 bin/deploy < deploy.sh\n",
    .run = write_main,
};

static int replace(cli_context *cli, ew_edit_args *args, const cli_texts *old, const cli_texts *new)
{
    if (!old->count || old->count != new->count)
        return cli_bad_usage(cli, "edit needs --old and --new, in pairs");
    if (!cli_world(cli))
        return cli->status;
    ew_replacement *pairs = calloc(old->count, sizeof *pairs);
    const ew_replacement **list = calloc(old->count + 1, sizeof *list);
    for (size_t i = 0; pairs && list && i < old->count; i++) {
        pairs[i] = *EW_ARGS(ew_replacement, .all = args->all, .old_text = old->items[i],
                            .new_text = new->items[i]);
        list[i] = &pairs[i];
    }
    args->path = cli->operands[0];
    args->replacements = list;
    args->all = 0;
    ew_op *op = pairs && list ? ew_fs_edit(cli->world, args, cli->cancel) : NULL;
    free(pairs);
    free(list);
    return complete_change(
        cli, op, (const char *[]){"created", "", "count", "", "diff", "", "old_data", "", NULL});
}

static int edit_main(cli_context *cli)
{
    ew_edit_args args = {.size = sizeof args};
    cli_texts old = {0};
    cli_texts new = {0};
    const cli_option options[] = {
        {"old", &old, CLI_TEXTS, 0, "TEXT", "what to find"},
        {"new", &new, CLI_TEXTS, 0, "TEXT", "what to put in its place"},
        {"all", &args.all, CLI_SWITCH, 0, NULL, "replace every occurrence"},
        {"if-version", &args.if_version, CLI_TEXT, 0, "VERSION",
         "fail unless the file still has this version, as stat or any --json result gave it"},
        {"in-place", &args.in_place, CLI_SWITCH, 0, NULL,
         "keep the inode, for hard links and bind mounts; not atomic"},
        {"no-sync", &args.no_sync, CLI_SWITCH, 0, NULL, "do not wait for the disk"},
        {"encoding", &args.encoding, CLI_TEXT, 0, "NAME",
         "what the file is stored in, as iconv names it"},
        {"max-bytes", &args.max_bytes, CLI_NUMBER, 0, "N",
         "refuse a larger file (default 256 MiB)"},
        {0},
    };
    int status = cli_parse(cli, options, 1, 1) ? replace(cli, &args, &old, &new) : cli->status;
    free(old.items);
    free(new.items);
    return status;
}

const cli_command cli_edit_command = {
    .name = "edit",
    .usage = "--old TEXT --new TEXT [OPTIONS] PATH",
    .summary = "Replace literal text in a file, and change no other byte",
    .help = "The old text must occur exactly once. A line feed in it also matches CRLF. Several\n"
            "pairs of --old and --new are applied together, or not at all.\n",
    .examples = "execworld edit --old 'port = 80' --new 'port = 8080' app.conf\n"
                "execworld edit --all --old colour --new color --old grey --new gray style.css\n",
    .run = edit_main,
};
