#include "subprocess/namespaces.h"

#include "keeper/protocol.h"
#include "keeper/rights.h"
#include "sandbox/sandbox.h"
#include "subprocess/failure.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const int no_network[EWI_NETWORK_FD_COUNT] = {-1};

static void explain(ew_op *op, const ewi_setup_reply *reply)
{
    static const char *const steps[EWI_STEP_COUNT] = {
        [EWI_STEP_USERS] = "make a user namespace",
        [EWI_STEP_MOUNTS] = "mount in a namespace",
        [EWI_STEP_NETWORK] = "set up a network namespace",
        [EWI_STEP_FILTER] = "set a seccomp filter",
        [EWI_STEP_PROCESS] = "start a keeper in a namespace"};
    ew_code code = ewi_shortage_code(reply->error, EW_SANDBOX_UNAVAILABLE);
    ew_op_set_error(op, code, reply->error, "sandbox: %scannot %s",
                    code == EW_SANDBOX_UNAVAILABLE
                        ? "hidden paths, protected paths and a private loopback take namespaces "
                          "(" EWI_NAMESPACES_REMEDY "), and this system "
                        : "",
                    steps[reply->step]);
}

/* The request follows the start, so that the program waits until its pid has been taken hold of. */
static bool ask(ewi_program *program, const int ends[2], ewi_setup setup, const int *network,
                ew_op *op, ewi_setup_reply *reply, int *fds)
{
    ewi_instance instance;
    if (!ewi_program_start(program, ends[1], EWI_SETUP_ARGUMENT, op, &instance))
        return false;
    setup.magic = EWI_KEEPER_MAGIC;
    int error = ewi_rights_send(ends[0], &setup, sizeof setup, network) ? 0 : errno;
    if (error)
        ewi_instance_signal(instance, SIGKILL);
    ewi_instance_reap(instance);
    if (instance.pidfd >= 0)
        close(instance.pidfd);
    if (!error && !ewi_rights_receive(ends[0], reply, sizeof *reply, fds, MSG_DONTWAIT))
        error = errno == EAGAIN ? EPROTO : errno;
    if (error) {
        ew_op_set_error(op, ewi_shortage_code(error, EW_IO), error,
                        "the keeper gave no answer about its namespaces");
        return false;
    }
    if (reply->magic != EWI_KEEPER_MAGIC || reply->step >= EWI_STEP_COUNT)
        ew_op_set_error(op, EW_IO, 0, "the keeper is from another build of the library");
    else if (reply->error)
        explain(op, reply);
    else
        return true;
    ewi_rights_close(fds);
    return false;
}

bool ewi_namespaces_start_keeper(ewi_program *program, const ewi_placement *placement,
                                 const int ends[2], ew_op *op, ewi_instance *instance,
                                 bool *own_pids)
{
    ewi_setup setup = {.kind = EWI_SETUP_KEEPER, .unix_sockets = placement->unix_sockets};
    ewi_setup_reply reply;
    int fds[EWI_NETWORK_FD_COUNT];
    if (!ask(program, ends, setup, placement->network ? placement->network_fds : no_network, op,
             &reply, fds))
        return false;
    *own_pids = reply.own_pids;
    instance->pid = reply.keeper;
    return ewi_instance_watch(instance, op);
}

static bool fetch(ewi_program *program, ewi_setup_kind kind, const int *network, ew_op *op,
                  int *fds)
{
    int ends[2];
    ewi_setup_reply reply;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        ew_op_set_error(op, EW_OK, errno, "cannot make a socket for the keeper");
        return false;
    }
    bool made = ask(program, ends, (ewi_setup){.kind = kind}, network, op, &reply, fds);
    close(ends[0]);
    close(ends[1]);
    return made;
}

bool ewi_namespaces_make_network(ewi_program *program, ew_op *op, int fds[EWI_NETWORK_FD_COUNT])
{
    return fetch(program, EWI_SETUP_NETWORK, no_network, op, fds);
}

bool ewi_namespaces_make_sockets(ewi_program *program, const int *network, ew_op *op,
                                 int fds[EWI_NETWORK_FD_COUNT])
{
    return fetch(program, EWI_SETUP_SOCKETS, network, op, fds);
}
