#include "model.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

typedef struct bytes {
    char *data;
    size_t length;
} bytes;

typedef struct file {
    const char *encoding;
    size_t bom;
    bytes text; /* NULL unless it can be edited */
    char newline;
    bool valid; /* it can be read as text too */
} file;

static void *require(void *memory)
{
    if (!memory)
        abort();
    return memory;
}

char *model_convert(const char *to, const char *from, const char *text, size_t *length)
{
    iconv_t converter = iconv_open(to, from);
    size_t room = *length * 4;
    char *input = memcpy(require(malloc(*length + 1)), text, *length);
    char *output = require(calloc(room + 1, 1));
    char *in = input;
    char *out = output;
    size_t result = iconv(converter, &in, length, &out, &room);
    *length = (size_t)(out - output);
    iconv_close(converter);
    free(input);
    if (result == 0)
        return output;
    free(output);
    return NULL;
}

/* By way of UTF-16, since glibc's UTF-8 goes on past U+10FFFF. */
static bool is_utf8(const char *text, size_t length)
{
    char *wide = model_convert("UTF-16LE", "UTF-8", text, &length);
    bool valid = wide != NULL;
    free(wide);
    return valid;
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

static file decode(const model_case *c)
{
    static const char *const boms[][2] = {
        {"\xef\xbb\xbf", "UTF-8"}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}};
    file f = {.encoding = c->encoding ? c->encoding : "UTF-8"};
    for (size_t i = 0; !c->encoding && i < 3; i++) {
        size_t size = strlen(boms[i][0]);
        if (c->length >= size && memcmp(c->stored, boms[i][0], size) == 0)
            f = (file){.encoding = boms[i][1], .bom = size};
    }
    bool utf8 = strcmp(f.encoding, "UTF-8") == 0;
    f.text.length = c->length - f.bom;
    f.text.data = utf8 ? memcpy(require(calloc(c->length + 1, 1)), c->stored + f.bom, f.text.length)
                       : model_convert("UTF-8", f.encoding, c->stored + f.bom, &f.text.length);
    bool bare_cr = f.text.data && !memchr(f.text.data, '\n', f.text.length) &&
                   memchr(f.text.data, '\r', f.text.length);
    f.newline = bare_cr ? '\r' : '\n';
    bool binary = f.text.data && !c->encoding && memchr(f.text.data, 0, f.text.length);
    f.valid = f.text.data && !binary && is_utf8(f.text.data, f.text.length);
    if (binary || (!f.valid && !(is_ascii(c->old_text) && is_ascii(c->new_text)))) {
        free(f.text.data);
        f.text.data = NULL;
    }
    return f;
}

/* Whether `data` is the next part of `text`, of which `*at` bytes were seen. */
static bool continues(bytes text, size_t *at, const char *data, size_t length)
{
    *at += length;
    return *at <= text.length && (!length || memcmp(text.data + *at - length, data, length) == 0);
}

static bool reads_as(ew_world *world, const ew_read_args *args, ew_code code, bytes expected)
{
    ew_op *op = ew_fs_read(world, args, NULL);
    size_t at = 0;
    bool right = ew_op_wait(op) == code;
    if (right && code == EW_OK)
        right = continues(expected, &at, ew_op_content(op)->data, ew_op_content(op)->length) &&
                at == expected.length;
    ew_op_release(op);
    return right;
}

static bool streams_as(ew_world *world, const ew_read_args *args, size_t chunk, const file *f)
{
    ew_op *op = ew_fs_open_read(world, args, NULL);
    ew_code code = ew_op_wait(op);
    ew_stream *stream = ew_op_take_stream(op);
    size_t at = 0;
    bool right = true;
    for (bool eof = false; right && !code && !eof;) {
        ew_op_release(op);
        op = ew_stream_read(stream, chunk, NULL);
        code = ew_op_wait(op);
        const ew_chunk *got = ew_op_chunk(op);
        eof = got->eof;
        right =
            got->length <= chunk && (!f->valid || continues(f->text, &at, got->data, got->length));
    }
    ew_op_release(op);
    ew_stream_close(stream);
    return right && (f->valid ? !code && at == f->text.length : code == EW_NOT_TEXT);
}

static bool page_continues(const ew_page *page, const file *f, size_t *at)
{
    for (size_t i = 0; i < page->count; i++) {
        const ew_line *line = page->lines[i];
        const char *start = page->data + line->offset;
        const char *lf = memchr(start, f->newline, line->length);
        if (line->cut || !continues(f->text, at, start, line->length) ||
            (lf ? lf != start + line->length - 1 : *at != f->text.length))
            return false;
    }
    return page->eof == (*at == f->text.length);
}

static bool pages_as(ew_world *world, const char *path, const model_case *c, const file *f)
{
    ew_lines_args args = {.size = sizeof args,
                          .path = path,
                          .encoding = c->encoding,
                          .count = c->page,
                          .max_line_bytes = UINT32_MAX};
    size_t at = 0;
    ew_code code = EW_OK;
    bool right = true;
    bool eof = false;
    for (args.first = 1; right && !code && !eof; args.first += c->page) {
        ew_op *op = ew_fs_read_lines(world, &args, NULL);
        code = ew_op_wait(op);
        eof = ew_op_page(op)->eof;
        right = code || !f->valid || page_continues(ew_op_page(op), f, &at);
        ew_op_release(op);
    }
    return right && code == (f->valid ? EW_OK : EW_NOT_TEXT);
}

/* Where a match that starts at `at` ends; or 0. One that could start at a CR does start there. */
static size_t match_at(bytes text, size_t floor, size_t at, const char *pattern)
{
    if (pattern[0] == '\n' && at > floor && text.data[at] == '\n' && text.data[at - 1] == '\r')
        return 0;
    for (const char *p = pattern; *p; p++, at++) {
        if (*p == '\n' && (p == pattern || p[-1] != '\r') && text.data[at] == '\r')
            at++;
        if (text.data[at] != *p)
            return 0;
    }
    return at;
}

/* The LF whose ending the `index`th line of the new text takes; or NULL. */
static const char *counterpart(bytes text, size_t start, size_t end, size_t index)
{
    const char *lf = NULL;
    for (size_t at = start, seen = 0; at < end && seen <= index; at++) {
        lf = text.data[at] == '\n' ? text.data + at : lf;
        seen += text.data[at] == '\n';
    }
    lf = lf ? lf : memchr(text.data + end, '\n', text.length - end);
    return lf ? lf : memrchr(text.data, '\n', start);
}

static void add_new_text(bytes *out, bytes text, size_t start, size_t end, const char *fresh)
{
    for (size_t line = 0; *fresh; fresh++) {
        bool ending = *fresh == '\n' || (*fresh == '\r' && fresh[1] == '\n');
        const char *lf = ending ? counterpart(text, start, end, line++) : NULL;
        if (lf && lf > text.data && lf[-1] == '\r')
            out->data[out->length++] = '\r';
        fresh += lf && *fresh == '\r';
        out->data[out->length++] = *fresh;
    }
}

/* Whether `text` has the pattern of double-byte text, and `offset` is the second byte of a pair. */
static bool cuts_a_pair(bytes text, size_t offset)
{
    const unsigned char *data = (const unsigned char *)text.data;
    bool side_by_side = false;
    bool cut = false;
    for (size_t at = 0; at < text.length; at += data[at] < 0x80 ? 1 : 2) {
        if (data[at] < 0x80)
            continue;
        if (data[at + 1] < '@' || data[at + 1] == 0x7F)
            return false;
        side_by_side |= data[at + 2] >= 0x80;
        cut |= offset == at + 1;
    }
    return side_by_side && cut;
}

static ew_code edit_text(const model_case *c, const file *f, bytes *out)
{
    const bytes text = f->text;
    size_t count = 0;
    for (size_t at = 0; at < text.length; at++)
        count += match_at(text, 0, at, c->old_text) != 0;
    if (count != 1 && (!count || !c->all))
        return count ? EW_AMBIGUOUS : EW_NO_MATCH;
    out->data = require(malloc(text.length + count * strlen(c->new_text) * 2 + 1));
    for (size_t at = 0, floor = 0; at < text.length;) {
        size_t end = c->all || !floor ? match_at(text, floor, at, c->old_text) : 0;
        if (!end) {
            out->data[out->length++] = text.data[at++];
            continue;
        }
        if (!f->valid && cuts_a_pair(text, at)) {
            free(out->data);
            out->data = NULL;
            return EW_NOT_TEXT;
        }
        add_new_text(out, text, at, end, c->new_text);
        at = floor = end;
    }
    return EW_OK;
}

static char *with_bare_cr(const char *text)
{
    char *copy = require(strdup(text));
    for (char *at; (at = strstr(copy, "\r\n")); *at = '\xff')
        memmove(at, at + 1, strlen(at));
    for (char *at; (at = strpbrk(copy, "\n\xff"));)
        *at = '\r';
    return copy;
}

static ew_code edit_file(model_case c, const file *f, bytes *out)
{
    if (f->newline == '\n')
        return edit_text(&c, f, out);
    char *old_text = with_bare_cr(c.old_text);
    char *new_text = with_bare_cr(c.new_text);
    c.old_text = old_text;
    c.new_text = new_text;
    ew_code code = edit_text(&c, f, out);
    free(old_text);
    free(new_text);
    return code;
}

/* What the edit should report, and in `stored` what it should leave if that is EW_OK. */
static ew_code predict(const model_case *c, const file *f, bytes *stored)
{
    if (!f->text.data || !is_utf8(c->old_text, strlen(c->old_text)) ||
        !is_utf8(c->new_text, strlen(c->new_text)))
        return EW_NOT_TEXT;
    bytes body = {0};
    ew_code code = edit_file(*c, f, &body);
    if (!code && strcmp(f->encoding, "UTF-8") != 0) {
        char *text = body.data;
        body.data = model_convert(f->encoding, "UTF-8", text, &body.length);
        free(text);
    }
    if (!body.data)
        return code ? code : EW_NOT_TEXT;
    *stored = (bytes){require(malloc(f->bom + body.length + 1)), f->bom + body.length};
    memcpy(stored->data, c->stored, f->bom);
    memcpy(stored->data + f->bom, body.data, body.length);
    free(body.data);
    return EW_OK;
}

static ew_code finish(ew_op *op)
{
    ew_code code = ew_op_wait(op);
    ew_op_release(op);
    return code;
}

static const char *check_edit(ew_world *world, const char *path, const model_case *c, const file *f,
                              size_t *edited)
{
    bytes stored = {0};
    ew_code expected = predict(c, f, &stored);
    if (!stored.data)
        stored = (bytes){memcpy(require(malloc(c->length + 1)), c->stored, c->length), c->length};
    ew_code code = finish(ew_fs_edit(world,
                                     EW_ARGS(ew_edit_args, .path = path, .old_text = c->old_text,
                                             .new_text = c->new_text, .all = c->all,
                                             .encoding = c->encoding, .no_sync = 1),
                                     NULL));
    bool kept = reads_as(world, EW_ARGS(ew_read_args, .path = path, .binary = 1), EW_OK, stored);
    free(stored.data);
    *edited += code == EW_OK;
    return code != expected ? "the edit has another outcome"
           : kept           ? NULL
                            : "the edit left other bytes";
}

const char *model_check(ew_world *world, const char *path, const model_case *c, size_t *edited)
{
    if (finish(ew_fs_write(world,
                           EW_ARGS(ew_write_args, .path = path, .data = c->stored,
                                   .length = c->length, .no_sync = 1, .in_place = 1),
                           NULL)))
        return "the file was not written";
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = path, .encoding = c->encoding);
    file f = decode(c);
    const char *fault;
    if (!reads_as(world, args, f.valid ? EW_OK : EW_NOT_TEXT, f.text))
        fault = "the whole read differs";
    else if (!streams_as(world, args, c->chunk, &f))
        fault = "the streamed read differs";
    else if (!pages_as(world, path, c, &f))
        fault = "the paged read differs";
    else
        fault = check_edit(world, path, c, &f, edited);
    free(f.text.data);
    return fault;
}
