/* The methods of fs_search.h. */
#include "catalog/methods.h"

#include <execworld/fs_search.h>

static const char *const sort_names[] = {"path", "mtime", NULL};
static const char *const find_type_names[] = {"file", "directory", "symlink", "any", NULL};

#define WALK_FIELDS(owner)                                                                         \
    EWI_CWD(owner),                                                                                \
        EWI_STRINGS(owner, globs,                                                                  \
                    "Only files that match, as in a .gitignore with braces. ! leaves out."),       \
        EWI_STRING(owner, cursor, "Go on from an earlier result of the same call."),               \
        EWI_FLAG(owner, hidden, "Also names that start with a dot, except .git."),                 \
        EWI_FLAG(owner, no_ignore, "Also what git's rules and .ignore files leave out."),          \
        EWI_FLAG(owner, follow, "A symlink stands for its target."),                               \
        EWI_NUMBER(owner, max_depth, "1 for the start's own entries. By default no limit."),       \
        EWI_ENUM(owner, sort, sort_names, "In path order, or newest first."),                      \
        EWI_NUMBER(owner, threads, "The most threads. By default one for each processor."),        \
        EWI_NUMBER(owner, max_bytes, "A page ends once it takes this much memory.",                \
                   .default_value = 4 << 20)

#define PAGE_FIELDS(owner)                                                                         \
    EWI_COUNT(owner, count),                                                                       \
        EWI_STRING(owner, cursor, "Pass it back to get more. Null unless truncated."),             \
        EWI_STRUCTS(owner, problems, &problem_type,                                                \
                    "The first 100 things that could not be read.", .present = 1),                 \
        EWI_COUNT(owner, problem_count),                                                           \
        EWI_NUMBER(owner, more_problems, "How many problems are not in that list.")

static const ew_type problem_type =
    EW_TYPE(ew_problem, EWI_ENUM(ew_problem, code, ewi_code_names, "The kind of failure."),
            EWI_STRING(ew_problem, path, "What could not be read.", .present = 1),
            EWI_STRING(ew_problem, message, "The cause.", .present = 1));

static const ew_type find_args_type = EW_TYPE(
    ew_find_args,
    EWI_NUMBER(ew_find_args, max_entries, "The most entries in a page.", .default_value = 1000),
    EWI_STRING(ew_find_args, path, "Where to start, which results begin with. By default the cwd."),
    WALK_FIELDS(ew_find_args), EWI_ENUM(ew_find_args, type, find_type_names, "What to list."),
    EWI_FLAG(ew_find_args, paths_only, "Leave sizes and times at 0, which is quicker."));

static const ew_type found_entry_type = EW_TYPE(
    ew_found_entry, EWI_ENUM(ew_found_entry, type, ewi_file_type_names, "What it is."),
    EWI_STRING(ew_found_entry, path, "Its path.", .present = 1),
    EWI_NUMBER(ew_found_entry, bytes, "Its size."),
    EWI_NUMBER(ew_found_entry, mtime_ns, "When it was last changed, in nanoseconds since 1970.",
               .format = EW_FORMAT_WIDE));

static const ew_type found_type =
    EW_TYPE(ew_found, EWI_FLAG(ew_found, truncated, "There are more entries."),
            EWI_STRUCTS(ew_found, entries, &found_entry_type, "What was found.", .present = 1),
            PAGE_FIELDS(ew_found));

static const ew_type search_args_type = EW_TYPE(
    ew_search_args,
    EWI_NUMBER(ew_search_args, max_matches, "The most matches in a page.", .default_value = 1000),
    EWI_STRING(ew_search_args, pattern, "A PCRE2 regular expression.", .required = 1),
    EWI_STRINGS(ew_search_args, paths, "Files and directories, in turn. By default the cwd."),
    WALK_FIELDS(ew_search_args), EWI_FLAG(ew_search_args, literal, "The pattern is plain text."),
    EWI_FLAG(ew_search_args, ignore_case, "Upper and lower case are alike, in any script."),
    EWI_FLAG(ew_search_args, word, "No letter, digit or _ may be next to a match."),
    EWI_FLAG(ew_search_args, multiline, "A match may span lines."),
    EWI_NUMBER(ew_search_args, before, "Lines of context before each match, at most 1,000."),
    EWI_NUMBER(ew_search_args, after, "Lines of context after each match, at most 1,000."),
    EWI_FLAG(ew_search_args, files_only, "Give only the first match of each file."),
    EWI_FLAG(ew_search_args, counts, "Give only the first match of each file, with its count."),
    EWI_NUMBER(ew_search_args, max_line_bytes, "A longer line is cut around its match.",
               .default_value = 1024));

static const ew_type range_type =
    EW_TYPE(ew_match_range, EWI_NUMBER(ew_match_range, start, "The byte offset in the text."),
            EWI_NUMBER(ew_match_range, end, "The offset just past it."));

static const ew_type context_type = EW_TYPE(
    ew_context_line, EWI_FLAG(ew_context_line, cut_after, "The line goes on past the text."),
    EWI_NUMBER(ew_context_line, line, "Its number, from 1."),
    EWI_BYTES(ew_context_line, text, "The line, without its ending.", .present = 1));

static const ew_type match_type = EW_TYPE(
    ew_match, EWI_STRING(ew_match, path, "The file.", .present = 1),
    EWI_NUMBER(ew_match, line, "The line's number, from 1."),
    EWI_NUMBER(ew_match, column, "Where in the line the first range starts, in bytes from 1."),
    EWI_BYTES(ew_match, text, "The line, or the lines that a match spans.", .present = 1),
    EWI_FLAG(ew_match, cut_before, "The line was too long, and its start is left out."),
    EWI_FLAG(ew_match, cut_after, "The line was too long, and its end is left out."),
    EWI_STRUCTS(ew_match, ranges, &range_type, "Where in the text it matches.", .present = 1),
    EWI_COUNT(ew_match, range_count),
    EWI_STRUCTS(ew_match, before, &context_type, "The lines before, if not given already."),
    EWI_STRUCTS(ew_match, after, &context_type, "The lines after, up to the next match."),
    EWI_NUMBER(ew_match, count, "With counts, how many matches the file has."));

static const ew_type matches_type =
    EW_TYPE(ew_matches, EWI_FLAG(ew_matches, truncated, "There are more matches."),
            EWI_STRUCTS(ew_matches, matches, &match_type, "What matched.", .present = 1),
            PAGE_FIELDS(ew_matches));

/* A caller that goes on while a result is truncated must get somewhere. */
static bool check_found(void *result, const void *args)
{
    (void)args;
    const ew_found *found = result;
    return found->truncated ? found->cursor && found->count : !found->cursor;
}

static bool check_matches(void *result, const void *args)
{
    (void)args;
    const ew_matches *found = result;
    for (size_t i = 0; i < found->count; i++) {
        const ew_match *match = found->matches[i];
        for (size_t k = 0; k < match->range_count; k++) {
            if (match->ranges[k]->start > match->ranges[k]->end ||
                match->ranges[k]->end > match->length)
                return false;
        }
    }
    return found->truncated ? found->cursor && found->count : !found->cursor;
}

static const ewi_method find_method = {
    EWI_METHOD("fs.find", &find_args_type, &found_type,
               "Lists the files of a tree, less those that are ignored."),
    EWI_IN_FS(find), .check = check_found, .since = 2};
static const ewi_method search_method = {
    EWI_METHOD("fs.search", &search_args_type, &matches_type,
               "Searches the text files of a tree, less those that are ignored."),
    EWI_IN_FS(search), .check = check_matches, .since = 2};

const ewi_method *const ewi_fs_search_methods[] = {&find_method, &search_method, NULL};

ew_op *ew_fs_find(ew_world *world, const ew_find_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &find_method, args, cancel);
}

ew_op *ew_fs_search(ew_world *world, const ew_search_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &search_method, args, cancel);
}

const ew_found *ew_op_found(const ew_op *op)
{
    return ew_op_result_as(op, &found_type);
}

const ew_matches *ew_op_matches(const ew_op *op)
{
    return ew_op_result_as(op, &matches_type);
}
