/* find. */
#include "core/worker.h"
#include "fs/search/methods.h"
#include "fs/search/query.h"
#include "machine/system.h"

#include <fcntl.h>

enum {
    BATCH = 256
};

static bool is_wanted(const ewi_query *query, const ewi_walk_entry *entry, uint32_t wanted)
{
    static const ew_file_type types[] = {[EW_FIND_FILE] = EW_FILE_REGULAR,
                                         [EW_FIND_DIRECTORY] = EW_FILE_DIRECTORY,
                                         [EW_FIND_SYMLINK] = EW_FILE_SYMLINK};
    if (wanted != EW_FIND_ANY && entry->type != types[wanted])
        return false;
    if (entry->type != EW_FILE_DIRECTORY)
        return true;
    ewi_subject subject = ewi_subject_of(entry->path, entry->length, true);
    return ewi_filter_selects(&query->filter, &subject);
}

static int visit(void *state, const ewi_walk_entry *entry, ewi_walk_output *output)
{
    const ewi_query *query = state;
    const ew_find_args *args = ew_op_args(query->page.op);
    if (entry->step == EWI_WALK_PROBLEM)
        return ewi_query_errno(query, entry, entry->error, output);
    if (entry->type == EW_FILE_UNKNOWN && args->type != EW_FIND_ANY)
        return ewi_query_problem(query, entry, EW_IO, "its type cannot be told", output);
    if (!is_wanted(query, entry, args->type))
        return 0;
    struct stat status = {0};
    if (query->visitor.needs_dir && ewi_stat_entry(entry->dir, entry->name, &status,
                                                   entry->is_link ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? 0 : ewi_query_errno(query, entry, errno, output);
    if (query->page.newest_first && ewi_query_compare(query, entry, ewi_mtime_of(&status)) < 0)
        return 0;
    ewi_record *record = ewi_query_record(query, entry, output);
    if (!record)
        return ENOMEM;
    record->count = 1;
    record->number = (uint64_t)status.st_size;
    record->mtime_ns = ewi_mtime_of(&status);
    output->count++;
    return 0;
}

static bool take(ewi_page *page, const ewi_record *record)
{
    const ew_find_args *args = ew_op_args(page->op);
    ew_found_entry *entry =
        ewi_page_has_room(page, record, 0, 0) ? ew_op_alloc(page->op, sizeof *entry) : NULL;
    if (!entry)
        return false;
    *entry = (ew_found_entry){.size = sizeof *entry, .type = record->type, .path = record->path};
    if (!args->paths_only) {
        entry->bytes = record->number;
        entry->mtime_ns = record->mtime_ns;
    }
    return ewi_page_add(page, entry, record->size);
}

static void work(ew_op *op, void *local)
{
    const ew_find_args *args = ew_op_args(op);
    const char *const paths[] = {args->path, NULL};
    ewi_query query = {EWI_QUERY_OF(op, local, args),
                       .page.max_count = args->max_entries,
                       .page.take = take,
                       .paths = paths,
                       .visitor.batch = BATCH,
                       .visitor.needs_dir = !args->paths_only || args->sort == EW_SORT_MTIME,
                       .visitor.visit = visit};
    ewi_page_lists lists = ewi_query_run(&query);
    *(ew_found *)ew_op_result(op) = (ew_found){.size = sizeof(ew_found),
                                               .truncated = query.page.cursor != NULL,
                                               .entries = lists.results,
                                               .count = lists.count,
                                               .cursor = query.page.cursor,
                                               .problems = lists.problems,
                                               .problem_count = lists.problem_count,
                                               .more_problems = query.page.more_problems};
}

void ewi_fs_find(void *local, ew_op *op)
{
    ewi_op_work_on_tree(op, work, NULL, local);
}
