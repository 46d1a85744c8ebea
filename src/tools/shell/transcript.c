#include "transcript.h"

#include "util/utf8.h"

#include <string.h>

static bool at_line_start(const ewi_transcript *transcript)
{
    const ewi_buffer *text = &transcript->text;
    return !text->length || text->data[text->length - 1] == '\n';
}

/* A carriage return is kept only where more text overwrites a line, as a progress bar does. */
static bool add_text(ewi_transcript *transcript, const char *data, size_t length)
{
    bool overwrites = transcript->carriage_return && !at_line_start(transcript);
    transcript->carriage_return = false;
    return (!overwrites || ewi_buffer_append(&transcript->text, "\r", 1)) &&
           ewi_buffer_append(&transcript->text, data, length);
}

/* Undoes overstriking and rubbed-out input, but never takes back what a reply has held. */
static void erase_character(ewi_transcript *transcript)
{
    ewi_buffer *text = &transcript->text;
    if (text->length == transcript->unread || at_line_start(transcript))
        return;
    text->length = ewi_utf8_whole(text->data, text->length - 1);
    text->data[text->length] = '\0';
}

bool ewi_transcript_add(ewi_transcript *transcript, const ewi_token *token)
{
    if (token->kind == EWI_TOKEN_TEXT)
        return add_text(transcript, token->data, token->length);
    if (token->kind != EWI_TOKEN_CONTROL)
        return true;
    switch (*token->data) {
    case '\n':
        transcript->carriage_return = false;
        return add_text(transcript, "\n", 1);
    case '\t':
        return add_text(transcript, "\t", 1);
    case '\r':
        transcript->carriage_return = true;
        return true;
    case '\b':
        erase_character(transcript);
        return true;
    default:
        return true;
    }
}

/* Moves past up to `most` line ends, and counts them in `*count`. */
static const char *skip_lines(const char *at, const char *end, uint64_t most, uint64_t *count)
{
    const char *line_end;
    for (*count = 0; *count < most && (line_end = memchr(at, '\n', (size_t)(end - at))); ++*count)
        at = line_end + 1;
    return at;
}

static bool save_head(ewi_transcript *transcript, size_t until)
{
    const char *leaving = transcript->text.data + transcript->unread;
    size_t length = until - transcript->unread;
    size_t room = transcript->dropped ? 0 : transcript->head_limit - transcript->head.length;
    size_t kept = length <= room ? length : ewi_utf8_whole(leaving, room);
    if (!ewi_buffer_append(&transcript->head, leaving, kept))
        return false;
    transcript->dropped += length - kept;
    transcript->unread = until;
    return true;
}

bool ewi_transcript_trim(ewi_transcript *transcript)
{
    ewi_buffer *text = &transcript->text;
    if (text->length - transcript->start <= transcript->limit)
        return true;
    size_t start = text->length - transcript->limit;
    start += ewi_utf8_remainder(text->data + start, transcript->limit);
    if (transcript->unread < start && !save_head(transcript, start))
        return false;
    uint64_t lines;
    skip_lines(text->data + transcript->start, text->data + start, UINT64_MAX, &lines);
    transcript->lines_gone += lines;
    transcript->start = start;
    if (start > transcript->limit) {
        ewi_buffer_consume(text, start);
        transcript->unread -= start;
        transcript->start = 0;
    }
    return true;
}

static ewi_transcript_span text_from(const ewi_transcript *transcript, size_t offset)
{
    const ewi_buffer *text = &transcript->text;
    return (ewi_transcript_span){text->data ? text->data + offset : "", text->length - offset};
}

ewi_unread ewi_transcript_unread(const ewi_transcript *transcript)
{
    const ewi_buffer *head = &transcript->head;
    return (ewi_unread){.head = {head->data ? head->data : "", head->length},
                        .dropped = transcript->dropped,
                        .tail = text_from(transcript, transcript->unread)};
}

void ewi_transcript_mark_read(ewi_transcript *transcript)
{
    ewi_buffer_free(&transcript->head);
    transcript->dropped = 0;
    transcript->unread = transcript->text.length;
}

ewi_text_page ewi_transcript_page(const ewi_transcript *transcript, uint64_t first_line,
                                  uint32_t max_lines)
{
    ewi_transcript_span kept = text_from(transcript, transcript->start);
    const char *end = kept.data + kept.length;
    uint64_t held;
    if (skip_lines(kept.data, end, UINT64_MAX, &held) != end)
        held++;

    uint64_t skipped = 0;
    if (!first_line && held > max_lines)
        skipped = held - max_lines;
    else if (first_line > transcript->lines_gone)
        skipped = first_line - transcript->lines_gone - 1;

    ewi_text_page page = {.text = {end, 0},
                          .first_line = transcript->lines_gone + skipped + 1,
                          .total_lines = transcript->lines_gone + held};
    if (skipped >= held)
        return page;
    page.lines = held - skipped < max_lines ? (uint32_t)(held - skipped) : max_lines;
    uint64_t passed;
    const char *from = skip_lines(kept.data, end, skipped, &passed);
    const char *to = skip_lines(from, end, page.lines, &passed);
    page.text = (ewi_transcript_span){from, (size_t)((passed < page.lines ? end : to) - from)};
    return page;
}

void ewi_transcript_free(ewi_transcript *transcript)
{
    ewi_buffer_free(&transcript->text);
    ewi_buffer_free(&transcript->head);
}
