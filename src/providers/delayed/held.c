/* Lists the ops that are held by hand, at once or when there are enough of them. */
#include "delayed.h"

typedef struct query {
    ewi_list link;
    ew_op *op;
} query;

static uint32_t point_of(const ewi_relay *relay)
{
    return relay->held & (EW_HOLD_BEFORE | EW_HOLD_AFTER);
}

static bool is_wanted(const ewi_relay *relay, const ew_held_args *args)
{
    return relay->held && (!args->point || args->point == point_of(relay)) &&
           ewi_delayed_matches(args->name, ew_op_name(relay->op));
}

static size_t count_wanted(const ewi_delayed *world, const ew_held_args *args)
{
    size_t count = 0;
    EWI_LIST_EACH (link, &world->relays)
        count += is_wanted(EWI_OWNER(link, ewi_relay, in_world), args);
    return count;
}

static void list_wanted(const ewi_delayed *world, ew_op *op, size_t count)
{
    const ew_held **list = ew_op_alloc(op, (count + 1) * sizeof *list);
    ew_held *entries = ew_op_alloc(op, (count + 1) * sizeof *entries);
    if (!list || !entries)
        return;
    ew_held_list *result = ew_op_result(op);
    result->held = list;
    result->count = count;
    EWI_LIST_EACH (link, &world->relays) {
        const ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        if (!is_wanted(relay, ew_op_args(op)))
            continue;
        *entries = (ew_held){sizeof *entries, point_of(relay), relay->id, ew_op_name(relay->op)};
        *list++ = entries++;
    }
    *list = NULL;
}

void ewi_delayed_answer_queries(ewi_delayed *world)
{
    EWI_LIST_EACH (link, &world->queries) {
        ew_op *op = EWI_OWNER(link, query, link)->op;
        const ew_held_args *args = ew_op_args(op);
        size_t count = count_wanted(world, args);
        if (count < args->at_least)
            continue;
        ewi_list_remove(link);
        list_wanted(world, op, count);
        ew_op_settle(op);
    }
}

static void on_stop(ew_op *op, void *user)
{
    ewi_list_remove(&((query *)user)->link);
    ew_op_check_stop(op);
    ew_op_settle(op);
}

static void ask(void *self, ew_op *op)
{
    ewi_delayed *world = ew_world_self(self, &ewi_delayed_provider);
    if (!world) {
        ew_op_fail(op, EW_INVALID, 0, "%s: the world is not a delayed one", ew_op_name(op));
        return;
    }
    query *asked = ew_op_alloc(op, sizeof *asked);
    if (!asked) {
        ew_op_settle(op);
        return;
    }
    asked->op = op;
    ewi_list_append(&world->queries, &asked->link);
    ew_op_on_stop(op, on_stop, asked);
    ewi_delayed_answer_queries(world);
}

#define POINT(owner)                                                                               \
    EW_FIELD(owner, point, .kind = EW_FIELD_ENUM, .names = EW_NAMES("either", "before", "after"))

static const ew_type args_type = EW_TYPE(ew_held_args, POINT(ew_held_args),
                                         EW_FIELD(ew_held_args, name, .kind = EW_FIELD_STRING),
                                         EW_FIELD(ew_held_args, at_least, .kind = EW_FIELD_U64));

static const ew_type held_type =
    EW_TYPE(ew_held, POINT(ew_held), EW_FIELD(ew_held, id, .kind = EW_FIELD_U64),
            EW_FIELD(ew_held, name, .kind = EW_FIELD_STRING));

static const ew_type list_type = EW_TYPE(
    ew_held_list, EW_FIELD(ew_held_list, held, .kind = EW_FIELD_STRUCTS, .type = &held_type),
    EW_FIELD(ew_held_list, count, .kind = EW_FIELD_COUNT));

ew_op *ew_delayed_held(ew_world *world, const ew_held_args *args, ew_cancel *cancel)
{
    static const ew_op_type type = EW_OP_TYPE("delayed.held", &args_type, &list_type);
    return ew_world_call(world, &type, ask, args, cancel);
}

const ew_held_list *ew_op_held(const ew_op *op)
{
    return ew_op_result_as(op, &list_type);
}
