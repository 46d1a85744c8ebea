/* The main job of an agent harness, on the host's own libuv loop: write a C file through a world,
 * compile and run it there, and read back the file that it made.
 *
 *     harness DIRECTORY
 *
 * Only the call that opens the world names a provider. */
#include <execworld/execworld.h>

#include <stdbool.h>
#include <stdio.h>
#include <uv.h>

static const char source[] =
    "#include <stdio.h>\n"
    "int main(void)\n"
    "{\n"
    "    FILE *file = fopen(\"answer.txt\", \"w\");\n"
    "    return !file || fprintf(file, \"%d\\n\", 6 * 7) < 0 || fclose(file);\n"
    "}\n";

typedef struct harness {
    ew_runtime *runtime;
    ew_world *world;
    int exit_code;
} harness;

/* Closing the runtime ends whatever still runs, and then lets the loop stop. */
static void finish(harness *self, int exit_code)
{
    self->exit_code = exit_code;
    ew_world_close(self->world);
    ew_runtime_close(self->runtime);
}

static void then(harness *self, ew_op *op, ew_callback next)
{
    ew_code code = ew_op_then(op, next, self);
    if (code != EW_OK) {
        fprintf(stderr, "harness: %s\n", ew_code_name(code));
        finish(self, 1);
    }
}

/* A command that ran and failed is a result, not an error, so both are checked. */
static bool succeeded(harness *self, ew_op *op)
{
    const ew_run_result *run = ew_op_run(op);
    if (ew_op_code(op) != EW_OK)
        fprintf(stderr, "harness: %s\n", ew_op_message(op));
    else if (run && run->cause == EW_CAUSE_TIMED_OUT)
        fprintf(stderr, "harness: the command timed out\n%s", run->err->data);
    else if (run && run->status->exit_code != 0)
        fprintf(stderr, "harness: the command failed\n%s", run->err->data);
    else
        return true;
    finish(self, 1);
    return false;
}

static ew_op *run_program(harness *self, const char *const *argv)
{
    return ew_run(self->world,
                  EW_ARGS(ew_run_args, .argv = argv, .timeout_ms = 60000, .unattended = 1), NULL);
}

static void on_read(ew_op *op, void *self)
{
    if (!succeeded(self, op))
        return;
    printf("answer.txt: %s", ew_op_content(op)->data);
    finish(self, 0);
}

static void on_ran(ew_op *op, void *user)
{
    harness *self = user;
    if (succeeded(self, op))
        then(self, ew_fs_read(self->world, EW_ARGS(ew_read_args, .path = "answer.txt"), NULL),
             on_read);
}

static void on_compiled(ew_op *op, void *self)
{
    if (succeeded(self, op))
        then(self, run_program(self, (const char *[]){"./answer", NULL}), on_ran);
}

static void on_written(ew_op *op, void *self)
{
    if (succeeded(self, op))
        then(self, run_program(self, (const char *[]){"cc", "-o", "answer", "answer.c", NULL}),
             on_compiled);
}

static void on_opened(ew_op *op, void *user)
{
    harness *self = user;
    if (!succeeded(self, op))
        return;
    self->world = ew_op_take_world(op);
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = "answer.c", .text = source);
    then(self, ew_fs_write(self->world, args, NULL), on_written);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: harness DIRECTORY\nIt writes answer.c, answer and answer.txt there.\n",
              stderr);
        return 2;
    }
    uv_loop_t *loop = uv_default_loop();
    harness self = {.exit_code = 1};
    ew_code code = ew_runtime_new(EW_ARGS(ew_runtime_args, .loop = loop), &self.runtime);
    if (code != EW_OK) {
        fprintf(stderr, "harness: %s\n", ew_code_name(code));
        return 1;
    }
    then(&self, ew_local_open(self.runtime, EW_ARGS(ew_local_args, .cwd = argv[1]), NULL),
         on_opened);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
    return self.exit_code;
}
