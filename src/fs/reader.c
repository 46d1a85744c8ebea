#include "fs/reader.h"

#include "fs/text.h"
#include "machine/path.h"
#include "machine/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Takes up to `length` stored bytes. It gives fewer only at the end. */
static ssize_t take(ewi_reader *reader, ew_op *op, char *out, size_t length)
{
    if (length > reader->end - reader->offset)
        length = reader->end - reader->offset;
    ssize_t count = reader->drained ? 0 : ewi_file_read(reader->fd, out, length, reader->offset);
    if (count < 0) {
        ew_op_set_error(op, EW_OK, errno, "cannot read %s", reader->label);
        return -1;
    }
    if (reader->hash)
        ewi_hash_add(reader->hash, out, (size_t)count);
    reader->offset += (size_t)count;
    reader->drained |= (size_t)count < length;
    return count;
}

static ew_code start_text(ewi_reader *reader, ew_op *op, const char *encoding)
{
    /* Only a look: some files in /proc give their content to a read at offset 0 and to no other. */
    ssize_t count = ewi_file_read(reader->fd, reader->head, sizeof reader->head, 0);
    if (count < 0)
        return ew_op_set_error(op, EW_OK, errno, "cannot read %s", reader->label);
    ew_code code = ewi_codec_open(&reader->codec, op, encoding, reader->head, (size_t)count);
    reader->held = reader->head;
    reader->offset = reader->codec.skip;
    if (reader->hash)
        ewi_hash_add(reader->hash, reader->head, reader->codec.skip);
    if (code || reader->codec.kind == EWI_CODEC_UTF8)
        return code;
    reader->storage = malloc(EWI_FS_PIECE);
    return reader->storage ? EW_OK : ewi_fs_no_memory(op);
}

ew_code ewi_reader_open(ewi_reader *reader, ew_op *op, const ewi_local *local,
                        const ew_read_args *args, ewi_hash *hash)
{
    *reader = (ewi_reader){.fd = -1,
                           .local = local,
                           .cwd = args->cwd,
                           .label = args->path,
                           .binary = args->binary,
                           .hash = hash};
    if (args->binary && args->encoding)
        return ew_op_set_error(op, EW_INVALID, 0, "a binary read takes no encoding");
    if (!args->binary && (args->offset || args->length))
        return ew_op_set_error(op, EW_INVALID, 0, "offset and length need a binary read");
    reader->offset = args->offset < INT64_MAX ? args->offset : INT64_MAX;
    uint64_t reach = INT64_MAX - reader->offset;
    reader->end = reader->offset + (args->length && args->length < reach ? args->length : reach);
    reader->fd = ewi_file_open(op, local, NULL, args->cwd, args->path, &reader->status);
    if (reader->fd < 0)
        return EW_IO;
    if (hash)
        ewi_hash_start(hash);
    return args->binary ? EW_OK : start_text(reader, op, args->encoding);
}

void ewi_reader_close(ewi_reader *reader)
{
    ewi_fd_close(reader->fd);
    ewi_codec_close(&reader->codec);
    free(reader->storage);
}

/* The fault is at the start of what is held. */
static ssize_t refuse(ewi_reader *reader, ew_op *op)
{
    ewi_codec_refuse(&reader->codec, op, reader->label, reader->offset - reader->held_length,
                     reader->held[0]);
    return -1;
}

/* UTF-8 goes straight into the caller's memory, and is checked there. */
static ssize_t read_utf8(ewi_reader *reader, ew_op *op, char *out, size_t room)
{
    size_t length = reader->held_length;
    memcpy(out, reader->held, length);
    ssize_t count = take(reader, op, out + length, room - length);
    if (count < 0)
        return -1;
    length += (size_t)count;
    size_t good = reader->unchecked ? length : ewi_text_valid(out, length, reader->codec.named);
    size_t rest = length - good;
    if (rest > sizeof reader->head) {
        /* Too long to be a cut character. Keep its start, for the next call to find at fault. */
        reader->offset -= rest - sizeof reader->head;
        reader->drained = true;
        rest = sizeof reader->head;
    }
    reader->held = memcpy(reader->head, out + good, rest);
    reader->held_length = rest;
    return good || !rest ? (ssize_t)good : refuse(reader, op);
}

static bool refill(ewi_reader *reader, ew_op *op)
{
    size_t kept = reader->held_length;
    reader->held = memmove(reader->storage, reader->held, kept);
    ssize_t count = take(reader, op, reader->held + kept, EWI_FS_PIECE - kept);
    reader->held_length += count > 0 ? (size_t)count : 0;
    return count >= 0;
}

static ssize_t read_converted(ewi_reader *reader, ew_op *op, char *out, size_t room)
{
    for (;;) {
        ewi_conversion step = {reader->held, reader->held_length, out, room};
        ewi_decoded outcome = ewi_codec_decode(&reader->codec, &step, reader->drained);
        reader->held += reader->held_length - step.in_left;
        reader->held_length = step.in_left;
        if (step.out_left < room)
            return (ssize_t)(room - step.out_left);
        if (outcome == EWI_DECODED_ALL && reader->drained)
            return 0;
        if (reader->drained || outcome == EWI_DECODED_INVALID || outcome == EWI_DECODED_FULL)
            return refuse(reader, op);
        if (!refill(reader, op))
            return -1;
    }
}

ssize_t ewi_reader_read(ewi_reader *reader, ew_op *op, char *out, size_t room)
{
    if (reader->binary)
        return take(reader, op, out, room);
    if (reader->codec.kind == EWI_CODEC_UTF8)
        return read_utf8(reader, op, out, room);
    return read_converted(reader, op, out, room);
}

void ewi_reader_describe(const ewi_reader *reader, ew_op *op, ew_content *content)
{
    char version[EWI_STAT_VERSION_SIZE];
    ewi_stat_version(&reader->status, version);
    content->version = ew_op_copy(op, version, strlen(version));
    content->encoding = reader->codec.name;
    content->bom = reader->codec.skip > 0;
    char path[PATH_MAX];
    if (!ewi_path_resolve(op, reader->local, reader->cwd, reader->label, true, path))
        content->path = ew_op_copy(op, path, strlen(path));
}

ew_code ewi_reader_too_large(ew_op *op, const char *label, uint64_t max_bytes)
{
    return ew_op_set_error(op, EW_TOO_LARGE, 0,
                           "%s is larger than %" PRIu64
                           " bytes; raise max_bytes, or take it in parts",
                           label, max_bytes);
}

bool ewi_reserve_whole(ewi_buffer *buffer, size_t size)
{
    const size_t huge = (size_t)2 << 20;
    if (size < 2 * huge || size > SIZE_MAX / 2)
        return ewi_buffer_reserve(buffer, size);
    /* Faulting in small pages costs several times what the copy from the page cache does. */
    size_t capacity = (size / huge + 1) * huge;
    char *data = aligned_alloc(huge, capacity);
    if (!data)
        return false;
    ewi_prefer_huge_pages(data, size / huge * huge);
    *buffer = (ewi_buffer){.data = data, .capacity = capacity};
    data[0] = '\0';
    return true;
}
