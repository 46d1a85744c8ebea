/* A host's own test of a cancellation race, stepped by hand on a delayed world: nothing sleeps, and
 * every run takes the same course.
 *
 * The code under test saves a document, and the user may press "cancel" at any moment. Whenever
 * that comes, the editor's "unsaved" mark must agree with the file.
 */
#include <execworld/execworld.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- The code under test ---- */

typedef struct document {
    const char *path;
    bool saving;
    bool unsaved;
} document;

static void on_saved(ew_op *op, void *user)
{
    document *doc = user;
    doc->saving = false;
    /* Not "was cancel pressed": a cancel can lose the race. */
    doc->unsaved = ew_op_effect(op) != EW_EFFECT_DONE;
}

static void save(ew_world *world, document *doc, ew_cancel *cancel)
{
    ew_op *op = ew_fs_write(world, EW_ARGS(ew_write_args, .path = doc->path, .text = "hi"), cancel);
    doc->saving = ew_op_then(op, on_saved, doc) == EW_OK;
}

/* ---- The test ---- */

static ew_op *must(ew_op *op)
{
    if (ew_op_wait(op) != EW_OK) {
        fprintf(stderr, "%s\n", ew_op_message(op));
        exit(1);
    }
    return op;
}

static ew_world *opened(ew_op *op)
{
    ew_world *world = ew_op_take_world(must(op));
    ew_op_release(op);
    return world;
}

static bool exists(ew_world *world, const char *path)
{
    ew_op *op = must(ew_fs_stat(world, EW_ARGS(ew_path_args, .path = path), NULL));
    bool found = ew_op_stat(op)->type != EW_FILE_ABSENT;
    ew_op_release(op);
    return found;
}

/* Presses cancel while the write is held at `point`. */
static bool race(ew_world *world, const char *path, ew_hold point, bool expect_saved)
{
    document doc = {.path = path, .unsaved = true};
    ew_cancel *button = ew_cancel_new(NULL, 0);
    ew_delayed_hold(world, "fs.write", point);
    save(world, &doc, button);

    ew_op_release(must(ew_delayed_held(world, EW_ARGS(ew_held_args, .at_least = 1), NULL)));
    ew_cancel_request(button);
    ew_cancel_release(button);
    while (doc.saving)
        ew_runtime_dispatch(ew_world_runtime(world), -1);

    bool passed = exists(world, path) == expect_saved && doc.unsaved == !expect_saved;
    printf("%s: cancelled %s\n", passed ? "ok" : "FAILED", path);
    return passed;
}

int main(void)
{
    char directory[] = "/tmp/delayed-test-XXXXXX";
    ew_runtime *runtime;
    if (!mkdtemp(directory) || ew_runtime_new(NULL, &runtime) != EW_OK)
        return 1;
    ew_world *local =
        opened(ew_local_open(runtime, EW_ARGS(ew_local_args, .cwd = directory), NULL));
    ew_world *world = opened(ew_delayed_open(local, NULL, NULL));

    bool passed = race(world, "before the write", EW_HOLD_BEFORE, false);
    passed &= race(world, "after the write", EW_HOLD_AFTER, true);

    const ew_remove_args *all = EW_ARGS(ew_remove_args, .path = directory, .recursive = 1);
    ew_op_release(must(ew_fs_remove(world, all, NULL)));
    ew_world_close(world);
    ew_runtime_close(runtime);
    return passed ? 0 : 1;
}
