/* Text encodings: telling which one a file is in, and converting to and from UTF-8. */
#ifndef EWI_FS_CODEC_H
#define EWI_FS_CODEC_H

#include "util/buffer.h"

#include <execworld/provider.h>

enum {
    EWI_BOM_MAX = 4
};

typedef enum ewi_codec_kind {
    EWI_CODEC_UTF8,
    EWI_CODEC_UTF16LE,
    EWI_CODEC_UTF16BE,
    EWI_CODEC_ICONV
} ewi_codec_kind;

typedef struct ewi_converter ewi_converter;

/* Zeroed, it can be closed. */
typedef struct ewi_codec {
    ewi_codec_kind kind;
    const char *name;  /* static, or the name that it was opened with */
    const char *bom;   /* this encoding's BOM, or NULL if it has none */
    size_t bom_length; /* of `bom` */
    size_t skip;       /* the length of the BOM that the content starts with, or 0 */
    bool needs_bom;    /* the name leaves the byte order open */
    bool named;        /* the caller vouches that this is text, so NUL is a character */
    ewi_converter *decoder;
} ewi_codec;

/* Takes the encoding from `name`, or with NULL from the BOM in `head`, the content's first bytes.
 */
ew_code ewi_codec_open(ewi_codec *codec, ew_op *op, const char *name, const char *head,
                       size_t length);
void ewi_codec_close(ewi_codec *codec);

/* Forgets any shift state, to decode from the start again. */
void ewi_codec_rewind(ewi_codec *codec);

typedef struct ewi_conversion {
    const char *in;
    size_t in_left;
    char *out;
    size_t out_left;
} ewi_conversion;

typedef enum ewi_decoded {
    EWI_DECODED_ALL,
    EWI_DECODED_FULL,       /* the next character does not fit */
    EWI_DECODED_INCOMPLETE, /* the input ends inside a character */
    EWI_DECODED_INVALID
} ewi_decoded;

/* Converts whole characters to UTF-8 and moves `step` on. Not for EWI_CODEC_UTF8, which needs only
 * ewi_text_valid. `last` says that no input follows. */
ewi_decoded ewi_codec_decode(ewi_codec *codec, ewi_conversion *step, bool last);

/* Whether decoding can start at any character. Finding out rewinds the codec. */
bool ewi_codec_is_stateless(ewi_codec *codec);

/* Appends valid UTF-8 `text` to `out` in this encoding. `label` names the file in a failure. */
ew_code ewi_codec_encode(const ewi_codec *codec, ew_op *op, const char *label, const char *text,
                         size_t length, ewi_buffer *out);

/* Records EW_NOT_TEXT unless the caller's `text`, the argument `field`, is UTF-8. */
ew_code ewi_codec_require_utf8(ew_op *op, const char *label, const char *field, const char *text);

/* Records that the content stops being text at `offset`, where it has `byte`, and what to do. */
ew_code ewi_codec_refuse(const ewi_codec *codec, ew_op *op, const char *label, uint64_t offset,
                         char byte);

#endif
