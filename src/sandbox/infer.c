/* Reads denials out of a program's error messages, since the kernel tells only the program.
 *
 * A line counts if it has the text of an error that a sandbox causes. Its paths are what it quotes,
 * or else what stands just before that text. Each must then be one that the rules do deny. */
#include "machine/path.h"
#include "sandbox/denials.h"
#include "sandbox/internal.h"
#include "sandbox/part.h"

#include <execworld/fs.h>
#include <execworld/sandbox.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    LINE_SIZE = PATH_MAX + 256,
    PATHS_MAX = 4 * EWI_DENIALS_MAX /* that are looked at */
};

typedef enum cause {
    REFUSED, /* by the sandbox, or by the file's own permissions */
    BUSY,    /* as a mount point is */
    ABSENT   /* as root finds all in a hidden directory */
} cause;

/* Without the first letter, which some programs put in lower case. */
static const struct {
    const char *text;
    cause cause;
} errors[] = {{"ermission denied", REFUSED},
              {"ead-only file system", REFUSED},
              {"peration not permitted", REFUSED},
              {"esource busy", BUSY},
              {"o such file or directory", ABSENT}};

typedef struct reader {
    ewi_denials *denials;
    const ewi_rules *rules;
    const char *cwd;
    size_t paths;
    char line[LINE_SIZE];
    char path[PATH_MAX];
    char parent[PATH_MAX];
} reader;

/* Whether the user could have changed or made it without a sandbox. */
static bool is_otherwise_writable(reader *self)
{
    memcpy(self->parent, self->path, sizeof self->parent);
    while (access(self->parent[0] ? self->parent : "/", W_OK) != 0) {
        if (errno != ENOENT || !self->parent[0])
            return false;
        *strrchr(self->parent, '/') = '\0';
    }
    return true;
}

static bool holds_any(const char *directory, const char *const *entries)
{
    for (; entries && *entries; entries++) {
        if (ew_path_contains(directory, *entries) && access(*entries, F_OK) == 0)
            return true;
    }
    return false;
}

static void judge(reader *self, const char *name, size_t length, cause why)
{
    const ewi_rules *rules = self->rules;
    const char *path = self->path;
    if (!length || ++self->paths > PATHS_MAX ||
        snprintf(self->path, PATH_MAX, "%s/%.*s", name[0] == '/' ? "" : self->cwd, (int)length,
                 name) >= PATH_MAX ||
        ewi_path_canonical(self->path, true) != 0 || ew_path_contains("/proc", path))
        return;
    if (ewi_rules_hide(rules, path)) {
        if (why != ABSENT || access(path, F_OK) == 0)
            ewi_denials_add(self->denials, EW_DENIAL_READ, path, true);
        return;
    }
    bool denied = ewi_rules_protect(rules, path) ||
                  (why == BUSY ? holds_any(path, rules->hide) || holds_any(path, rules->protect)
                               : rules->confined && !ewi_roots_find(rules->roots, path));
    if (denied && why != ABSENT && is_otherwise_writable(self))
        ewi_denials_add(self->denials, EW_DENIAL_WRITE, path, true);
}

/* An apostrophe within a word opens nothing. Returns whether the line quotes anything. */
static bool judge_quoted(reader *self, cause why)
{
    static const char *const quotes[][2] = {
        {"'", "'"}, {"\"", "\""}, {"\xe2\x80\x98", "\xe2\x80\x99"}};
    bool found = false;
    for (const char *at = self->line; *at; at++) {
        for (size_t i = 0; i < sizeof quotes / sizeof *quotes; i++) {
            size_t size = strlen(quotes[i][0]);
            const char *end;
            if (strncmp(at, quotes[i][0], size) != 0 ||
                (at > self->line && !strchr(" (=[", at[-1])) ||
                !(end = strstr(at + size, quotes[i][1])))
                continue;
            judge(self, at + size, (size_t)(end - at) - size, why);
            found = true;
            at = end;
            break;
        }
    }
    return found;
}

/* As in "sh: 1: cannot create /a b: Permission denied" and "open a: permission denied". */
static void judge_unquoted(reader *self, char *error, cause why)
{
    while (error > self->line && !(error[0] == ':' && error[1] == ' '))
        error--;
    *error = '\0';
    const char *name = self->line;
    for (const char *next; (next = strstr(name, ": "));)
        name = next + 2;
    const char *space = strstr(name, " /") ? strstr(name, " /") : strrchr(name, ' ');
    if (name[0] != '/' && space)
        name = space + 1;
    judge(self, name, strlen(name), why);
}

static void read_line(reader *self)
{
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        char *error = strstr(self->line, errors[i].text);
        if (!error || (errors[i].cause == ABSENT && !self->rules->hide))
            continue;
        if (!judge_quoted(self, errors[i].cause))
            judge_unquoted(self, error, errors[i].cause);
        return;
    }
}

void ewi_denials_infer(ewi_denials *denials, const ewi_rules *rules, const char *cwd,
                       const char *text, size_t length)
{
    bool any = false;
    for (size_t i = 0; length && rules->guarded && i < sizeof errors / sizeof *errors && !any; i++)
        any = memmem(text, length, errors[i].text, strlen(errors[i].text)) != NULL;
    reader *self = any ? malloc(sizeof *self) : NULL;
    denials->incomplete |= any && !self;
    if (!self)
        return;
    *self = (reader){.denials = denials, .rules = rules, .cwd = cwd};
    for (size_t at = 0, line; at < length; at += line + 1) {
        const char *end = memchr(text + at, '\n', length - at);
        line = end ? (size_t)(end - text) - at : length - at;
        if (line >= LINE_SIZE)
            continue;
        memcpy(self->line, text + at, line);
        self->line[line] = '\0';
        read_line(self);
    }
    free(self);
}

static void infer(ew_op *op, void *user)
{
    const ewi_local *local = user;
    const ew_infer_denials_args *args = ew_op_args(op);
    ew_denials *result = ew_op_result(op);
    ewi_denials denials = {0};
    ewi_rules rules;
    char cwd[PATH_MAX];
    if (ewi_sandbox_resolve(local, args->policy, op, &rules) ||
        ewi_path_join(op, local, NULL, args->cwd ? args->cwd : local->info.cwd, cwd))
        return;
    ewi_denials_infer(&denials, &rules, cwd, args->output, args->length);
    ewi_denials_export(&denials, op, &result->denials, &result->count);
    ewi_denials_free(&denials);
}

void ewi_sandbox_infer_denials(void *local, ew_op *op)
{
    ew_op_work(op, infer, NULL, local);
}
