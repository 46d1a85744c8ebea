/* write and copy. */
#include "fs/file.h"
#include "fs/store.h"

static ew_code check_content(ew_op *op, const ew_write_args *args)
{
    if (args->text && args->data)
        return ew_op_set_error(op, EW_INVALID, 0, "give text or data, not both");
    return args->text ? ewi_codec_require_utf8(op, args->path, "text", args->text) : EW_OK;
}

static void write_file(ewi_job *job)
{
    ew_op *op = job->op;
    const ew_write_args *args = ew_op_args(op);
    ewi_place place = {.label = args->path, .cwd = args->cwd, .policy = args->policy};
    ewi_content_span spans[2] = {{0}, {args->data, args->length}};
    ewi_head head = {0};
    ewi_buffer encoded = {0};
    ewi_terms terms;
    if (ewi_terms_of_write(op, args, &terms) || check_content(op, args))
        return;
    /* Before the place is opened, so that text which cannot be stored creates no parents. */
    if (args->encoding && ewi_store_text(op, args, &head, &encoded, spans))
        goto out;
    if (ewi_publish_open(job, &place, &terms) || ewi_publish_check_guards(op, &place, &terms))
        goto out;
    if (args->text && !args->encoding &&
        (ewi_head_read(op, &place, &head) || ewi_store_text(op, args, &head, &encoded, spans)))
        goto out;
    ewi_publish(job, &place, &terms, &(ewi_source){.spans = spans, .count = 2});
out:
    ewi_buffer_free(&encoded);
    ewi_place_close(&place);
}

void ewi_fs_write(void *local, ew_op *op)
{
    const ew_write_args *args = ew_op_args(op);
    ewi_job_start_at(local, op, args->cwd, args->path, write_file);
}

static void copy_file(ewi_job *job)
{
    const ew_move_args *args = ew_op_args(job->op);
    struct stat status;
    int fd = ewi_file_open(job->op, job->local, args->policy, args->cwd, args->from, &status);
    if (fd < 0)
        return;
    ewi_place place = {.label = args->to, .cwd = args->cwd, .policy = args->policy};
    ewi_terms terms = {.if_absent = args->no_replace, .mode = status.st_mode & ACCESSPERMS};
    if (!ewi_publish_open(job, &place, &terms) &&
        !ewi_publish_check_guards(job->op, &place, &terms))
        ewi_publish(job, &place, &terms, &(ewi_source){.fd = fd});
    ewi_place_close(&place);
    ewi_fd_close(fd);
}

void ewi_fs_copy(void *local, ew_op *op)
{
    if (((const ew_move_args *)ew_op_args(op))->if_version)
        ew_op_fail(op, EW_INVALID, 0, "if_version guards a rename, and not a copy");
    else
        ewi_job_start_move(local, op, copy_file);
}
