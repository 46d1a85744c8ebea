/* The conformance suite: the behaviour that every provider shares, as cmocka tests that take a
 * world factory. Link with `pkg-config --cflags --libs execworld-conformance`.
 *
 * The tests see the world only through its own operations. They need /bin/sh and the usual command
 * line tools in it, and they run small programs there that were built for this machine.
 */
#ifndef EXECWORLD_CONFORMANCE_H
#define EXECWORLD_CONFORMANCE_H

#include <execworld/local.h>

/* Starts to open a world, and returns an op for ew_op_take_world. `settings` says what the test
 * needs of it, in the terms of a local world; its paths are the world's. It is never NULL, and
 * mostly all defaults. An op that fails with EW_UNSUPPORTED skips the test, with its message as the
 * reason. All the worlds of one factory must see the same files and processes. */
typedef ew_op *(*ew_world_factory)(ew_runtime *runtime, const ew_local_args *settings, void *user);

/* For a factory with more than one step: waits for an op on either kind of runtime, and returns
 * its code. The op stays the caller's. */
EW_API ew_code ew_conformance_wait(ew_op *op);

/* Runs the suite and returns an exit status: 0 if no test failed, 2 for bad arguments.
 *
 *     PROGRAM [attached|threaded] [GROUP [TEST]]
 *
 * The default is every test on both kinds of runtime. GROUP is the start of a group's name, such as
 * "files", and TEST a test's name, with "*" as a wildcard. */
EW_API int ew_conformance_main(int argc, char **argv, ew_world_factory factory, void *user);

#endif
