/* What a test has asked for: holds, faults, and lists of the ops that are held. */
#include "delayed.h"

#include <stdlib.h>
#include <string.h>

/* ---- Holds and faults ---- */

/* A hold, or a fault. */
typedef struct rule {
    ewi_list link;
    uint32_t points;
    ew_code code;
    uint64_t countdown;
    char name[];
} rule;

static bool matches(const char *pattern, const char *name)
{
    if (!pattern)
        return true;
    size_t length = strlen(pattern);
    if (length && pattern[length - 1] == '*')
        return strncmp(pattern, name, length - 1) == 0;
    return strcmp(pattern, name) == 0;
}

static void drop_rule(rule *dropped)
{
    ewi_list_remove(&dropped->link);
    free(dropped);
}

void ewi_delayed_free_rules(ewi_delayed *world)
{
    for (ewi_list *link; (link = ewi_list_shift(&world->rules));)
        free(EWI_OWNER(link, rule, link));
    for (ewi_list *link; (link = ewi_list_shift(&world->faults));)
        free(EWI_OWNER(link, rule, link));
}

uint32_t ewi_delayed_holds(const ewi_delayed *world, const char *name)
{
    for (ewi_list *link = world->rules.prev; link != &world->rules; link = link->prev) {
        const rule *hold = EWI_OWNER(link, rule, link);
        if (matches(hold->name, name))
            return hold->points;
    }
    return 0;
}

void ewi_delayed_assign_fault(ewi_relay *relay)
{
    EWI_LIST_EACH (link, &relay->world->faults) {
        rule *fault = EWI_OWNER(link, rule, link);
        if (!matches(fault->name, ew_op_name(relay->op)) || --fault->countdown)
            continue;
        relay->fault = fault->code;
        relay->fault_point = fault->points;
        drop_rule(fault);
    }
}

static rule *new_rule(const ewi_delayed_command *asked)
{
    const char *name = asked->name ? asked->name : "*";
    size_t size = strlen(name) + 1;
    rule *made = malloc(sizeof *made + size);
    if (!made)
        return NULL;
    *made = (rule){.points = asked->points, .code = (ew_code)asked->code, .countdown = asked->nth};
    memcpy(made->name, name, size);
    return made;
}

ew_code ewi_delayed_add_hold(ewi_delayed *world, const ewi_delayed_command *asked)
{
    rule *hold = new_rule(asked);
    if (!hold)
        return EW_NO_MEMORY;
    EWI_LIST_EACH (link, &world->rules) {
        rule *earlier = EWI_OWNER(link, rule, link);
        if (strcmp(earlier->name, hold->name) == 0)
            drop_rule(earlier);
    }
    ewi_list_append(&world->rules, &hold->link);
    return EW_OK;
}

ew_code ewi_delayed_add_fault(ewi_delayed *world, const ewi_delayed_command *asked)
{
    rule *fault = new_rule(asked);
    if (!fault)
        return EW_NO_MEMORY;
    ewi_list_append(&world->faults, &fault->link);
    return EW_OK;
}

/* ---- Queries, which are answered once enough ops are held ---- */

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
           matches(args->name, ew_op_name(relay->op));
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

void ewi_delayed_add_query(ewi_delayed *world, ew_op *op)
{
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
