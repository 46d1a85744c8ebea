/* execworld search. */
#include "search.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NO_MATCH = 1,
    TROUBLE = 2 /* as with grep, so that no failure passes for "no match" */
};

typedef struct searching {
    ew_search_args args;
    bool terminal;
    bool with_path;
    bool always_path;
    ewi_buffer out;
    ewi_buffer path; /* of the last line, as it is printed */
    uint64_t line;   /* the number of that line, or 0 */
} searching;

static ew_op *start(cli_context *cli, void *user, const char *cursor, uint32_t count)
{
    ew_search_args *args = &((searching *)user)->args;
    args->cursor = cursor;
    args->max_matches = count;
    return ew_fs_search(cli->world, args, cli->cancel);
}

/* Appends the path, if paths are shown, and a number, each followed by its mark. */
static bool append_label(searching *s, char after_path, uint64_t number, char after_number)
{
    char label[24];
    char *at = label + sizeof label;
    *--at = after_number;
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    if (s->with_path)
        *--at = after_path;
    return (!s->with_path ||
            cli_append_found(&s->out, s->path.data, s->path.length, s->terminal)) &&
           ewi_buffer_append(&s->out, at, (size_t)(label + sizeof label - at));
}

static bool append_line(searching *s, char mark, const ew_context_line *line, bool cut_before)
{
    bool apart = (s->args.before || s->args.after) && s->line && line->line != s->line + 1;
    s->line = line->line;
    return (!apart || ewi_buffer_append_text(&s->out, "--\n")) &&
           append_label(s, mark, line->line, mark) &&
           (!cut_before || ewi_buffer_append_text(&s->out, "[...]")) &&
           cli_append_found(&s->out, line->text, line->length, s->terminal) &&
           (!line->cut_after || ewi_buffer_append_text(&s->out, "[...]")) &&
           ewi_buffer_append(&s->out, "\n", 1);
}

static bool append_context(searching *s, const ew_context_line *const *lines)
{
    for (; lines && *lines; lines++) {
        if (!append_line(s, '-', *lines, false))
            return false;
    }
    return true;
}

static bool append_lines(searching *s, const ew_match *match)
{
    const char *end = match->text + match->length;
    bool ok = append_context(s, match->before);
    for (ew_context_line line = {.line = match->line, .text = match->text}; ok; line.line++) {
        size_t left = (size_t)(end - line.text);
        const char *newline = s->args.multiline ? memchr(line.text, '\n', left) : NULL;
        line.length = newline ? (size_t)(newline - line.text) : left;
        line.cut_after = !newline && match->cut_after;
        ok = append_line(s, ':', &line, match->cut_before && line.text == match->text);
        if (!newline)
            break;
        line.text = newline + 1;
    }
    return ok && append_context(s, match->after);
}

static bool append_match(searching *s, const ew_match *match)
{
    if (!s->path.data || strcmp(s->path.data, match->path) != 0) {
        const char *const *paths = s->args.paths;
        /* One file that was named needs no label. */
        s->with_path =
            s->always_path || !paths[0] || paths[1] || strcmp(paths[0], match->path) != 0;
        s->line = s->line ? UINT64_MAX : 0;
        s->path.length = 0;
        if (!ewi_buffer_append_text(&s->path, match->path))
            return false;
    }
    if (s->args.counts)
        return append_label(s, ':', match->count, '\n');
    if (s->args.files_only)
        return cli_append_found(&s->out, s->path.data, s->path.length, s->terminal) &&
               ewi_buffer_append(&s->out, "\n", 1);
    return append_lines(s, match);
}

static int print(cli_context *cli, void *user, const ew_op *op)
{
    searching *s = user;
    const ew_matches *found = ew_op_matches(op);
    int status = CLI_OK;
    for (size_t i = 0; status == CLI_OK && i < found->count; i++)
        status = cli_flush_found(cli, &s->out, append_match(s, found->matches[i]),
                                 i + 1 == found->count);
    return status;
}

static int run(cli_context *cli, searching *s, const cli_walk *walk)
{
    if (!cli_walk_check(cli, walk, &s->args.sort, &s->args.max_depth, &s->args.threads) ||
        !cli_world(cli))
        return cli->status;
    s->terminal = isatty(STDOUT_FILENO);
    s->args.pattern = cli->operands[0];
    s->args.paths = (const char *const *)cli->operands + 1;
    s->args.globs = walk->globs.items;
    s->args.max_bytes = CLI_PAGE_BYTES;
    cli_pages pages = {.user = s, .start = start, .print = print};
    int status = cli_print_pages(cli, walk, s->args.cursor, &pages);
    return status == CLI_OK && pages.incomplete ? TROUBLE : status;
}

static int search_main(cli_context *cli)
{
    searching s = {.args.size = sizeof s.args};
    cli_walk walk = CLI_WALK_UNSET;
    uint64_t context = 0;
    uint64_t before = UINT64_MAX;
    uint64_t after = UINT64_MAX;
    uint64_t line_bytes = 0;
    bool numbered = false;
    const cli_option options[] = {
        CLI_WALK_OPTIONS(walk, s.args),
        {"ignore-case", &s.args.ignore_case, CLI_SWITCH, 'i', NULL,
         "upper and lower case are alike"},
        {"fixed-strings", &s.args.literal, CLI_SWITCH, 'F', NULL, "PATTERN is plain text"},
        {"word-regexp", &s.args.word, CLI_SWITCH, 'w', NULL, "match whole words only"},
        {"multiline", &s.args.multiline, CLI_SWITCH, 'U', NULL, "a match may span lines"},
        {"context", &context, CLI_NUMBER, 'C', "N", "also print N lines around each match"},
        {"before-context", &before, CLI_NUMBER, 'B', "N", "also print N lines before each match"},
        {"after-context", &after, CLI_NUMBER, 'A', "N", "also print N lines after each match"},
        {"files-with-matches", &s.args.files_only, CLI_SWITCH, 'l', NULL, "print only the paths"},
        {"count", &s.args.counts, CLI_SWITCH, 'c', NULL,
         "print only how many lines match in each file"},
        {"with-filename", &s.always_path, CLI_FLAG, 'H', NULL,
         "print the path even if one file was named"},
        {"line-number", &numbered, CLI_FLAG, 'n', NULL,
         "changes nothing: lines always have their numbers"},
        {"max-line-bytes", &line_bytes, CLI_NUMBER, 0, "N",
         "cut a longer line around its match; default 1024"},
        {0},
    };
    bool parsed = cli_parse(cli, options, 1, CLI_ANY);
    s.args.before = cli_clamp(before == UINT64_MAX ? context : before);
    s.args.after = cli_clamp(after == UINT64_MAX ? context : after);
    s.args.max_line_bytes = cli_clamp(line_bytes);
    int status = parsed ? run(cli, &s, &walk) : cli->status;
    if (status == CLI_FAILED)
        status = TROUBLE;
    else if (status == CLI_OK && parsed && !cli->json && !s.path.data)
        status = NO_MATCH;
    free(walk.globs.items);
    ewi_buffer_free(&s.out);
    ewi_buffer_free(&s.path);
    return status;
}

const cli_command cli_search_command = {
    .name = "search",
    .usage = "[OPTIONS] [--] PATTERN [PATH...]",
    .summary = "Search the text files of a tree for a regular expression",
    .help =
        "PATTERN is in the syntax of PCRE2. The files are those that find lists, less binary\n"
        "ones. Each line is printed as PATH:LINE:TEXT. The exit status is 0 if something\n"
        "matched, 1 if nothing did, and 2 if anything failed or could not be read. With --json,\n"
        "any answer is 0.\n",
    .examples = "execworld search -i -g '*.c' 'todo|fixme'\n"
                "execworld --json search -F -- --force scripts | jq -r '.matches[].path'\n",
    .first_operand = "PATTERN",
    .run = search_main,
};
