#include "keeper/isolate.h"

#include "keeper/filters.h"
#include "keeper/mount_calls_linux.h"
#include "keeper/protocol.h"
#include "keeper/rights.h"
#include "keeper/sockets.h"

#include <errno.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

ewi_isolation ewi_keeper_isolation;

static int host;

static _Noreturn void finish(ewi_setup_reply reply, const int *fds)
{
    static const int none[EWI_NETWORK_FD_COUNT] = {-1};
    reply.magic = EWI_KEEPER_MAGIC;
    _exit(ewi_rights_send(host, &reply, sizeof reply, fds ? fds : none) ? 0 : 1);
}

static void require(bool succeeded, ewi_setup_step step)
{
    if (!succeeded)
        finish((ewi_setup_reply){.error = errno ? errno : EIO, .step = step}, NULL);
}

static bool write_text(const char *path, const char *text)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0;
}

static bool map_to_itself(const char *path, unsigned id)
{
    char line[32];
    snprintf(line, sizeof line, "%u %u 1", id, id);
    return write_text(path, line);
}

/* The user keeps their ids, and gains the capabilities to make the other namespaces. */
static void enter_user_namespace(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    require(unshare(CLONE_NEWUSER) == 0 && write_text("/proc/self/setgroups", "deny") &&
                map_to_itself("/proc/self/uid_map", user) &&
                map_to_itself("/proc/self/gid_map", group),
            EWI_STEP_USERS);
}

static bool raise_loopback(int any_socket)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    return ioctl(any_socket, SIOCSIFFLAGS, &request) == 0;
}

/* A socket stays in the network that it was made in, whoever holds it. */
static _Noreturn void make_network(void)
{
    int fds[EWI_NETWORK_FD_COUNT] = {-1, -1, -1};
    if (unshare(CLONE_NEWNET) != 0) {
        enter_user_namespace();
        fds[EWI_NETWORK_OWNER] = open("/proc/self/ns/user", O_RDONLY);
        require(fds[EWI_NETWORK_OWNER] >= 0 && unshare(CLONE_NEWNET) == 0, EWI_STEP_NETWORK);
    }
    struct sockaddr_in any = {.sin_family = AF_INET};
    int listener = fds[EWI_NETWORK_LISTENER] = socket(AF_INET, SOCK_STREAM, 0);
    require(listener >= 0 && raise_loopback(listener) &&
                bind(listener, (struct sockaddr *)&any, sizeof any) == 0 &&
                listen(listener, SOMAXCONN) == 0 &&
                (fds[EWI_NETWORK_NAMESPACE] = open("/proc/self/ns/net", O_RDONLY)) >= 0,
            EWI_STEP_NETWORK);
    finish((ewi_setup_reply){0}, fds);
}

static void enter_network(const int *fds)
{
    require((fds[EWI_NETWORK_OWNER] < 0 || setns(fds[EWI_NETWORK_OWNER], CLONE_NEWUSER) == 0) &&
                setns(fds[EWI_NETWORK_NAMESPACE], CLONE_NEWNET) == 0,
            EWI_STEP_NETWORK);
}

static _Noreturn void make_sockets(const int *network)
{
    int fds[EWI_NETWORK_FD_COUNT];
    enter_network(network);
    require(ewi_sockets_make(fds), EWI_STEP_NETWORK);
    finish((ewi_setup_reply){0}, fds);
}

/* The filter is set once here, and not for each command, since the keeper needs no new socket. */
static void join_network(const int *fds, bool unix_sockets)
{
    enter_network(fds);
    require(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
                ewi_filter_foreign_sockets(unix_sockets) == 0,
            EWI_STEP_FILTER);
}

typedef struct trial {
    int mount_error;
    int proc_error;
} trial;

static int try_mounts(void *user)
{
    trial *result = user;
    if (ewi_mount_restrict(AT_FDCWD, "/", 0, MS_PRIVATE) != 0)
        result->mount_error = errno;
    else if (mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) != 0)
        result->proc_error = errno;
    return 0;
}

/* Some systems grant a namespace and refuse what is done in it, so a child tries that too. False
 * with errno if it could not be started. */
static bool try_namespaces(trial *result)
{
    static _Alignas(16) char stack[16 * 1024];
    pid_t child = clone(try_mounts, stack + sizeof stack,
                        CLONE_VM | CLONE_VFORK | CLONE_NEWNS | CLONE_NEWPID | SIGCHLD, result);
    return child > 0 && waitpid(child, NULL, 0) == child;
}

/* A host with privileges gets no user namespace, in which it would lose other users' files. Any
 * other keeper has one to itself, so that the kernel counts its processes apart. */
static void become_keeper(bool in_user_namespace)
{
    trial result = {0};
    bool own_users = in_user_namespace || !try_namespaces(&result);
    if (own_users) {
        enter_user_namespace();
        require(try_namespaces(&result), EWI_STEP_MOUNTS);
    }
    errno = result.mount_error;
    require(!result.mount_error, EWI_STEP_MOUNTS);
    /* A container that masks parts of /proc allows no new one, and the old has other pids. */
    bool own_pids = !result.proc_error;
    errno = result.proc_error;
    require(own_pids || own_users, EWI_STEP_MOUNTS);
    ewi_keeper_isolation = (ewi_isolation){true, own_users, own_pids};
    long flags = CLONE_PARENT | SIGCHLD | (own_pids ? CLONE_NEWPID : 0);
    pid_t keeper = (pid_t)syscall(SYS_clone, flags, 0L, 0L, 0L, 0L);
    require(keeper >= 0, EWI_STEP_PROCESS);
    if (keeper > 0)
        finish((ewi_setup_reply){.keeper = keeper, .own_pids = own_pids}, NULL);
}

void ewi_isolate(int socket)
{
    ewi_setup setup;
    int fds[EWI_NETWORK_FD_COUNT];
    host = socket;
    require(ewi_rights_receive(host, &setup, sizeof setup, fds, 0), EWI_STEP_PROCESS);
    if (setup.magic != EWI_KEEPER_MAGIC)
        _exit(EXIT_FAILURE);
    if (setup.kind == EWI_SETUP_NETWORK)
        make_network();
    if (setup.kind == EWI_SETUP_SOCKETS)
        make_sockets(fds);
    bool in_user_namespace = fds[EWI_NETWORK_OWNER] >= 0;
    if (fds[EWI_NETWORK_NAMESPACE] >= 0)
        join_network(fds, setup.unix_sockets);
    ewi_rights_close(fds);
    become_keeper(in_user_namespace);
}
