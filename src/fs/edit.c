/* edit: literal replacements in one file. */
#include "fs/replace.h"
#include "fs/text.h"

enum {
    DEFAULT_MAX_BYTES = 256 * 1024 * 1024,
    RANGES_MAX = 1000
};

typedef struct edit {
    ew_op *op;
    const ew_edit_args *args;
    uint64_t max_bytes;
    const ew_replacement *const *replacements;
    ewi_document document;
    char newline;
    ewi_splices splices;
    size_t count;
} edit;

static ew_code check_replacements(const edit *e, bool *ascii)
{
    const ew_edit_args *args = e->args;
    if (args->replacements && (args->old_text || args->new_text || args->all))
        return ew_op_set_error(e->op, EW_INVALID, 0, "give old_text or replacements, not both");
    return ewi_replacements_check(e->op, args->path, e->replacements, ascii);
}

/* Past the most that are reported, the last range grows to cover all the rest. */
static const ew_range *const *make_ranges(const edit *e, size_t count)
{
    ew_range *ranges = ew_op_alloc(e->op, count * sizeof *ranges);
    const ew_range **list = ew_op_alloc(e->op, (count + 1) * sizeof *list);
    if (!ranges || !list)
        return NULL;
    const char *fresh = e->splices.fresh.data;
    uint64_t line = 1;
    size_t old_at = 0;
    size_t new_at = 0;
    for (size_t i = 0; i < e->count; i++) {
        const ewi_splice *splice = ewi_splices_list(&e->splices) + i;
        size_t kept = splice->start - old_at;
        if (i < count) {
            line += ewi_text_count(e->document.text + old_at, kept, e->newline);
            ranges[i] = (ew_range){sizeof *ranges, 0,
                                   line,           new_at + kept,
                                   splice->length, splice->end - splice->start};
            list[i] = ranges + i;
            line += ewi_text_count(fresh, splice->length, e->newline);
            fresh += splice->length;
        } else {
            ranges[count - 1].length += kept + splice->length;
            ranges[count - 1].old_length += splice->end - old_at;
        }
        old_at = splice->end;
        new_at += kept + splice->length;
    }
    list[count] = NULL;
    return list;
}

static void apply(edit *e, ewi_job *job, const ewi_place *place, const ewi_terms *terms)
{
    ewi_source source;
    e->newline = ewi_text_newline(e->document.text, e->document.length);
    if (ewi_splices_of_replacements(e->op, &e->document, e->replacements, e->max_bytes,
                                    &e->splices) ||
        ewi_document_splice(&e->document, e->op, &e->splices, &source))
        return;
    e->count = ewi_splices_count(&e->splices);
    size_t count = e->count < RANGES_MAX ? e->count : RANGES_MAX;
    const ew_range *const *ranges = make_ranges(e, count);
    if (!ranges || ewi_publish(job, place, terms, &source))
        return;
    ew_change *change = ew_op_result(e->op);
    change->replacements = e->count;
    change->ranges = ranges;
    change->count = count;
}

static void edit_file(ewi_job *job)
{
    ew_op *op = job->op;
    const ew_edit_args *args = ew_op_args(op);
    const ew_replacement only = {sizeof only, args->all, args->old_text, args->new_text};
    const ew_replacement *const one[] = {&only, NULL};
    edit e = {.op = op,
              .args = args,
              .max_bytes = args->max_bytes ? args->max_bytes : DEFAULT_MAX_BYTES,
              .replacements = args->replacements ? args->replacements : one};
    ewi_place place = {.label = args->path, .cwd = args->cwd, .policy = args->policy};
    const ewi_terms terms = {.if_version = args->if_version,
                             .derived = true,
                             .in_place = args->in_place,
                             .no_sync = args->no_sync,
                             .with_diff = args->with_diff,
                             .with_old = args->with_old};
    bool ascii = true;
    if (!check_replacements(&e, &ascii) && !ewi_publish_open(job, &place, &terms) &&
        !ewi_document_load(&e.document, op, &place, &terms, args->encoding, e.max_bytes, ascii))
        apply(&e, job, &place, &terms);
    ewi_place_close(&place);
    ewi_document_free(&e.document);
    ewi_splices_free(&e.splices);
}

void ewi_fs_edit(void *local, ew_op *op)
{
    const ew_edit_args *args = ew_op_args(op);
    ewi_job_start_at(local, op, args->cwd, args->path, edit_file);
}
