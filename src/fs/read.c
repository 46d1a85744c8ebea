/* Reading a file whole, or a range of it. */
#include "fs/reader.h"

#include <string.h>

enum {
    DEFAULT_MAX_BYTES = 64 * 1024 * 1024
};

/* What the size promises. It is only a hint: files grow, and those in /proc claim to be empty. */
static uint64_t expected_bytes(const ewi_reader *reader)
{
    uint64_t size = (uint64_t)reader->status.st_size;
    uint64_t end = size < reader->end ? size : reader->end;
    return end > reader->offset ? end - reader->offset : 0;
}

static ew_code read_all(ewi_reader *reader, ew_op *op, uint64_t max_bytes, ewi_buffer *out)
{
    uint64_t expected = expected_bytes(reader);
    /* Files in /sys claim a page, whatever they hold. */
    bool certain = !reader->storage && reader->status.st_blocks > 0;
    if (expected > max_bytes && certain)
        return ewi_reader_too_large(op, reader->label, max_bytes);
    if (!ewi_reserve_whole(out, (expected < max_bytes ? expected : max_bytes) + EWI_READER_ROOM))
        return ewi_fs_no_memory(op);
    for (;;) {
        if (!ewi_buffer_reserve(out, EWI_READER_ROOM))
            return ewi_fs_no_memory(op);
        size_t room = out->capacity - out->length - 1;
        ssize_t count = ewi_reader_read(reader, op, out->data + out->length,
                                        room < EWI_FS_PIECE ? room : EWI_FS_PIECE);
        if (count < 0)
            return EW_IO;
        out->length += (size_t)count;
        out->data[out->length] = '\0';
        if (!count)
            return EW_OK;
        if (out->length > max_bytes)
            return ewi_reader_too_large(op, reader->label, max_bytes);
        if (ew_op_check_stop(op))
            return EW_CANCELLED;
    }
}

static bool at_end(const ewi_reader *reader)
{
    char byte;
    return reader->drained || ewi_file_read(reader->fd, &byte, 1, reader->offset) <= 0;
}

static void deliver(const ewi_reader *reader, ew_op *op, ewi_buffer *text)
{
    ew_content *content = ew_op_result(op);
    content->length = text->length;
    content->data = ew_op_adopt(op, text->data);
    *text = (ewi_buffer){0};
    content->eof = at_end(reader);
    ewi_reader_describe(reader, op, content);
    if (reader->hash && content->eof) {
        char version[EWI_VERSION_SIZE];
        ewi_hash_version(reader->hash, version);
        content->version = ew_op_copy(op, version, strlen(version));
    }
}

void ewi_fs_read_work(ew_op *op, void *local)
{
    const ew_read_args *args = ew_op_args(op);
    ewi_reader reader;
    ewi_hash hash;
    ewi_buffer text = {0};
    if (!ewi_reader_open(&reader, op, local, args, args->offset ? NULL : &hash) &&
        !read_all(&reader, op, args->max_bytes ? args->max_bytes : DEFAULT_MAX_BYTES, &text))
        deliver(&reader, op, &text);
    ewi_buffer_free(&text);
    ewi_reader_close(&reader);
}
