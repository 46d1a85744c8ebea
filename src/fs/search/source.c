#include "fs/search/source.h"

#include "fs/state.h"
#include "fs/text.h"

#include <errno.h>
#include <unistd.h>

/* Having all that fstat told of saves the read that would find the end. */
static ssize_t read_stored(ewi_source *source, char *out, size_t room)
{
    size_t done = 0;
    while (done < room && !source->drained) {
        ssize_t count = pread(source->fd, out + done, room - done, (off_t)source->offset);
        if (count < 0)
            return -1;
        done += (size_t)count;
        source->offset += (size_t)count;
        source->drained = !count || (source->offset == source->size && done < room);
    }
    source->ended = source->drained;
    return (ssize_t)done;
}

static ssize_t read_utf16(ewi_source *source, char *out, size_t room)
{
    ewi_buffer *raw = source->raw;
    ewi_conversion step = {.out = out, .out_left = room};
    if (!ewi_buffer_reserve(raw, EWI_FS_PIECE - raw->length)) {
        errno = ENOMEM;
        return -1;
    }
    while (step.out_left >= 4 && (raw->length || !source->drained)) {
        ssize_t count = read_stored(source, raw->data + raw->length, EWI_FS_PIECE - raw->length);
        if (count < 0)
            return -1;
        step.in = raw->data;
        step.in_left = raw->length += (size_t)count;
        ewi_decoded outcome;
        while ((outcome = ewi_codec_decode(&source->codec, &step, false)) == EWI_DECODED_INVALID &&
               step.out_left >= 4) {
            step.out = mempcpy(step.out, "\xEF\xBF\xBD", 3);
            step.out_left -= 3;
            step.in += 2;
            step.in_left -= 2;
        }
        bool cut_short = outcome == EWI_DECODED_INCOMPLETE && source->drained;
        ewi_buffer_consume(raw, raw->length - (cut_short ? 0 : step.in_left));
    }
    source->ended = source->drained && !raw->length;
    return (ssize_t)(room - step.out_left);
}

static ssize_t read_text(ewi_source *source, char *out, size_t room)
{
    return (source->codec.kind == EWI_CODEC_UTF8 ? read_stored : read_utf16)(source, out, room);
}

static ssize_t read_first(ewi_source *source, char *out, size_t room)
{
    ssize_t count = read_stored(source, out, room);
    if (count < 0)
        return -1;
    source->started = true;
    if (count && (unsigned char)out[0] >= 0xEF) {
        ewi_codec_open(&source->codec, source->op, NULL, out, (size_t)count);
        source->codec.named = true;
    }
    if (source->codec.skip) {
        source->offset = source->codec.skip;
        source->drained = false;
        source->raw->length = 0;
        count = read_text(source, out, room);
    }
    if (count > 0) {
        source->is_binary =
            memchr(out, 0, count < EWI_SOURCE_HEAD ? (size_t)count : EWI_SOURCE_HEAD);
        source->cr_ends_lines = ewi_text_newline(out, (size_t)count) == '\r';
    }
    return count;
}

/* Where lines end at CR, an LF further on is a line ending too, and CRLF is still only one. */
static size_t rewrite_endings(ewi_source *source, char *text, size_t length)
{
    const char *end = text + length;
    char *out = memchr(text, '\r', length);
    if (!out)
        return length;
    for (const char *at = out; at < end; at++) {
        if (*at != '\r')
            *out++ = *at;
        else if (at + 1 == end && !source->ended)
            source->holds_cr = true;
        else if (at + 1 == end || at[1] != '\n')
            *out++ = source->cr_ends_lines ? '\n' : '\r';
    }
    return (size_t)(out - text);
}

ssize_t ewi_source_read(ewi_source *source, char *out, size_t room)
{
    size_t held = source->holds_cr;
    *out = '\r';
    source->holds_cr = false;
    ssize_t count = (source->started ? read_text : read_first)(source, out + held, room - held);
    if (count < 0 || !(source->drop_cr || source->cr_ends_lines))
        return count;
    return (ssize_t)rewrite_endings(source, out, (size_t)count + held);
}

bool ewi_source_seek(ewi_source *source, uint64_t offset)
{
    if (source->codec.kind != EWI_CODEC_UTF8 || source->drop_cr || source->cr_ends_lines ||
        offset >= source->size)
        return false;
    source->offset = source->codec.skip + offset;
    source->drained = source->ended = false;
    return true;
}
