/* Tests of the core run on a toy provider, so that each step of an op is in the test's hands. */
#ifndef CORE_SUPPORT_H
#define CORE_SUPPORT_H

#include <execworld/execworld.h>
#include <execworld/provider.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <uv.h>

#include <cmocka.h>

/* A world whose reads and stream reads stay pending until they are stopped. */
typedef struct toy {
    size_t calls;
    size_t handles_closed;
    size_t shutdowns;
    size_t closes;
    ew_code shutdown_code;
    char last_path[64];
} toy;

extern const ew_provider toy_provider;

typedef struct rig {
    uv_loop_t loop;
    bool attached;
    ew_runtime *runtime;
    ew_world *world;
    toy toy;
    size_t callbacks;
    size_t warnings;
} rig;

int rig_threaded(void **state);
int rig_attached(void **state);
int rig_end(void **state);

// clang-format off
#define ON_THREADED(test) {#test " (threaded)", test, rig_threaded, rig_end, NULL}
#define ON_ATTACHED(test) {#test " (attached)", test, rig_attached, rig_end, NULL}
// clang-format on
#define ON_BOTH(test) ON_THREADED(test), ON_ATTACHED(test)

ew_op *rig_open(rig *r, const ew_provider *provider, toy *self);

/* Waits on either kind of runtime. The second also releases the op. */
ew_code rig_wait(rig *r, ew_op *op);
ew_code rig_finish(rig *r, ew_op *op);

/* A callback that counts in the rig, and a wait for that count. */
void rig_count(ew_op *op, void *user);
void rig_await_callbacks(rig *r, size_t count);

ew_op *rig_quick(rig *r, ew_cancel *cancel);
ew_op *rig_pending(rig *r, ew_cancel *cancel);
ew_stream *rig_stream(rig *r);

/* An op that runs `method` with `self`. */
ew_op *rig_call(rig *r, ew_method method, void *self, ew_cancel *cancel);

#endif
