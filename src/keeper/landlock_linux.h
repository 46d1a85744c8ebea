/* Landlock's interface, spelt out here because installed headers often lag the running kernel. */
#ifndef EWI_KEEPER_LANDLOCK_LINUX_H
#define EWI_KEEPER_LANDLOCK_LINUX_H

#include <stdint.h>
#include <unistd.h>

/* The same on every architecture that this library builds for. */
enum {
    EWI_SYS_LANDLOCK_CREATE_RULESET = 444,
    EWI_SYS_LANDLOCK_ADD_RULE = 445,
    EWI_SYS_LANDLOCK_RESTRICT_SELF = 446
};

/* The first ABI version that has each feature. */
enum {
    EWI_LANDLOCK_ABI_REFER = 2,
    EWI_LANDLOCK_ABI_TRUNCATE = 3,
    EWI_LANDLOCK_ABI_IOCTL = 5,
    EWI_LANDLOCK_ABI_SCOPES = 6,
    EWI_LANDLOCK_ABI_RESOLVE_UNIX = 9
};

enum {
    EWI_LANDLOCK_WRITE_FILE = 1 << 1,
    EWI_LANDLOCK_READ_FILE = 1 << 2,
    EWI_LANDLOCK_READ_DIR = 1 << 3,
    EWI_LANDLOCK_REMOVE_DIR = 1 << 4,
    EWI_LANDLOCK_REMOVE_FILE = 1 << 5,
    EWI_LANDLOCK_MAKE_CHAR = 1 << 6,
    EWI_LANDLOCK_MAKE_DIR = 1 << 7,
    EWI_LANDLOCK_MAKE_REG = 1 << 8,
    EWI_LANDLOCK_MAKE_SOCK = 1 << 9,
    EWI_LANDLOCK_MAKE_FIFO = 1 << 10,
    EWI_LANDLOCK_MAKE_BLOCK = 1 << 11,
    EWI_LANDLOCK_MAKE_SYM = 1 << 12,
    EWI_LANDLOCK_REFER = 1 << 13,
    EWI_LANDLOCK_TRUNCATE = 1 << 14,
    EWI_LANDLOCK_IOCTL_DEV = 1 << 15,
    EWI_LANDLOCK_RESOLVE_UNIX = 1 << 16
};

enum {
    EWI_LANDLOCK_SCOPE_ABSTRACT_UNIX = 1 << 0,
    EWI_LANDLOCK_SCOPE_SIGNAL = 1 << 1
};

/* Every right to files that an ABI version has. */
static inline uint64_t ewi_landlock_rights(int abi)
{
    uint64_t last = abi >= EWI_LANDLOCK_ABI_RESOLVE_UNIX ? EWI_LANDLOCK_RESOLVE_UNIX
                    : abi >= EWI_LANDLOCK_ABI_IOCTL      ? EWI_LANDLOCK_IOCTL_DEV
                    : abi >= EWI_LANDLOCK_ABI_TRUNCATE   ? EWI_LANDLOCK_TRUNCATE
                    : abi >= EWI_LANDLOCK_ABI_REFER      ? EWI_LANDLOCK_REFER
                                                         : EWI_LANDLOCK_MAKE_SYM;
    return 2 * last - 1;
}

/* The kernel's ABI version, or -1 with errno. */
static inline int ewi_landlock_abi(void)
{
    return (int)syscall(EWI_SYS_LANDLOCK_CREATE_RULESET, NULL, (size_t)0, 1U);
}

/* A close-on-exec ruleset that denies `access` except where a rule allows it, or -1 with errno. An
 * older kernel accepts the longer struct as long as what it does not know is zero. */
static inline int ewi_landlock_create(uint64_t access, uint64_t scopes)
{
    const struct {
        uint64_t files, network, scopes;
    } handled = {access, 0, scopes};
    return (int)syscall(EWI_SYS_LANDLOCK_CREATE_RULESET, &handled, sizeof handled, 0U);
}

/* Allows `access` to the file `fd`, or beneath the directory `fd`. 0, or -1 with errno. */
static inline int ewi_landlock_allow(int ruleset, int fd, uint64_t access)
{
    const struct __attribute__((packed)) {
        uint64_t access;
        int32_t fd;
    } beneath = {access, fd};
    return (int)syscall(EWI_SYS_LANDLOCK_ADD_RULE, ruleset, 1, &beneath, 0U);
}

static inline int ewi_landlock_restrict(int ruleset)
{
    return (int)syscall(EWI_SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0U);
}

#endif
