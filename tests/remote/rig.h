/* A client and a server with the wire between them in the test's hands.
 *
 * The server is a plain child of the test, outside every world, so that only its own cleanup can
 * end what it starts.
 */
#ifndef TESTS_REMOTE_RIG_H
#define TESTS_REMOTE_RIG_H

#include "harness.h"
#include "relay.h"
#include "sshd.h"

#include <sys/types.h>

/* The path of the command under test. */
const char *rig_command(void);

typedef struct rig {
    relay *wire;
    pid_t server; /* 0 once it has been waited for */
    int errors;   /* its stderr, where a sanitizer would report */
    ew_world *world;
} rig;

/* Starts `execworld serve` in the scratch directory with further `options`, which may be NULL. */
rig *rig_start(ewt *t, const char *const *options);

/* Starts to open the world. `args` may be NULL. */
ew_op *rig_connect(ewt *t, rig *self, const ew_remote_args *args);

/* Both, and waits for the world, which the fixture owns. */
rig *rig_open(ewt *t, const char *const *options, const ew_remote_args *args);

/* Waits for the server to exit by itself, and returns its exit code. */
int rig_await_server(rig *self);

/* A world whose carrier is `script`, run by sh with the command as $0. The op is the fixture's. */
ew_op *rig_via(ewt *t, const char *script, const ew_remote_args *args);

/* Starts an sshd, which the fixture stops. */
const sshd *rig_sshd(ewt *t);

/* Takes the world of an op that must succeed, for the fixture. */
ew_world *rig_world(ewt *t, ew_op *opening);

/* A remote world in front of `served`, on the same runtime. */
ew_world *rig_serve(ewt *t, ew_world *served, const ew_remote_args *args);

/* Runs a shell line on `world`, with streams for stdin, stdout, stderr and the control channel. */
ew_process *rig_spawn(ewt *t, ew_world *world, const char *line, int32_t *pid);

/* On a pipe that nobody reads: the eight writes that never count, and then `count` that do, which
 * it returns. All stay pending. */
ew_op **rig_block_writes(ewt *t, ew_stream *stream, size_t count);

/* Runs a shell line to its end on `world`, and returns its stdout. */
const char *rig_run(ewt *t, ew_world *world, const char *line);

/* Waits, by way of the fixture's world, until a file holds a line, and returns its number. */
int32_t rig_await_pid(ewt *t, const char *name);

#endif
