#include "keeper/filters.h"

#include "keeper/mount_calls_linux.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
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
#define ALLOW SECCOMP_RET_ALLOW

/* Another ABI has other numbers, and socketcall, whose arguments a filter cannot see. */
#define LOAD_NATIVE_CALL                                                                           \
    LOAD(arch), RETURN_UNLESS(NATIVE_ARCH, SECCOMP_RET_KILL_PROCESS), LOAD(nr),                    \
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_CALLS, 0, 1), RETURN(ABSENT)

/* A ring opens sockets and files without a system call. Its users fall back when it seems absent.
 */
#define HIDE_IO_URING                                                                              \
    RETURN_IF(SYS_io_uring_setup, ABSENT), RETURN_IF(SYS_io_uring_enter, ABSENT),                  \
        RETURN_IF(SYS_io_uring_register, ABSENT)

/* Ends a filter. Half of a datagram pair can send to any address, and sendmsg hides which. */
#define JUDGE_PAIRS(datagrams)                                                                     \
    RETURN_UNLESS(SYS_socketpair, ALLOW), LOAD(args[0]), RETURN_UNLESS(AF_UNIX, DENY),             \
        LOAD(args[1]), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, SOCKET_TYPE_MASK),                      \
        RETURN_IF(SOCK_STREAM, ALLOW), RETURN_IF(SOCK_SEQPACKET, ALLOW),                           \
        RETURN((datagrams) ? ALLOW : DENY)

/* For one call that opens files. The jump passes over the seven instructions after it. */
#define JUDGE_OPEN(call, flags)                                                                    \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 7), LOAD(flags),                                  \
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, O_TRUNC | O_WRONLY | O_RDWR),                          \
        RETURN_IF(O_TRUNC, DENY), RETURN_IF(O_TRUNC | O_WRONLY | O_RDWR, DENY), RETURN(ALLOW)

static int install(struct sock_filter *filter, size_t size)
{
    struct sock_fprog program = {.len = (unsigned short)(size / sizeof *filter), .filter = filter};
    if (NATIVE_ARCH == 0) {
        errno = ENOSYS;
        return -1;
    }
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0L, 0L);
}

int ewi_filter_network(bool datagram_pairs)
{
    struct sock_filter filter[] = {
        LOAD_NATIVE_CALL,
        HIDE_IO_URING,
        RETURN_IF(SYS_socket, DENY),
        /* These would put a socket that was inherited, or half of a pair, to a new use. */
        RETURN_IF(SYS_connect, DENY),
        RETURN_IF(SYS_bind, DENY),
        RETURN_IF(SYS_listen, DENY),
        JUDGE_PAIRS(datagram_pairs),
    };
    return install(filter, sizeof filter);
}

int ewi_filter_foreign_sockets(bool unix_sockets)
{
    struct sock_filter filter[] = {
        LOAD_NATIVE_CALL,
        HIDE_IO_URING,
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 10), /* to JUDGE_PAIRS */
        LOAD(args[0]),
        RETURN_IF(AF_INET, ALLOW),
        RETURN_IF(AF_INET6, ALLOW),
        RETURN_IF(AF_NETLINK, ALLOW),
        RETURN_IF(AF_UNIX, unix_sockets ? ALLOW : DENY),
        RETURN(DENY),
        JUDGE_PAIRS(unix_sockets),
    };
    return install(filter, sizeof filter);
}

int ewi_filter_truncation(void)
{
    struct sock_filter filter[] = {
        LOAD_NATIVE_CALL,
        HIDE_IO_URING,
        RETURN_IF(SYS_truncate, DENY),
        RETURN_IF(SYS_openat2, ABSENT), /* its flags are in memory */
#ifdef SYS_open
        JUDGE_OPEN(SYS_open, args[1]),
#endif
        JUDGE_OPEN(SYS_openat, args[2]),
        JUDGE_OPEN(SYS_open_by_handle_at, args[2]),
        RETURN(ALLOW),
    };
    return install(filter, sizeof filter);
}

int ewi_filter_mounts(void)
{
    struct sock_filter filter[] = {
        LOAD_NATIVE_CALL,
        RETURN_IF(SYS_mount, DENY),
        RETURN_IF(SYS_umount2, DENY),
        RETURN_IF(SYS_pivot_root, DENY),
        RETURN_IF(SYS_setns, DENY),
        RETURN_IF(EWI_SYS_MOUNT_SETATTR, DENY),
        RETURN_IF(EWI_SYS_OPEN_TREE_ATTR, DENY),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, EWI_SYS_OPEN_TREE, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, EWI_SYS_FSPICK, 1, 0),
        RETURN(DENY),
        RETURN(ALLOW),
    };
    return install(filter, sizeof filter);
}
