/* Turns rules into a Landlock ruleset, which the keeper's child takes on just before exec. */
#include "keeper/confine.h"
#include "keeper/confine_landlock.h"
#include "sandbox/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>

enum {
    ROOT_ACCESS = EWI_LANDLOCK_WRITE_FILE | EWI_LANDLOCK_TRUNCATE | EWI_LANDLOCK_REMOVE_DIR |
                  EWI_LANDLOCK_REMOVE_FILE | EWI_LANDLOCK_MAKE_DIR | EWI_LANDLOCK_MAKE_REG |
                  EWI_LANDLOCK_MAKE_SOCK | EWI_LANDLOCK_MAKE_FIFO | EWI_LANDLOCK_MAKE_SYM |
                  EWI_LANDLOCK_REFER,
    /* Allowed nowhere: a device node in the workspace would be a way to the whole disk. */
    MAKE_DEVICE = EWI_LANDLOCK_MAKE_CHAR | EWI_LANDLOCK_MAKE_BLOCK
};

/* /dev/tty is whichever terminal controls the opener, so it gives a program only its own. */
static const char *const harmless_devices[] = {
    "/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", NULL};
static const char *const pty_devices[] = {"/dev/ptmx", "/dev/pts", NULL};

/* A kernel with filters gets as far as reading the missing one. */
static int probe_seccomp(void)
{
#if defined(__x86_64__) || defined(__AARCH64EL__)
    (void)prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL, 0L, 0L);
    return errno == EFAULT ? 0 : errno;
#else
    return ENOSYS;
#endif
}

void ewi_kernel_probe(ewi_kernel *kernel)
{
    int abi = ewi_landlock_abi();
    kernel->landlock_errno = abi < 0 ? errno : 0;
    kernel->landlock_abi = abi < 0 ? 0 : abi;
    kernel->seccomp_errno = probe_seccomp();
}

void ewi_kernel_announce(const ewi_kernel *kernel, ewi_local *local)
{
    int abi = kernel->landlock_abi;
    if (abi >= EWI_LANDLOCK_ABI_TRUNCATE)
        ewi_local_can(local, "sandbox");
    if (kernel->seccomp_errno == 0)
        ewi_local_can(local, "sandbox_network");
    if (abi >= EWI_LANDLOCK_ABI_IOCTL)
        ewi_local_can(local, "sandbox_devices");
    if (abi >= EWI_LANDLOCK_ABI_SCOPES)
        ewi_local_can(local, "sandbox_signals");
}

static ew_code check_kernel(const ewi_kernel *kernel, const ewi_rules *rules, ew_op *op)
{
    if (rules->confined && kernel->landlock_abi == 0)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, kernel->landlock_errno,
                               "sandbox: Landlock is missing, switched off or filtered out");
    if (rules->confined && kernel->landlock_abi < EWI_LANDLOCK_ABI_TRUNCATE)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, 0,
                               "sandbox: Landlock ABI %d cannot stop truncation; that takes ABI 3 "
                               "(Linux 6.2)",
                               kernel->landlock_abi);
    if (rules->no_network && kernel->seccomp_errno != 0)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, kernel->seccomp_errno,
                               "sandbox: no seccomp filter can be set to stop the network");
    return EW_OK;
}

static uint32_t choose_flags(int abi, const ewi_rules *rules)
{
    uint32_t flags = rules->no_network ? EWI_CONFINE_NETWORK : 0;
    if (!rules->confined)
        return flags;
    flags |= EWI_CONFINE_FILES;
    if (abi >= EWI_LANDLOCK_ABI_IOCTL)
        flags |= EWI_CONFINE_DEVICES;
    if (abi >= EWI_LANDLOCK_ABI_RESOLVE_UNIX && rules->no_network)
        flags |= EWI_CONFINE_DATAGRAM_PAIRS;
    return flags;
}

static uint64_t device_access(uint32_t flags)
{
    return EWI_LANDLOCK_WRITE_FILE | (flags & EWI_CONFINE_DEVICES ? EWI_LANDLOCK_IOCTL_DEV : 0);
}

static int create_ruleset(int abi, uint32_t flags)
{
    uint64_t access = 0;
    uint64_t scopes = abi >= EWI_LANDLOCK_ABI_SCOPES ? EWI_LANDLOCK_SCOPE_SIGNAL : 0;
    if (flags & EWI_CONFINE_FILES)
        access = ROOT_ACCESS | MAKE_DEVICE | device_access(flags);
    if (flags & EWI_CONFINE_DATAGRAM_PAIRS) {
        access |= EWI_LANDLOCK_RESOLVE_UNIX;
        scopes |= EWI_LANDLOCK_SCOPE_ABSTRACT_UNIX;
    }
    return ewi_landlock_create(access, scopes);
}

/* Takes over `fd`, or the errno of a failure to open it. What is gone or has become a symlink gets
 * no rule: the program is then denied more, never less. */
static ew_code allow(int ruleset, int fd, uint64_t access, const char *path, ew_op *op)
{
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES))
        return EW_OK;
    if (fd < 0)
        return ewi_root_failed(path, errno, op);
    int errnum = ewi_landlock_allow(ruleset, fd, access) == 0 ? 0 : errno;
    close(fd);
    if (errnum == 0)
        return EW_OK;
    return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, errnum, "sandbox: cannot allow %s", path);
}

static ew_code allow_devices(int ruleset, const char *const *paths, uint32_t flags, ew_op *op)
{
    ew_code code = EW_OK;
    for (; *paths && code == EW_OK; paths++)
        code = allow(ruleset, open(*paths, O_PATH | O_CLOEXEC), device_access(flags), *paths, op);
    return code;
}

static ew_code add_rules(int ruleset, const ewi_rules *rules, uint32_t flags, ew_op *op)
{
    ew_code code = allow_devices(ruleset, harmless_devices, flags, op);
    if (code == EW_OK && rules->allow_ptys)
        code = allow_devices(ruleset, pty_devices, flags, op);
    for (const char *const *root = rules->roots; *root && code == EW_OK; root++) {
        int fd = ewi_root_open(rules, *root);
        if (fd < 0 && *root == rules->temp)
            return ewi_root_failed(*root, errno, op);
        code = allow(ruleset, fd, ROOT_ACCESS, *root, op);
    }
    return code;
}

static ew_code build_ruleset(int abi, const ewi_rules *rules, ew_op *op,
                             ewi_confinement *confinement)
{
    int ruleset = create_ruleset(abi, confinement->flags);
    if (ruleset < 0) {
        bool exhausted = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
        return ew_op_set_error(op, exhausted ? EW_OK : EW_SANDBOX_UNAVAILABLE, errno,
                               "sandbox: cannot make a Landlock ruleset");
    }
    ew_code code = rules->confined ? add_rules(ruleset, rules, confinement->flags, op) : EW_OK;
    if (code == EW_OK)
        confinement->ruleset = ruleset;
    else
        close(ruleset);
    return code;
}

ew_code ewi_sandbox_prepare(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_confinement *confinement)
{
    const ewi_kernel *kernel = &local->sandbox->kernel;
    ewi_rules rules;
    *confinement = (ewi_confinement){.ruleset = -1};
    ew_code code = ewi_sandbox_resolve(local, policy, op, &rules);
    if (code == EW_OK)
        code = check_kernel(kernel, &rules, op);
    if (code != EW_OK)
        return code;
    confinement->flags = choose_flags(kernel->landlock_abi, &rules);
    confinement->tmpdir = rules.temp;
    /* With only the network off, a ruleset still keeps signals and ptrace inside. */
    if (rules.confined || (rules.no_network && kernel->landlock_abi >= EWI_LANDLOCK_ABI_SCOPES))
        return build_ruleset(kernel->landlock_abi, &rules, op, confinement);
    return EW_OK;
}
