/* From the paths, patterns and presets of a policy to the canonical lists in its rules. */
#include "keeper/names.h"
#include "machine/path.h"
#include "sandbox/internal.h"
#include "util/length.h"

#include <execworld/fs.h>

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    ENTRIES_MAX = 1024
};

/* docs/sandbox.md lists these. */
static const char *const credentials[] = {"~/.ssh",
                                          "~/.gnupg",
                                          "~/.password-store",
                                          "~/.local/share/keyrings",
                                          "~/.config/op",
                                          "~/.vault-token",
                                          "~/.aws",
                                          "~/.azure",
                                          "~/.config/gcloud",
                                          "~/.kube",
                                          "~/.docker/config.json",
                                          "~/.terraform.d/credentials.tfrc.json",
                                          "~/.netrc",
                                          "~/.git-credentials",
                                          "~/.config/git/credentials",
                                          "~/.config/gh",
                                          "~/.config/glab-cli",
                                          "~/.npmrc",
                                          "~/.pypirc",
                                          "~/.cargo/credentials",
                                          "~/.cargo/credentials.toml",
                                          "~/.gem/credentials",
                                          "~/.pgpass",
                                          "~/.my.cnf",
                                          "~/.cache/huggingface/token",
                                          "~/.codex/auth.json",
                                          "~/.claude/.credentials.json",
                                          "~/.mozilla",
                                          "~/.config/google-chrome",
                                          "~/.config/chromium",
                                          NULL};

typedef struct builder {
    const ewi_local *local;
    ew_op *op;
    const char *workspace;
    ewi_strings hide, protect;
    ewi_strings shown_hide, shown_protect;
    char spelt[PATH_MAX];
    char path[PATH_MAX];
    char rest[PATH_MAX];
} builder;

/* Whoever could replace a symlink on the way could give the path another meaning. A way that cannot
 * be followed to its end still has its links so far. */
static bool protect_links(builder *self)
{
    ewi_buffer links = {0};
    memcpy(self->path, self->spelt, sizeof self->path);
    bool ok = ewi_path_trace(self->path, &links) != ENOMEM;
    if (!ok)
        ew_op_set_error(self->op, EW_NO_MEMORY, 0, "out of memory");
    for (size_t at = 0; ok && at < links.length; at += strlen(links.data + at) + 1)
        ok = ewi_strings_add(&self->protect, links.data + at);
    ewi_buffer_free(&links);
    return ok;
}

static bool refuse(builder *self, const char *entry, const char *why)
{
    ew_op_set_error(self->op, EW_INVALID, 0, "policy: %.1024s: %s", entry, why);
    return false;
}

static bool append_pattern(char *directory, const char *pattern)
{
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return !pattern || snprintf(directory + length, PATH_MAX - length, EWI_ANY_DEPTH "%s",
                                pattern) < (int)(PATH_MAX - length);
}

/* Adds `spelt`, or the names beneath it that `pattern` matches. */
static bool add_spelt(builder *self, const char *pattern, bool hide)
{
    memcpy(self->path, self->spelt, sizeof self->path);
    int error = ewi_path_canonical(self->path, true);
    /* What lies behind a closed directory, or a loop of links, can only be taken as it is spelt. */
    if (error && error != EACCES && error != ELOOP) {
        ew_op_set_error(self->op, EW_OK, error, "policy: %s", self->spelt);
        return false;
    }
    if (error)
        memcpy(self->path, self->spelt, sizeof self->path);
    bool direct = strcmp(self->path, self->spelt) == 0;
    if (strcmp(self->path, "/") == 0 && !pattern)
        return refuse(self, self->spelt, "the root directory cannot be hidden or protected");
    if (ew_path_contains("/proc", self->path))
        return refuse(self, self->spelt, "nothing in /proc can be hidden or protected");
    if (!append_pattern(self->path, pattern))
        return refuse(self, pattern, "it is too long");
    return ewi_strings_add(hide ? &self->hide : &self->protect, self->path) &&
           (direct || protect_links(self)) &&
           (append_pattern(self->spelt, pattern) || refuse(self, pattern, "it is too long")) &&
           ewi_strings_add(hide ? &self->shown_hide : &self->shown_protect, self->spelt);
}

/* The pattern for names in `entry`, if it has one, and how much of it names the directory. */
static const char *split(const char *entry, size_t *length)
{
    const char *pattern = ewi_names_pattern(entry, length);
    if (pattern) {
        ++*length;
        return pattern;
    }
    bool bare = !strchr(entry, '/') && strpbrk(entry, "*?");
    if (!bare && strncmp(entry, "**/", 3) != 0)
        return NULL;
    *length = 0;
    return bare ? entry : entry + 3;
}

static bool add_entry(builder *self, const char *entry, bool hide)
{
    size_t length;
    const char *pattern = split(entry, &length);
    if (!entry[0] || length >= PATH_MAX)
        return refuse(self, entry, "a hidden or protected path is empty or too long");
    snprintf(self->rest, sizeof self->rest, "%.*s", (int)length, entry);
    if (ewi_path_join(self->op, self->local, NULL, length ? self->rest : self->workspace,
                      self->spelt))
        return false;
    struct stat status;
    bool wild = strchr(self->rest, '*') && lstat(self->spelt, &status) != 0;
    if (!hide && (pattern || wild))
        return refuse(self, entry, "only hidden paths can be patterns");
    if (wild || (pattern && (!pattern[0] || strchr(pattern, '/'))))
        return refuse(self, entry,
                      "a pattern is for one name, as in *.pem, **/.env or dir/**/*.key");
    return add_spelt(self, pattern, hide);
}

static bool add_entries(builder *self, const char *const *entries, bool hide)
{
    if (ewi_list_length(entries) > ENTRIES_MAX) {
        ew_op_set_error(self->op, EW_LIMIT, 0, "policy: more than %d paths to %s", ENTRIES_MAX,
                        hide ? "hide" : "protect");
        return false;
    }
    for (; entries && *entries; entries++) {
        if (!add_entry(self, *entries, hide))
            return false;
    }
    return true;
}

static bool protect_in(builder *self, const char *directory, const char *name)
{
    return ewi_path_join(self->op, self->local, directory, name, self->spelt) == EW_OK &&
           add_spelt(self, NULL, false);
}

/* A "commondir" would send git to hooks and a config elsewhere, and so would a new ".git" file. */
static bool protect_git(builder *self, uint32_t level)
{
    ewi_git git;
    if (!ewi_git_find(self->workspace, self->op, &git))
        return false;
    bool all = level == EW_PROTECT_GIT_ALL;
    if ((all || git.directory != git.entry) && !protect_in(self, NULL, git.entry))
        return false;
    /* A workspace deep in a repository would gain a nearer one. */
    if (all)
        return protect_in(self, self->workspace, ".git") && protect_in(self, NULL, git.common);
    return protect_in(self, git.common, "hooks") && protect_in(self, git.common, "config") &&
           protect_in(self, git.directory, "config.worktree") &&
           protect_in(self, git.directory, "commondir");
}

ew_code ewi_guards_add(const ewi_local *local, const ew_policy *policy, ew_op *op, ewi_rules *rules,
                       ew_policy *shown)
{
    if (policy->protect_git > rules->protect_git)
        rules->protect_git = policy->protect_git;
    bool git = rules->protect_git && (policy->protect_git || policy->workspace);
    if (!policy->hide && !policy->protect && !policy->hide_credentials && !git)
        return EW_OK;
    builder *self = ew_op_alloc(op, sizeof *self);
    if (!self)
        return EW_NO_MEMORY;
    *self = (builder){.local = local, .op = op, .workspace = rules->workspace};
    self->hide.op = self->protect.op = self->shown_hide.op = self->shown_protect.op = op;
    if (!ewi_strings_add_all(&self->hide, rules->hide) ||
        !ewi_strings_add_all(&self->protect, rules->protect) ||
        !add_entries(self, policy->hide, true) || !add_entries(self, policy->protect, false) ||
        (policy->hide_credentials && !add_entries(self, credentials, true)) ||
        (git && !protect_git(self, rules->protect_git)))
        return ewi_recorded(op, false);
    rules->hide = self->hide.items;
    rules->protect = self->protect.items;
    if (shown) {
        shown->hide = self->shown_hide.items;
        shown->protect = self->shown_protect.items;
    }
    return EW_OK;
}
