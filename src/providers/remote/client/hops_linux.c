/* Settings for the ssh processes that ssh itself starts.
 *
 * For ProxyJump, ssh runs another ssh, and passes on none of its own options. It runs that, and any
 * ProxyCommand, as `$SHELL -c "exec ..."`, and each hop inherits SHELL. So SHELL names a script,
 * held in memory, that adds our settings to an ssh command and hands the line to the user's shell.
 */
#include "providers/remote/client/carrier.h"

#include "machine/quiet.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Newer than some of the headers that this builds with. */
enum {
    MEMFD_EXEC = 0x10
};

static const char script[] =
    "#!/bin/sh\n"
    "ew_line=${2#exec }\n"
    "ew_program=${ew_line%% *}\n"
    "[ \"${ew_program##*/}\" != ssh ] || [ \"$ew_line\" = \"$2\" ] ||\n"
    "    set -- -c \"exec $ew_program $" EWI_HOP_OPTIONS "${ew_line#\"$ew_program\"}\"\n"
    "exec \"$" EWI_HOP_SHELL "\" \"$@\"\n";

static int open_script(void)
{
    int fd = memfd_create("ew-ssh-hop", MFD_CLOEXEC | MEMFD_EXEC);
    if (fd < 0 && errno == EINVAL)
        fd = memfd_create("ew-ssh-hop", MFD_CLOEXEC);
    if (fd >= 0 && ewi_write_quietly(fd, script, sizeof script - 1) != (ssize_t)sizeof script - 1) {
        close(fd);
        return -1;
    }
    return fd;
}

/* ssh closes what it inherits, so it reaches the script through this process's own descriptors.
 * It may not look at those of a process that cannot be dumped. */
int ewi_hop_script_open(char *path, size_t capacity)
{
    char pid[24] = "";
    if (prctl(PR_GET_DUMPABLE) != 1 || readlink("/proc/self", pid, sizeof pid - 1) <= 0)
        return -1;
    int fd = open_script();
    snprintf(path, capacity, "/proc/%s/fd/%d", pid, fd);
    if (fd >= 0 && access(path, X_OK) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}
