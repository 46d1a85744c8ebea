/* A server's output must give the same findings however it is split, and any message must be safe
 * to look into. */
#include "tools/lsp/framing.h"
#include "util/json_text.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void explore(ewi_jtext value, int depth)
{
    ewi_buffer text = {0};
    ewi_buffer quoted = {0};
    int64_t integer;
    ewi_jtext_integer(value, &integer);
    ewi_jtext_get(value, "id");
    require(ewi_jtext_decode(value, &text) && ewi_jtext_quote(&quoted, text.data, text.length));
    require(ewi_jtext_parse(quoted.data, quoted.length).length == quoted.length);
    if (ewi_jtext_kind(value) == '"')
        require(ewi_jtext_is(value, text.data) == (strlen(text.data) == text.length));
    ewi_buffer_free(&text);
    ewi_buffer_free(&quoted);
    for (ewi_jtext item = {0}; depth < 8 && ewi_jtext_next(value, NULL, &item);) {
        require(ewi_jtext_parse(item.data, item.length).length == item.length);
        explore(item, depth + 1);
    }
}

/* False once the framer has given up. */
static bool feed(ewi_lsp_framer *framer, ewi_lsp_bytes part, ewi_buffer *log)
{
    for (;;) {
        ewi_lsp_bytes piece;
        ewi_lsp_found found = ewi_lsp_framer_next(framer, &part, &piece);
        if (found == EWI_LSP_FOUND_NOTHING)
            return true;
        require(ewi_buffer_printf(log, "%d:", found));
        if (found > EWI_LSP_FOUND_STRAY)
            return false;
        require(piece.length <=
                (found == EWI_LSP_FOUND_STRAY ? EWI_LSP_MAX_LINE : framer->max_bytes));
        require(ewi_buffer_append(log, piece.data, piece.length));
        explore(ewi_jtext_parse(piece.data, piece.length), 0);
    }
}

static ewi_buffer findings(const char *data, size_t size, size_t step)
{
    ewi_lsp_framer framer = {.max_bytes = 8192};
    ewi_buffer log = {0};
    require(ewi_buffer_reserve(&log, 0));
    for (size_t at = 0; at < size; at += step)
        if (!feed(&framer, (ewi_lsp_bytes){data + at, size - at < step ? size - at : step}, &log))
            break;
    ewi_lsp_framer_free(&framer);
    return log;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ewi_buffer whole = findings((const char *)data, size, size);
    ewi_buffer split = findings((const char *)data, size, 1 + size % 7);
    require(whole.length == split.length && !memcmp(whole.data, split.data, whole.length));
    explore(ewi_jtext_parse((const char *)data, size), 0);
    ewi_buffer_free(&whole);
    ewi_buffer_free(&split);
    return 0;
}
