/* For a host that asks its user before it gives a command more. The rules are in policy.h. */
#ifndef EXECWORLD_SANDBOX_H
#define EXECWORLD_SANDBOX_H

#include <execworld/policy.h>

typedef struct ew_denials {
    uint32_t size;
    uint32_t reserved;
    const ew_denial *const *denials;
    size_t count;
    uint64_t next; /* from ew_sandbox_denied_hosts: the `after` that goes on from here */
} ew_denials;

EW_API const ew_denials *ew_op_denials(const ew_op *op);

typedef struct ew_denied_hosts_args {
    uint32_t size;
    uint32_t wait;  /* until there is one to tell of */
    uint64_t after; /* 0, or an earlier `next` */
} ew_denied_hosts_args;

/* The hosts that the world's proxies have denied, oldest first, also while the commands still run.
 * The last 256 are kept. `args` may be NULL. Result: ew_op_denials. */
EW_API ew_op *ew_sandbox_denied_hosts(ew_world *world, const ew_denied_hosts_args *args,
                                      ew_cancel *cancel);

typedef struct ew_allow_host_args {
    uint32_t size;
    uint32_t reserved;
    const char *host;        /* as in ew_policy.allow_hosts */
    const ew_policy *policy; /* of the commands that it is for; default the world's */
} ew_allow_host_args;

/* Allows one more host, for the world's life, to running and later commands whose policy has the
 * same `allow_hosts` as this one. EW_POLICY_DENIED if the ceiling does not allow it, and EW_INVALID
 * if the policy has no private loopback. */
EW_API ew_op *ew_sandbox_allow_host(ew_world *world, const ew_allow_host_args *args,
                                    ew_cancel *cancel);

typedef struct ew_infer_denials_args {
    uint32_t size;
    uint32_t reserved;
    const void *output; /* of a program */
    size_t length;
    const char *cwd; /* that it ran in */
    const ew_policy *policy;
} ew_infer_denials_args;

/* The denials that a program's error messages point to. A process's status has these for collected
 * output; this is for output that was streamed, or came from a shell. Result: ew_op_denials. */
EW_API ew_op *ew_sandbox_infer_denials(ew_world *world, const ew_infer_denials_args *args,
                                       ew_cancel *cancel);

#endif
