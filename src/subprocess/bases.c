#include "subprocess/bases.h"

#include "subprocess/credentials.h"
#include "util/buffer.h"
#include "util/length.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool listed(const char *const *patterns, const char *name)
{
    for (; patterns && *patterns; patterns++) {
        if (fnmatch(*patterns, name, 0) == 0)
            return true;
    }
    return false;
}

/* Git refuses to run if one of the settings that GIT_CONFIG_COUNT announces is missing. */
static void drop_git_count(const char **kept, const char **dropped)
{
    bool incomplete = false;
    for (; *dropped; dropped++)
        incomplete |= fnmatch("GIT_CONFIG_[KV]*_[0-9]*", *dropped, 0) == 0;
    const char **out = kept;
    for (; incomplete && *kept; kept++) {
        if (fnmatch("GIT_CONFIG_COUNT=*", *kept, 0) == 0)
            *dropped = "GIT_CONFIG_COUNT";
        else
            *out++ = *kept;
    }
    if (incomplete)
        *out = NULL;
}

static ew_code scrub(ewi_bases *bases, ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    size_t count = ewi_list_length(local->env);
    size_t size = 2 * (count + 1) * sizeof(char *);
    const char **kept = ew_op_alloc(op, size);
    if (!kept)
        return EW_NO_MEMORY;
    memset(kept, 0, size);
    const char **dropped = kept + count + 1;

    size_t kept_count = 0, dropped_count = 0;
    for (const char *const *entry = local->env; *entry; entry++) {
        size_t length = strcspn(*entry, "=");
        const char *name = ew_op_copy(op, *entry, length);
        if (!name)
            return EW_NO_MEMORY;
        if (!listed(args->env_keep, name) &&
            (listed(args->env_drop, name) || ewi_is_credential(name, *entry + length)))
            dropped[dropped_count++] = name;
        else
            kept[kept_count++] = *entry;
    }
    drop_git_count(kept, dropped);
    bases->scrubbed = kept;
    local->info.dropped_env = dropped;
    return EW_OK;
}

static bool has_item(const char *list, const char *item, size_t length)
{
    for (const char *at = list; at && *at; at += strspn(at, ", ")) {
        size_t found = strcspn(at, ", ");
        if (found == length && strncmp(at, item, length) == 0)
            return true;
        at += found;
    }
    return false;
}

static bool add_items(ewi_buffer *list, const char *items)
{
    for (const char *at = items; at && *at; at += strspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        if (length && !has_item(list->data, at, length) &&
            !ewi_buffer_printf(list, "%s%.*s", list->length ? "," : "", (int)length, at))
            return false;
        at += length;
    }
    return true;
}

/* Tools disagree on which letter case they read, so both get the hosts of both. */
static const char *direct_hosts(const ewi_local *local, ew_op *op)
{
    ewi_buffer list = {0};
    if (!add_items(&list, ewi_local_variable(local, "NO_PROXY")) ||
        !add_items(&list, ewi_local_variable(local, "no_proxy")) ||
        /* "*" means every host only while it stands alone. */
        (!(list.length == 1 && list.data[0] == '*') &&
         !add_items(&list, "localhost,127.0.0.1,::1")))
        ewi_buffer_free(&list);
    return ew_op_adopt(op, list.data);
}

static ew_code route(ewi_bases *bases, const ewi_local *local, ew_op *op, const char *proxy)
{
    static const char *const names[] = {"NO_PROXY",    "no_proxy",    "HTTP_PROXY", "http_proxy",
                                        "HTTPS_PROXY", "https_proxy", "ALL_PROXY",  "all_proxy"};
    size_t count = sizeof names / sizeof names[0];
    if (!strstr(proxy, "://"))
        return ew_op_set_error(op, EW_INVALID, 0, "proxy must be a URL, like http://host:3128");
    const char *hosts = direct_hosts(local, op);
    const char **entries = ew_op_alloc(op, (count + 1) * sizeof *entries);
    if (!hosts || !entries)
        return EW_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        if (!(entries[i] = ewi_env_entry(op, names[i], i < 2 ? hosts : proxy)))
            return EW_NO_MEMORY;
    }
    entries[count] = NULL;
    bases->proxy = entries;
    return EW_OK;
}

/* With SSH_CLIENT set, a `bash -c` that finds no shell above it takes itself for the command of an
 * ssh login, and reads ~/.bashrc. */
static bool looks_like_ssh_login(const ewi_local *local)
{
    const char *level = ewi_local_variable(local, "SHLVL");
    return (ewi_local_variable(local, "SSH_CLIENT") || ewi_local_variable(local, "SSH2_CLIENT")) &&
           (!level || strtol(level, NULL, 10) < 1);
}

ew_code ewi_bases_open(ewi_bases *bases, ewi_local *local, ew_op *op)
{
    const ew_local_args *args = ew_op_args(op);
    static const char *const below_a_shell[] = {"SHLVL=1", NULL};
    bases->whole = local->env;
    bases->shell_level = looks_like_ssh_login(local) ? below_a_shell : NULL;
    ew_code code = scrub(bases, local, op);
    return code == EW_OK && args->proxy ? route(bases, local, op, args->proxy) : code;
}

const char *ewi_env_entry(ew_op *op, const char *name, const char *value)
{
    char *entry = ew_op_alloc(op, strlen(name) + strlen(value) + 2);
    if (entry)
        stpcpy(stpcpy(stpcpy(entry, name), "="), value);
    return entry;
}
