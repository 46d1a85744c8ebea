/* What a test does by hand: holds, releases, faults and the lost connection. */
#include "delayed.h"

#include <stdlib.h>
#include <string.h>

/* A hold, or a fault. */
typedef struct rule {
    ewi_list link;
    uint32_t points;
    ew_code code;
    uint64_t countdown;
    char name[];
} rule;

/* A call's parameters, on their way to the loop. */
typedef struct request {
    const char *name;
    uint64_t number;
    uint32_t points;
    ew_code code;
} request;

bool ewi_delayed_matches(const char *pattern, const char *name)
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
        if (ewi_delayed_matches(hold->name, name))
            return hold->points;
    }
    return 0;
}

void ewi_delayed_assign_fault(ewi_relay *relay)
{
    EWI_LIST_EACH (link, &relay->world->faults) {
        rule *fault = EWI_OWNER(link, rule, link);
        if (!ewi_delayed_matches(fault->name, ew_op_name(relay->op)) || --fault->countdown)
            continue;
        relay->fault = fault->code;
        relay->fault_point = fault->points;
        drop_rule(fault);
    }
}

static rule *new_rule(const request *asked)
{
    const char *name = asked->name ? asked->name : "*";
    size_t size = strlen(name) + 1;
    rule *made = malloc(sizeof *made + size);
    if (!made)
        return NULL;
    *made = (rule){.points = asked->points, .code = asked->code, .countdown = asked->number};
    memcpy(made->name, name, size);
    return made;
}

static ew_code add_hold(ewi_delayed *world, const request *asked)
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

static ew_code add_fault(ewi_delayed *world, const request *asked)
{
    rule *fault = new_rule(asked);
    if (!fault)
        return EW_NO_MEMORY;
    ewi_list_append(&world->faults, &fault->link);
    return EW_OK;
}

/* Letting one relay go can settle any other, so the search starts afresh each time. Only those that
 * were held at the call are marked: one that goes on to its next point stays there. */
void ewi_delayed_release_all(ewi_delayed *world)
{
    EWI_LIST_EACH (link, &world->relays) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        relay->released = relay->held != 0;
        if (relay->released)
            ewi_relay_let_go(relay);
    }
    for (ewi_list *link = world->relays.next; link != &world->relays;) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        link = link->next;
        if (!relay->released)
            continue;
        relay->released = false;
        ewi_relay_proceed(relay);
        link = world->relays.next;
    }
}

static ew_code release(ewi_delayed *world, const request *asked)
{
    if (asked->number == 0 && asked->code == EW_OK) {
        ewi_delayed_release_all(world);
        return EW_OK;
    }
    EWI_LIST_EACH (link, &world->relays) {
        ewi_relay *relay = EWI_OWNER(link, ewi_relay, in_world);
        if (relay->id != asked->number || !relay->held)
            continue;
        if (asked->code != EW_OK) {
            relay->fault = asked->code;
            relay->fault_point = relay->held & (EW_HOLD_BEFORE | EW_HOLD_AFTER);
        }
        ewi_relay_let_go(relay);
        ewi_relay_proceed(relay);
        return EW_OK;
    }
    return EW_NOT_FOUND;
}

static ew_code disconnect(ewi_delayed *world, const request *asked)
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

static ew_code on_loop(ew_world *world, ew_code (*act)(ewi_delayed *, const request *),
                       request asked)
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
    return code > EW_OK && code <= EW_IO;
}

ew_code ew_delayed_hold(ew_world *world, const char *name, uint32_t points)
{
    if (points & ~(uint32_t)(EW_HOLD_BEFORE | EW_HOLD_AFTER | EW_HOLD_PAST_CANCEL))
        return EW_UNSUPPORTED;
    return on_loop(world, add_hold, (request){.name = name, .points = points});
}

ew_code ew_delayed_release(ew_world *world, uint64_t id)
{
    return on_loop(world, release, (request){.number = id});
}

ew_code ew_delayed_fail(ew_world *world, uint64_t id, ew_code code)
{
    if (!is_failure(code))
        return EW_INVALID;
    return on_loop(world, release, (request){.number = id, .code = code});
}

ew_code ew_delayed_inject(ew_world *world, const char *name, uint64_t nth, ew_hold point,
                          ew_code code)
{
    if (!nth || !is_failure(code) || (point != EW_HOLD_BEFORE && point != EW_HOLD_AFTER))
        return EW_INVALID;
    return on_loop(world, add_fault, (request){name, nth, point, code});
}

ew_code ew_delayed_disconnect(ew_world *world)
{
    return on_loop(world, disconnect, (request){0});
}
