/* The things that a fixture holds until its test ends. */
#include "fixture.h"

#include <execworld/provider.h>

#include <stdio.h>
#include <stdlib.h>

static void release_op(void *op)
{
    ew_op_release(op);
}

static void release_token(void *token)
{
    ew_cancel_release(token);
}

static void close_handle(void *handle)
{
    ew_handle_close(handle);
}

static void close_world(void *world)
{
    ew_world_close(world);
}

static ewt_owned **find(ewt *t, const void *thing)
{
    ewt_owned **at = &ewt_fixture_of(t)->owned;
    while (*at && (*at)->thing != thing)
        at = &(*at)->next;
    return at;
}

static void dispose_at(ewt_owned **at)
{
    ewt_owned *owned = *at;
    *at = owned->next;
    owned->dispose(owned->thing);
    free(owned);
}

void *ewt_defer(ewt *t, void *thing, void (*dispose)(void *thing))
{
    if (!thing)
        ewt_fail_at(EWT_HERE, "the fixture was given NULL to hold");
    ewt_owned *owned = malloc(sizeof *owned);
    if (!owned)
        ewt_fail_at(EWT_HERE, "out of memory");
    *owned = (ewt_owned){ewt_fixture_of(t)->owned, thing, dispose};
    ewt_fixture_of(t)->owned = owned;
    return thing;
}

bool ewt_has(ewt *t, const void *thing)
{
    return *find(t, thing) != NULL;
}

static ewt_owned **find_held(ewt *t, const void *thing)
{
    ewt_owned **at = find(t, thing);
    if (!*at)
        ewt_fail_at(EWT_HERE, "the fixture does not hold what it is to give up");
    if (thing == ewt_fixture_of(t)->first_world)
        ewt_fixture_of(t)->first_world = NULL;
    return at;
}

void ewt_drop(ewt *t, const void *thing)
{
    dispose_at(find_held(t, thing));
}

void *ewt_disown(ewt *t, void *thing)
{
    ewt_owned **at = find_held(t, thing);
    ewt_owned *owned = *at;
    *at = owned->next;
    free(owned);
    return thing;
}

ew_op *ewt_keep(ewt *t, ew_op *op)
{
    return ewt_defer(t, op, release_op);
}

void *ewt_own(ewt *t, void *handle)
{
    return ewt_defer(t, handle, close_handle);
}

ew_world *ewt_own_world(ewt *t, ew_world *world)
{
    return ewt_defer(t, world, close_world);
}

ew_cancel *ewt_token(ewt *t, uint64_t timeout_ms)
{
    return ewt_defer(t, ew_cancel_new(NULL, timeout_ms), release_token);
}

void *ewt_alloc(ewt *t, size_t size)
{
    return ewt_defer(t, calloc(size ? size : 1, 1), free);
}

char *ewt_vformat(ewt *t, const char *format, va_list arguments)
{
    char *text = NULL;
    return ewt_defer(t, vasprintf(&text, format, arguments) < 0 ? NULL : text, free);
}

char *ewt_format(ewt *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = ewt_vformat(t, format, arguments);
    va_end(arguments);
    return text;
}

/* The outcome is not checked: a test may have cut the world's link or killed its keeper. */
void ewt_end_world(ewt *t, ew_world *world)
{
    ew_op *shutdown = ew_world_shutdown(world, NULL);
    ewt_wait(t, shutdown);
    ew_op_release(shutdown);
    ewt_drop(t, world);
}

void ewt_end_all_but_first_world(ewt *t)
{
    ewt_fixture *fixture = ewt_fixture_of(t);
    ewt_owned **at = &fixture->owned;
    while (*at) {
        if ((*at)->dispose == free || (*at)->thing == fixture->first_world)
            at = &(*at)->next;
        else if ((*at)->dispose == close_world)
            ewt_end_world(t, (*at)->thing);
        else
            dispose_at(at);
    }
}

void ewt_dispose_all(ewt *t)
{
    while (ewt_fixture_of(t)->owned)
        dispose_at(&ewt_fixture_of(t)->owned);
}
