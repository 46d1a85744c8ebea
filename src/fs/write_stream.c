/* open_write: content that arrives in parts. It collects in a draft, and takes the file's turn only
 * at its end, so a slow writer holds up nobody. */
#include "core/chore.h"
#include "fs/file.h"
#include "fs/publish.h"
#include "machine/system.h"
#include "sandbox/sandbox.h"
#include "util/buffer.h"
#include "util/length.h"

#include <execworld/stream.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

typedef struct write_stream {
    const ewi_local *local;
    /* Copies, since the stream outlives the op that opened it. */
    ewi_place place; /* never opened */
    ew_policy policy;
    ewi_buffer copies; /* pointers to what the copies own */
    bool out_of_memory;

    ewi_terms terms;
    ewi_draft draft;
    bool replaces;   /* a file was there when the stream opened ... */
    mode_t old_mode; /* ... with this mode */
    bool ended;
} write_stream;

static void *keep(write_stream *s, const void *data, size_t size)
{
    void *copy = malloc(size);
    if (copy && ewi_buffer_append(&s->copies, &copy, sizeof copy))
        return memcpy(copy, data, size);
    free(copy);
    s->out_of_memory = true;
    return NULL;
}

static const char *keep_string(write_stream *s, const char *text)
{
    return text ? keep(s, text, strlen(text) + 1) : NULL;
}

static const char *const *keep_list(write_stream *s, const char *const *list)
{
    size_t count = ewi_list_length(list);
    const char **copy = count ? keep(s, list, (count + 1) * sizeof *copy) : NULL;
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = keep_string(s, copy[i]);
    return copy;
}

static const ew_policy *keep_policy(write_stream *s, const ew_policy *policy)
{
    s->policy = *policy;
    s->policy.workspace = keep_string(s, policy->workspace);
    s->policy.roots = keep_list(s, policy->roots);
    s->policy.hide = keep_list(s, policy->hide);
    s->policy.protect = keep_list(s, policy->protect);
    s->policy.allow_hosts = keep_list(s, policy->allow_hosts);
    return &s->policy;
}

static ew_code keep_arguments(write_stream *s, ew_op *op, const ew_write_args *args)
{
    if (args->text || args->data)
        return ew_op_set_error(op, EW_INVALID, 0, "a streamed write takes no text or data");
    ew_code code = ewi_terms_of_write(op, args, &s->terms);
    s->terms.if_version = keep_string(s, args->if_version);
    s->place.label = keep_string(s, args->path);
    s->place.cwd = keep_string(s, args->cwd);
    s->place.policy = args->policy ? keep_policy(s, args->policy) : NULL;
    return s->out_of_memory ? ewi_fs_no_memory(op) : code;
}

static ew_code check_usable(write_stream *s, ew_op *op)
{
    if (s->ended)
        return ew_op_set_error(op, EW_CLOSED, 0, "%s: the stream has ended", s->place.label);
    return EW_OK;
}

static void write_part(ewi_job *job)
{
    write_stream *s = job->self;
    const ew_handle_args *args = ew_op_args(job->op);
    if (check_usable(s, job->op))
        return;
    uint64_t before = s->draft.size;
    ew_code code = ewi_publish_append(job->op, &s->draft, s->place.label, args->data, args->length);
    ((ew_written *)ew_op_result(job->op))->bytes = s->draft.size - before;
    if (code && s->draft.size > before)
        ew_op_set_effect(job->op, EW_EFFECT_PARTIAL);
    /* It can never be published now, and the disk may be full. */
    if (code)
        ewi_draft_close(&s->draft);
}

static void publish(ewi_job *job, write_stream *s, const ewi_place *place)
{
    if (s->terms.in_place) {
        if (!ewi_publish_flush(job->op, &s->draft, place->label))
            ewi_publish(job, place, &s->terms, &(ewi_source){.fd = s->draft.fd});
        return;
    }
    /* The file that it was to replace has gone, and the draft was made private for it. */
    if (!place->exists && s->replaces && fchmod(s->draft.fd, s->old_mode) != 0)
        ew_op_set_error(job->op, EW_OK, errno, "cannot write %s", place->label);
    else
        ewi_publish_finish(job->op, place, &s->terms, &s->draft);
}

static void end_stream(ewi_job *job)
{
    write_stream *s = job->self;
    ewi_place place = s->place;
    if (!check_usable(s, job->op) && !ewi_publish_open(job, &place, &s->terms) &&
        !ewi_publish_check_guards(job->op, &place, &s->terms))
        publish(job, s, &place);
    ewi_place_close(&place);
    if (job->refused)
        return;
    s->ended = true;
    ewi_draft_close(&s->draft);
}

/* Opening and ending touch the path, and so keep their place among the changes to it. */
static void start(write_stream *s, ew_op *op, ewi_job_fn work, ewi_job_fn after)
{
    const char *const paths[] = {work == write_part ? NULL : s->place.label, NULL};
    ewi_job_start(&(ewi_job){.op = op,
                             .local = s->local,
                             .lane = ewi_job_lane_of(s),
                             .paths = paths,
                             .cwd = s->place.cwd,
                             .work = work,
                             .after = after,
                             .self = s});
}

static void start_write(void *self, ew_op *op)
{
    start(self, op, write_part, NULL);
}

static void start_end(void *self, ew_op *op)
{
    start(self, op, end_stream, NULL);
}

static void close_stream(void *self)
{
    write_stream *s = self;
    /* Giving back the blocks of a large draft takes long. */
    if (s->draft.open && !s->ended) {
        ewi_close_later(s->local->world, s->draft.fd);
        s->draft.fd = -1;
    }
    ewi_draft_close(&s->draft);
    for (size_t i = 0; i < s->copies.length / sizeof(void *); i++)
        free(((void **)(void *)s->copies.data)[i]);
    ewi_buffer_free(&s->copies);
    free(s);
}

static const ew_handle_vtable vtable = {
    .size = sizeof vtable, .close = close_stream, .write = start_write, .end = start_end};

/* Content for a write in place must wait somewhere, and its own directory may be read-only. */
static ew_code open_spool(ewi_job *job, write_stream *s, const ewi_place *place)
{
    const bool nameless = s->local->fs->has_proc;
    if (ewi_draft_open(&s->draft, place->dir, EWI_DRAFT_PRIVATE, nameless) == 0)
        return EW_OK;
    ewi_draft_close(&s->draft);
    ewi_rules rules;
    const char *rest;
    if (ewi_sandbox_resolve(s->local, place->policy, job->op, &rules))
        return EW_IO;
    const char *temp = rules.confined ? rules.temp : s->local->info.temp;
    int dir = rules.confined ? ewi_rules_enter(&rules, temp, job->op, &rest)
                             : ewi_open_reference(AT_FDCWD, temp, O_DIRECTORY);
    int error = dir < 0 ? errno : ewi_draft_open(&s->draft, dir, EWI_DRAFT_PRIVATE, nameless);
    ewi_fd_close(dir);
    if (dir >= 0 && !error)
        return EW_OK;
    return ew_op_set_error(job->op, EW_OK, error, "cannot hold the content for %s in %s",
                           place->label, temp);
}

static ew_code open_draft(ewi_job *job, write_stream *s, const ewi_place *place)
{
    /* With a version to match, a missing directory is not created, and nothing can follow. */
    if (place->dir < 0)
        return ewi_publish_check_guards(job->op, place, &s->terms);
    if (s->terms.in_place)
        return open_spool(job, s, place);
    s->replaces = place->exists && !s->terms.if_absent;
    s->old_mode = place->status.st_mode & ACCESSPERMS;
    return ewi_publish_begin(job, place, &s->terms, &s->draft);
}

static void open_stream(ewi_job *job)
{
    write_stream *s = job->self;
    ewi_place place = s->place;
    job->succeeded = !ewi_publish_open(job, &place, &s->terms) && !open_draft(job, s, &place);
    ewi_place_close(&place);
}

static void after_open(ewi_job *job)
{
    if (job->succeeded && !ew_op_check_stop(job->op))
        ew_op_publish(job->op, EW_SLOT_STREAM, &vtable, job->self);
    else
        close_stream(job->self);
}

void ewi_fs_open_write(void *local, ew_op *op)
{
    const ew_write_args *args = ew_op_args(op);
    if (args->with_diff || args->with_old) {
        ew_op_fail(op, EW_INVALID, 0, "a streamed write gives no diff and no old content");
        return;
    }
    write_stream *s = calloc(1, sizeof *s);
    if (!s) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "out of memory");
    } else if (keep_arguments(s, op, ew_op_args(op))) {
        close_stream(s);
        ew_op_settle(op);
    } else {
        s->local = local;
        start(s, op, open_stream, after_open);
    }
}
