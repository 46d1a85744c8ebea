#include "framing.h"

#include <string.h>

enum {
    /* What stays of an overlong line, since a header may have begun in it. */
    KEPT_TAIL = 64
};

static const char length_name[] = "content-length:";

/* strncasecmp follows the host's locale. */
static bool starts_with(ewi_lsp_bytes text, const char *lower)
{
    size_t i = 0;
    for (; lower[i] && i < text.length; i++)
        if ((text.data[i] >= 'A' && text.data[i] <= 'Z' ? text.data[i] + 32 : text.data[i]) !=
            lower[i])
            return false;
    return !lower[i];
}

static ewi_lsp_bytes after(ewi_lsp_bytes text, size_t count)
{
    return (ewi_lsp_bytes){text.data + count, text.length - count};
}

static ewi_lsp_bytes skip_blanks(ewi_lsp_bytes text)
{
    while (text.length && (*text.data == ' ' || *text.data == '\t'))
        text = after(text, 1);
    return text;
}

/* A number too large to hold becomes the largest. */
static bool read_length(ewi_lsp_bytes header, uint64_t *length)
{
    ewi_lsp_bytes rest = skip_blanks(after(header, sizeof length_name - 1));
    const char *start = rest.data;
    uint64_t sum = 0;
    for (; rest.length && *rest.data >= '0' && *rest.data <= '9'; rest = after(rest, 1))
        sum = sum >= UINT64_MAX / 10 ? UINT64_MAX : sum * 10 + (uint64_t)(*rest.data - '0');
    if (rest.data == start || skip_blanks(rest).length)
        return false;
    *length = sum;
    return true;
}

static bool looks_like_header(ewi_lsp_bytes line)
{
    const char *colon = memchr(line.data, ':', line.length);
    return colon && colon > line.data && !memchr(line.data, ' ', (size_t)(colon - line.data));
}

/* A log line without a line end runs straight into the next header. Gives the log's length. */
static size_t split_glued_header(ewi_lsp_framer *framer, ewi_lsp_bytes line)
{
    for (size_t at = line.length; at-- > 1;) {
        if (starts_with(after(line, at), length_name) &&
            read_length(after(line, at), &framer->announced)) {
            framer->place = EWI_LSP_IN_HEADER;
            return at;
        }
    }
    return line.length;
}

static ewi_lsp_found judge_line(ewi_lsp_framer *framer, ewi_lsp_bytes *line)
{
    bool crlf = line->length && line->data[line->length - 1] == '\r';
    line->length -= crlf;
    bool in_header = framer->place == EWI_LSP_IN_HEADER;
    if (!line->length) {
        framer->place = in_header ? EWI_LSP_IN_BODY : EWI_LSP_BETWEEN;
        return in_header && framer->announced > framer->max_bytes ? EWI_LSP_FOUND_TOO_LARGE
                                                                  : EWI_LSP_FOUND_NOTHING;
    }
    if (starts_with(*line, length_name)) {
        framer->place = EWI_LSP_IN_HEADER;
        return read_length(*line, &framer->announced) ? EWI_LSP_FOUND_NOTHING
                                                      : EWI_LSP_FOUND_BAD_LENGTH;
    }
    if (starts_with(*line, "content-type:") || (in_header && crlf && looks_like_header(*line)))
        return EWI_LSP_FOUND_NOTHING;
    /* Inside a header this is another thread's log line, and the message still follows. */
    if (crlf)
        line->length = split_glued_header(framer, *line);
    return EWI_LSP_FOUND_STRAY;
}

static ewi_lsp_found take_line(ewi_lsp_framer *framer, ewi_lsp_bytes *input, ewi_lsp_bytes *piece)
{
    framer->line_length -= framer->line_spent;
    memmove(framer->line, framer->line + framer->line_spent, framer->line_length);
    framer->line_spent = 0;

    size_t room = sizeof framer->line - framer->line_length;
    size_t count = input->length < room ? input->length : room;
    const char *end = memchr(input->data, '\n', count);
    if (end)
        count = (size_t)(end - input->data);
    memcpy(framer->line + framer->line_length, input->data, count);
    framer->line_length += count;
    *input = after(*input, count + (end != NULL));
    *piece = (ewi_lsp_bytes){framer->line, framer->line_length};
    if (end) {
        framer->line_length = 0;
        return judge_line(framer, piece);
    }
    if (framer->line_length < sizeof framer->line)
        return EWI_LSP_FOUND_NOTHING;
    piece->length = framer->line_spent = sizeof framer->line - KEPT_TAIL;
    return EWI_LSP_FOUND_STRAY;
}

/* Memory follows what has arrived, not what was announced. */
static ewi_lsp_found take_body(ewi_lsp_framer *framer, ewi_lsp_bytes *input, ewi_lsp_bytes *piece)
{
    size_t missing = framer->announced - framer->body.length;
    size_t count = input->length < missing ? input->length : missing;
    *piece = (ewi_lsp_bytes){input->data, count};
    *input = after(*input, count);
    if (count < framer->announced) {
        if (!ewi_buffer_append(&framer->body, piece->data, count))
            return EWI_LSP_FOUND_NO_MEMORY;
        if (count < missing)
            return EWI_LSP_FOUND_NOTHING;
        *piece = (ewi_lsp_bytes){framer->body.data, framer->body.length};
    }
    framer->place = EWI_LSP_BETWEEN;
    return EWI_LSP_FOUND_MESSAGE;
}

ewi_lsp_found ewi_lsp_framer_next(ewi_lsp_framer *framer, ewi_lsp_bytes *input,
                                  ewi_lsp_bytes *piece)
{
    ewi_lsp_found found = EWI_LSP_FOUND_NOTHING;
    if (framer->place != EWI_LSP_IN_BODY)
        ewi_buffer_free(&framer->body);
    while (found == EWI_LSP_FOUND_NOTHING) {
        bool in_body = framer->place == EWI_LSP_IN_BODY;
        if (!input->length && !(in_body && !framer->announced))
            break;
        found = in_body ? take_body(framer, input, piece) : take_line(framer, input, piece);
    }
    return found;
}

void ewi_lsp_framer_free(ewi_lsp_framer *framer)
{
    ewi_buffer_free(&framer->body);
}
