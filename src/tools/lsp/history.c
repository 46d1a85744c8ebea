/* Which files have changed, and when the server made each edit, for telling whether an edit's
 * positions still hold. Time is the count of changes. Both logs are bounded, and hold entries of a
 * time, a text and a NUL. */
#include "state.h"

#include <string.h>

enum {
    MOST_CHANGE_BYTES = 1024 * 1024,
    MOST_EDIT_BYTES = 4 * 1024 * 1024
};

/* A log that is full is emptied instead. */
static bool add_entry(ewi_buffer *log, size_t most, uint64_t time, const char *text, size_t length)
{
    if (log->length + length < most && ewi_buffer_reserve(log, sizeof time + length + 1) &&
        ewi_buffer_append(log, &time, sizeof time) && ewi_buffer_append(log, text, length) &&
        ewi_buffer_append(log, "", 1))
        return true;
    ewi_buffer_free(log);
    return false;
}

static const char *next_entry(const ewi_buffer *log, size_t *at, uint64_t *time)
{
    if (*at >= log->length)
        return NULL;
    const char *text = log->data + *at + sizeof *time;
    memcpy(time, log->data + *at, sizeof *time);
    *at += sizeof *time + strlen(text) + 1;
    return text;
}

void ewi_lsp_log_change(ewi_lsp *lsp, const char *path)
{
    ewi_lsp_history *history = &lsp->history;
    history->now++;
    if (!path || !add_entry(&history->changes, MOST_CHANGE_BYTES, history->now, path, strlen(path)))
        history->forgotten_through = history->now;
}

static bool mentions(ewi_jtext message, const char *word)
{
    return message.data && memmem(message.data, message.length, word, strlen(word));
}

void ewi_lsp_log_edit(ewi_lsp *lsp, ewi_jtext message, uint64_t time)
{
    ewi_lsp_history *history = &lsp->history;
    if (!mentions(message, "\"newText\"") && !mentions(message, "\"documentChanges\""))
        return;
    history->has_edit = true;
    history->latest_edit = time;
    add_entry(&history->edits, MOST_EDIT_BYTES, time, message.data, message.length);
}

uint64_t ewi_lsp_time_of_edit(const ewi_lsp *lsp, const char *edit)
{
    const ewi_lsp_history *history = &lsp->history;
    uint64_t found = history->has_edit ? history->latest_edit : history->now;
    uint64_t time;
    size_t at = 0;
    for (const char *message; (message = next_entry(&history->edits, &at, &time));)
        found = strstr(message, edit) ? time : found;
    return found;
}

bool ewi_lsp_changed_since(const ewi_lsp *lsp, const char *path, uint64_t since)
{
    const ewi_lsp_history *history = &lsp->history;
    if (since == history->now)
        return false;
    uint64_t time;
    size_t at = 0;
    for (const char *changed; (changed = next_entry(&history->changes, &at, &time));)
        if (time > since && !strcmp(changed, path))
            return true;
    return history->forgotten_through > since;
}
