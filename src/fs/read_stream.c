/* open_read: a file as a stream. */
#include "core/chore.h"
#include "fs/job.h"
#include "fs/reader.h"
#include "util/utf8.h"

#include <execworld/stream.h>

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    CHUNK_MAX = 1024 * 1024
};

typedef struct read_stream {
    const ewi_local *local;
    char label[PATH_MAX];
    char encoding[64];
    ewi_reader reader;
    bool opened;
    uint64_t max_bytes;
    uint64_t given;
    /* A read too small for the reader is served from here. */
    char spare[EWI_READER_ROOM];
    size_t spare_at;
    size_t spare_end;
} read_stream;

static ssize_t read_some(read_stream *s, ew_op *op, char *out, size_t room)
{
    if (s->spare_at == s->spare_end) {
        if (room >= sizeof s->spare)
            return ewi_reader_read(&s->reader, op, out, room);
        ssize_t count = ewi_reader_read(&s->reader, op, s->spare, sizeof s->spare);
        if (count <= 0)
            return count;
        s->spare_at = 0;
        s->spare_end = (size_t)count;
    }
    const char *start = s->spare + s->spare_at;
    size_t length = s->spare_end - s->spare_at < room ? s->spare_end - s->spare_at : room;
    size_t whole = s->reader.binary ? length : ewi_utf8_whole(start, length);
    length = whole ? whole : length;
    memcpy(out, start, length);
    s->spare_at += length;
    return (ssize_t)length;
}

/* Once begun, a read is delivered even if it is cancelled meanwhile, so no byte is lost. */
static void read_chunk(ewi_job *job)
{
    read_stream *s = job->self;
    const ew_handle_args *args = ew_op_args(job->op);
    size_t room = args->max_bytes < CHUNK_MAX ? args->max_bytes : CHUNK_MAX;
    char *data = ew_op_alloc(job->op, room + 1);
    if (!data)
        return;
    ssize_t count = s->given > s->max_bytes ? 0 : read_some(s, job->op, data, room);
    if (count < 0)
        return;
    s->given += (size_t)count;
    if (s->given > s->max_bytes) {
        ewi_reader_too_large(job->op, s->reader.label, s->max_bytes);
        return;
    }
    data[count] = '\0';
    ew_chunk *chunk = ew_op_result(job->op);
    chunk->data = data;
    chunk->length = (size_t)count;
    chunk->eof = count == 0;
}

static void start_read(void *self, ew_op *op)
{
    read_stream *s = self;
    ewi_job_start(&(ewi_job){
        .op = op, .local = s->local, .lane = ewi_job_lane_of(s), .work = read_chunk, .self = s});
}

static void close_stream(void *self)
{
    read_stream *s = self;
    /* It may be the last hold on a large file that was deleted. */
    ewi_close_later(s->local->world, s->reader.fd);
    s->reader.fd = -1;
    ewi_reader_close(&s->reader);
    free(s);
}

static const ew_handle_vtable vtable = {
    .size = sizeof vtable, .close = close_stream, .read = start_read};

static void open_file(ew_op *op, void *user)
{
    read_stream *s = user;
    const ew_read_args *args = ew_op_args(op);
    s->max_bytes = args->max_bytes ? args->max_bytes : UINT64_MAX;
    s->opened = !ewi_reader_open(&s->reader, op, s->local, args, NULL);
    if (!s->opened)
        return;
    ewi_reader_describe(&s->reader, op, ew_op_result(op));
    /* The stream outlives the op, and its messages still need these two names. */
    s->reader.label = strncpy(s->label, args->path, sizeof s->label - 1);
    if (s->reader.codec.name)
        s->reader.codec.name = strncpy(s->encoding, s->reader.codec.name, sizeof s->encoding - 1);
}

static void publish(ew_op *op, void *user)
{
    read_stream *s = user;
    if (s->opened && !ew_op_check_stop(op))
        ew_op_publish(op, EW_SLOT_STREAM, &vtable, s);
    else
        close_stream(s);
    ew_op_settle(op);
}

void ewi_fs_open_read(void *local, ew_op *op)
{
    read_stream *s = calloc(1, sizeof *s);
    if (!s) {
        ew_op_fail(op, EW_NO_MEMORY, 0, "out of memory");
        return;
    }
    s->local = local;
    s->reader.fd = -1;
    ew_op_work(op, open_file, publish, s);
}
