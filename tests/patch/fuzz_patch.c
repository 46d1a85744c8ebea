/* The patch parsers, hunk matching, the hints and the diff writer. An input is a byte of options, a
 * patch, a NUL, and the content of the file "f". The world can change only its own directory.
 *
 * A patch that applies must give a diff that leads to the same files, and an undo that works. */
#include "tools/patch/patch.h"

#include <execworld/execworld.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static ew_runtime *runtime;
static ew_world *world;
static char directory[] = "/tmp/execworld-fuzz-XXXXXX";

static ew_op *expect_ok(ew_op *op)
{
    if (ew_op_wait(op) == EW_OK)
        return op;
    fprintf(stderr, "%s: %s\n", ew_op_name(op), ew_op_message(op));
    abort();
}

static void close_world(void)
{
    ew_op_release(expect_ok(ew_fs_remove(world, EW_ARGS(ew_remove_args, .path = "f"), NULL)));
    ew_world_close(world);
    ew_runtime_close(runtime);
    rmdir(directory);
}

static void open_world(void)
{
    if (!mkdtemp(directory) || ew_runtime_new(NULL, &runtime))
        abort();
    const ew_policy *policy =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .workspace = directory);
    ew_op *op = expect_ok(
        ew_local_open(runtime, EW_ARGS(ew_local_args, .cwd = directory, .policy = policy), NULL));
    world = ew_op_take_world(op);
    ew_op_release(op);
    atexit(close_world);
}

static void check_diff(const ew_applied *applied)
{
    const ew_changed_file *file = applied->files[0];
    ew_op *op =
        expect_ok(ew_patch(world,
                           EW_ARGS(ew_patch_args, .data = applied->diff,
                                   .length = applied->diff_length, .binary = 1, .dry_run = 1),
                           NULL));
    if (strcmp(ew_op_applied(op)->files[0]->version, file->version) != 0)
        abort();
    ew_op_release(op);
}

static void check_undo(ew_patch_args args, const char *content, size_t length)
{
    args.dry_run = 0;
    ew_op *done = expect_ok(ew_patch(world, &args, NULL));
    ew_op_release(expect_ok(ew_fs_apply(
        world, EW_ARGS(ew_apply_args, .changes = ew_op_applied(done)->undo, .no_sync = 1), NULL)));
    ew_op_release(done);
    ew_op *read =
        expect_ok(ew_fs_read(world, EW_ARGS(ew_read_args, .path = "f", .binary = 1), NULL));
    if (ew_op_content(read)->length != length ||
        memcmp(ew_op_content(read)->data, content, length) != 0)
        abort();
    ew_op_release(read);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *patch = (const char *)data + (size > 0);
    const char *nul = size ? memchr(patch, 0, size - 1) : NULL;
    if (!nul)
        return 0;
    ew_patch_args args = {.size = sizeof args,
                          .dry_run = 1,
                          .data = patch,
                          .length = data[0] & 4 ? size - 1 : (size_t)(nul - patch),
                          .no_sync = 1,
                          .reverse = data[0] & 1,
                          .binary = data[0] & 2,
                          .strip = data[0] >> 3 & 1};
    /* Most inputs end here, without the cost of a file. */
    ewi_patch parsed = {0};
    ew_code code = ewi_patch_parse(&parsed, patch, args.length, args.strip);
    ewi_patch_free(&parsed);
    if (code)
        return 0;
    if (!world)
        open_world();
    const char *content = nul + 1;
    size_t length = (size_t)((const char *)data + size - content);
    ew_op_release(expect_ok(ew_fs_write(world,
                                        EW_ARGS(ew_write_args, .path = "f", .data = content,
                                                .length = length, .in_place = 1, .no_sync = 1),
                                        NULL)));
    ew_op *op = ew_patch(world, &args, NULL);
    const ew_applied *shown = ew_op_wait(op) == EW_OK ? ew_op_applied(op) : NULL;
    if (shown && shown->count == 1 && strcmp(shown->files[0]->path, "f") == 0) {
        /* UTF-16 is shown decoded, and other content with a NUL not at all. */
        if (!shown->files[0]->binary && !memchr(content, 0, length) && shown->diff_length &&
            (!length || (content[0] & 0xFE) != 0xFE))
            check_diff(shown);
        check_undo(args, content, length);
    }
    ew_op_release(op);
    return 0;
}
