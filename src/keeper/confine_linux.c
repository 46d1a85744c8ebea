#include "confine.h"

#include "confine_landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

/* No architecture is zero, so where the filter is not known to be right it is never installed. */
#if defined(__x86_64__)
#define NATIVE_ARCH AUDIT_ARCH_X86_64
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#define NATIVE_ARCH AUDIT_ARCH_AARCH64
#else
#define NATIVE_ARCH 0
#endif

enum {
    X32_CALLS = 0x40000000, /* x86-64 numbers a second set of system calls from here */
    SOCKET_TYPE_MASK = 0xf
};

/* Loading an argument gives its low half, which is all that the kernel reads of an int. */
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)
#define RETURN_IF(value, action) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, 1), RETURN(action)
#define RETURN_UNLESS(value, action)                                                               \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 1, 0), RETURN(action)
#define DENY (SECCOMP_RET_ERRNO | EACCES)
#define ABSENT (SECCOMP_RET_ERRNO | ENOSYS)

static int deny_network(bool datagram_pairs)
{
    struct sock_filter filter[] = {
        /* Another ABI has other numbers, and socketcall, whose arguments a filter cannot see. */
        LOAD(arch),
        RETURN_UNLESS(NATIVE_ARCH, SECCOMP_RET_KILL_PROCESS),
        LOAD(nr),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1),
        RETURN(ABSENT),
        /* A ring opens sockets without a system call. Its users fall back when it seems absent. */
        RETURN_IF(SYS_io_uring_setup, ABSENT),
        RETURN_IF(SYS_io_uring_enter, ABSENT),
        RETURN_IF(SYS_io_uring_register, ABSENT),
        RETURN_IF(SYS_socket, DENY),
        /* These would put a socket that was inherited, or half of a pair, to a new use. */
        RETURN_IF(SYS_connect, DENY),
        RETURN_IF(SYS_bind, DENY),
        RETURN_IF(SYS_listen, DENY),
        RETURN_UNLESS(SYS_socketpair, SECCOMP_RET_ALLOW),
        LOAD(args[0]),
        RETURN_UNLESS(AF_UNIX, DENY),
        LOAD(args[1]),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE_MASK),
        RETURN_IF(SOCK_STREAM, SECCOMP_RET_ALLOW),
        RETURN_IF(SOCK_SEQPACKET, SECCOMP_RET_ALLOW),
        /* Half of a datagram pair can send to any address, and sendmsg hides it from a filter. */
        RETURN(datagram_pairs ? SECCOMP_RET_ALLOW : DENY),
    };
    struct sock_fprog program = {.len = sizeof filter / sizeof *filter, .filter = filter};
    if (NATIVE_ARCH == 0) {
        errno = ENOSYS;
        return -1;
    }
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0L, 0L);
}

/* Root keeps what ordinary work on files and processes takes, and loses what reaches around
 * Landlock: modules, raw I/O, BPF, typing into terminals. Under no_new_privs, exec returns none. */
static int drop_capabilities(void)
{
    const uint32_t kept = 1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH |
                          1U << CAP_FOWNER | 1U << CAP_FSETID | 1U << CAP_KILL | 1U << CAP_SETGID |
                          1U << CAP_SETUID | 1U << CAP_NET_BIND_SERVICE;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    if (syscall(SYS_capget, &header, sets) != 0)
        return -1;
    if (sets[0].permitted == 0 && sets[1].permitted == 0)
        return 0;
    sets[0].effective &= kept;
    sets[0].permitted &= kept;
    sets[0].inheritable &= kept;
    sets[1] = (struct __user_cap_data_struct){0};
    return (int)syscall(SYS_capset, &header, sets);
}

/* /dev/stdout and a terminal's own name open the file afresh, which needs a rule. A descriptor that
 * is read-only gets none. Pipes take no rule and need none, so a failure here is not one. */
static void allow_own_stdio(int ruleset, uint32_t flags)
{
    uint64_t access = EWI_LANDLOCK_WRITE_FILE | EWI_LANDLOCK_TRUNCATE;
    if (flags & EWI_CONFINE_DEVICES)
        access |= EWI_LANDLOCK_IOCTL_DEV;
    for (int fd = 0; fd <= 2; fd++) {
        int status = fcntl(fd, F_GETFL);
        if (status >= 0 && (status & O_ACCMODE) != O_RDONLY)
            (void)ewi_landlock_allow(ruleset, fd, access);
    }
}

int ewi_confine(uint32_t flags, int ruleset)
{
    if (flags == 0 && ruleset < 0)
        return 0;
    /* First, as both mechanisms demand it: no setuid program may run under rules that we chose. */
    if (prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0)
        return errno;
    if (flags & EWI_CONFINE_FILES) {
        if (drop_capabilities() != 0)
            return errno;
        allow_own_stdio(ruleset, flags);
    }
    /* If the ruleset was lost on its way here, this fails rather than being skipped. */
    if ((ruleset >= 0 || (flags & EWI_CONFINE_FILES)) && ewi_landlock_restrict(ruleset) != 0)
        return errno;
    if ((flags & EWI_CONFINE_NETWORK) && deny_network(flags & EWI_CONFINE_DATAGRAM_PAIRS) != 0)
        return errno;
    return 0;
}
