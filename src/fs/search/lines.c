/* Writing a file's matches and their context, with long lines cut. */
#include "fs/search/scan.h"

#include "util/utf8.h"

static ewi_record *record_of(const ewi_scan *scan)
{
    return (ewi_record *)(void *)(scan->output->data.data + scan->record);
}

/* Without the CR of its ending. */
static size_t text_end(const ewi_scan *scan, size_t start, size_t end)
{
    return end - (end > start && scan->window.text[end - 1] == '\r');
}

/* The end of at most `most` bytes of whole characters from `start`. */
static size_t cut_end(const ewi_scan *scan, size_t start, size_t end, size_t most)
{
    return end - start <= most ? end : start + ewi_utf8_whole(scan->window.text + start, most);
}

/* Leaves the ranges to be filled in. */
static ewi_line_record *append(ewi_scan *scan, ewi_line_record *line, size_t start, size_t end)
{
    ewi_buffer *out = &scan->output->data;
    size_t head = sizeof *line + line->range_count * sizeof *line->ranges;
    line->length = (uint32_t)(end - start);
    line->size = (uint32_t)(head + line->length + 8) & ~7U;
    if (!ewi_buffer_reserve(out, line->size))
        return NULL;
    char *at = out->data + out->length;
    memcpy(at, line, sizeof *line);
    memcpy(at + head, scan->window.text + start, line->length);
    at[head + line->length] = '\0';
    out->length += line->size;
    record_of(scan)->size += line->size;
    return (ewi_line_record *)(void *)at;
}

/* Writes the line at `given`, and moves that on. */
static int write_context(ewi_scan *scan, ewi_line_kind kind, uint64_t number)
{
    size_t start = scan->given;
    size_t end = ewi_window_line_end(&scan->window, start);
    scan->given = end + (end < scan->window.length);
    scan->after_left *= end < scan->window.length;
    end = text_end(scan, start, end);
    size_t kept = cut_end(scan, start, end, scan->max_line_bytes);
    ewi_line_record line = {.kind = (uint8_t)kind,
                            .cut_after = kept < end,
                            .line = number,
                            .offset = scan->window.base + start};
    return append(scan, &line, start, kept) ? 0 : ENOMEM;
}

int ewi_scan_write_after(ewi_scan *scan, size_t limit)
{
    int error = 0;
    while (!error && scan->after_left && scan->given < limit) {
        scan->after_left--;
        error =
            write_context(scan, EWI_LINE_AFTER, ewi_window_line_number(&scan->window, scan->given));
    }
    return error;
}

size_t ewi_scan_context_start(const ewi_scan *scan, size_t start, size_t *count)
{
    const ewi_window *window = &scan->window;
    size_t lines = 0;
    for (size_t first = start; lines < scan->args->before && start > scan->given; lines++) {
        size_t earlier = ewi_window_line_start(window, start - 1);
        if (earlier < scan->given || (!earlier && window->base) ||
            first - earlier > EWI_WINDOW_MOST / 4)
            break;
        start = earlier;
    }
    if (count)
        *count = lines;
    return start;
}

/* Starts the file's record, or adds one more result to it. The page may end there. */
static int count_result(ewi_scan *scan)
{
    const ewi_page *page = &scan->query->page;
    if (!scan->matches) {
        scan->record = scan->output->data.length;
        if (!ewi_query_record(scan->query, scan->entry, scan->output))
            return ENOMEM;
        record_of(scan)->mtime_ns = scan->mtime_ns;
    }
    ewi_record *record = record_of(scan);
    scan->done =
        record->count && (record->count >= page->max_count || record->size >= page->max_bytes);
    record->count++;
    scan->output->count = scan->done ? EWI_PAGE_OVERFLOWS : scan->output->count + 1;
    return 0;
}

static int write_text(ewi_scan *scan, size_t start, size_t end, uint64_t number)
{
    const ewi_window *window = &scan->window;
    const size_t *ranges = (const size_t *)(void *)scan->ranges.data;
    size_t most = scan->max_line_bytes;
    bool goes_on = end == window->length && !scan->source.ended;
    if (scan->args->multiline && ewi_window_line_end(window, start) < end)
        most *= EWI_MOST_MATCH_LINES;
    if (!scan->matcher.regex->names_cr)
        end = text_end(scan, start, end);
    size_t first = start;
    if (end - start > most && ranges[0] - start > most / 4) {
        first = ranges[0] - most / 4 < end - most ? ranges[0] - most / 4 : end - most;
        first = ewi_window_boundary(window, first);
        first = first < ranges[0] ? first : ranges[0];
    }
    size_t last = cut_end(scan, first, end, most);
    uint64_t offset = start ? window->base + start : window->line_base;
    ewi_line_record line = {.kind = EWI_LINE_MATCH,
                            .range_count = 1,
                            .cut_before = window->base + first > offset,
                            .cut_after = last < end || goes_on,
                            .line = number,
                            .offset = offset,
                            .column = window->base + ranges[0] - offset + 1};
    while (line.range_count < scan->ranges.length / (2 * sizeof *ranges) &&
           ranges[2 * (size_t)line.range_count] < last + (last == end))
        line.range_count++;
    ewi_line_record *written = append(scan, &line, first, last);
    for (size_t i = 0; written && i < line.range_count; i++, ranges += 2) {
        written->ranges[i] =
            (ew_match_range){.size = sizeof(ew_match_range),
                             .start = (uint32_t)((ranges[0] < last ? ranges[0] : last) - first),
                             .end = (uint32_t)((ranges[1] < last ? ranges[1] : last) - first)};
    }
    return written ? 0 : ENOMEM;
}

int ewi_scan_write_match(ewi_scan *scan, size_t start, size_t end)
{
    const ew_search_args *args = scan->args;
    if (args->counts && scan->matches) {
        record_of(scan)->number = ++scan->matches;
        return 0;
    }
    bool has_context = !args->counts && !args->files_only;
    int error = ewi_scan_write_after(scan, start);
    if (error || (error = count_result(scan)))
        return error;
    record_of(scan)->number = ++scan->matches;
    uint64_t number = ewi_window_line_number(&scan->window, start);
    size_t count = 0;
    if (has_context)
        scan->given = ewi_scan_context_start(scan, start, &count);
    for (; !error && count; count--)
        error = write_context(scan, EWI_LINE_BEFORE, number - count);
    scan->given = end + (end < scan->window.length);
    scan->after_left = has_context && !scan->done ? args->after : 0;
    scan->done |= args->files_only && !args->counts;
    return error ? error : write_text(scan, start, end, number);
}
