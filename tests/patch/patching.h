/* What the tests of the patch tool share. */
#ifndef TESTS_PATCH_PATCHING_H
#define TESTS_PATCH_PATCHING_H

#include "changes.h"

#define PATCH(t, ...) FS_CALL(t, ew_patch, ew_patch_args, .no_sync = 1, __VA_ARGS__)

/* Keeps the user's and the machine's settings away from git. */
#define GIT_ENV "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1; "

#endif
