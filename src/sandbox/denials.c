#include "sandbox/denials.h"

#include "keeper/names.h"
#include "sandbox/internal.h"
#include "util/length.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

void ewi_denials_add(ewi_denials *denials, ew_denial_kind kind, const char *target, bool inferred)
{
    for (size_t i = 0; i < denials->count; i++) {
        if (denials->items[i].kind == kind && strcmp(denials->items[i].target, target) == 0)
            return;
    }
    if (denials->count == EWI_DENIALS_MAX)
        return;
    if (!denials->items)
        denials->items = malloc(EWI_DENIALS_MAX * sizeof *denials->items);
    const char *copy = denials->items ? strdup(target) : NULL;
    denials->incomplete |= !copy;
    if (copy)
        denials->items[denials->count++] = (ew_denial){
            .size = sizeof(ew_denial), .kind = kind, .target = copy, .inferred = inferred};
}

void ewi_denials_export(const ewi_denials *denials, ew_op *op, const ew_denial *const **list,
                        size_t *count)
{
    static const ew_denial *const none[] = {NULL};
    *list = none;
    *count = 0;
    if (denials->incomplete)
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory for the denials");
    if (!denials->count)
        return;
    const ew_denial **pointers = ew_op_alloc(op, (denials->count + 1) * sizeof(ew_denial *));
    ew_denial *items = ew_op_alloc(op, denials->count * sizeof *items);
    if (!pointers || !items)
        return;
    for (size_t i = 0; i < denials->count; i++) {
        items[i] = denials->items[i];
        items[i].target = ew_op_copy(op, items[i].target, strlen(items[i].target));
        pointers[i] = &items[i];
        if (!items[i].target)
            return;
    }
    pointers[denials->count] = NULL;
    *list = pointers;
    *count = denials->count;
}

void ewi_denials_free(ewi_denials *denials)
{
    for (size_t i = 0; i < denials->count; i++)
        free((void *)(uintptr_t)denials->items[i].target); // NOLINT(performance-no-int-to-ptr)
    free(denials->items);
    *denials = (ewi_denials){0};
}

/* ---- The record of a launch ---- */

static size_t measure(const char *const *list)
{
    size_t size = 0;
    for (; list && *list; list++)
        size += strlen(*list) + 1;
    return size;
}

typedef struct block {
    const char **pointers;
    char *text;
} block;

static const char *keep(block *room, const char *text)
{
    const char *copy = room->text;
    room->text = stpcpy(room->text, text) + 1;
    return copy;
}

static const char *const *keep_list(block *room, const char *const *list)
{
    const char *const *copy = room->pointers;
    for (size_t i = 0; list && list[i]; i++)
        *room->pointers++ = keep(room, list[i]);
    *room->pointers++ = NULL;
    return list ? copy : NULL;
}

/* No mount can cover what is not there, and nothing is created in its place. */
static void note_missing(block *room, const ewi_rules *rules, const char *const *list)
{
    for (; list && *list; list++) {
        size_t length;
        struct stat status;
        if (!ewi_names_pattern(*list, &length) &&
            (!rules->confined || ewi_roots_find(rules->roots, *list)) &&
            lstat(*list, &status) != 0 && errno == ENOENT)
            *room->pointers++ = *list;
    }
}

ewi_launch_record *ewi_launch_record_new(const ewi_rules *rules, const char *cwd, ew_op *op)
{
    size_t pointers = ewi_list_length(rules->roots) + 4 +
                      2 * (ewi_list_length(rules->hide) + ewi_list_length(rules->protect));
    size_t text =
        strlen(cwd) + 1 + measure(rules->roots) + measure(rules->hide) + measure(rules->protect);
    ewi_launch_record *record = malloc(sizeof *record + pointers * sizeof(char *) + text);
    if (!record) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return NULL;
    }
    block room = {.pointers = (void *)(record + 1)};
    room.text = (char *)(room.pointers + pointers);
    record->cwd = keep(&room, cwd);
    record->rules = (ewi_rules){.confined = rules->confined, .guarded = rules->guarded};
    record->rules.roots = keep_list(&room, rules->roots);
    record->rules.hide = keep_list(&room, rules->hide);
    record->rules.protect = keep_list(&room, rules->protect);
    record->missing = room.pointers;
    note_missing(&room, rules, record->rules.hide);
    note_missing(&room, rules, record->rules.protect);
    *room.pointers = NULL;
    return record;
}

void ewi_launch_record_review(const ewi_launch_record *record, ewi_denials *denials)
{
    struct stat status;
    for (const char *const *path = record->missing; *path; path++) {
        if (lstat(*path, &status) == 0)
            ewi_denials_add(denials, EW_DENIAL_APPEARED, *path, false);
    }
}
