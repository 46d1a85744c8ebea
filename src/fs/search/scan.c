#include "fs/search/scan.h"

enum {
    KEPT_BEHIND = 1024 /* for a lookbehind, and to see that a line starts */
};

/* What PCRE2 is matching against: a line, or the whole window. Offsets are the window's. */
typedef struct subject {
    ewi_match_text text;
    size_t start;
} subject;

static int open_subject(ewi_scan *scan, subject *s, size_t start, size_t end, size_t limit)
{
    bool goes_on = end == scan->window.length && !scan->source.ended;
    if (!scan->args->multiline && !scan->matcher.regex->names_cr && end > start &&
        scan->window.text[end - 1] == '\r')
        end--;
    *s = (subject){.start = start,
                   .text = {.data = ewi_window_valid(&scan->window, start, end),
                            .length = end - start,
                            .starts_before = (limit <= end ? limit : end + 1) - start,
                            .goes_on = goes_on}};
    return s->text.data ? 0 : ENOMEM;
}

static int find(ewi_scan *scan, const subject *s, size_t from, size_t range[2])
{
    int error = ewi_matcher_find(&scan->matcher, &s->text, from - s->start, range);
    range[0] += s->start;
    range[1] += s->start;
    return error;
}

/* Where to look for the match after `range`, which was looked for from `from`. */
static size_t after(const subject *s, size_t from, const size_t range[2])
{
    size_t next = range[1];
    if (next > range[0] && next > from)
        return next;
    do
        next++;
    while (next - s->start < s->text.length && (s->text.data[next - s->start] & 0xC0) == 0x80);
    return next;
}

/* Collects the match in `range`, and the others that start in its lines, which they may add to.
 * `*end` is the end of the last line. */
static int collect(ewi_scan *scan, subject s, size_t range[2], size_t *end)
{
    const bool multiline = scan->args->multiline;
    const size_t room = scan->args->counts && scan->matches ? 0 : scan->max_line_bytes;
    const size_t shown = range[0] + room * (multiline ? EWI_MOST_MATCH_LINES : 1);
    int error = 0;
    scan->ranges.length = 0;
    for (size_t from = scan->at, previous = SIZE_MAX; !error; error = find(scan, &s, from, range)) {
        bool empty = range[0] == range[1];
        if (range[0] <= shown && range[1] != previous &&
            !ewi_buffer_append(&scan->ranges, range, 2 * sizeof *range))
            return ENOMEM;
        if (range[1] - !empty > *end)
            *end = ewi_window_line_end(&scan->window, range[1] - !empty);
        previous = range[1];
        from = after(&s, from, range);
        if (from > *end || (!multiline && from > shown))
            break;
        s.text.starts_before =
            (*end - s.start < s.text.length ? *end - s.start : s.text.length) + 1;
    }
    return error == ENOENT ? 0 : error;
}

/* Writes the match in `range`, and goes on after its last line. */
static int report(ewi_scan *scan, const subject *s, size_t range[2], size_t start, size_t end)
{
    int error = collect(scan, *s, range, &end);
    scan->at = end + (end < scan->window.length);
    scan->lines_to_pass = end == scan->window.length;
    return error ? error : ewi_scan_write_match(scan, start, end);
}

/* This and the next look for matches that start before `limit`, which may be past the text's end by
 * one if its last line has no ending. */
static int scan_lines(ewi_scan *scan, size_t limit)
{
    ewi_window *window = &scan->window;
    size_t reach =
        limit < window->length && window->text[limit - 1] == '\n' ? limit : window->length;
    int error = 0;
    for (size_t count = 1; !error && !scan->done && scan->at < limit && scan->at < reach; count++) {
        size_t hit = ewi_regex_candidate(scan->matcher.regex, window->text, scan->at, reach);
        if (hit == reach)
            break;
        size_t start = ewi_window_line_start(window, hit);
        size_t end = ewi_window_line_end(window, hit);
        size_t range[2] = {0};
        subject s;
        if (start >= limit || (error = open_subject(scan, &s, start, end, limit)))
            break;
        error = find(scan, &s, start > scan->at ? start : scan->at, range);
        if (!error) {
            error = report(scan, &s, range, start, end);
        } else if (error == ENOENT) {
            scan->at = end < limit ? end + 1 : limit;
            error = count % 64 == 0 && ewi_matcher_should_stop(&scan->matcher) ? ECANCELED : 0;
        }
    }
    return error;
}

static int scan_across_lines(ewi_scan *scan, size_t limit)
{
    ewi_window *window = &scan->window;
    if (ewi_regex_candidate(scan->matcher.regex, window->text, scan->at, window->length) ==
        window->length)
        return 0;
    subject s;
    int error = open_subject(scan, &s, 0, window->length, limit);
    while (!error && !scan->done && !scan->lines_to_pass) {
        size_t range[2] = {0};
        if (!(error = find(scan, &s, scan->at, range)) && range[0] >= limit)
            break;
        if (!error)
            error = report(scan, &s, range, ewi_window_line_start(window, range[0]),
                           ewi_window_line_end(window, range[0]));
    }
    return error == ENOENT ? 0 : error;
}

/* How far matches can be told from what is in the window. */
static size_t choose_limit(const ewi_scan *scan)
{
    const ewi_window *window = &scan->window;
    if (scan->source.ended)
        return window->length + (window->length && window->text[window->length - 1] != '\n');
    size_t limit = scan->args->multiline ? 0 : ewi_window_line_start(window, window->length);
    if (limit > scan->at || window->length < EWI_WINDOW_MOST - EWI_WINDOW_OVERLAP)
        return limit;
    size_t forced = ewi_window_boundary(window, window->length - EWI_WINDOW_OVERLAP);
    limit = ewi_window_line_start(window, forced);
    return limit > scan->at ? limit : forced;
}

static int scan_window(ewi_scan *scan)
{
    const ewi_window *window = &scan->window;
    while (scan->lines_to_pass && scan->at < window->length) {
        scan->at = ewi_window_line_end(window, scan->at);
        scan->lines_to_pass -= scan->at < window->length;
        scan->given = scan->at += scan->at < window->length;
    }
    size_t limit = choose_limit(scan);
    if (scan->lines_to_pass || limit <= scan->at)
        return 0;
    int error = (scan->args->multiline ? scan_across_lines : scan_lines)(scan, limit);
    limit = limit < window->length ? limit : window->length;
    scan->at = scan->at > limit ? scan->at : limit;
    return error ? error : ewi_scan_write_after(scan, limit);
}

static int advance(ewi_scan *scan)
{
    size_t kept = ewi_scan_context_start(scan, scan->at, NULL);
    size_t dropped = kept > KEPT_BEHIND ? kept - KEPT_BEHIND : 0;
    scan->at -= dropped;
    scan->given = scan->given > dropped ? scan->given - dropped : 0;
    return ewi_window_advance(&scan->window, &scan->source, dropped);
}

/* The offset in a cursor is only good for the file as it was. */
static int resume(ewi_scan *scan, const ewi_position *from)
{
    scan->lines_to_pass = from->line ? from->line - 1 : 0;
    if (!scan->lines_to_pass || from->mtime_ns != scan->mtime_ns ||
        from->offset <= scan->window.length || !ewi_source_seek(&scan->source, from->offset - 1))
        return 0;
    scan->lines_to_pass = 1;
    ewi_window_reset(&scan->window, from->offset - 1, from->line - 1);
    return advance(scan);
}

int ewi_scan_file(ewi_scan *scan, const ewi_walk_entry *entry, int fd, const struct stat *status,
                  ewi_walk_output *output)
{
    const ewi_page *page = &scan->query->page;
    scan->entry = entry;
    scan->output = output;
    scan->mtime_ns = ewi_mtime_of(status);
    scan->matches = scan->lines_to_pass = scan->at = scan->given = scan->after_left = 0;
    scan->done = false;
    scan->source = (ewi_source){.op = page->op,
                                .fd = fd,
                                .size = (uint64_t)status->st_size,
                                .drop_cr = scan->args->multiline && !scan->matcher.regex->names_cr,
                                .raw = &scan->raw};
    int order = ewi_query_compare(scan->query, entry, scan->mtime_ns);
    if (order < 0)
        return 0;
    ewi_window_reset(&scan->window, 0, 1);
    int error = advance(scan);
    if (!error && scan->source.is_binary)
        return EILSEQ;
    if (!error && order == 0 && !scan->args->counts && !scan->args->files_only)
        error = resume(scan, &page->from);
    while (!error && !(error = scan_window(scan)) && !scan->done && !scan->source.ended)
        error = ewi_matcher_should_stop(&scan->matcher) ? ECANCELED : advance(scan);
    return error;
}
