/* Text decoding and edit, against the model. An input is a byte of options, the old text and the
 * new, each ended by a NUL, and then the file. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static ew_runtime *runtime;
static ew_world *world;
static char directory[] = "/tmp/execworld-fuzz-XXXXXX";
static char path[sizeof directory + 2];

static void close_world(void)
{
    ew_world_close(world);
    ew_runtime_close(runtime);
    unlink(path);
    rmdir(directory);
}

static void open_world(void)
{
    if (!mkdtemp(directory) || ew_runtime_new(NULL, &runtime))
        abort();
    snprintf(path, sizeof path, "%s/f", directory);
    ew_op *op = ew_local_open(runtime, NULL, NULL);
    if (ew_op_wait(op))
        abort();
    world = ew_op_take_world(op);
    ew_op_release(op);
    atexit(close_world);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const char *old_end = size > 2 && text[1] ? memchr(text + 1, 0, size - 1) : NULL;
    const char *new_end =
        old_end ? memchr(old_end + 1, 0, (size_t)(text + size - old_end - 1)) : NULL;
    if (!new_end)
        return 0;
    if (!world)
        open_world();
    size_t length = (size_t)(text + size - new_end - 1);
    model_case c = {.stored = new_end + 1,
                    .length = length,
                    .encoding = data[0] & 2 ? "ISO-8859-2" : NULL,
                    .chunk = length / 4 + 1 + (data[0] >> 2 & 7),
                    .page = length / 16 + 1 + (data[0] >> 5),
                    .old_text = text + 1,
                    .new_text = old_end + 1,
                    .all = data[0] & 1};
    size_t edited = 0;
    const char *fault = model_check(world, path, &c, &edited);
    if (fault) {
        fprintf(stderr, "%s\n", fault);
        abort();
    }
    return 0;
}
