/* write and copy. */
#include "fs/codec.h"
#include "fs/file.h"
#include "fs/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

static ew_code check_content(ew_op *op, const ew_write_args *args)
{
    if (args->text && args->data)
        return ew_op_set_error(op, EW_INVALID, 0, "give text or data, not both");
    return args->text ? ewi_codec_require_utf8(op, args->path, "text", args->text) : EW_OK;
}

/* Unless it is told otherwise, text is stored as the BOM of the file it replaces says. */
static ew_code codec_of_old_file(ewi_codec *codec, ew_op *op, const ewi_place *place)
{
    char head[EWI_BOM_MAX] = {0};
    int fd = place->exists ? ewi_place_open_file(place, O_RDONLY) : -1;
    if (fd < 0 && place->exists && errno != EACCES && errno != ENOENT && errno != ESTALE)
        return ewi_place_unreadable(place, op, errno);
    ssize_t count = fd < 0 ? 0 : ewi_file_read(fd, head, sizeof head, 0);
    ewi_fd_close(fd);
    bool utf32 = count == EWI_BOM_MAX &&
                 (memcmp(head, "\xFF\xFE\0\0", 4) == 0 || memcmp(head, "\0\0\xFE\xFF", 4) == 0);
    return ewi_codec_open(codec, op, utf32 ? "UTF-32" : NULL, head, count > 0 ? (size_t)count : 0);
}

/* Fills in the BOM and the body. */
static ew_code store_text(ew_op *op, const ew_write_args *args, const ewi_codec *codec,
                          ewi_buffer *encoded, ewi_content_span *spans)
{
    if (args->bom && !codec->bom)
        return ew_op_set_error(op, EW_INVALID, 0, "%s has no BOM", codec->name);
    bool has_own = strncmp(args->text, "\xEF\xBB\xBF", 3) == 0;
    if (args->bom || ((codec->skip || codec->needs_bom) && !has_own))
        spans[0] = (ewi_content_span){codec->bom, codec->bom_length};
    spans[1] = (ewi_content_span){args->text, strlen(args->text)};
    if (codec->kind == EWI_CODEC_UTF8)
        return EW_OK;
    ew_code code = ewi_codec_encode(codec, op, args->path, args->text, spans[1].length, encoded);
    spans[1] = (ewi_content_span){encoded->data, encoded->length};
    return code;
}

static void write_file(ewi_job *job)
{
    ew_op *op = job->op;
    const ew_write_args *args = ew_op_args(op);
    ewi_place place = {.label = args->path, .cwd = args->cwd, .policy = args->policy};
    ewi_content_span spans[2] = {{0}, {args->data, args->length}};
    ewi_codec codec = {0};
    ewi_buffer encoded = {0};
    ewi_terms terms;
    if (ewi_terms_of_write(op, args, &terms) || check_content(op, args))
        return;
    /* Before the place is opened, so that text which cannot be stored creates no parents. */
    if (args->encoding && (ewi_codec_open(&codec, op, args->encoding, "", 0) ||
                           store_text(op, args, &codec, &encoded, spans)))
        goto out;
    if (ewi_publish_open(job, &place, &terms) || ewi_publish_check_guards(op, &place, &terms))
        goto out;
    if (args->text && !args->encoding &&
        (codec_of_old_file(&codec, op, &place) || store_text(op, args, &codec, &encoded, spans)))
        goto out;
    ewi_publish(job, &place, &terms, &(ewi_source){.spans = spans, .count = 2});
out:
    ewi_buffer_free(&encoded);
    ewi_codec_close(&codec);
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
    ewi_job_start_move(local, op, copy_file);
}
