#include "fs/document.h"

#include "fs/reader.h"
#include "fs/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

typedef struct survey {
    bool has_nul;
    bool has_cr;
    ewi_hash *hash; /* if one is wanted */
} survey;

static ew_code read_stored(ewi_document *d, ew_op *op, int fd, uint64_t max_bytes, survey *seen)
{
    for (ssize_t count = EWI_FS_PIECE; count == EWI_FS_PIECE;) {
        if (!ewi_buffer_reserve(&d->stored, EWI_FS_PIECE))
            return ewi_fs_no_memory(op);
        char *piece = d->stored.data + d->stored.length;
        count = ewi_file_read(fd, piece, EWI_FS_PIECE, d->stored.length);
        if (count < 0)
            return ew_op_set_error(op, EW_OK, errno, "cannot read %s", d->label);
        seen->has_nul = seen->has_nul || memchr(piece, '\0', (size_t)count);
        seen->has_cr = seen->has_cr || memchr(piece, '\r', (size_t)count);
        if (seen->hash)
            ewi_hash_add(seen->hash, piece, (size_t)count);
        d->stored.length += (size_t)count;
        if (d->stored.length > max_bytes)
            return ewi_reader_too_large(op, d->label, max_bytes);
        if (ew_op_check_stop(op))
            return EW_CANCELLED;
    }
    return EW_OK;
}

/* Decodes all of `stored`, less its BOM. `*fault` is where that failed, or its length. */
static bool decode(ewi_codec *codec, const ewi_buffer *stored, ewi_buffer *out, size_t *fault)
{
    ewi_conversion step = {.in = stored->data + codec->skip,
                           .in_left = stored->length - codec->skip};
    ewi_codec_rewind(codec);
    for (ewi_decoded outcome = EWI_DECODED_FULL; outcome == EWI_DECODED_FULL;) {
        if (!ewi_buffer_reserve(out, step.in_left + 64))
            return false;
        step.out = out->data + out->length;
        step.out_left = out->capacity - out->length - 1;
        outcome = ewi_codec_decode(codec, &step, true);
        out->length = (size_t)(step.out - out->data);
    }
    *fault = stored->length - step.in_left;
    return true;
}

static ew_code find_text(ewi_document *d, ew_op *op, const survey *seen, bool ascii_edit)
{
    size_t fault = d->stored.length;
    if (d->codec.kind == EWI_CODEC_UTF8) {
        d->text = d->stored.data + d->codec.skip;
        d->length = d->stored.length - d->codec.skip;
        d->has_cr = seen->has_cr;
        if (!ascii_edit || d->codec.named || seen->has_nul)
            fault = d->codec.skip + ewi_text_valid(d->text, d->length, d->codec.named);
    } else {
        if (!decode(&d->codec, &d->stored, &d->decoded, &fault))
            return ewi_fs_no_memory(op);
        d->text = d->decoded.data;
        d->length = d->decoded.length;
        d->has_cr = memchr(d->text, '\r', d->length);
    }
    if (fault == d->stored.length)
        return EW_OK;
    return ewi_codec_refuse(&d->codec, op, d->label, fault, d->stored.data[fault]);
}

ew_code ewi_document_decode(ewi_document *d, ew_op *op, const char *encoding, ewi_leniency leniency)
{
    const ewi_buffer *stored = &d->stored;
    survey seen = {.has_nul =
                       leniency < EWI_ANY_BYTES && memchr(stored->data, '\0', stored->length),
                   .has_cr = memchr(stored->data, '\r', stored->length)};
    ew_code code = ewi_codec_open(&d->codec, op, encoding, stored->data,
                                  leniency == EWI_AS_BYTES ? 0 : stored->length);
    if (leniency == EWI_ANY_BYTES_WITH_BOM && d->codec.kind == EWI_CODEC_UTF8)
        d->codec.skip = 0;
    return code ? code : find_text(d, op, &seen, leniency != EWI_STRICT);
}

ew_code ewi_document_load(ewi_document *d, ew_op *op, const ewi_place *place,
                          const ewi_terms *terms, const char *encoding, uint64_t max_bytes,
                          bool ascii_edit)
{
    ewi_hash hash;
    survey seen = {0};
    d->label = place->label;
    bool fits = place->exists && (uint64_t)place->status.st_size <= max_bytes;
    if (fits && terms->if_version && ewi_version_is_hash(terms->if_version))
        ewi_hash_start(seen.hash = &hash);
    else if (ewi_publish_check_guards(op, place, terms) || ewi_place_require(place, op))
        return EW_IO;
    if (!fits)
        return ewi_reader_too_large(op, d->label, max_bytes);
    if (!ewi_reserve_whole(&d->stored, (size_t)place->status.st_size + EWI_FS_PIECE))
        return ewi_fs_no_memory(op);
    int fd = ewi_place_open_file(place, O_RDONLY);
    if (fd < 0)
        return ewi_place_unreadable(place, op, errno);
    ew_code code = read_stored(d, op, fd, max_bytes, &seen);
    ewi_fd_close(fd);
    if (!code && seen.hash) {
        char version[EWI_VERSION_SIZE];
        ewi_hash_version(&hash, version);
        code = ewi_publish_check_version(op, place, version, terms->if_version);
    }
    if (!code)
        code = ewi_codec_open(&d->codec, op, encoding, d->stored.data, d->stored.length);
    return code ? code : find_text(d, op, &seen, ascii_edit);
}

static ew_code cannot_splice(const ewi_document *d, ew_op *op)
{
    return ew_op_set_error(op, EW_UNSUPPORTED, 0,
                           "%s: in %s, this edit would change the text around it; write the whole "
                           "file instead",
                           d->label, d->codec.name);
}

/* Where the character at `offset` of the text is stored; offsets must not go backwards. It decodes
 * again, over the same text, with room for no more than that. */
static size_t locate(ewi_document *d, ewi_conversion *step, size_t offset)
{
    if (d->codec.kind == EWI_CODEC_UTF8)
        return d->codec.skip + offset;
    step->out_left = offset - (size_t)(step->out - d->decoded.data);
    if (step->out_left)
        ewi_codec_decode(&d->codec, step, offset == d->length);
    return (size_t)(step->in - d->stored.data);
}

static bool is_spliced(const ewi_document *d, const ewi_buffer *result, const ewi_splice *splices,
                       size_t count, const char *fresh)
{
    size_t from = 0;
    size_t at = 0;
    for (size_t i = 0; i <= count; i++) {
        size_t kept = (i < count ? splices[i].start : d->length) - from;
        size_t added = i < count ? splices[i].length : 0;
        if (result->length - at < kept + added ||
            memcmp(result->data + at, d->text + from, kept) != 0 ||
            memcmp(result->data + at + kept, fresh, added) != 0)
            return false;
        at += kept + added;
        fresh += added;
        from = i < count ? splices[i].end : 0;
    }
    return at == result->length;
}

/* In an encoding with shift states or composition, bytes take meaning from their neighbours. Rather
 * than know each such encoding, read the result back. */
static ew_code verify(ewi_document *d, ew_op *op, const ewi_splice *splices, size_t count,
                      const char *fresh)
{
    ewi_buffer joined = {0};
    ewi_buffer result = {0};
    size_t fault = 0;
    bool fits = true;
    for (size_t i = 0; fits && i < 2 * count + 1; i++)
        fits = ewi_buffer_append(&joined, d->spans[i].data, d->spans[i].length);
    ew_code code = EW_OK;
    if (!fits || !decode(&d->codec, &joined, &result, &fault))
        code = ewi_fs_no_memory(op);
    else if (fault < joined.length || !is_spliced(d, &result, splices, count, fresh))
        code = cannot_splice(d, op);
    ewi_buffer_free(&joined);
    ewi_buffer_free(&result);
    return code;
}

/* The odd spans are new text. */
static ew_code place_fresh(ewi_document *d, ew_op *op, const ewi_splice *splices, size_t count,
                           const char *fresh)
{
    const bool convert = d->codec.kind != EWI_CODEC_UTF8;
    const char *text = fresh;
    for (size_t i = 0; i < count; text += splices[i++].length) {
        size_t before = d->encoded.length;
        if (convert && (ew_op_check_stop(op) || ewi_codec_encode(&d->codec, op, d->label, text,
                                                                 splices[i].length, &d->encoded)))
            return EW_IO;
        d->spans[2 * i + 1].length = convert ? d->encoded.length - before : splices[i].length;
    }
    text = convert ? d->encoded.data : fresh;
    for (size_t i = 0; i < count; text += d->spans[2 * i++ + 1].length)
        d->spans[2 * i + 1].data = text;
    return EW_OK;
}

static bool is_second_byte(unsigned char byte)
{
    return byte >= 0x40 && byte != 0x7F;
}

/* In Shift JIS, GBK and Big5 a character's second byte may look like ASCII. Their text differs from
 * Latin-1 in that each high byte begins a pair, and pairs stand side by side. Returns the offset of
 * a character that a splice would cut in such text, or else the text's length. */
static size_t find_cut_pair(const ewi_document *d, const ewi_splice *splices, size_t count)
{
    const unsigned char *text = (const unsigned char *)d->text;
    size_t cut = d->length;
    size_t pair_end = SIZE_MAX;
    bool adjacent = false;
    for (size_t at = 0, i = 0; at < d->length; at++) {
        if (text[at] < 0x80)
            continue;
        if (at + 1 == d->length || !is_second_byte(text[at + 1]))
            return d->length;
        adjacent |= at == pair_end;
        while (i < count && splices[i].start <= at)
            i++;
        if (cut == d->length && i < count && splices[i].start == at + 1)
            cut = at;
        pair_end = ++at + 1;
    }
    return adjacent ? cut : d->length;
}

static ew_code check_whole_characters(const ewi_document *d, ew_op *op, const ewi_splice *splices,
                                      size_t count)
{
    bool follows_high_byte = false;
    for (size_t i = 0; i < count; i++)
        follows_high_byte |= splices[i].start && (d->text[splices[i].start - 1] & 0x80);
    if (!follows_high_byte || ewi_text_valid(d->text, d->length, true) == d->length)
        return EW_OK;
    size_t cut = find_cut_pair(d, splices, count);
    if (cut == d->length)
        return EW_OK;
    return ew_op_set_error(op, EW_NOT_TEXT, 0,
                           "%s is not UTF-8 text, and a match may be half of the character at "
                           "offset %zu; name its encoding (such as CP932, GBK or BIG5)",
                           d->label, d->codec.skip + cut);
}

ew_code ewi_document_splice(ewi_document *d, ew_op *op, const ewi_splices *all, ewi_source *source)
{
    const ewi_splice *splices = ewi_splices_list(all);
    const size_t count = ewi_splices_count(all);
    const char *fresh = all->fresh.data;
    if (d->codec.kind == EWI_CODEC_UTF8 && check_whole_characters(d, op, splices, count))
        return EW_NOT_TEXT;
    d->spans = calloc(2 * count + 1, sizeof *d->spans);
    if (!d->spans)
        return ewi_fs_no_memory(op);
    ewi_conversion step = {d->stored.data + d->codec.skip, d->stored.length - d->codec.skip,
                           d->decoded.data, 0};
    ewi_codec_rewind(&d->codec);
    size_t from = 0;
    for (size_t i = 0; i < count; i++) {
        if (i % 1024 == 0 && ew_op_check_stop(op))
            return EW_CANCELLED;
        d->spans[2 * i] =
            (ewi_content_span){d->stored.data + from, locate(d, &step, splices[i].start) - from};
        from = locate(d, &step, splices[i].end);
    }
    d->spans[2 * count] = (ewi_content_span){d->stored.data + from, d->stored.length - from};
    *source = (ewi_source){.spans = d->spans, .count = 2 * count + 1};
    ew_code code = place_fresh(d, op, splices, count, fresh);
    return code || d->codec.kind != EWI_CODEC_ICONV ? code : verify(d, op, splices, count, fresh);
}

void ewi_splices_free(ewi_splices *splices)
{
    ewi_buffer_free(&splices->list);
    ewi_buffer_free(&splices->fresh);
}

void ewi_document_free(ewi_document *d)
{
    ewi_codec_close(&d->codec);
    ewi_buffer_free(&d->stored);
    ewi_buffer_free(&d->decoded);
    ewi_buffer_free(&d->encoded);
    free(d->spans);
}
