#include "fs/search/query.h"

#include "core/op.h"
#include "fs/file.h"
#include "machine/path.h"
#include "machine/system.h"
#include "machine/walk/names.h"
#include "sandbox/sandbox.h"
#include "util/glob.h"
#include "util/length.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

int ewi_query_compare(const ewi_query *query, const ewi_walk_entry *entry, int64_t mtime_ns)
{
    ewi_position position = {query->root, mtime_ns, .relative = entry->relative};
    return ewi_page_compare(&query->page, &position);
}

/* `message` may be NULL. */
static ewi_record *append_record(const ewi_query *query, const ewi_walk_entry *entry,
                                 const char *message, ewi_buffer *out)
{
    size_t label = entry->relative[0] == '/' ? 0 : query->label_length;
    size_t slash = label && entry->relative[0] && query->label[label - 1] != '/';
    size_t relative = strlen(entry->relative) + 1;
    size_t extra = message ? strlen(message) + 1 : 0;
    size_t size = (sizeof(ewi_record) + label + slash + relative + extra + 7) & ~(size_t)7;
    if (!ewi_buffer_reserve(out, size))
        return NULL;
    ewi_record *record = (void *)(out->data + out->length);
    out->length += size;
    *record = (ewi_record){.size = size,
                           .head = size,
                           .root = query->root,
                           .relative = label + slash,
                           .type = entry->type};
    memcpy(record->path, query->label, label);
    record->path[label] = '/';
    memcpy(record->path + label + slash, entry->relative, relative);
    if (message)
        memcpy(record->path + label + slash + relative, message, extra);
    return record;
}

ewi_record *ewi_query_record(const ewi_query *query, const ewi_walk_entry *entry,
                             ewi_walk_output *output)
{
    return append_record(query, entry, NULL, &output->data);
}

int ewi_query_problem(const ewi_query *query, const ewi_walk_entry *entry, ew_code code,
                      const char *message, ewi_walk_output *output)
{
    ewi_record *record = append_record(query, entry, message, &output->data);
    if (record)
        record->code = code;
    return record ? 0 : ENOMEM;
}

int ewi_query_errno(const ewi_query *query, const ewi_walk_entry *entry, int error,
                    ewi_walk_output *output)
{
    if (ewi_walk_is_fatal(error))
        return error;
    if (error == EILSEQ)
        return ewi_query_problem(query, entry, EW_NOT_TEXT,
                                 "its rules do not count, as git does not read UTF-16", output);
    const char *cause = error == ELOOP   ? "symlinks lead in a circle"
                        : error == EFBIG ? "its rules do not count, as it is over 16 MiB"
                                         : strerror(error);
    return ewi_query_problem(query, entry, ewi_code_from_errno(error), cause, output);
}

static bool deliver(void *query, ewi_walk_output *output)
{
    return ewi_page_deliver(&((ewi_query *)query)->page, output);
}

/* Visits one entry without a walk, or with `error` records that as its problem. */
static int visit_alone(ewi_query *query, const ewi_walk_entry *entry, int error)
{
    static const atomic_bool never = false;
    const ewi_visitor *visitor = &query->visitor;
    ewi_walk_output output = {0};
    if (error) {
        error = ewi_query_errno(query, entry, error, &output);
    } else {
        void *state = visitor->begin ? visitor->begin(query, &never) : query;
        error = state ? visitor->visit(state, entry, &output) : ENOMEM;
        if (state && visitor->end)
            visitor->end(state);
    }
    if (!error && output.data.length)
        deliver(query, &output);
    ewi_buffer_free(&output.data);
    return error;
}

static int visit_file(ewi_query *query, char *path, const struct stat *status)
{
    if (query->reads_files && ewi_file_require_regular(query->page.op, status, query->label))
        return EINVAL;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    ewi_walk_entry entry = {.type = ewi_type_of_mode(status->st_mode),
                            .path = path,
                            .relative = "",
                            .name = slash + 1,
                            .dir =
                                ewi_rules_open(ewi_sandbox_rules(query->local), *path ? path : "/",
                                               ewi_reference_flag | O_DIRECTORY)};
    *slash = '/';
    if (entry.dir < 0)
        return errno;
    int error = visit_alone(query, &entry, 0);
    close(entry.dir);
    return error;
}

static int visit_path(ewi_query *query, char *path)
{
    const ewi_page *page = &query->page;
    ewi_walk_args args = {
        .op = page->op,
        .dir = ewi_rules_open(ewi_sandbox_rules(query->local), path, ewi_reference_flag),
        .path = path,
        .filter = query->filter,
        .follow = query->follow,
        .max_depth = query->max_depth};
    if (page->resumes && !page->newest_first && page->from.root == query->root)
        args.from = page->from.relative;
    struct stat status;
    int error;
    if (args.dir < 0 || fstat(args.dir, &status) != 0)
        error = errno;
    else if (S_ISDIR(status.st_mode))
        error = ewi_walk_parallel(&args, &query->visitor);
    else
        error = visit_file(query, path, &status);
    ewi_fd_close(args.dir);
    return error;
}

static ew_code compile_globs(const ewi_query *query, ewi_patterns *globs)
{
    for (const char *const *glob = query->globs; glob && *glob; glob++) {
        size_t at;
        size_t lead = **glob == '!';
        const char *cause = ewi_glob_check(*glob + lead, &at);
        int error = cause ? 0 : ewi_patterns_add_glob(globs, *glob, query->label);
        if (error == ENOMEM)
            return ewi_fs_no_memory(query->page.op);
        if (error || cause)
            return ew_op_set_error(query->page.op, EW_INVALID, 0,
                                   "bad glob \"%.200s\" at offset %zu: %s", *glob, at + lead,
                                   cause ? cause : "its braces give more than 1024 globs");
    }
    return EW_OK;
}

static ew_code run_root(ewi_query *query, const char *given, bool alone)
{
    ew_op *op = query->page.op;
    char path[PATH_MAX];
    ewi_patterns globs = {0};
    query->label = given ? given : "";
    query->label_length = strlen(query->label);
    given = given ? given : ".";
    ew_code code = compile_globs(query, &globs);
    if (!code && !(code = ewi_rules_resolve(ewi_sandbox_rules(query->local), op, query->local,
                                            query->cwd, given, true, path))) {
        query->filter.globs = globs.list.length || globs.has_plain ? &globs : NULL;
        query->filter.globs_base = path[1] ? strlen(path) + 1 : 1;
        int error = visit_path(query, path);
        query->filter.globs = NULL;
        if (error && error != EINVAL && !alone)
            error = visit_alone(query, &(ewi_walk_entry){.relative = ""}, error);
        if (error && !(code = ew_op_check_stop(op)))
            code = ew_op_set_error(op, EW_OK, error, "%s", given);
    }
    ewi_patterns_free(&globs);
    return code;
}

ewi_page_lists ewi_query_run(ewi_query *query)
{
    ewi_page *page = &query->page;
    size_t count = ewi_list_length(query->paths);
    query->visitor.user = query;
    query->visitor.deliver = deliver;
    query->filter = (ewi_filter){.skip_git = true,
                                 .skip_dotfiles = !query->hidden,
                                 .ignore_as = query->no_ignore ? NULL : query->local};
    ew_code code = ewi_page_open(page, query->cursor);
    if (ewi_sandbox_rules(query->local)->guarded) {
        query->filter.conceals = ewi_rules_conceal;
        query->filter.policy = ewi_sandbox_rules(query->local);
        /* A link could be turned toward a hidden path between the check and its use. */
        if (query->follow)
            code = ew_op_set_error(page->op, EW_POLICY_DENIED, 0,
                                   "follow is refused in a world that confines or hides; "
                                   "name the link as a path instead");
    }
    query->root = page->newest_first ? 0 : page->from.root;
    for (; !code && !page->ended && query->root < (count ? count : 1); query->root++)
        code = run_root(query, count ? query->paths[query->root] : NULL, count <= 1);
    return ewi_page_finish(page);
}
