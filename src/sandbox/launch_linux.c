/* Chooses how a launch is held to its rules, from what the kernel offers.
 *
 * Landlock and seccomp cost least, and change nothing about what a program sees. So namespaces are
 * used only where the rules ask for what those cannot do, or where Landlock is too old. */
#include "keeper/confine.h"
#include "keeper/landlock_linux.h"
#include "keeper/names.h"
#include "sandbox/internal.h"

#include <execworld/fs.h>

#include <errno.h>
#include <sys/stat.h>

static bool has_mounts(const ewi_kernel *kernel)
{
    return !kernel->no_namespaces &&
           (kernel->landlock_abi >= EWI_LANDLOCK_ABI_REFER || !kernel->seccomp_errno);
}

static bool has_landlock(const ewi_kernel *kernel)
{
    return kernel->landlock_abi >= EWI_LANDLOCK_ABI_TRUNCATE ||
           (kernel->landlock_abi > 0 && !kernel->seccomp_errno);
}

static bool shares_sockets(const ewi_kernel *kernel, const ewi_rules *rules)
{
    return rules->loopback && kernel->landlock_abi >= EWI_LANDLOCK_ABI_RESOLVE_UNIX;
}

void ewi_kernel_announce(const ewi_kernel *kernel, ewi_local *local)
{
    int abi = kernel->landlock_abi;
    bool loopback = has_mounts(kernel) && !kernel->seccomp_errno;
    if (has_landlock(kernel) || has_mounts(kernel))
        ewi_local_can(local, "sandbox");
    if (!kernel->seccomp_errno)
        ewi_local_can(local, "sandbox_network");
    if (abi >= EWI_LANDLOCK_ABI_IOCTL)
        ewi_local_can(local, "sandbox_devices");
    if (abi >= EWI_LANDLOCK_ABI_SCOPES)
        ewi_local_can(local, "sandbox_signals");
    if (has_mounts(kernel))
        ewi_local_can(local, "sandbox_paths");
    if (loopback)
        ewi_local_can(local, "sandbox_loopback");
    if (loopback && abi >= EWI_LANDLOCK_ABI_RESOLVE_UNIX)
        ewi_local_can(local, "sandbox_sockets");
    ewi_local_can(local, "sandbox_limits");
}

void ewi_sandbox_forgo_namespaces(const ewi_local *local)
{
    atomic_store(&local->sandbox->namespaces_refused, true);
}

static ewi_kernel kernel_as_known(const ewi_sandbox *sandbox)
{
    ewi_kernel kernel = sandbox->kernel;
    if (atomic_load(&sandbox->namespaces_refused))
        kernel.no_namespaces = "this system refused them; allow user namespaces and mounts in "
                               "AppArmor, SELinux or the container, and use no chroot";
    return kernel;
}

/* Landlock can only add rights beneath a directory, so it can take none away inside a root. */
static const char *beyond_landlock(const ewi_rules *rules, const char *const *entries)
{
    for (; entries && *entries; entries++) {
        size_t length;
        struct stat status;
        if (ewi_names_pattern(*entries, &length) ||
            ((!rules->confined || ewi_roots_overlap(rules->roots, *entries)) &&
             (lstat(*entries, &status) == 0 || errno == EACCES)))
            return *entries;
    }
    return NULL;
}

static ew_code check_without_mounts(const ewi_kernel *kernel, const ewi_rules *rules, ew_op *op)
{
    const char *why = kernel->no_namespaces ? kernel->no_namespaces
                                            : "they need Landlock or seccomp filters beside them";
    const char *hidden = beyond_landlock(rules, rules->hide);
    const char *path = hidden ? hidden : beyond_landlock(rules, rules->protect);
    if (rules->loopback)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, 0,
                               "sandbox: a private loopback and allowed hosts take namespaces: %s",
                               why);
    if (path)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, 0, "sandbox: %s %s takes namespaces: %s",
                               hidden ? "hiding" : "protecting", path, why);
    if (rules->confined && kernel->landlock_abi == 0)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, kernel->landlock_errno,
                               "sandbox: a confined mode takes namespaces (%s), or Landlock, which "
                               "is missing, switched off or filtered out",
                               why);
    if (rules->confined && !has_landlock(kernel))
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, 0,
                               "sandbox: Landlock ABI %d cannot stop truncation; that takes ABI 3 "
                               "(Linux 6.2), seccomp filters or namespaces",
                               kernel->landlock_abi);
    return EW_OK;
}

ew_code ewi_sandbox_check_network(const ewi_local *local, const ewi_rules *rules, ew_op *op)
{
    const ewi_kernel known = kernel_as_known(local->sandbox);
    const ewi_kernel *kernel = &known;
    if (rules->no_network)
        return ew_op_set_error(op, EW_POLICY_DENIED, 0,
                               "cannot connect: the policy allows no network");
    return rules->loopback && !has_mounts(kernel) ? check_without_mounts(kernel, rules, op) : EW_OK;
}

/* This must say what a launch's ruleset and filter do. */
ew_code ewi_sandbox_check_socket(const ewi_local *local, const ewi_rules *rules, const char *path,
                                 ew_op *op)
{
    bool shared =
        rules->confined && !rules->temp_in_root && shares_sockets(&local->sandbox->kernel, rules);
    if (!rules->loopback || (shared && ew_path_contains(rules->temp, path)))
        return EW_OK;
    return ewi_deny(op, EWI_ACCESS_READ, path,
                    shared
                        ? "on a private loopback, only the sockets in TMPDIR can be reached"
                        : "on a private loopback, a Unix socket can be reached only in a confined "
                          "mode's TMPDIR, with Landlock ABI 9, and with no writable root above it");
}

bool ewi_sandbox_bars_rename(const ewi_local *local, const char *from, const char *to)
{
    const ewi_sandbox *sandbox = local->sandbox;
    const char *temp = local->info.sandbox_temp;
    return (sandbox->ceiling.loopback || sandbox->by_default.loopback) &&
           ew_path_contains(temp, to) && !ew_path_contains(temp, from);
}

static uint32_t choose_flags(const ewi_kernel *kernel, const ewi_rules *rules, bool mounts)
{
    int abi = kernel->landlock_abi;
    uint32_t flags = rules->no_network ? EWI_CONFINE_NETWORK : 0;
    if (mounts)
        flags |= EWI_CONFINE_MOUNTS;
    if (mounts && rules->confined && !ewi_roots_find(rules->roots, "/"))
        flags |= EWI_CONFINE_READ_ONLY;
    /* ABI 1 refuses every rename from one directory to another. */
    if (mounts && abi < EWI_LANDLOCK_ABI_REFER)
        return flags | EWI_CONFINE_MOUNTS_ALONE;
    if (!rules->confined)
        return flags;
    flags |= EWI_CONFINE_FILES;
    if (abi >= EWI_LANDLOCK_ABI_TRUNCATE)
        flags |= EWI_CONFINE_TRUNCATE_RULE;
    else if (!mounts)
        flags |= EWI_CONFINE_TRUNCATE_FILTER;
    if (!mounts && rules->hide)
        flags |= EWI_CONFINE_READING;
    if (abi >= EWI_LANDLOCK_ABI_IOCTL)
        flags |= EWI_CONFINE_DEVICES;
    if (abi >= EWI_LANDLOCK_ABI_RESOLVE_UNIX && rules->no_network)
        flags |= EWI_CONFINE_DATAGRAM_PAIRS;
    return flags;
}

/* A root inside another needs no mount, which would only stand in the way of renames. */
static ew_code list_writable(ewi_confinement *confinement, ew_op *op)
{
    const ewi_rules *rules = &confinement->rules;
    ewi_strings list = {.op = op};
    for (const char *const *root = rules->roots; *root; root++) {
        if (ewi_rules_is_root(rules, *root) && !ewi_strings_add(&list, *root))
            return EW_NO_MEMORY;
    }
    if (confinement->flags & EWI_CONFINE_MOUNTS_ALONE &&
        (!ewi_strings_add_all(&list, ewi_harmless_devices) ||
         (rules->allow_ptys && !ewi_strings_add(&list, "/dev"))))
        return EW_NO_MEMORY;
    confinement->writable = list.items;
    return EW_OK;
}

/* A ruleset would make the temp directory, and see that it is the user's own. */
static ew_code make_temp(const char *temp, ew_op *op)
{
    int fd = ewi_temp_open(temp);
    if (fd < 0)
        return ewi_root_failed(temp, errno, op);
    close(fd);
    return EW_OK;
}

ew_code ewi_sandbox_prepare(const ewi_local *local, const ew_policy *policy, ew_op *op,
                            ewi_confinement *confinement)
{
    const ewi_kernel known = kernel_as_known(local->sandbox);
    const ewi_kernel *kernel = &known;
    const ewi_rules *rules = &confinement->rules;
    int abi = kernel->landlock_abi;
    *confinement = (ewi_confinement){.ruleset = -1};
    ew_code code = ewi_sandbox_resolve(local, policy, op, &confinement->rules);
    if (code != EW_OK)
        return code;
    if ((rules->no_network || rules->loopback) && kernel->seccomp_errno)
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, kernel->seccomp_errno,
                               "sandbox: no seccomp filter can be set to stop the network");
    /* The filter that stands in for mounts there also stops truncating by name inside the roots. */
    bool weak = rules->confined && abi < EWI_LANDLOCK_ABI_TRUNCATE;
    bool mounts = has_mounts(kernel) && (rules->hide || rules->protect || rules->loopback || weak);
    if (!mounts && (code = check_without_mounts(kernel, rules, op)))
        return code;
    confinement->flags = choose_flags(kernel, rules, mounts);
    confinement->unix_sockets = shares_sockets(kernel, rules);
    if (confinement->flags & EWI_CONFINE_READ_ONLY && (code = list_writable(confinement, op)))
        return code;
    if (confinement->flags & EWI_CONFINE_MOUNTS_ALONE)
        return rules->confined ? make_temp(rules->temp, op) : EW_OK;
    /* With only the network off, a ruleset still keeps signals and ptrace inside. */
    if (rules->confined || mounts || (rules->no_network && abi >= EWI_LANDLOCK_ABI_SCOPES))
        return ewi_ruleset_build(abi, op, confinement);
    return EW_OK;
}
