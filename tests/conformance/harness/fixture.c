/* Sets up and tears down a runtime, a world and a scratch directory in it. */
#include "fixture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>

static ew_world *open_from_factory(ewt *t, const ew_local_args *settings)
{
    ew_op *op = ewt_keep(t, ewt_the_plan.factory(t->runtime, settings, ewt_the_plan.user));
    if (ewt_wait(t, op) == EW_UNSUPPORTED) {
        print_message("the factory cannot open such a world: %s\n", ew_op_message(op));
        skip();
    }
    return ew_op_take_world(ewt_ok(t, op));
}

ew_world *ewt_open(ewt *t, const ew_local_args *settings)
{
    ew_local_args placed = settings ? *settings : (ew_local_args){.size = sizeof placed};
    if (!placed.cwd && !(placed.policy && placed.policy->workspace))
        placed.cwd = t->dir;
    return ewt_own_world(t, open_from_factory(t, &placed));
}

ew_world *ewt_wrap(ewt *t, ew_world *inner, const ew_delayed_args *args)
{
    ew_op *op = ewt_ok(t, ew_delayed_open(ewt_disown(t, inner), args, NULL));
    return ewt_own_world(t, ew_op_take_world(op));
}

ew_world *ewt_open_delayed(ewt *t, const ew_delayed_args *args)
{
    return ewt_wrap(t, ewt_open(t, NULL), args);
}

uint64_t ewt_held(ewt *t, ew_world *delayed, const char *name, ew_hold point)
{
    const ew_held_args *args = EW_ARGS(ew_held_args, .name = name, .point = point, .at_least = 1);
    return ew_op_held(ewt_ok(t, ew_delayed_held(delayed, args, NULL)))->held[0]->id;
}

void ewt_need(ewt *t, const char *capability)
{
    if (ew_world_can(t->world, capability))
        return;
    print_message("the world lacks the \"%s\" capability\n", capability);
    skip();
}

static void open_first_world(ewt *t)
{
    t->world = ewt_own_world(t, open_from_factory(t, EW_ARGS(ew_local_args, .cwd = NULL)));
    ewt_fixture_of(t)->first_world = t->world;
}

static void make_scratch(ewt *t)
{
    uint64_t random = 0;
    assert_int_equal(getrandom(&random, sizeof random, 0), sizeof random);
    const char *root = ewt_format(t, "%s/ewt-%016" PRIx64, ew_world_info(t->world)->temp, random);
    ewt_ok(t, ew_fs_mkdir(t->world, EW_ARGS(ew_mkdir_args, .path = root, .if_absent = 1), NULL));
    ew_op *resolved = ewt_ok(t, ew_fs_resolve(t->world, EW_ARGS(ew_path_args, .path = root), NULL));
    ewt_fixture_of(t)->root = ewt_format(t, "%s", ew_op_path(resolved)->path);
    t->dir = ewt_mkdir(t, ewt_format(t, "%s/scratch", ewt_fixture_of(t)->root));
}

int ewt_setup(void **state)
{
    ewt_fixture *fixture = calloc(1, sizeof *fixture);
    if (!fixture)
        return -1;
    ewt *t = &fixture->shown;
    *state = ewt_the_plan.current = t;
    fixture->descriptors = ewt_descriptors();
    if (!ewt_the_plan.threaded)
        ewt_loop_open(t);
    assert_int_equal(ew_runtime_new(EW_ARGS(ew_runtime_args, .loop = t->loop), &t->runtime), EW_OK);
    open_first_world(t);
    make_scratch(t);
    return 0;
}

static ew_op *remove_root(ewt *t)
{
    const char *root = ewt_fixture_of(t)->root;
    return ew_fs_remove(t->world, EW_ARGS(ew_remove_args, .path = root, .recursive = 1), NULL);
}

/* A world may cost a login, so a second one is opened only if the first cannot do the job: the test
 * ended it, left a process writing, or took permissions away. */
static void remove_scratch(ewt *t)
{
    ewt_fixture *fixture = ewt_fixture_of(t);
    t->world = fixture->first_world;
    if (t->world) {
        ew_code code = ewt_wait(t, ewt_keep(t, remove_root(t)));
        ewt_end_world(t, t->world);
        if (code == EW_OK)
            return;
    }
    open_first_world(t);
    const char *const *argv = EWT_LIST("chmod", "-R", "u+rwx", fixture->root);
    ewt_finish(t, ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv, .cwd = "/"), NULL));
    ewt_ok(t, remove_root(t));
    ewt_end_world(t, t->world);
}

int ewt_teardown(void **state)
{
    ewt *t = *state;
    ewt_end_all_but_first_world(t);
    remove_scratch(t);
    ewt_end_all_but_first_world(t);
    ew_runtime_close(t->runtime);
    if (t->loop)
        ewt_loop_close(t);
    ewt_dispose_all(t);
    size_t before = ewt_fixture_of(t)->descriptors;
    ewt_the_plan.current = NULL;
    free(t);
    size_t after = ewt_descriptors();
    if (after <= before)
        return 0;
    ewt_show_descriptors();
    ewt_fail_at(EWT_HERE, "%zu descriptors were left open in the host", after - before);
}
