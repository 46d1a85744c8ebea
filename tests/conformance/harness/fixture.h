/* What the harness's own files share. */
#ifndef EWT_FIXTURE_H
#define EWT_FIXTURE_H

#include "harness.h"

#include <uv.h>

enum {
    EWT_WATCHDOG_MS = 60000
};

typedef struct ewt_owned {
    struct ewt_owned *next;
    void *thing;
    void (*dispose)(void *thing);
} ewt_owned;

typedef struct ewt_fixture {
    ewt shown; /* first, so that a test's pointer is the fixture's too */
    ew_world *first_world;
    const char *root; /* holds the scratch directory and the programs */
    ewt_owned *owned; /* the newest first */
    size_t descriptors;
    uv_loop_t loop;
    uv_prepare_t before_poll;
    uv_timer_t deadline;
    bool (*done)(void *user);
    void *done_user;
} ewt_fixture;

/* cmocka gives a setup function no argument of the run's, so the runner leaves them here. */
typedef struct ewt_plan {
    ew_world_factory factory;
    void *user;
    bool threaded;
    ewt *current;
} ewt_plan;

extern ewt_plan ewt_the_plan;

static inline ewt_fixture *ewt_fixture_of(ewt *t)
{
    return (ewt_fixture *)t;
}

_Noreturn void ewt_fail_at(const char *file, int line, const char *format, ...) EWT_PRINTF(3);
char *ewt_vformat(ewt *t, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

bool ewt_has(ewt *t, const void *thing);

/* The steps of the teardown. Memory goes last, because callbacks may still use it. */
void ewt_end_all_but_first_world(ewt *t);
void ewt_end_world(ewt *t, ew_world *world);
void ewt_dispose_all(ewt *t);

void ewt_show_descriptors(void);

void ewt_loop_open(ewt *t);
void ewt_loop_close(ewt *t);

/* Runs callbacks until `done` is true, for at most `timeout_ms`, and returns whether it is. */
bool ewt_drive(ewt *t, bool (*done)(void *user), void *user, uint64_t timeout_ms);

#endif
