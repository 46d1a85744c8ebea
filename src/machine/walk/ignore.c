#include "machine/walk/ignore.h"

#include "machine/walk/git.h"
#include "machine/walk/trail.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum source {
    DOT_IGNORE,
    GIT,
    GIT_LAST /* no file of git's from further up counts */
} source;

struct ewi_ignore {
    atomic_size_t references;
    ewi_ignore *next;
    source from;
    size_t base;
    ewi_patterns patterns;
};

ewi_ignore *ewi_ignore_retain(ewi_ignore *rules)
{
    if (rules)
        atomic_fetch_add(&rules->references, 1);
    return rules;
}

void ewi_ignore_release(ewi_ignore *rules)
{
    while (rules && atomic_fetch_sub(&rules->references, 1) == 1) {
        ewi_ignore *next = rules->next;
        ewi_patterns_free(&rules->patterns);
        free(rules);
        rules = next;
    }
}

unsigned ewi_ignore_bit(const char *name)
{
    if (name[0] != '.')
        return 0;
    return !strcmp(name, ".git")         ? EWI_HAS_GIT
           : !strcmp(name, ".gitignore") ? EWI_HAS_GITIGNORE
           : !strcmp(name, ".ignore")    ? EWI_HAS_IGNORE
                                         : 0;
}

bool ewi_ignore_matches(const ewi_ignore *rules, const ewi_subject *subject)
{
    ewi_verdict by_git = EWI_UNMATCHED;
    for (bool git_is_over = false; rules; rules = rules->next) {
        if (rules->from != DOT_IGNORE && git_is_over)
            continue;
        ewi_verdict verdict = ewi_patterns_match(&rules->patterns, subject, rules->base);
        if (rules->from != DOT_IGNORE) {
            by_git = verdict;
            git_is_over = verdict != EWI_UNMATCHED || rules->from == GIT_LAST;
        } else if (verdict != EWI_UNMATCHED) {
            return verdict == EWI_MATCHED;
        }
    }
    return by_git == EWI_MATCHED;
}

typedef struct loading {
    ewi_ignore **rules;
    const ewi_filter *filter;
    const ewi_ignore_place *place;
    ewi_ignore_fault *fault;
} loading;

/* Puts one file in front of the list. */
static int load(const loading *l, source from, int dir, const char *path)
{
    ewi_buffer text = {0};
    int error = ewi_git_read(l->filter, dir, path, dir < 0 || l->place->through_link, &text);
    if (error && !ewi_walk_is_fatal(error)) {
        bool noted = l->fault->error || ewi_buffer_append_text(&l->fault->path, path);
        l->fault->error = l->fault->error ? l->fault->error : error;
        error = noted ? 0 : ENOMEM;
        text.length = 0;
    }
    if (!error && (text.length || from == GIT_LAST)) {
        ewi_ignore *added = malloc(sizeof *added);
        if (added) {
            *added = (ewi_ignore){1, *l->rules, from, l->place->length + 1, {.has_plain = false}};
            *l->rules = added;
        }
        if (!added || !ewi_patterns_parse(&added->patterns, text.data, text.length))
            error = ENOMEM;
    }
    ewi_buffer_free(&text);
    return error;
}

static bool path_in(const ewi_ignore_place *place, const char *name, ewi_buffer *path)
{
    path->length = 0;
    return ewi_buffer_append(path, place->path, place->length) &&
           ewi_buffer_append_text(path, name);
}

static int load_repository(const loading *l, ewi_buffer *root)
{
    ewi_buffer exclude = {0};
    ewi_buffer global = {0};
    int error = path_in(l->place, "", root)
                    ? ewi_git_locate(l->filter, root->data, &exclude, &global)
                    : ENOMEM;
    if (!error)
        error = load(l, GIT_LAST, -1, global.data);
    if (!error)
        error = load(l, GIT, -1, exclude.data);
    ewi_buffer_free(&exclude);
    ewi_buffer_free(&global);
    return error;
}

int ewi_ignore_enter(ewi_ignore **rules, const ewi_filter *filter, const ewi_ignore_place *place,
                     ewi_ignore_fault *fault)
{
    const loading l = {rules, filter, place, fault};
    ewi_buffer path = {0};
    if (!filter->ignore_as)
        return 0;
    int error = place->has & EWI_HAS_GIT ? load_repository(&l, &path) : 0;
    if (!error && place->has & EWI_HAS_GITIGNORE)
        error =
            path_in(place, "/.gitignore", &path) ? load(&l, GIT, place->dir, path.data) : ENOMEM;
    if (!error && place->has & EWI_HAS_IGNORE)
        error = path_in(place, "/.ignore", &path) ? load(&l, DOT_IGNORE, place->dir, path.data)
                                                  : ENOMEM;
    ewi_buffer_free(&path);
    return error;
}

/* Shortens `place` to the nearest directory that has a .git. ENOENT if none has. */
static int find_repository(ewi_ignore_place *place)
{
    ewi_buffer path = {0};
    int error = ENOENT;
    while (error == ENOENT) {
        if (!path_in(place, "/.git", &path))
            error = ENOMEM;
        else if (access(path.data, F_OK) == 0)
            error = 0;
        else if (!place->length)
            break;
        else
            place->length = ewi_subject_of(place->path, place->length, true).name - 1;
    }
    ewi_buffer_free(&path);
    return error;
}

int ewi_ignore_above(ewi_ignore **rules, const ewi_filter *filter, const char *path,
                     ewi_ignore_fault *fault)
{
    const size_t length = path[0] && path[1] ? strlen(path) : 0;
    ewi_ignore_place place = {.dir = -1, .path = path, .length = length, .has = EWI_HAS_GIT};
    *rules = NULL;
    int error = filter->ignore_as ? find_repository(&place) : ENOENT;
    while (!error && place.length < length) {
        place.has |= EWI_HAS_GITIGNORE | EWI_HAS_IGNORE;
        error = ewi_ignore_enter(rules, filter, &place, fault);
        place.has = 0;
        place.length += 1 + strcspn(path + place.length + 1, "/");
        ewi_subject next = ewi_subject_of(path, place.length, true);
        for (ewi_ignore *file = ewi_ignore_matches(*rules, &next) ? *rules : NULL; file;
             file = file->next)
            ewi_patterns_drop(&file->patterns, &next, file->base);
    }
    return error == ENOENT ? 0 : error;
}
