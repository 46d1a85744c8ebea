/* refusing FEATURE PROGRAM...: runs a program on a kernel that lacks a feature, as gVisor may. A
 * seccomp filter gives the answer that such a kernel gives. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The call fails with `error` if the bits `mask` of that argument are `value`. */
typedef struct refusal {
    const char *feature;
    unsigned call;
    unsigned argument;
    unsigned mask;
    unsigned value;
    unsigned error;
} refusal;

static const refusal refusals[] = {
    {"tmpfile-eisdir", SYS_openat, 2, O_TMPFILE, O_TMPFILE, EISDIR},
    {"tmpfile-enoent", SYS_openat, 2, O_TMPFILE, O_TMPFILE, ENOENT},
    {"grnd-insecure", SYS_getrandom, 2, GRND_INSECURE, GRND_INSECURE, EINVAL},
    {"tiocgptpeer", SYS_ioctl, 1, ~0U, TIOCGPTPEER, ENOTTY},
    {"pidfd", SYS_pidfd_open, 0, 0, 0, ENOSYS},
    {"pidfd", SYS_pidfd_send_signal, 0, 0, 0, ENOSYS},
};

static bool install(const refusal *what)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, what->call, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                 (unsigned)offsetof(struct seccomp_data, args) + 8 * what->argument),
        BPF_STMT(BPF_ALU | BPF_AND | BPF_K, what->mask),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, what->value, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | what->error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {.len = sizeof filter / sizeof *filter, .filter = filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0L, 0L) == 0;
}

/* Without the filter, these arguments give another answer. */
static bool is_refused(const refusal *what)
{
    long arguments[3] = {-1, 0, 0};
    arguments[what->argument] = what->mask ? (long)what->value : -1;
    return syscall(what->call, arguments[0], arguments[1], arguments[2], 0L) < 0 &&
           errno == (int)what->error;
}

int main(int argc, char **argv)
{
    bool known = false;
    for (size_t i = 0; argc > 2 && i < sizeof refusals / sizeof *refusals; i++) {
        if (strcmp(refusals[i].feature, argv[1]) != 0)
            continue;
        known = true;
        if (!install(&refusals[i]) || !is_refused(&refusals[i])) {
            perror("refusing: the filter has no effect");
            return 1;
        }
    }
    if (!known) {
        fputs("usage: refusing FEATURE PROGRAM...\n", stderr);
        return 2;
    }
    execv(argv[2], argv + 2);
    perror(argv[2]);
    return 1;
}
