#include "remote.h"

#include <stdlib.h>

ew_remote_args ewt_remote_args(const ew_local_args *settings)
{
    return (ew_remote_args){.size = sizeof(ew_remote_args),
                            .cwd = settings->cwd,
                            .policy = settings->policy,
                            .default_policy = settings->default_policy,
                            .env_drop = settings->env_drop,
                            .env_keep = settings->env_keep,
                            .proxy = settings->proxy,
                            .spill_bytes = settings->spill_bytes};
}

/* A remote world's environment is its server's, so that is started with the one asked for. */
ew_op *ewt_open_served(ew_runtime *runtime, const ew_local_args *settings, const char *command,
                       const char *dropper)
{
    size_t count = 0;
    while (settings->env && settings->env[count])
        count++;
    const char **argv = calloc(count + 6, sizeof *argv);
    if (!argv)
        return NULL;
    const char **at = argv;
    if (dropper)
        *at++ = dropper;
    if (settings->env) {
        *at++ = "env";
        *at++ = "-i";
    }
    for (size_t i = 0; i < count; i++)
        *at++ = settings->env[i];
    const char *named = getenv("EWT_EXECWORLD");
    *at++ = command ? command : named ? named : "execworld";
    *at = "serve";
    ew_remote_args args = ewt_remote_args(settings);
    args.carrier = argv;
    args.resume_ms = dropper ? 60000 : 0;
    ew_op *op = ew_remote_open(runtime, &args, NULL);
    free(argv);
    return op;
}

ew_op *ewt_open_remote(ew_runtime *runtime, const ew_local_args *settings, void *command)
{
    return ewt_open_served(runtime, settings, command, NULL);
}
