#include "fs/codec.h"

#include "fs/converter.h"
#include "fs/file.h"
#include "fs/text.h"
#include "util/utf8.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

typedef struct form {
    const char *name;
    const char *family; /* the name that leaves the byte order to the BOM */
    const char *bom;
    size_t bom_length;
    ewi_codec_kind kind;
} form;

static const form forms[] = {
    {"UTF-8", "UTF-8", "\xEF\xBB\xBF", 3, EWI_CODEC_UTF8},
    {"UTF-16LE", "UTF-16", "\xFF\xFE", 2, EWI_CODEC_UTF16LE},
    {"UTF-16BE", "UTF-16", "\xFE\xFF", 2, EWI_CODEC_UTF16BE},
    {"UTF-32LE", "UTF-32", "\xFF\xFE\0\0", 4, EWI_CODEC_ICONV},
    {"UTF-32BE", "UTF-32", "\0\0\xFE\xFF", 4, EWI_CODEC_ICONV},
};

/* Whether `given` is `name`, which starts with "UTF-", in any case and perhaps without the dash. */
static bool spells(const char *given, const char *name)
{
    return strncasecmp(given, name, 3) == 0 &&
           strcasecmp(given + 3 + (given[3] == '-' || given[3] == '_'), name + 4) == 0;
}

static bool starts_with_bom(const form *candidate, const char *head, size_t length)
{
    return length >= candidate->bom_length &&
           memcmp(head, candidate->bom, candidate->bom_length) == 0;
}

static const form *choose_form(const char *name, const char *head, size_t length)
{
    const form *fallback = name ? NULL : forms;
    for (const form *at = forms; at < forms + sizeof forms / sizeof *forms; at++) {
        if (name && spells(name, at->name))
            return at;
        if (name ? !spells(name, at->family) : at->kind == EWI_CODEC_ICONV)
            continue;
        if (starts_with_bom(at, head, length))
            return at;
        fallback = fallback ? fallback : at;
    }
    return fallback;
}

static ew_code open_iconv(ew_op *op, const char *name, bool decoding, ewi_converter **out)
{
    /* "" would mean the host's locale, and "//IGNORE" would drop characters without a word. */
    if (!name[0] || strpbrk(name, "/,"))
        return ew_op_set_error(op, EW_INVALID, 0, "\"%s\" is not the name of an encoding", name);
    return ewi_converter_open(op, name, decoding, out);
}

ew_code ewi_codec_open(ewi_codec *codec, ew_op *op, const char *name, const char *head,
                       size_t length)
{
    *codec = (ewi_codec){.kind = EWI_CODEC_ICONV, .name = name, .named = name != NULL};
    const form *chosen = choose_form(name, head, length);
    if (chosen) {
        codec->kind = chosen->kind;
        codec->name = chosen->name;
        codec->bom = chosen->bom;
        codec->bom_length = chosen->bom_length;
        codec->needs_bom = name && !spells(name, chosen->name);
        codec->skip = starts_with_bom(chosen, head, length) ? chosen->bom_length : 0;
    }
    if (codec->kind != EWI_CODEC_ICONV || !codec->name)
        return EW_OK;
    return open_iconv(op, codec->name, true, &codec->decoder);
}

void ewi_codec_close(ewi_codec *codec)
{
    if (codec->decoder)
        ewi_converter_close(codec->decoder);
    codec->decoder = NULL;
}

void ewi_codec_rewind(ewi_codec *codec)
{
    if (codec->decoder)
        ewi_converter_reset(codec->decoder);
}

/* Every way to change a decoder's state starts with a byte that gives no character by itself, and
 * is either swallowed or, like ESC, is ASCII. */
bool ewi_codec_is_stateless(ewi_codec *codec)
{
    bool stateless = true;
    for (int byte = 0; codec->decoder && !codec->bom && stateless && byte < 256; byte++) {
        char out[16];
        ewi_conversion step = {&(char){(char)byte}, 1, out, sizeof out};
        ewi_codec_rewind(codec);
        ewi_decoded outcome = ewi_converter_run(codec->decoder, &step, false);
        stateless = step.out > out || (outcome != EWI_DECODED_ALL && byte >= 0x80);
    }
    return stateless;
}

static uint32_t unit_at(const char *at, bool big)
{
    return (uint32_t)(unsigned char)at[!big] << 8 | (unsigned char)at[big];
}

static ewi_decoded decode_utf16(const ewi_codec *codec, ewi_conversion *step)
{
    bool big = codec->kind == EWI_CODEC_UTF16BE;
    while (step->in_left >= 2) {
        uint32_t character = unit_at(step->in, big);
        size_t taken = (character & 0xFC00) == 0xD800 ? 4 : 2;
        if (step->in_left < taken)
            break;
        if (taken == 4) {
            uint32_t low = unit_at(step->in + 2, big);
            if ((low & 0xFC00) != 0xDC00)
                return EWI_DECODED_INVALID;
            character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
        } else if ((character & 0xFC00) == 0xDC00 || (!character && !codec->named)) {
            return EWI_DECODED_INVALID;
        }
        size_t made = character < 0x80 ? 1 : character < 0x800 ? 2 : taken == 2 ? 3 : 4;
        if (made > step->out_left)
            return EWI_DECODED_FULL;
        ewi_utf8_encode(character, step->out);
        step->in += taken;
        step->in_left -= taken;
        step->out += made;
        step->out_left -= made;
    }
    return step->in_left ? EWI_DECODED_INCOMPLETE : EWI_DECODED_ALL;
}

ewi_decoded ewi_codec_decode(ewi_codec *codec, ewi_conversion *step, bool last)
{
    if (codec->kind != EWI_CODEC_ICONV)
        return decode_utf16(codec, step);
    return ewi_converter_run(codec->decoder, step, last);
}

static void put_unit(ewi_buffer *out, uint32_t unit, bool big)
{
    out->data[out->length + !big] = (char)(unit >> 8);
    out->data[out->length + big] = (char)(unit & 0xFF);
    out->length += 2;
}

static bool encode_utf16(bool big, const char *text, size_t length, ewi_buffer *out)
{
    if (!ewi_buffer_reserve(out, length * 2))
        return false;
    uint32_t character = 0;
    int taken;
    for (size_t at = 0; (taken = ewi_utf8_decode(text + at, length - at, &character)) > 0;) {
        if (character >= 0x10000) {
            put_unit(out, 0xD800 | (character - 0x10000) >> 10, big);
            character = 0xDC00 | (character & 0x3FF);
        }
        put_unit(out, character, big);
        at += (size_t)taken;
    }
    out->data[out->length] = '\0';
    return true;
}

static ew_code encode_iconv(const ewi_codec *codec, ew_op *op, const char *label,
                            ewi_conversion *step, ewi_buffer *out)
{
    ewi_converter *encoder = NULL;
    ew_code code = open_iconv(op, codec->name, false, &encoder);
    if (code)
        return code;
    ewi_decoded outcome = EWI_DECODED_FULL;
    while (outcome == EWI_DECODED_FULL && ewi_buffer_reserve(out, step->in_left + 64)) {
        step->out = out->data + out->length;
        step->out_left = out->capacity - out->length - 1;
        outcome = ewi_converter_run(encoder, step, true);
        out->length = (size_t)(step->out - out->data);
        out->data[out->length] = '\0';
    }
    ewi_converter_close(encoder);
    if (outcome == EWI_DECODED_ALL)
        return EW_OK;
    if (outcome == EWI_DECODED_FULL)
        return ewi_fs_no_memory(op);
    uint32_t character = 0xFFFD;
    ewi_utf8_decode(step->in, step->in_left, &character);
    return ew_op_set_error(op, EW_NOT_TEXT, 0, "%s: %s has no character U+%04" PRIX32, label,
                           codec->name, character);
}

ew_code ewi_codec_encode(const ewi_codec *codec, ew_op *op, const char *label, const char *text,
                         size_t length, ewi_buffer *out)
{
    if (codec->kind == EWI_CODEC_ICONV)
        return encode_iconv(codec, op, label, &(ewi_conversion){.in = text, .in_left = length},
                            out);
    bool done = codec->kind == EWI_CODEC_UTF8
                    ? ewi_buffer_append(out, text, length)
                    : encode_utf16(codec->kind == EWI_CODEC_UTF16BE, text, length, out);
    return done ? EW_OK : ewi_fs_no_memory(op);
}

ew_code ewi_codec_require_utf8(ew_op *op, const char *label, const char *field, const char *text)
{
    size_t good = ewi_text_valid(text, strlen(text), true);
    if (!text[good])
        return EW_OK;
    return ew_op_set_error(op, EW_NOT_TEXT, 0,
                           "%s: %s is not UTF-8: byte 0x%02x at offset %zu; give it as UTF-8 and "
                           "name the file's encoding, or write bytes",
                           label, field, (unsigned char)text[good], good);
}

ew_code ewi_codec_refuse(const ewi_codec *codec, ew_op *op, const char *label, uint64_t offset,
                         char byte)
{
    const char *example = byte ? "ISO-8859-1 or CP1252" : codec->skip == 2 ? "UTF-32" : "UTF-16LE";
    return ew_op_set_error(op, EW_NOT_TEXT, 0,
                           "%s is not %s text: byte 0x%02x at offset %" PRIu64
                           "; name its encoding (such as %s), or treat it as bytes",
                           label, codec->name, (unsigned char)byte, offset, example);
}
