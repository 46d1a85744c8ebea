#include "text.h"

#include "util/utf8.h"

#include <string.h>

bool ewi_transcript_add(ewi_transcript *transcript, const ewi_token *token)
{
    return transcript->rendered ? ewi_render_add(transcript, token)
                                : ewi_plain_add(transcript, token);
}

void ewi_transcript_end_command(ewi_transcript *transcript)
{
    if (transcript->rendered)
        ewi_cursor_tidy(transcript);
    transcript->floor = transcript->text.length;
    transcript->cursor = transcript->saved = (ewi_cursor){0};
    transcript->last_scrolling_row = 0;
    transcript->shift = 0;
    transcript->carriage_return = transcript->left_line = false;
    transcript->alternate = transcript->in_margin = false;
}

static bool holds(const char *text, size_t length, const char *part)
{
    return length && memmem(text, length, part, strlen(part));
}

/* The awaited text may begin in what was searched before, or in what the last reply held. */
static void search(ewi_transcript *transcript)
{
    const ewi_buffer *text = &transcript->text;
    if (!transcript->awaited || transcript->found || transcript->searched == text->length)
        return;
    size_t overlap = strlen(transcript->awaited) - 1;
    size_t from = transcript->searched > overlap ? transcript->searched - overlap : 0;
    transcript->found = holds(text->data + from, text->length - from, transcript->awaited);
    transcript->searched = text->length;
}

void ewi_transcript_await(ewi_transcript *transcript, const char *text)
{
    transcript->awaited = text;
    transcript->found = text && holds(transcript->head.data, transcript->head.length, text);
    transcript->searched = transcript->unread;
    search(transcript);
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
    const ewi_buffer *head = &transcript->head;
    ewi_buffer *overflow = transcript->overflow;
    if (overflow && kept < length &&
        ((!transcript->dropped && !ewi_buffer_append(overflow, head->data, head->length)) ||
         !ewi_buffer_append(overflow, leaving + kept, length - kept)))
        return false;
    transcript->dropped += length - kept;
    transcript->unread = until;
    return true;
}

static void move_out_dead_text(ewi_transcript *transcript)
{
    size_t dead = transcript->start;
    size_t *const offsets[] = {&transcript->start,      &transcript->unread,
                               &transcript->floor,      &transcript->searched,
                               &transcript->saved.line, &transcript->cursor.line};
    ewi_buffer_consume(&transcript->text, dead);
    for (size_t i = 0; i < sizeof offsets / sizeof *offsets; i++)
        *offsets[i] = *offsets[i] > dead ? *offsets[i] - dead : 0;
}

bool ewi_transcript_trim(ewi_transcript *transcript)
{
    ewi_buffer *text = &transcript->text;
    search(transcript);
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
    if (transcript->floor < start)
        transcript->floor = start;
    transcript->cursor.placed &= transcript->cursor.line >= start;
    transcript->saved.placed &= transcript->saved.line >= start;
    if (start > transcript->limit)
        move_out_dead_text(transcript);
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
