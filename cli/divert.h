/* Lets a thread take a command's printing and its errors, in place of stdout and stderr. */
#ifndef CLI_DIVERT_H
#define CLI_DIVERT_H

#include "cli.h"

typedef struct cli_diversion {
    void (*print)(cli_context *cli, const char *text, size_t length);
    void (*fail)(cli_context *cli, ew_code code, const char *message, const ew_denial *denial);
} cli_diversion;

/* For the calling thread, from now on (report.c). */
void cli_divert(const cli_diversion *diversion);

#endif
