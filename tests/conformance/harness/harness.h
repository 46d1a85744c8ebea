/* A cmocka fixture around a world, and helpers that reach it only through its own operations.
 *
 *     static void a_write_can_be_read_back(void **state)
 *     {
 *         ewt *t = *state;
 *         ewt_put(t, "a.txt", "hello");
 *         ew_op *read = ewt_ok(t, ew_fs_read(t->world,
 *                                            EW_ARGS(ew_read_args, .path = ewt_path(t, "a.txt")),
 * NULL)); assert_string_equal(ew_op_content(read)->data, "hello");
 *     }
 *     EWT_GROUP(files_reading, EWT_TEST(a_write_can_be_read_back));
 *
 * Whatever a helper returns belongs to the fixture and lasts until the test ends. Helpers fail the
 * test, so they are for its own thread only, and not for callbacks. A `name` is a path that starts
 * from the scratch directory unless it is absolute.
 */
#ifndef EWT_HARNESS_H
#define EWT_HARNESS_H

#include <execworld/conformance.h>
#include <execworld/execworld.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define EWT_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define EWT_HERE __FILE__, __LINE__

/* A list that ends in NULL, for argv and env. */
#define EWT_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* ---- The fixture ---- */

typedef struct ewt {
    ew_runtime *runtime;
    struct uv_loop_s *loop; /* NULL on a threaded runtime */
    ew_world *world;        /* what the helpers use; a test may point it at a world from ewt_open */
    const char *dir;        /* empty scratch directory, canonical; NOT the first world's cwd */
} ewt;

/* The teardown shuts every world down, removes the scratch directory, closes the runtime, and fails
 * if the host is left with more descriptors than it had. */
int ewt_setup(void **state);
int ewt_teardown(void **state);
#define EWT_TEST(test) cmocka_unit_test_setup_teardown(test, ewt_setup, ewt_teardown)

typedef struct ewt_group {
    const char *name;
    const struct CMUnitTest *tests;
    size_t count;
} ewt_group;

#define EWT_GROUP(name, ...)                                                                       \
    static const struct CMUnitTest name##_tests[] = {__VA_ARGS__};                                 \
    extern const ewt_group ewt_group_##name;                                                       \
    const ewt_group ewt_group_##name = {#name, name##_tests,                                       \
                                        sizeof name##_tests / sizeof name##_tests[0]}

/* The main of a test program outside the suite. Its arguments, all optional, are
 *
 *     [local|delayed|delayed-twice|remote|delayed-remote] [attached|threaded] [GROUP [TEST]]
 *
 * and the default is a local world, on one kind of runtime and then the other. The server of a
 * remote world is the command that EWT_EXECWORLD names. */
#define EWT_MAIN(...)                                                                              \
    EWT_GROUP(main, __VA_ARGS__);                                                                  \
    int main(int argc, char **argv)                                                                \
    {                                                                                              \
        return ewt_main(argc, argv, (const ewt_group *const[]){&ewt_group_main, NULL});            \
    }
int ewt_main(int argc, char **argv, const ewt_group *const *groups);

/* The same with a factory of your own, and so without the first argument. */
int ewt_run(int argc, char **argv, const ewt_group *const *groups, ew_world_factory factory,
            void *user);

/* For a factory: waits for the op that opens a world, and goes on to wrap it in a delayed one. */
ew_op *ewt_delay(ew_op *opening, const ew_delayed_args *args);

/* A further world from the factory. `settings` may be NULL. Without a cwd or a workspace in them,
 * its cwd is the scratch directory. */
ew_world *ewt_open(ewt *t, const ew_local_args *settings);

/* A further world like that, inside a delayed one. `args` may be NULL. */
ew_world *ewt_open_delayed(ewt *t, const ew_delayed_args *args);

/* Puts a delayed world around one that the fixture holds, which stays valid for looking at. */
ew_world *ewt_wrap(ewt *t, ew_world *inner, const ew_delayed_args *args);

/* From a test without a fixture: runs `test` in one, and fails if the host's heap has grown. Growth
 * that stops is a cache, not a leak, so `test` may run several times. */
void ewt_assert_no_leak(void (*test)(void **state));

/* Rises and falls with the number of descriptors that the host has open. */
size_t ewt_descriptors(void);

/* Skips the test, and says why, unless the world has the capability. */
void ewt_need(ewt *t, const char *capability);

/* ---- What the fixture owns. Each returns its argument, and fails the test on NULL ---- */

ew_op *ewt_keep(ewt *t, ew_op *op);
void *ewt_own(ewt *t, void *handle); /* a process, stream or watch */
ew_world *ewt_own_world(ewt *t, ew_world *world);
void *ewt_defer(ewt *t, void *thing, void (*dispose)(void *thing));

/* Closes, releases or frees one such thing now. Long loops use it to stay small. */
void ewt_drop(ewt *t, const void *thing);

/* Takes one back from the fixture, and returns it. */
void *ewt_disown(ewt *t, void *thing);

void *ewt_alloc(ewt *t, size_t size); /* zeroed */
char *ewt_format(ewt *t, const char *format, ...) EWT_PRINTF(2);
ew_cancel *ewt_token(ewt *t, uint64_t timeout_ms);

/* ---- Waiting, on either kind of runtime. A wait of over a minute fails the test ---- */

/* Returns the op's code. The op stays the caller's. */
#define ewt_wait(t, op) ewt_wait_at(t, op, EWT_HERE)
ew_code ewt_wait_at(ewt *t, ew_op *op, const char *file, int line);

/* Waits, and fails with the op's message unless it has that code. The fixture takes the op, unless
 * it has it already. Returns the op. */
#define ewt_ok(t, op) ewt_expect_at(t, op, EW_OK, EWT_HERE)
#define ewt_fails(t, op, code) ewt_expect_at(t, op, code, EWT_HERE)
ew_op *ewt_expect_at(ewt *t, ew_op *op, ew_code code, const char *file, int line);

/* Runs callbacks (ew_op_then) until they have made `done` true, or raised a counter to `count`. */
void ewt_until(ewt *t, bool (*done)(void *user), void *user);
void ewt_until_count(ewt *t, const size_t *counter, size_t count);

/* Waits until a delayed world holds an op called `name` at `point`, and returns its id. */
uint64_t ewt_held(ewt *t, ew_world *delayed, const char *name, ew_hold point);

#define ewt_assert_contains(text, part) ewt_assert_contains_at(text, part, EWT_HERE)
void ewt_assert_contains_at(const char *text, const char *part, const char *file, int line);

/* ---- Files ---- */

const char *ewt_path(ewt *t, const char *name);

/* These create parents, and return the absolute path. */
const char *ewt_put(ewt *t, const char *name, const char *text);
const char *ewt_put_bytes(ewt *t, const char *name, const void *data, size_t length);
const char *ewt_mkdir(ewt *t, const char *name);

/* The exact bytes, and a NUL. `length` may be NULL. */
const char *ewt_get(ewt *t, const char *name, size_t *length);

/* A dangling symlink exists. */
bool ewt_exists(ewt *t, const char *name);

/* ---- Processes ---- */

/* Runs a line with /bin/sh in the scratch directory, to quiescence, and returns its stdout. It
 * fails the test, and shows stderr, unless the line exits with 0. */
const char *ewt_sh(ewt *t, const char *format, ...) EWT_PRINTF(2);

/* The same, but returns the exit code, or 128 and the signal. */
int ewt_sh_status(ewt *t, const char *format, ...) EWT_PRINTF(2);

/* Start a process or a terminal; the default cwd is the scratch directory. `pid` may be NULL. */
ew_process *ewt_spawn(ewt *t, const ew_spawn_args *args, int32_t *pid);
ew_process *ewt_terminal(ewt *t, const ew_spawn_args *args, int32_t *pid);
ew_stream *ewt_stream(ewt *t, ew_process *process, ew_channel channel);

/* Waits for quiescence. */
const ew_status *ewt_finish(ewt *t, ew_process *process);

/* Waits for the end of a collected channel, and returns what was kept of it. */
const char *ewt_output(ewt *t, ew_process *process, ew_channel channel);

/* Reads until `text` has appeared, and returns all that it read, which may go on past `text`. The
 * end of the stream fails the test. */
const char *ewt_read_until(ewt *t, ew_stream *stream, const char *text);

/* Reads to the end. `length` may be NULL. */
const char *ewt_read_all(ewt *t, ew_stream *stream, size_t *length);

/* Whether the world's process table has no such pid at this moment. A zombie is not gone. */
bool ewt_gone(ewt *t, int32_t pid);

/* For an end that no op reports, as after a close: looks again until the pid is gone. */
void ewt_await_gone(ewt *t, int32_t pid);

/* Copies one of meson's `conformance_children` into the world, beside the scratch directory, and
 * returns its path there. */
const char *ewt_child(ewt *t, const char *name);

/* The same for a program on the host. */
const char *ewt_program(ewt *t, const char *host_path);

#endif
