/* Turns rules into a Landlock ruleset, which the keeper's child takes on just before exec. */
#include "keeper/confine.h"
#include "keeper/landlock_linux.h"
#include "sandbox/internal.h"

#include <execworld/fs.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    READ_ACCESS = EWI_LANDLOCK_READ_FILE | EWI_LANDLOCK_READ_DIR,
    FILE_ACCESS = EWI_LANDLOCK_READ_FILE | EWI_LANDLOCK_WRITE_FILE | EWI_LANDLOCK_TRUNCATE,
    DEVICE_ACCESS = EWI_LANDLOCK_WRITE_FILE | EWI_LANDLOCK_IOCTL_DEV,
    ROOT_ACCESS = EWI_LANDLOCK_WRITE_FILE | EWI_LANDLOCK_TRUNCATE | EWI_LANDLOCK_REMOVE_DIR |
                  EWI_LANDLOCK_REMOVE_FILE | EWI_LANDLOCK_MAKE_DIR | EWI_LANDLOCK_MAKE_REG |
                  EWI_LANDLOCK_MAKE_SOCK | EWI_LANDLOCK_MAKE_FIFO | EWI_LANDLOCK_MAKE_SYM |
                  EWI_LANDLOCK_REFER,
    /* Allowed nowhere: a device node in the workspace would be a way to the whole disk. */
    MAKE_DEVICE = EWI_LANDLOCK_MAKE_CHAR | EWI_LANDLOCK_MAKE_BLOCK
};

/* /dev/tty is whichever terminal controls the opener, so it gives a program only its own. */
const char *const ewi_harmless_devices[] = {"/dev/null",    "/dev/zero", "/dev/full", "/dev/random",
                                            "/dev/urandom", "/dev/tty",  NULL};
static const char *const pty_devices[] = {"/dev/ptmx", "/dev/pts", NULL};

typedef struct ruleset {
    int fd;
    uint64_t handled;
    const ewi_rules *rules;
    ew_op *op;
} ruleset;

/* Takes over `fd`, or the errno of a failure to open it. What is gone or has become a symlink gets
 * no rule: the program is then denied more, never less. */
static ew_code allow(const ruleset *set, int fd, uint64_t access, const char *path)
{
    if (fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == EACCES))
        return EW_OK;
    if (fd < 0)
        return ewi_root_failed(path, errno, set->op);
    int errnum = ewi_landlock_allow(set->fd, fd, access & set->handled) == 0 ? 0 : errno;
    close(fd);
    if (errnum == 0)
        return EW_OK;
    return ew_op_set_error(set->op, EW_SANDBOX_UNAVAILABLE, errnum, "sandbox: cannot allow %s",
                           path);
}

static ew_code allow_devices(const ruleset *set, const char *const *paths)
{
    ew_code code = EW_OK;
    for (; *paths && code == EW_OK; paths++)
        code = allow(set, open(*paths, O_PATH | O_CLOEXEC), DEVICE_ACCESS, *paths);
    return code;
}

/* One command may reach the Unix socket of another, if that is in the private temp directory. */
static ew_code allow_root(const ruleset *set, const char *root)
{
    const ewi_rules *rules = set->rules;
    bool is_temp = root == rules->temp;
    int fd = ewi_root_open(rules, root);
    if (fd < 0 && is_temp)
        return ewi_root_failed(root, errno, set->op);
    if (fd < 0 && errno == ENOTDIR)
        return allow(set, ewi_open_canonical(root, O_PATH), FILE_ACCESS, root);
    uint64_t sockets =
        is_temp && rules->loopback && !rules->temp_in_root ? EWI_LANDLOCK_RESOLVE_UNIX : 0;
    return allow(set, fd, ROOT_ACCESS | sockets, root);
}

static bool holds_hidden(const ewi_rules *rules, const char *directory)
{
    struct stat status;
    for (const char *const *entry = rules->hide; *entry; entry++) {
        if (ew_path_contains(directory, *entry) && (lstat(*entry, &status) == 0 || errno == EACCES))
            return true;
    }
    return false;
}

/* Allows reading all beneath `path` but what is hidden, by allowing each sibling on the way down to
 * it. A right to list those parents would reach the hidden directories too, so they get none. */
static ew_code allow_reading(const ruleset *set, char *path)
{
    struct stat status;
    if (ewi_rules_hide(set->rules, path) || lstat(path, &status) != 0 || S_ISLNK(status.st_mode))
        return EW_OK;
    if (!S_ISDIR(status.st_mode) || !holds_hidden(set->rules, path))
        return allow(set, ewi_open_canonical(path, O_PATH),
                     S_ISDIR(status.st_mode) ? READ_ACCESS : EWI_LANDLOCK_READ_FILE, path);
    DIR *listing = opendir(path);
    if (!listing)
        return errno == EACCES ? EW_OK : ewi_root_failed(path, errno, set->op);
    size_t length = path[1] ? strlen(path) : 0;
    ew_code code = EW_OK;
    for (const struct dirent *entry; !code && (entry = readdir(listing));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            snprintf(path + length, PATH_MAX - length, "/%s", entry->d_name) <
                (int)(PATH_MAX - length))
            code = allow_reading(set, path);
    }
    closedir(listing);
    return code;
}

static ew_code add_rules(const ruleset *set)
{
    const ewi_rules *rules = set->rules;
    /* Any ruleset for files refuses changes to mounts, and renames unless it allows them. */
    if (!rules->confined)
        return set->handled ? allow(set, open("/", O_PATH | O_CLOEXEC), EWI_LANDLOCK_REFER, "/")
                            : EW_OK;
    ew_code code = allow_devices(set, ewi_harmless_devices);
    if (code == EW_OK && rules->allow_ptys)
        code = allow_devices(set, pty_devices);
    for (const char *const *root = rules->roots; *root && code == EW_OK; root++)
        code = allow_root(set, *root);
    if (code != EW_OK || !(set->handled & READ_ACCESS))
        return code;
    char *path = ew_op_alloc(set->op, PATH_MAX);
    return path ? allow_reading(set, memcpy(path, "/", 2)) : EW_NO_MEMORY;
}

ew_code ewi_ruleset_build(int abi, ew_op *op, ewi_confinement *confinement)
{
    uint32_t flags = confinement->flags;
    uint64_t access = flags & EWI_CONFINE_MOUNTS ? EWI_LANDLOCK_REFER : 0;
    uint64_t scopes = abi >= EWI_LANDLOCK_ABI_SCOPES ? EWI_LANDLOCK_SCOPE_SIGNAL : 0;
    if (flags & EWI_CONFINE_FILES)
        access |= ROOT_ACCESS | MAKE_DEVICE | DEVICE_ACCESS;
    if (flags & EWI_CONFINE_READING)
        access |= READ_ACCESS;
    if (flags & EWI_CONFINE_DATAGRAM_PAIRS || confinement->unix_sockets)
        access |= EWI_LANDLOCK_RESOLVE_UNIX;
    if (flags & EWI_CONFINE_DATAGRAM_PAIRS)
        scopes |= EWI_LANDLOCK_SCOPE_ABSTRACT_UNIX;
    access &= ewi_landlock_rights(abi);
    ruleset set = {ewi_landlock_create(access, scopes), access, &confinement->rules, op};
    if (set.fd < 0) {
        bool exhausted = errno == EMFILE || errno == ENFILE || errno == ENOMEM;
        return ew_op_set_error(op, exhausted ? EW_OK : EW_SANDBOX_UNAVAILABLE, errno,
                               "sandbox: cannot make a Landlock ruleset");
    }
    ew_code code = add_rules(&set);
    if (code == EW_OK)
        confinement->ruleset = set.fd;
    else
        close(set.fd);
    return code;
}
