/* A provider from outside the library: it wraps any world and logs each op as it settles. Its main
 * runs the conformance suite on it, with the log going to the file that OP_LOG names.
 *
 *     cc logging_provider.c $(pkg-config --cflags --libs execworld-conformance)
 *     OP_LOG=/dev/stderr ./a.out attached files
 */
#include <execworld/conformance.h>
#include <execworld/provider.h>

#include <stdio.h>
#include <stdlib.h>

/* The `self` of the world, and of each of its handles. */
typedef struct logged {
    FILE *log;
    ew_world *world;
    ew_handle *handle;
} logged;

/* One op on its way. */
typedef struct passage {
    FILE *log;
    ew_op *op;
} passage;

static const ew_handle_vtable handle_vtable;

static void publish_handles(const passage *way, ew_op *inner)
{
    for (ew_slot slot = EW_SLOT_STDIN; slot < EW_SLOT_LIMIT; slot++) {
        ew_handle *handle = ew_op_take(inner, slot);
        if (!handle)
            continue;
        logged *self = malloc(sizeof *self);
        if (!self) {
            ew_handle_close(handle);
            ew_op_set_error(way->op, EW_NO_MEMORY, 0, "out of memory");
            return;
        }
        *self = (logged){.log = way->log, .handle = handle};
        ew_op_publish(way->op, slot, &handle_vtable, self);
    }
}

static void on_inner_settled(ew_op *inner, void *user)
{
    const passage *way = user;
    fprintf(way->log, "%s: %s\n", ew_op_name(way->op), ew_code_name(ew_op_code(inner)));
    ew_op_set_outcome(way->op, inner);
    publish_handles(way, inner);
    ew_op_settle(way->op);
}

/* The op is not settled here: only the inner world knows whether the work was done. */
static void on_stop(ew_op *op, void *inner)
{
    ew_op_stop(inner, ew_op_stop_reason(op));
}

static void follow(const logged *self, ew_op *op, ew_op *inner, passage *way)
{
    *way = (passage){self->log, op};
    if (ew_op_continue(inner, on_inner_settled, way) == EW_OK)
        ew_op_on_stop(op, on_stop, inner);
    else
        on_inner_settled(NULL, way);
}

/* Every method has the same shape, so one function serves them all. */
static void forward(void *user, ew_op *op)
{
    const logged *self = user;
    passage *way = ew_op_alloc(op, sizeof *way);
    if (!way)
        ew_op_settle(op);
    else if (self->handle)
        follow(self, op, ew_handle_forward(self->handle, op), way);
    else
        follow(self, op, ew_world_forward(self->world, op), way);
}

static void shut_down(void *user, ew_op *op)
{
    const logged *self = user;
    passage *way = ew_op_alloc(op, sizeof *way);
    if (way)
        follow(self, op, ew_world_shutdown(self->world, NULL), way);
    else
        ew_op_settle(op);
}

static void close_logged(void *user)
{
    logged *self = user;
    ew_handle_close(self->handle);
    ew_world_close(self->world);
    free(self);
}

static int has(void *user, const char *method)
{
    const logged *self = user;
    return ew_world_has(self->world, method);
}

/* Naming no method, it passes on all of them, those of later releases too. */
static const ew_handle_vtable handle_vtable = {
    .size = sizeof handle_vtable, .close = close_logged, .pass_on = forward};

static const ew_provider provider = {.size = sizeof provider,
                                     .api_level = EW_API_LEVEL,
                                     .shutdown = shut_down,
                                     .close = close_logged,
                                     .pass_on = forward,
                                     .has = has};

static void open_logged(void *user, ew_op *op)
{
    logged *wanted = user;
    logged *self = malloc(sizeof *self);
    if (!self) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "out of memory");
        return;
    }
    *self = *wanted;
    wanted->world = NULL;
    if (ew_op_publish_world(op, &provider, self, ew_world_info(self->world)) != EW_OK)
        close_logged(self);
    ew_op_settle(op);
}

/* Opens a world around `inner`, and owns that from here on. */
static ew_op *logging_open(ew_world *inner, FILE *log, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("logging.open", NULL, NULL);
    logged wanted = {.log = log, .world = inner};
    ew_op *op = ew_runtime_call(ew_world_runtime(inner), &type, open_logged, &wanted, NULL, cancel);
    ew_world_close(wanted.world); /* if the method did not get as far as taking it */
    return op;
}

static ew_op *factory(ew_runtime *runtime, const ew_local_args *settings, void *log)
{
    ew_op *local = ew_local_open(runtime, settings, NULL);
    if (ew_conformance_wait(local) != EW_OK)
        return local;
    ew_world *inner = ew_op_take_world(local);
    ew_op_release(local);
    return logging_open(inner, log, NULL);
}

int main(int argc, char **argv)
{
    const char *path = getenv("OP_LOG");
    FILE *log = fopen(path ? path : "/dev/null", "ae");
    if (!log) {
        perror(path);
        return 2;
    }
    int status = ew_conformance_main(argc, argv, factory, log);
    fclose(log);
    return status;
}
