/* The worlds that this library's own test programs can be asked for by name. */
#include "harness.h"
#include "remote.h"

#include <string.h>

static ew_op *open_local(ew_runtime *runtime, const ew_local_args *settings, void *user)
{
    (void)user;
    return ew_local_open(runtime, settings, NULL);
}

ew_op *ewt_delay(ew_op *opening, const ew_delayed_args *args)
{
    if (ew_conformance_wait(opening) != EW_OK)
        return opening;
    ew_world *inner = ew_op_take_world(opening);
    ew_op_release(opening);
    return ew_delayed_open(inner, args, NULL);
}

/* Waits of 0 or 1 ms reorder all that may be reordered, and keep the suite quick. */
static const ew_delayed_args jittery = {.size = sizeof jittery, .jitter_ms = 1, .seed = 1};

static ew_op *open_delayed(ew_runtime *runtime, const ew_local_args *settings, void *user)
{
    return ewt_delay(open_local(runtime, settings, user), &jittery);
}

static ew_op *open_delayed_remote(ew_runtime *runtime, const ew_local_args *settings, void *user)
{
    return ewt_delay(ewt_open_remote(runtime, settings, user), &jittery);
}

static ew_op *open_delayed_twice(ew_runtime *runtime, const ew_local_args *settings, void *user)
{
    return ewt_delay(open_delayed(runtime, settings, user),
                     EW_ARGS(ew_delayed_args, .max_read = 30011, .max_write = 20011));
}

int ewt_main(int argc, char **argv, const ewt_group *const *groups)
{
    static const struct {
        const char *name;
        ew_world_factory factory;
    } worlds[] = {{"local", open_local},
                  {"delayed", open_delayed},
                  {"delayed-twice", open_delayed_twice},
                  {"remote", ewt_open_remote},
                  {"delayed-remote", open_delayed_remote}};
    for (size_t i = 0; argc > 1 && i < sizeof worlds / sizeof worlds[0]; i++)
        if (strcmp(argv[1], worlds[i].name) == 0)
            return ewt_run(argc - 1, argv + 1, groups, worlds[i].factory, NULL);
    return ewt_run(argc, argv, groups, open_local, NULL);
}
