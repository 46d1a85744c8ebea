/* Going through the pages of find and search. */
#include "search.h"

#include "util/utf8.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    FLUSH_BYTES = 60 * 1024
};

bool cli_walk_check(cli_context *cli, const cli_walk *walk, uint32_t *sort, uint32_t *max_depth,
                    uint32_t *threads)
{
    int order = cli_find_name(walk->sort, (const char *const[]){"path", "mtime", NULL});
    if (order < 0)
        cli->status = cli_bad_usage(cli, "--sort needs path or mtime, not '%s'", walk->sort);
    else if (!walk->max || !walk->max_depth)
        cli->status = cli_bad_usage(cli, "--max%s needs 1 or more", walk->max ? "-depth" : "");
    *sort = (uint32_t)order;
    *max_depth = walk->max_depth < UINT32_MAX ? (uint32_t)walk->max_depth : 0;
    *threads = cli_clamp(walk->threads);
    return order >= 0 && walk->max && walk->max_depth;
}

bool cli_append_found(ewi_buffer *out, const char *text, size_t length, bool terminal)
{
    if (!terminal)
        return ewi_buffer_append(out, text, length);
    bool ok = true;
    for (const char *end = text + length; ok && text < end;) {
        uint32_t character = 0;
        int size = ewi_utf8_decode(text, (size_t)(end - text), &character);
        bool plain = size > 0 && (character >= 0xA0 || character == '\t' ||
                                  (character >= ' ' && character < 0x7F));
        ok = plain ? ewi_buffer_append(out, text, (size_t)size)
                   : ewi_buffer_printf(out, "\\x%02x", (unsigned char)*text);
        text += plain ? size : 1;
    }
    return ok;
}

int cli_flush_found(cli_context *cli, ewi_buffer *out, bool built, bool last)
{
    if (!built)
        return cli_fail_memory(cli);
    if (!last && out->length < FLUSH_BYTES)
        return CLI_OK;
    int status = cli_print(cli, out->data, out->length);
    out->length = 0;
    return status;
}

/* What the two kinds of result have in common. */
static ew_found page_of(const ew_op *op)
{
    const ew_matches *found = ew_op_matches(op);
    return !found ? *ew_op_found(op)
                  : (ew_found){.count = found->count,
                               .cursor = found->cursor,
                               .problems = found->problems,
                               .problem_count = found->problem_count,
                               .more_problems = found->more_problems};
}

static void report_problems(cli_context *cli, const ew_found *page)
{
    for (size_t i = 0; i < page->problem_count; i++) {
        const ew_problem *problem = page->problems[i];
        cli_fail(cli, problem->code, "%s: %s", problem->path, problem->message);
    }
    if (page->more_problems)
        cli_fail(cli, EW_IO, "%" PRIu64 " more could not be read", page->more_problems);
}

int cli_print_pages(cli_context *cli, const cli_walk *walk, const char *cursor, cli_pages *pages)
{
    static const char *const renames[] = {"bytes", "size", NULL};
    static const char note[] = "execworld: truncated: there are more results than --max\n";
    uint32_t first = cli->json && walk->max == UINT64_MAX ? 0 : cli_clamp(walk->max);
    ew_op *op = pages->start(cli, pages->user, cursor, first);
    if (cli->json)
        return cli_complete(cli, op, renames);
    int status = CLI_OK;
    for (bool more = true; more && status == CLI_OK && (status = cli_wait(cli, op)) == CLI_OK;) {
        ew_op *done = op;
        ew_found page = page_of(done);
        pages->results += page.count;
        pages->incomplete |= page.problem_count > 0;
        /* The next page is worked on while this one is printed. */
        more = page.cursor && pages->results < walk->max;
        op = more ? pages->start(cli, pages->user, page.cursor,
                                 cli_clamp(walk->max - pages->results))
                  : NULL;
        status = pages->print(cli, pages->user, done);
        report_problems(cli, &page);
        if (page.cursor && !more)
            cli_write(STDERR_FILENO, note, sizeof note - 1, cli->cancel);
        ew_op_release(done);
    }
    ew_op_cancel(op);
    ew_op_release(op);
    return status;
}
