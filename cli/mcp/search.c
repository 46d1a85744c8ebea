/* The tools glob and grep. */
#include "mcp.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_FILES = 200,
    DEFAULT_MATCHES = 100,
    MOST_RESULTS = 2000,
    MOST_CONTEXT = 20,
    LINE_BYTES = 300,
    TEXT_BYTES = 48 << 10,
    PROBLEMS_SHOWN = 5
};

static uint32_t limit_of(const mcp_call *call, uint32_t usual)
{
    uint64_t limit = call->args.limit ? call->args.limit : usual;
    return limit < MOST_RESULTS ? (uint32_t)limit : MOST_RESULTS;
}

/* Paths are shown as the other tools take them, with no "./". */
static const char *start_of(const mcp_call *call)
{
    const char *path = call->args.path;
    return path && *path && strcmp(path, ".") != 0 ? path : NULL;
}

/* A glob that starts with a slash starts from the directory searched. So of a whole path in the
 * workspace, the workspace is cut off. */
static const char *glob_of(const mcp_call *call, const char *glob)
{
    const char *root = ew_world_info(call->cli.world)->cwd;
    size_t length = strlen(root);
    if (!glob || !*glob)
        return NULL;
    if (!start_of(call) && strncmp(glob, root, length) == 0 && glob[length] == '/')
        return glob + length;
    return glob + (strncmp(glob, "./", 2) == 0);
}

static void conclude(mcp_call *call, size_t shown, bool truncated,
                     const ew_problem *const *problems, uint64_t problem_count)
{
    ewi_json_number(&call->facts, "count", (int64_t)shown);
    ewi_json_flag(&call->facts, "truncated", truncated);
    if (truncated)
        mcp_note(call,
                 "Only the first %zu are shown. Narrow the pattern or the path, or raise `limit`",
                 shown);
    else if (!shown)
        mcp_note(call, "Nothing matches%s",
                 call->args.no_ignore
                     ? ""
                     : ". Files that git ignores are left out, unless you set `no_ignore`");
    for (size_t i = 0; i < problem_count && i < PROBLEMS_SHOWN && problems[i]; i++)
        mcp_note(call, "Could not read %s: %s", problems[i]->path, problems[i]->message);
    if (problem_count > PROBLEMS_SHOWN)
        mcp_note(call, "Could not read %" PRIu64 " more", problem_count - PROBLEMS_SHOWN);
}

static void glob_files(mcp_call *call)
{
    const char *pattern = glob_of(call, call->args.pattern);
    const ew_find_args *args = EW_ARGS(ew_find_args, .path = start_of(call), .hidden = 1,
                                       .no_ignore = call->args.no_ignore, .paths_only = 1,
                                       .globs = (const char *[]){pattern ? pattern : "", NULL},
                                       .max_entries = limit_of(call, DEFAULT_FILES));
    ew_op *op = mcp_succeeds(call, ew_fs_find(call->cli.world, args, call->cli.cancel));
    const ew_found *found = ew_op_found(op);
    if (!found)
        return;
    size_t shown = 0;
    while (shown < found->count && call->text.length < TEXT_BYTES)
        cli_print_escaped(&call->cli, "", found->entries[shown++]->path);
    conclude(call, shown, found->truncated || shown < found->count, found->problems,
             found->problem_count + found->more_problems);
    if (!shown && pattern == call->args.pattern && *pattern == '/')
        mcp_note(call, "A pattern starts from `path`, so give the directory there");
    ew_op_release(op);
}

static void show_line(mcp_call *call, const char *path, char mark, uint64_t line, const char *text,
                      size_t length, bool cut_before, bool cut_after)
{
    ewi_buffer *out = &call->text;
    call->starved |=
        !cli_escape(out, path) ||
        !ewi_buffer_printf(out, "%c%" PRIu64 "%c%s", mark, line, mark, cut_before ? "[...]" : "") ||
        !ewi_buffer_append(out, text, length) ||
        !ewi_buffer_append_text(out, cut_after ? "[...]\n" : "\n");
}

static void show_context(mcp_call *call, const char *path, const ew_context_line *const *lines)
{
    for (; lines && *lines; lines++)
        show_line(call, path, '-', (*lines)->line, (*lines)->text, (*lines)->length, false,
                  (*lines)->cut_after);
}

static void show_match(mcp_call *call, const ew_match *match)
{
    if (call->args.files_only) {
        cli_print_escaped(&call->cli, "", match->path);
        return;
    }
    show_context(call, match->path, match->before);
    show_line(call, match->path, ':', match->line, match->text, match->length, match->cut_before,
              match->cut_after);
    show_context(call, match->path, match->after);
}

static void grep_files(mcp_call *call)
{
    const mcp_arguments *given = &call->args;
    const char *paths[] = {start_of(call), NULL};
    const char *globs[] = {glob_of(call, given->glob), NULL};
    uint32_t context = given->context < MOST_CONTEXT ? (uint32_t)given->context : MOST_CONTEXT;
    const ew_search_args *args =
        EW_ARGS(ew_search_args, .pattern = given->pattern, .paths = *paths ? paths : NULL,
                .globs = *globs ? globs : NULL, .hidden = 1, .no_ignore = given->no_ignore,
                .literal = given->literal, .ignore_case = given->ignore_case,
                .files_only = given->files_only, .before = given->files_only ? 0 : context,
                .after = given->files_only ? 0 : context, .max_line_bytes = LINE_BYTES,
                .max_matches = limit_of(call, DEFAULT_MATCHES));
    ew_op *op = mcp_succeeds(call, ew_fs_search(call->cli.world, args, call->cli.cancel));
    const ew_matches *found = ew_op_matches(op);
    if (!found)
        return;
    size_t shown = 0;
    while (shown < found->count && call->text.length < TEXT_BYTES)
        show_match(call, found->matches[shown++]);
    conclude(call, shown, found->truncated || shown < found->count, found->problems,
             found->problem_count + found->more_problems);
    ew_op_release(op);
}

#define NO_IGNORE MCP_PARAM(no_ignore, MCP_FLAG, "Include what git ignores.")

const mcp_tool mcp_glob_tool = {
    .name = "glob",
    .description = "List files by name, in path order. Hidden files are included, and what git "
                   "ignores is not.",
    .params =
        (const mcp_param[]){
            MCP_PARAM(pattern, MCP_TEXT,
                      "Such as *.{c,h} for a name at any depth, or src/**/test_*.py for a path.",
                      .required = true),
            MCP_PARAM(path, MCP_TEXT, "The directory to look in."),
            MCP_PARAM(limit, MCP_INTEGER, "Default 200."),
            NO_IGNORE,
            {0}},
    .run = glob_files,
    .read_only = true};

const mcp_tool mcp_grep_tool = {
    .name = "grep",
    .description = "Search the text of files, and give path:line:text. Hidden files are included; "
                   "binary files and what git ignores are not.",
    .params =
        (const mcp_param[]){
            MCP_PARAM(pattern, MCP_TEXT, "A PCRE2 regular expression.", .required = true),
            MCP_PARAM(path, MCP_TEXT, "A file or directory."),
            MCP_PARAM(glob, MCP_TEXT, "Only files that match it, such as *.py."),
            MCP_PARAM(literal, MCP_FLAG, "The pattern is plain text."),
            MCP_PARAM(ignore_case, MCP_FLAG),
            MCP_PARAM(context, MCP_INTEGER, "Lines before and after each match."),
            MCP_PARAM(files_only, MCP_FLAG),
            MCP_PARAM(limit, MCP_INTEGER, "Default 100."),
            NO_IGNORE,
            {0}},
    .run = grep_files,
    .read_only = true};
