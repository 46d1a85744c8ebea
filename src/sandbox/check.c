/* Holds the library's own file operations to what is hidden and protected. */
#include "keeper/names.h"
#include "machine/path.h"
#include "sandbox/internal.h"
#include "util/length.h"

#include <execworld/fs.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* These run in the host, where /proc shows the host's environment, memory and open files. They are
 * given only what any user may read of any process. */
static bool is_private_to_a_process(const char *path)
{
    static const char *const public_names[] = {"stat",    "statm",  "status", "comm",
                                               "cmdline", "limits", "cgroup", "mountinfo",
                                               "mounts",  "net",    "task"};
    if (strncmp(path, "/proc/", 6) != 0)
        return false;
    const char *name = path + 6;
    if (strcmp(name, "kcore") == 0)
        return true;
    for (size_t digits; (digits = strspn(name, "0123456789")); name += 5) {
        if (name[digits] != '/')
            return false;
        name += digits + 1;
        if (strncmp(name, "task/", 5) != 0)
            break;
    }
    size_t length = strcspn(name, "/");
    for (size_t i = 0; i < sizeof public_names / sizeof *public_names; i++) {
        if (strlen(public_names[i]) == length && strncmp(name, public_names[i], length) == 0)
            return false;
    }
    return name != path + 6 && length;
}

static bool any_matches(const char *const *entries, const char *path)
{
    for (; entries && *entries; entries++) {
        if (ewi_names_match(*entries, path))
            return true;
    }
    return false;
}

bool ewi_rules_hide(const ewi_rules *rules, const char *path)
{
    return rules->guarded && (any_matches(rules->hide, path) || is_private_to_a_process(path));
}

bool ewi_rules_hide_in(const ewi_rules *rules, const char *directory, const char *name)
{
    char path[PATH_MAX + NAME_MAX + 1];
    if (!rules->guarded)
        return false;
    snprintf(path, sizeof path, "%s/%s", directory[1] ? directory : "", name);
    return ewi_rules_hide(rules, path);
}

bool ewi_rules_conceal(const void *rules, const char *path, bool through_link)
{
    char real[PATH_MAX];
    return ewi_rules_hide(rules, path) || (through_link && ((const ewi_rules *)rules)->guarded &&
                                           (!realpath(path, real) || ewi_rules_hide(rules, real)));
}

bool ewi_rules_protect(const ewi_rules *rules, const char *path)
{
    return any_matches(rules->protect, path);
}

ew_code ewi_deny(ew_op *op, ewi_access access, const char *path, const char *why)
{
    ew_code code = ew_op_set_error(op, EW_POLICY_DENIED, 0, "%s: %s", path, why);
    ew_denial_kind kind = access == EWI_ACCESS_READ ? EW_DENIAL_READ : EW_DENIAL_WRITE;
    ew_op_set_denial(op, EW_ARGS(ew_denial, .kind = kind, .target = path));
    return code;
}

/* Nothing is lost with a path that is missing, but something could be brought to it. */
static bool holds_path(const char *const *entries, const char *directory, ewi_access access)
{
    for (; entries && *entries; entries++) {
        size_t length;
        struct stat status;
        if (!ewi_names_pattern(*entries, &length) && ew_path_contains(directory, *entries) &&
            (access == EWI_ACCESS_PUT || lstat(*entries, &status) == 0 || errno == EACCES))
            return true;
    }
    return false;
}

static int stop_at_first(const char *path, void *user)
{
    (void)path;
    (void)user;
    return EEXIST;
}

/* EEXIST if a name beneath `directory` is hidden, 0 if none is, or why that cannot be told. */
static int find_hidden_name(const ewi_rules *rules, const char *directory)
{
    for (const char *const *entry = rules->hide; entry && *entry; entry++) {
        size_t length;
        if (ewi_names_pattern(*entry, &length) &&
            ewi_roots_overlap((const char *const[]){directory, NULL}, *entry))
            return ewi_names_find(directory, rules->hide, ewi_list_length(rules->hide),
                                  stop_at_first, NULL);
    }
    return 0;
}

ew_code ewi_rules_check(const ewi_rules *rules, const char *path, ewi_access access, ew_op *op)
{
    if (!rules->guarded)
        return EW_OK;
    if (ewi_rules_hide(rules, path))
        return ewi_deny(op, EWI_ACCESS_READ, path, "hidden by the policy");
    if (access != EWI_ACCESS_READ && ewi_rules_protect(rules, path))
        return ewi_deny(op, access, path, "protected by the policy");
    if (access < EWI_ACCESS_TAKE)
        return EW_OK;
    int found = holds_path(rules->hide, path, access) || holds_path(rules->protect, path, access)
                    ? EEXIST
                : access == EWI_ACCESS_TAKE ? find_hidden_name(rules, path)
                                            : 0;
    if (found == EEXIST)
        return ewi_deny(op, access, path, "it holds a path that the policy hides or protects");
    return found ? ew_op_set_error(op, EW_OK, found, "cannot look into %s", path) : EW_OK;
}

/* The next world to name that root would get whatever the link leads to. */
ew_code ewi_rules_check_link(const ewi_rules *rules, const char *path, ew_op *op)
{
    if (ewi_rules_is_root(rules, path))
        return ewi_deny(op, EWI_ACCESS_PUT, path, "a writable root must stay a regular file");
    return ewi_rules_check(rules, path, EWI_ACCESS_PUT, op);
}

static bool encloses(const void *rules, const char *path)
{
    return ewi_rules_hide(rules, path);
}

/* What a hidden directory holds, and where a hidden symlink leads, is not for the caller to learn.
 */
int ewi_rules_canonical(const ewi_rules *rules, char *path, bool follow)
{
    return ewi_path_canonical_outside(path, follow, &(ewi_path_fence){encloses, rules});
}

ew_code ewi_rules_resolve(const ewi_rules *rules, ew_op *op, const ewi_local *local,
                          const char *cwd, const char *path, bool follow, char *out)
{
    ew_code code = ewi_path_join(op, local, cwd, path, out);
    if (code)
        return code;
    int error = ewi_rules_canonical(rules, out, follow);
    return error ? ew_op_set_error(op, EW_OK, error, "%s", path)
                 : ewi_rules_check(rules, out, EWI_ACCESS_READ, op);
}

int ewi_rules_open(const ewi_rules *rules, const char *path, int flags)
{
    return rules->guarded ? ewi_open_canonical(path, flags) : open(path, flags | O_CLOEXEC);
}
