/* Reaching the servers that run in a world.
 *
 * A connection gets exactly as far as one made by a program under the same policy. So a port is
 * one on the private loopback if the policy has that, and no_network is EW_POLICY_DENIED.
 */
#ifndef EXECWORLD_PORT_H
#define EXECWORLD_PORT_H

#include <execworld/policy.h>

/* Give `port` or `path`. */
typedef struct ew_connect_args {
    uint32_t size;
    uint32_t port;    /* TCP, on 127.0.0.1, or failing that on ::1 */
    const char *path; /* of a Unix stream socket; it may be longer than a socket address */
    const char *cwd;
    const ew_policy *policy;
} ew_connect_args;

/* Connects, for ew_op_take_stream. EW_REFUSED if nothing listens there. On the stream,
 * ew_stream_end is a half-close, and a read fails with EW_IO if a TCP server resets. */
EW_API ew_op *ew_port_connect(ew_world *world, const ew_connect_args *args, ew_cancel *cancel);

/* Fails as that would for its arguments and its policy, but connects to nothing. */
EW_API ew_op *ew_port_check(ew_world *world, const ew_connect_args *args, ew_cancel *cancel);

/* ---- What a process listens on ---- */

typedef struct ew_ports_args {
    uint32_t size;
    uint32_t wait; /* until there is one to list */
    uint32_t port; /* only this one; default any */
    uint32_t reserved;
} ew_ports_args;

typedef struct ew_listening {
    uint32_t size;
    uint32_t port;
    const char *address; /* such as "127.0.0.1", "0.0.0.0" or "::" */
    int32_t pid;         /* the first member that holds it, parents before their children */
    uint32_t reserved;
} ew_listening;

typedef struct ew_ports {
    uint32_t size;
    uint32_t reserved;
    const ew_listening *const *ports; /* by number, and then by address */
    size_t count;
} ew_ports;

/* The TCP ports on which members of the range listen, as the kernel has them. A wait fails with
 * EW_NOT_FOUND once the range has ended. `args` may be NULL. Result: ew_op_ports. */
EW_API ew_op *ew_process_ports(ew_process *process, const ew_ports_args *args, ew_cancel *cancel);
EW_API const ew_ports *ew_op_ports(const ew_op *op);

/* ---- Forwarding a port of the host's ---- */

typedef struct ew_forward ew_forward;

typedef struct ew_forward_args {
    uint32_t size;
    uint32_t port; /* this and the next three say where it leads, as in ew_connect_args */
    const char *path;
    const char *cwd;
    const ew_policy *policy;
    uint32_t local_port; /* default: any that is free */
    uint32_t reserved;
} ew_forward_args;

typedef struct ew_forwarding {
    uint32_t size;
    uint32_t port; /* the host's */
} ew_forwarding;

/* Listens on the host's 127.0.0.1, for ew_op_take_forward, and joins each client to a connection of
 * its own in the world. The server need not be up yet. Any user of the host can connect. EW_BUSY if
 * the port is taken, and EW_INVALID if it would lead to itself. Result: ew_op_forwarding. */
EW_API ew_op *ew_port_forward(ew_world *world, const ew_forward_args *args, ew_cancel *cancel);
EW_API const ew_forwarding *ew_op_forwarding(const ew_op *op);
EW_API ew_forward *ew_op_take_forward(ew_op *op);

typedef struct ew_forward_failure {
    uint32_t size;
    uint32_t code; /* ew_code, such as EW_REFUSED */
    const char *message;
    uint64_t count; /* of clients that were failed since the last result; this is the latest */
} ew_forward_failure;

/* Settles once a client has been reset because its connection in the world could not be made, or
 * broke. The forward goes on, whether or not anybody asks. Result: ew_op_forward_failure. */
EW_API ew_op *ew_forward_next(ew_forward *forward, ew_cancel *cancel);
EW_API const ew_forward_failure *ew_op_forward_failure(const ew_op *op);

/* Frees the port, and settles once every client has been sent its whole reply, or none has had
 * anything to be sent for two seconds. For after the server has ended, ahead of the close. */
EW_API ew_op *ew_forward_drain(ew_forward *forward, ew_cancel *cancel);

/* Frees the port, and resets the clients that are still connected. */
EW_API void ew_forward_close(ew_forward *forward);

#endif
