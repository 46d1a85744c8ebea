/* The conformance suite through a real OpenSSH server, which this program starts and stops.
 *
 *     conformance-ssh /PATH/OF/execworld [attached|threaded] [GROUP [TEST]]
 *
 * Beside sshd.c it needs only the installed libraries.
 */
#include "../conformance/harness/remote.h"
#include "sshd.h"

#include <execworld/conformance.h>

#include <stdio.h>
#include <sys/stat.h>

typedef struct far_side {
    sshd server;
    const char *command;
    unsigned scripts;
} far_side;

static void put_word(FILE *script, const char *word)
{
    fputs(" '", script);
    for (; *word; word++) {
        if (*word == '\'')
            fputs("'\\''", script);
        else
            fputc(*word, script);
    }
    fputc('\'', script);
}

/* A remote world's environment is its server's, so a script starts that with the one asked for. */
static bool write_script(const char *path, const char *const *env, const char *command)
{
    FILE *script = fopen(path, "we");
    if (!script)
        return false;
    fputs("#!/bin/sh\nexec env -i", script);
    for (; *env; env++)
        put_word(script, *env);
    put_word(script, command);
    fputs(" \"$@\"\n", script);
    return fclose(script) == 0 && chmod(path, 0700) == 0;
}

static ew_op *open_through_ssh(ew_runtime *runtime, const ew_local_args *settings, void *user)
{
    far_side *far = user;
    char script[sizeof far->server.config];
    snprintf(script, sizeof script, "%s/serve-%u", far->server.directory, far->scripts++);
    if (settings->env && !write_script(script, settings->env, far->command))
        return NULL;
    ew_remote_args args = ewt_remote_args(settings);
    args.host = SSHD_SHARED_HOST;
    args.ssh_config = far->server.config;
    args.remote_command = settings->env ? script : far->command;
    return ew_remote_open(runtime, &args, NULL);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] != '/') {
        fprintf(stderr, "usage: %s /PATH/OF/execworld [attached|threaded] [GROUP [TEST]]\n",
                argv[0]);
        return 2;
    }
    far_side far = {.command = argv[1]};
    int status = sshd_start(&far.server) && sshd_share(&far.server)
                     ? ew_conformance_main(argc - 1, argv + 1, open_through_ssh, &far)
                     : 1;
    sshd_stop(&far.server);
    return status;
}
