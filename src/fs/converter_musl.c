/* musl's iconv, held to what converter.h promises. Left alone, it writes '*' for a character that
 * an encoding lacks, and takes some invalid input for characters. */
#include "fs/converter_iconv.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

struct ewi_converter {
    iconv_t opened;
    const char *name;
    bool decoding;
    bool shift_jis;
};

/* Whether `name` is one of `names`. As in musl, only its letters and digits count. */
static bool is_among(const char *name, const char *const *names)
{
    char plain[16] = "";
    for (size_t length = 0; *name && length < sizeof plain - 1; name++) {
        char lower = (char)(*name | 0x20);
        if ((lower >= 'a' && lower <= 'z') || (*name >= '0' && *name <= '9'))
            plain[length++] = lower;
    }
    while (*names && strcmp(*names, plain) != 0)
        names++;
    return *names != NULL;
}

static ew_code refuse(ew_op *op, const char *name, const char *verb, const char *hint)
{
    return ew_op_set_error(
        op, EW_UNSUPPORTED, 0,
        "this build, on musl, cannot %s the encoding \"%s\"%s; check the name, treat "
        "the file as bytes, or use a build on glibc",
        verb, name, hint);
}

ew_code ewi_converter_open(ew_op *op, const char *name, bool decoding, ewi_converter **out)
{
    /* Invalid input in these decodes to numbers that are no characters, upon which musl 1.2.3 moves
     * its output pointer backwards. */
    static const char *const unsafe[] = {"euckr", "ksc5601", "ksx1001", "cp949", "gb18030", NULL};
    static const char *const shift_jis[] = {"shiftjis", "sjis", NULL};
    static const char *const windows_shift_jis[] = {"cp932", "ms932", "windows31j", NULL};
    if (is_among(name, unsafe))
        return refuse(op, name, "read or write", "");
    iconv_t opened = ewi_iconv_open(name, decoding);
    if (!opened && errno == EINVAL)
        return refuse(op, name, decoding ? "read or write" : "write",
                      is_among(name, windows_shift_jis) ? " (it has SHIFT_JIS)" : "");
    *out = opened ? malloc(sizeof **out) : NULL;
    if (*out) {
        **out = (ewi_converter){opened, name, decoding, is_among(name, shift_jis)};
        return EW_OK;
    }
    if (opened)
        iconv_close(opened);
    return ew_op_set_error(op, EW_OK, ENOMEM, "encoding %s", name);
}

void ewi_converter_close(ewi_converter *converter)
{
    iconv_close(converter->opened);
    free(converter);
}

/* musl ignores a request to reset. */
void ewi_converter_reset(ewi_converter *converter)
{
    iconv_t fresh = ewi_iconv_open(converter->name, converter->decoding);
    if (!fresh)
        return;
    iconv_close(converter->opened);
    converter->opened = fresh;
}

/* How much of `text` comes before a pair that musl would look up outside its table. */
static size_t sound_shift_jis(const unsigned char *text, size_t length)
{
    for (size_t at = 0; at < length; at++) {
        if (text[at] < 0x80 || (text[at] >= 0xA1 && text[at] <= 0xDF))
            continue;
        if (text[at] > 0xEA || (at + 1 < length && (text[at + 1] < 0x40 || text[at + 1] > 0xFC)))
            return at;
        at++;
    }
    return length;
}

static ewi_decoded decode_shift_jis(iconv_t opened, ewi_conversion *step)
{
    /* No more than this can be converted, so no more is looked at. */
    size_t wanted = step->in_left > step->out_left + 2 ? step->out_left + 2 : step->in_left;
    size_t sound = sound_shift_jis((const unsigned char *)step->in, wanted);
    size_t held_back = step->in_left - sound;
    step->in_left = sound;
    ewi_decoded outcome = ewi_iconv_run(opened, step, false);
    step->in_left += held_back;
    if (!held_back || outcome == EWI_DECODED_FULL || outcome == EWI_DECODED_INVALID)
        return outcome;
    return sound < wanted ? EWI_DECODED_INVALID : EWI_DECODED_FULL;
}

/* A character at a time, because the count of replacements is lost when the output fills up, and
 * does not tell which character it was. */
static ewi_decoded encode(iconv_t opened, ewi_conversion *step)
{
    uint32_t character = 0;
    while (step->in_left) {
        int length = ewi_utf8_decode(step->in, step->in_left, &character);
        if (length <= 0)
            return EWI_DECODED_INVALID;
        ewi_conversion one = {step->in, (size_t)length, step->out, step->out_left};
        ewi_decoded outcome = ewi_iconv_run(opened, &one, false);
        /* In UCS-2, what needs more than two bytes becomes U+FFFD, and is not counted. */
        if (outcome == EWI_DECODED_ALL && character > 0xFFFF && one.out - step->out == 2)
            outcome = EWI_DECODED_INVALID;
        if (outcome != EWI_DECODED_ALL)
            return outcome;
        *step = (ewi_conversion){one.in, step->in_left - (size_t)length, one.out, one.out_left};
    }
    return EWI_DECODED_ALL;
}

/* musl's encoders have no shift state, so nothing follows the last input. */
ewi_decoded ewi_converter_run(ewi_converter *converter, ewi_conversion *step, bool last)
{
    (void)last;
    if (!converter->decoding)
        return encode(converter->opened, step);
    return converter->shift_jis ? decode_shift_jis(converter->opened, step)
                                : ewi_iconv_run(converter->opened, step, false);
}
