#include "keeper/confine.h"

#include "keeper/filters.h"
#include "keeper/landlock_linux.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

/* Root keeps what ordinary work on files and processes takes, and loses what reaches around
 * Landlock: modules, raw I/O, BPF, typing into terminals. Under no_new_privs, exec returns none. */
int ewi_confine_capabilities(uint32_t flags)
{
    uint32_t kept = 1U << CAP_CHOWN | 1U << CAP_DAC_OVERRIDE | 1U << CAP_DAC_READ_SEARCH |
                    1U << CAP_FOWNER | 1U << CAP_FSETID | 1U << CAP_KILL | 1U << CAP_SETGID |
                    1U << CAP_SETUID | 1U << CAP_NET_BIND_SERVICE;
    /* This one opens a file by its number, past whatever covers its name. */
    if (flags & EWI_CONFINE_MOUNTS)
        kept &= ~(1U << CAP_DAC_READ_SEARCH);
    /* Any other user has capabilities only from the keeper's user namespace. */
    if (flags & EWI_CONFINE_MOUNTS && geteuid() != 0)
        kept = 0;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {{0}};
    if (syscall(SYS_capget, &header, sets) != 0)
        return errno;
    if (sets[0].permitted == 0 && sets[1].permitted == 0)
        return 0;
    sets[0].effective &= kept;
    sets[0].permitted &= kept;
    sets[0].inheritable &= kept;
    sets[1] = (struct __user_cap_data_struct){0};
    return syscall(SYS_capset, &header, sets) == 0 ? 0 : errno;
}

/* /dev/stdout and a terminal's own name open the file afresh, which needs a rule. A descriptor that
 * is read-only gets none. Pipes take no rule and need none, so a failure here is not one. */
static void allow_own_stdio(int ruleset, uint32_t flags)
{
    uint64_t access = EWI_LANDLOCK_WRITE_FILE;
    if (flags & EWI_CONFINE_TRUNCATE_RULE)
        access |= EWI_LANDLOCK_TRUNCATE;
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
        int error = ewi_confine_capabilities(flags);
        if (error)
            return error;
        allow_own_stdio(ruleset, flags);
    }
    /* If the ruleset was lost on its way here, this fails rather than being skipped. */
    bool ruled = ruleset >= 0 || flags & EWI_CONFINE_FILES ||
                 (flags & EWI_CONFINE_MOUNTS && !(flags & EWI_CONFINE_MOUNTS_ALONE));
    bool failed = (ruled && ewi_landlock_restrict(ruleset) != 0) ||
                  (flags & EWI_CONFINE_MOUNTS_ALONE && ewi_filter_mounts() != 0) ||
                  (flags & EWI_CONFINE_TRUNCATE_FILTER && ewi_filter_truncation() != 0) ||
                  (flags & EWI_CONFINE_NETWORK &&
                   ewi_filter_network(flags & EWI_CONFINE_DATAGRAM_PAIRS) != 0);
    return failed ? errno : 0;
}
