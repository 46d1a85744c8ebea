/* The local provider: this machine's files and processes. */
#ifndef EXECWORLD_LOCAL_H
#define EXECWORLD_LOCAL_H

#include <execworld/policy.h>

typedef struct ew_local_args {
    uint32_t size;
    int32_t keeper_pool;     /* idle keepers held for reuse; default 4, or EW_NONE */
    const char *cwd;         /* default: the policy's workspace, else the host's cwd at this call */
    const ew_policy *policy; /* the ceiling; default full */
    const char *const *env;  /* the world's environment; default the host's at this call */
    const char *const *env_drop; /* more names to treat as credentials; "*" is a wildcard */
    const char *const *env_keep; /* names never to treat as credentials */
    const char *proxy;           /* a URL for children's HTTP_PROXY, HTTPS_PROXY and ALL_PROXY */
    const char *keeper_path;     /* run this keeper in place of the embedded one */
    uint64_t spill_bytes;        /* all spill files together; default 1 GiB */
    /* For reads, and for calls that name no mode. It must be within the ceiling, which a call that
     * names one can reach. Default: the ceiling. */
    const ew_policy *default_policy;
} ew_local_args;

/* Opens a world, for ew_op_take_world. `args` may be NULL. A host that confines itself with
 * Landlock must do so before it starts a runtime. The op has settled on return, so the caller waits
 * while the world's paths are followed. ew_call's "local.open" leaves that to a worker. */
EW_API ew_op *ew_local_open(ew_runtime *runtime, const ew_local_args *args, ew_cancel *cancel);

#endif
