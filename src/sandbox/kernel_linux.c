/* What the running kernel offers, as far as a few system calls can tell. Every world asks, so no
 * process is started for it. The last word on namespaces is a keeper's, which tries every step. */
#include "keeper/landlock_linux.h"
#include "keeper/mount_calls_linux.h"
#include "sandbox/internal.h"

#include <errno.h>
#include <linux/capability.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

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

/* A vendor's kernel may state an ABI and refuse some of its rights, so they are tried. */
static int probe_landlock(void)
{
    for (int abi = ewi_landlock_abi(); abi != 0; abi--) {
        if (abi < 0)
            return -1;
        int ruleset =
            ewi_landlock_create(ewi_landlock_rights(abi),
                                abi >= EWI_LANDLOCK_ABI_SCOPES ? EWI_LANDLOCK_SCOPE_SIGNAL : 0);
        if (ruleset >= 0)
            close(ruleset);
        if (ruleset >= 0 || (errno != EINVAL && errno != E2BIG))
            return abi;
    }
    return -1;
}

static bool starts_with(const char *path, const char *text)
{
    char start[16];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, start, sizeof start);
    close(fd);
    return length >= (ssize_t)strlen(text) && memcmp(start, text, strlen(text)) == 0;
}

static bool is_root_with(unsigned capability)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    return geteuid() == 0 && syscall(SYS_capget, &header, sets) == 0 &&
           sets[0].effective & 1U << capability;
}

static const char *probe_namespaces(void)
{
    if (unshare(0) != 0)
        return "this container's seccomp profile refuses unshare; give it one that does not";
    if (syscall(EWI_SYS_MOUNT_SETATTR, -1, NULL, ~0U, NULL, (size_t)0) != 0 && errno != EINVAL)
        return "mount_setattr is missing or filtered out; it takes Linux 5.12";
    if (is_root_with(CAP_SYS_ADMIN))
        return NULL;
    if (geteuid() == 0 && !is_root_with(CAP_SETFCAP))
        return "root cannot enter a user namespace without CAP_SETFCAP; run as another user";
    if (access("/proc/self/ns/user", F_OK) != 0)
        return "this kernel has no user namespaces, or /proc is not mounted";
    if (starts_with("/proc/sys/user/max_user_namespaces", "0"))
        return "the sysctl user.max_user_namespaces is 0; raise it";
    if (starts_with("/proc/sys/kernel/unprivileged_userns_clone", "0"))
        return "the sysctl kernel.unprivileged_userns_clone is 0; set it to 1";
    if (starts_with("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1") &&
        starts_with("/proc/self/attr/current", "unconfined"))
        return "AppArmor restricts user namespaces; install the profile that comes with execworld";
    return NULL;
}

void ewi_kernel_probe(ewi_kernel *kernel)
{
    int abi = probe_landlock();
    kernel->landlock_errno = abi < 0 ? errno : 0;
    kernel->landlock_abi = abi < 0 ? 0 : abi;
    kernel->seccomp_errno = probe_seccomp();
    kernel->no_namespaces = probe_namespaces();
}
