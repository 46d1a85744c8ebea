/* search: each thread of the walk scans files, and the page makes results of what they write. */
#include "core/worker.h"
#include "fs/search/methods.h"
#include "fs/search/scan.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BATCH = 16,
    MOST_CONTEXT = 1000,
    DEFAULT_LINE_BYTES = 1024,
    MOST_LINE_BYTES = 1 << 20
};

const bool ewi_fs_can_search = true;

typedef struct search {
    ewi_query query;
    ewi_regex regex;
} search;

static void end(void *state)
{
    ewi_scan *scan = state;
    ewi_matcher_close(&scan->matcher);
    ewi_window_free(&scan->window);
    ewi_buffer_free(&scan->raw);
    ewi_buffer_free(&scan->ranges);
    free(scan);
}

static void *begin(void *query, const atomic_bool *over)
{
    const search *whole = EWI_OWNER(query, search, query);
    const ew_op *op = whole->query.page.op;
    ewi_scan *scan = calloc(1, sizeof *scan);
    if (!scan)
        return NULL;
    scan->query = query;
    scan->args = ew_op_args(op);
    scan->max_line_bytes =
        scan->args->max_line_bytes ? scan->args->max_line_bytes : DEFAULT_LINE_BYTES;
    if (ewi_matcher_open(&scan->matcher, &whole->regex, op, over))
        return scan;
    end(scan);
    return NULL;
}

/* The entry was a regular file when it was listed. The flags are for what may have taken its place.
 */
static int scan_entry(ewi_scan *scan, const ewi_walk_entry *entry, ewi_walk_output *output)
{
    struct stat status;
    int fd =
        openat(entry->dir, entry->name,
               O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | (entry->is_link ? 0 : O_NOFOLLOW));
    if (fd < 0)
        return errno == ENOENT || errno == ELOOP ? 0 : errno;
    int error = fstat(fd, &status) == 0 ? 0 : errno;
    if (!error && S_ISREG(status.st_mode))
        error = ewi_scan_file(scan, entry, fd, &status, output);
    close(fd);
    return error;
}

static int visit(void *state, const ewi_walk_entry *entry, ewi_walk_output *output)
{
    ewi_scan *scan = state;
    const ewi_query *query = scan->query;
    if (!query->page.newest_first && output->count > query->page.max_count)
        return 0;
    if (entry->step == EWI_WALK_PROBLEM)
        return ewi_query_errno(query, entry, entry->error, output);
    if (entry->type == EW_FILE_UNKNOWN)
        return ewi_query_problem(query, entry, EW_IO, "its type cannot be told", output);
    int error = entry->type == EW_FILE_REGULAR ? scan_entry(scan, entry, output) : 0;
    if (error == EILSEQ)
        return entry->depth ? 0
                            : ewi_query_problem(query, entry, EW_NOT_TEXT,
                                                "it is binary, and was not searched", output);
    if (error == E2BIG)
        return ewi_query_problem(query, entry, EW_LIMIT, EWI_MATCH_LIMIT_TEXT, output);
    return error ? ewi_query_errno(query, entry, error, output) : 0;
}

static const ewi_line_record *next_line(const ewi_line_record *line)
{
    return (const void *)((const char *)line + line->size);
}

static const char *text_of(const ewi_line_record *line)
{
    return (const char *)(line->ranges + line->range_count);
}

/* Makes a list of the lines of one kind from `*line` on. False when out of memory. */
static bool take_context(ew_op *op, const ewi_line_record **line, const void *end,
                         ewi_line_kind kind, const ew_context_line *const **out)
{
    size_t count = 0;
    for (const ewi_line_record *at = *line; at != end && at->kind == kind; at = next_line(at))
        count++;
    if (!count)
        return true;
    ew_context_line *lines = ew_op_alloc(op, count * sizeof *lines + (count + 1) * sizeof lines);
    if (!lines)
        return false;
    const ew_context_line **list = (const ew_context_line **)(void *)(lines + count);
    for (size_t i = 0; i < count; i++, *line = next_line(*line)) {
        lines[i] = (ew_context_line){sizeof *lines, (*line)->cut_after, (*line)->line,
                                     text_of(*line), (*line)->length};
        list[i] = lines + i;
    }
    list[count] = NULL;
    *out = list;
    return true;
}

static ew_match *take_match(ew_op *op, const ewi_record *record, const ewi_line_record **next)
{
    const void *end = (const char *)record + record->size;
    const ew_context_line *const *before = NULL;
    if (!take_context(op, next, end, EWI_LINE_BEFORE, &before))
        return NULL;
    const ewi_line_record *line = *next;
    ew_match *match = ew_op_alloc(op, sizeof *match + (line->range_count + 1) * sizeof(void *));
    if (!match)
        return NULL;
    const ew_match_range **ranges = (const ew_match_range **)(void *)(match + 1);
    for (size_t i = 0; i <= line->range_count; i++)
        ranges[i] = i < line->range_count ? line->ranges + i : NULL;
    *match =
        (ew_match){.size = sizeof *match,
                   .path = record->path,
                   .line = line->line,
                   .column = line->column,
                   .text = text_of(line),
                   .length = line->length,
                   .cut_before = line->cut_before,
                   .cut_after = line->cut_after,
                   .ranges = ranges,
                   .range_count = line->range_count,
                   .before = before,
                   .count = ((const ew_search_args *)ew_op_args(op))->counts ? record->number : 0};
    *next = next_line(line);
    return take_context(op, next, end, EWI_LINE_AFTER, &match->after) ? match : NULL;
}

/* Each match counts the path again, as it has it again on the wire. */
static bool take(ewi_page *page, const ewi_record *record)
{
    const ewi_line_record *line = (const void *)((const char *)record + record->head);
    for (size_t i = 0; i < record->count; i++) {
        const char *start = (const char *)line;
        const ew_match *match = ewi_page_has_room(page, record, line->line, line->offset)
                                    ? take_match(page->op, record, &line)
                                    : NULL;
        if (!match ||
            !ewi_page_add(page, match, record->head + (size_t)((const char *)line - start)))
            return false;
    }
    return true;
}

static void work(ew_op *op, void *local)
{
    const ew_search_args *args = ew_op_args(op);
    search whole = {.query = {EWI_QUERY_OF(op, local, args), .page.max_count = args->max_matches,
                              .page.take = take, .paths = args->paths, .reads_files = true,
                              .visitor.batch = BATCH, .visitor.needs_dir = true,
                              .visitor.begin = begin, .visitor.end = end, .visitor.visit = visit}};
    const ewi_page *page = &whole.query.page;
    if (!ewi_regex_compile(&whole.regex, op, args)) {
        ewi_page_lists lists = ewi_query_run(&whole.query);
        *(ew_matches *)ew_op_result(op) = (ew_matches){.size = sizeof(ew_matches),
                                                       .truncated = page->cursor != NULL,
                                                       .matches = lists.results,
                                                       .count = lists.count,
                                                       .cursor = page->cursor,
                                                       .problems = lists.problems,
                                                       .problem_count = lists.problem_count,
                                                       .more_problems = page->more_problems};
    }
    ewi_regex_free(&whole.regex);
}

void ewi_fs_search(void *local, ew_op *op)
{
    const ew_search_args *args = ew_op_args(op);
    if (args->before > MOST_CONTEXT || args->after > MOST_CONTEXT)
        ew_op_fail(op, EW_INVALID, 0, "context is at most %d lines", MOST_CONTEXT);
    else if (args->max_line_bytes > MOST_LINE_BYTES)
        ew_op_fail(op, EW_INVALID, 0, "max_line_bytes is at most %d", MOST_LINE_BYTES);
    else
        ewi_op_work_on_tree(op, work, NULL, local);
}
