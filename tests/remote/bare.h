/* A far side with nothing installed: a home, and a PATH with a few POSIX utilities.
 *
 * In the scratch directory, `servers` holds the file to upload, `bin` is that PATH, and `home` is
 * the home.
 */
#ifndef TESTS_REMOTE_BARE_H
#define TESTS_REMOTE_BARE_H

#include "rig.h"

/* Runs what follows it in that environment, from a shell whose cwd is the scratch directory. */
#define BARE_ENV "env -i HOME=\"$PWD/home\" PATH=\"$PWD/bin\" "
#define BARE_SH BARE_ENV "sh"
#define BARE_CACHE "home/.cache/execworld"

/* Makes all three, and returns the path of the file. That is a script which starts the command
 * under test, with `padding` bytes after it. */
const char *bare_prepare(ewt *t, size_t padding);

/* Puts a script in the place of one utility. */
void bare_replace(ewt *t, const char *utility, const char *script);

/* Starts to open a world through a shell line. `args` may be NULL. The op is the fixture's. */
ew_op *bare_open(ewt *t, const char *line, const ew_remote_args *args);

/* The same, and checks that the world works. Returns whether the file was uploaded. */
bool bare_works(ewt *t, const char *line);

/* The message of an open that must fail. */
const char *bare_fails(ewt *t, const char *line, ew_code code);

#endif
