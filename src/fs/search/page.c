#include "fs/search/page.h"

#include "fs/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_COUNT = 1000,
    DEFAULT_BYTES = 4 << 20,
    MOST_BYTES = 1 << 30,
    MOST_PROBLEMS = 100,
    CURSOR_NUMBERS = 4,
    CURSOR_HEAD = CURSOR_NUMBERS * sizeof "ffffffffffffffff"
};

ew_code ewi_page_open(ewi_page *page, const char *cursor)
{
    page->max_count = page->max_count ? page->max_count : DEFAULT_COUNT;
    if (!page->max_bytes || page->max_bytes > MOST_BYTES)
        page->max_bytes = page->max_bytes ? MOST_BYTES : DEFAULT_BYTES;
    if (!cursor)
        return EW_OK;
    uint64_t numbers[CURSOR_NUMBERS];
    for (size_t i = 0; i < CURSOR_NUMBERS; i++) {
        size_t digits = strspn(cursor, "0123456789abcdef");
        if (!digits || digits > 16 || cursor[digits] != ':')
            return ew_op_set_error(page->op, EW_INVALID, 0,
                                   "that cursor is not from find or search");
        numbers[i] = strtoull(cursor, NULL, 16);
        cursor += digits + 1;
    }
    page->resumes = true;
    page->from = (ewi_position){numbers[0], (int64_t)numbers[1], numbers[2], numbers[3], cursor};
    return EW_OK;
}

static ewi_position position_of(const ewi_record *record)
{
    return (ewi_position){.root = record->root,
                          .mtime_ns = record->mtime_ns,
                          .relative = record->path + record->relative};
}

/* The walk's order: the end of a name comes before any byte that could continue it. */
static int compare_paths(const char *a, const char *b)
{
    for (; *a && *a == *b; b++)
        a++;
    int first = !*a ? -1 : *a == '/' ? 0 : (unsigned char)*a;
    int second = !*b ? -1 : *b == '/' ? 0 : (unsigned char)*b;
    return first - second;
}

static int compare(const ewi_position *a, const ewi_position *b, bool newest_first)
{
    if (newest_first && a->mtime_ns != b->mtime_ns)
        return a->mtime_ns > b->mtime_ns ? -1 : 1;
    if (a->root != b->root)
        return a->root < b->root ? -1 : 1;
    return compare_paths(a->relative, b->relative);
}

int ewi_page_compare(const ewi_page *page, const ewi_position *position)
{
    return page->resumes ? compare(position, &page->from, page->newest_first) : 1;
}

bool ewi_page_has_room(ewi_page *page, const ewi_record *record, uint64_t line, uint64_t offset)
{
    if (page->results.length / sizeof(void *) < page->max_count && page->bytes < page->max_bytes)
        return true;
    ewi_position next = position_of(record);
    size_t size = CURSOR_HEAD + strlen(next.relative) + 1;
    char *cursor = ew_op_alloc(page->op, size);
    if (cursor)
        snprintf(cursor, size, "%" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%s", next.root,
                 (uint64_t)next.mtime_ns, line, offset, next.relative);
    page->cursor = cursor;
    return false;
}

static bool append(ewi_page *page, ewi_buffer *list, const void *item)
{
    return ewi_buffer_append(list, &item, sizeof item) || !ewi_fs_no_memory(page->op);
}

bool ewi_page_add(ewi_page *page, const void *result, size_t bytes)
{
    page->bytes += bytes;
    return append(page, &page->results, result);
}

static bool add_problem(ewi_page *page, const ewi_record *record)
{
    if (page->problems.length == MOST_PROBLEMS * sizeof(void *)) {
        page->more_problems++;
        return true;
    }
    ew_problem *problem = ew_op_alloc(page->op, sizeof *problem + record->size);
    if (!problem)
        return false;
    const char *path = memcpy(problem + 1, record->path, record->size - sizeof *record);
    *problem = (ew_problem){sizeof *problem, record->code, path, path + strlen(path) + 1};
    return append(page, &page->problems, problem);
}

static int by_age(const void *first, const void *second)
{
    ewi_position a = position_of(*(ewi_record *const *)first);
    ewi_position b = position_of(*(ewi_record *const *)second);
    return compare(&a, &b, true);
}

/* Sorts the records, and drops those past the one in which the page would end. Returns how many
 * are left. */
static size_t keep_newest(ewi_page *page)
{
    ewi_record **records = (ewi_record **)(void *)page->newest.data;
    size_t count = page->newest.length / sizeof *records;
    size_t kept = 0;
    if (count)
        qsort(records, count, sizeof *records, by_age);
    for (size_t results = 0, bytes = 0; kept < count;) {
        const ewi_record *record = records[kept++];
        if (results >= page->max_count || bytes >= page->max_bytes)
            break;
        results += record->count;
        bytes += record->size;
    }
    for (size_t i = kept; i < count; i++)
        free(records[i]);
    page->newest.length = kept * sizeof *records;
    page->newest_count = page->newest_bytes = 0;
    return kept;
}

static bool hold(ewi_page *page, const ewi_record *record)
{
    ewi_record *copy = malloc(record->size);
    if (!copy || !append(page, &page->newest, memcpy(copy, record, record->size))) {
        free(copy);
        return !ewi_fs_no_memory(page->op);
    }
    page->newest_count += record->count;
    page->newest_bytes += record->size;
    if (page->newest_count > page->max_count + DEFAULT_COUNT ||
        page->newest_bytes > page->max_bytes + DEFAULT_BYTES)
        keep_newest(page);
    return true;
}

bool ewi_page_deliver(ewi_page *page, ewi_walk_output *output)
{
    ewi_buffer records = output->data;
    if (output->count && !page->newest_first) {
        output->data = (ewi_buffer){0};
        page->ended = !ew_op_adopt(page->op, records.data);
    }
    for (size_t at = 0; !page->ended && at < records.length;) {
        const ewi_record *record = (const void *)(records.data + at);
        at += record->size;
        page->ended = record->code         ? !add_problem(page, record)
                      : page->newest_first ? !hold(page, record)
                                           : !page->take(page, record);
    }
    return !page->ended;
}

/* Ends a list with NULL, and hands it to the op. */
static const void *hand_over(ewi_page *page, ewi_buffer *list, size_t *count)
{
    *count = list->length / sizeof(void *);
    if (!append(page, list, NULL))
        ewi_buffer_free(list);
    else if (ew_op_adopt(page->op, list->data))
        return list->data;
    *count = 0;
    return NULL;
}

ewi_page_lists ewi_page_finish(ewi_page *page)
{
    size_t count = keep_newest(page);
    ewi_record **records = (ewi_record **)(void *)page->newest.data;
    for (size_t i = 0; i < count; i++) {
        if (page->ended)
            free(records[i]);
        else
            page->ended = !ew_op_adopt(page->op, records[i]) || !page->take(page, records[i]);
    }
    ewi_buffer_free(&page->newest);
    ewi_page_lists lists;
    lists.results = hand_over(page, &page->results, &lists.count);
    lists.problems = hand_over(page, &page->problems, &lists.problem_count);
    return lists;
}
