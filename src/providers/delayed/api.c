/* The calls of delayed.h, by which a test steers a world, and their descriptors. */
#include "delayed.h"
#include "providers/methods.h"

static ew_code release(ewi_delayed *world, const ewi_delayed_command *asked)
{
    if (asked->id == 0 && asked->code == EW_OK) {
        ewi_delayed_release_all(world);
        return EW_OK;
    }
    EWI_LIST_EACH (link, &world->relays) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        if (relay->id != asked->id || !relay->held)
            continue;
        if (asked->code != EW_OK) {
            relay->fault = (ew_code)asked->code;
            relay->fault_point = relay->held & (EW_HOLD_BEFORE | EW_HOLD_AFTER);
        }
        ewi_relay_let_go(relay);
        ewi_relay_proceed(relay);
        return EW_OK;
    }
    return EW_NOT_FOUND;
}

static ew_code disconnect(ewi_delayed *world, const ewi_delayed_command *asked)
{
    (void)asked;
    world->disconnected = true;
    EWI_LIST_EACH (link, &world->relays)
        ewi_relay_lose(EWI_OWNER(link, ewi_relay, in_world));
    ew_op *shutdown = ew_world_shutdown(world->inner, NULL);
    ew_code code = shutdown ? EW_OK : EW_NO_MEMORY;
    ew_op_release(shutdown);
    return code;
}

static ew_code on_loop(ew_world *world, ew_code (*act)(ewi_delayed *, const ewi_delayed_command *),
                       ewi_delayed_command asked)
{
    if (!world)
        return EW_INVALID;
    ew_runtime *runtime = ew_world_runtime(world);
    ew_runtime_lock(runtime);
    ewi_delayed *self = ew_world_self(world, &ewi_delayed_provider);
    ew_code code = self ? act(self, &asked) : EW_INVALID;
    ew_runtime_unlock(runtime);
    return code;
}

static bool is_failure(uint32_t code)
{
    return code > EW_OK && code <= EW_REFUSED;
}

ew_code ew_delayed_hold(ew_world *world, const char *name, uint32_t points)
{
    if (points & ~(uint32_t)(EW_HOLD_BEFORE | EW_HOLD_AFTER | EW_HOLD_PAST_CANCEL))
        return EW_UNSUPPORTED;
    return on_loop(world, ewi_delayed_add_hold,
                   (ewi_delayed_command){.name = name, .points = points});
}

ew_code ew_delayed_release(ew_world *world, uint64_t id)
{
    return on_loop(world, release, (ewi_delayed_command){.id = id});
}

ew_code ew_delayed_fail(ew_world *world, uint64_t id, ew_code code)
{
    if (!is_failure(code))
        return EW_INVALID;
    return on_loop(world, release, (ewi_delayed_command){.id = id, .code = code});
}

ew_code ew_delayed_inject(ew_world *world, const char *name, uint64_t nth, ew_hold point,
                          ew_code code)
{
    if (!nth || !is_failure(code) || (point != EW_HOLD_BEFORE && point != EW_HOLD_AFTER))
        return EW_INVALID;
    return on_loop(world, ewi_delayed_add_fault,
                   (ewi_delayed_command){.name = name, .nth = nth, .points = point, .code = code});
}

ew_code ew_delayed_disconnect(ew_world *world)
{
    return on_loop(world, disconnect, (ewi_delayed_command){0});
}

static void ask_held(void *self, ew_op *op)
{
    ewi_delayed *world = ew_world_self(self, &ewi_delayed_provider);
    if (world)
        ewi_delayed_add_query(world, op);
    else
        ew_op_fail(op, EW_INVALID, 0, "%s: the world is not a delayed one", ew_op_name(op));
}

/* ---- By name, the calls that return a code are ops like all others ---- */

static void conclude(ew_op *op, ew_code code)
{
    if (code == EW_INVALID)
        ew_op_set_error(op, code, 0,
                        "%s: it takes a delayed world, and a fault needs a code other than ok, one "
                        "point and a count from 1",
                        ew_op_name(op));
    else if (code != EW_OK)
        ew_op_set_error(op, code, 0, "%s: %s", ew_op_name(op),
                        code == EW_NOT_FOUND ? "no op with that id is held" : "out of memory");
    ew_op_settle(op);
}

static void hold_by_name(void *world, ew_op *op)
{
    const ewi_delayed_command *args = ew_op_args(op);
    conclude(op, ew_delayed_hold(world, args->name,
                                 args->points | (args->past_cancel ? EW_HOLD_PAST_CANCEL : 0)));
}

static void release_by_name(void *world, ew_op *op)
{
    conclude(op, ew_delayed_release(world, ((const ewi_delayed_command *)ew_op_args(op))->id));
}

static void fail_by_name(void *world, ew_op *op)
{
    const ewi_delayed_command *args = ew_op_args(op);
    conclude(op, ew_delayed_fail(world, args->id, (ew_code)args->code));
}

static void inject_by_name(void *world, ew_op *op)
{
    const ewi_delayed_command *args = ew_op_args(op);
    conclude(op, ew_delayed_inject(world, args->name, args->nth ? args->nth : 1,
                                   (ew_hold)args->points, (ew_code)args->code));
}

static void disconnect_by_name(void *world, ew_op *op)
{
    conclude(op, ew_delayed_disconnect(world));
}

static ew_op *open_by_name(void *inner, const void *args, ew_cancel *cancel)
{
    return ew_delayed_open(inner, args, cancel);
}

/* ---- Descriptors ---- */

#define NAME(owner) EWI_STRING(owner, name, "A method, or a prefix such as fs.*. By default all.")
#define POINT(owner, sentence)                                                                     \
    EWI_ENUM(owner, point, EW_NAMES("either", "before", "after"), sentence)
#define POINTS(sentence)                                                                           \
    EWI_ENUM(ewi_delayed_command, points, EW_NAMES("none", "before", "after", "both"), sentence)
#define CODE EWI_ENUM(ewi_delayed_command, code, ewi_code_names, "The failure to report.")

static const ew_type open_args = EW_TYPE(
    ew_delayed_args, EWI_NUMBER(ew_delayed_args, before_ms, "The wait before each effect."),
    EWI_NUMBER(ew_delayed_args, after_ms, "The wait before each result."),
    EWI_NUMBER(ew_delayed_args, jitter_ms, "Each wait is longer by a random time, up to this."),
    EWI_NUMBER(ew_delayed_args, seed, "The same seed gives the nth op the same waits.",
               .format = EW_FORMAT_WIDE),
    EWI_NUMBER(ew_delayed_args, max_read, "A stream read gives at most this many bytes."),
    EWI_NUMBER(ew_delayed_args, max_write, "Writes go in as pieces of this size."));

static const ew_type held_args =
    EW_TYPE(ew_held_args, POINT(ew_held_args, "Only those held at this point."), NAME(ew_held_args),
            EWI_NUMBER(ew_held_args, at_least, "Wait until so many match."));

static const ew_type held_type = EW_TYPE(ew_held, POINT(ew_held, "Where it is held."),
                                         EWI_NUMBER(ew_held, id, "The op's number on this world."),
                                         EWI_STRING(ew_held, name, "Its method.", .present = 1));

static const ew_type list_type = EW_TYPE(
    ew_held_list,
    EWI_STRUCTS(ew_held_list, held, &held_type, "The ops, in the order issued.", .present = 1),
    EWI_COUNT(ew_held_list, count));

static const ew_type hold_args = EW_TYPE(
    ewi_delayed_command,
    POINTS("Hold them before their effect, after it, at both points, or no more."),
    NAME(ewi_delayed_command),
    EWI_FLAG(ewi_delayed_command, past_cancel, "A cancel does not end a hold after the effect."));

static const ew_type release_args = EW_TYPE(
    ewi_delayed_command, EWI_NUMBER(ewi_delayed_command, id, "The held op. By default all."));

static const ew_type fail_args = EW_TYPE(
    ewi_delayed_command, CODE, EWI_NUMBER(ewi_delayed_command, id, "The held op.", .required = 1));

static const ew_type inject_args =
    EW_TYPE(ewi_delayed_command, POINTS("Fail it either before or after its effect."),
            NAME(ewi_delayed_command), CODE,
            EWI_NUMBER(ewi_delayed_command, nth, "Which of the coming ops with that name.",
                       .default_value = 1));

#define ON_WORLD(method) .on = EWI_KIND_WORLD, .function = (method)

static const ewi_method open_method = {
    EWI_METHOD("delayed.open", &open_args, NULL,
               "Takes over a world, and makes it slow, steppable or faulty for tests."),
    .on = EWI_KIND_WORLD, .publishes = EWI_KIND_WORLD, .consumes = true, .start = open_by_name};
static const ewi_method held_method = {
    EWI_METHOD("delayed.held", &held_args, &list_type, "Lists the ops that a delayed world holds."),
    ON_WORLD(ask_held)};
static const ewi_method hold_method = {
    EWI_METHOD("delayed.hold", &hold_args, NULL,
               "Holds the coming ops of that name until they are released."),
    ON_WORLD(hold_by_name)};
static const ewi_method release_method = {
    EWI_METHOD("delayed.release", &release_args, NULL, "Lets a held op go on."),
    ON_WORLD(release_by_name)};
static const ewi_method fail_method = {
    EWI_METHOD("delayed.fail", &fail_args, NULL, "Fails a held op."), ON_WORLD(fail_by_name)};
static const ewi_method inject_method = {
    EWI_METHOD("delayed.inject", &inject_args, NULL, "Has a coming op fail."),
    ON_WORLD(inject_by_name)};
static const ewi_method disconnect_method = {
    EWI_METHOD("delayed.disconnect", NULL, NULL, "Loses the connection, for good."),
    ON_WORLD(disconnect_by_name)};

const ewi_method *const ewi_delayed_methods[] = {&open_method,       &held_method, &hold_method,
                                                 &release_method,    &fail_method, &inject_method,
                                                 &disconnect_method, NULL};

ew_op *ew_delayed_open(ew_world *inner, const ew_delayed_args *args, ew_cancel *cancel)
{
    ew_op *op = ew_runtime_call(ew_world_runtime(inner), &open_method.type, ewi_delayed_open,
                                &inner, args, cancel);
    ew_world_close(inner);
    return op;
}

ew_op *ew_delayed_held(ew_world *world, const ew_held_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &held_method, args, cancel);
}

const ew_held_list *ew_op_held(const ew_op *op)
{
    return ew_op_result_as(op, &list_type);
}
