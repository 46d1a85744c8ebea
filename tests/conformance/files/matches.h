/* A search's results as text, for comparing. */
#ifndef EWT_FILES_MATCHES_H
#define EWT_FILES_MATCHES_H

#include "calls.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define FS_SEARCH(t, ...) FS_CALL(t, ew_fs_search, ew_search_args, __VA_ARGS__)
#define MATCHES(t, ...) ew_op_matches(ewt_ok(t, FS_SEARCH(t, __VA_ARGS__)))
#define SEARCHED(t, ...) ewt_searched(t, (ew_search_args){__VA_ARGS__})

static inline void ewt_print_context(FILE *out, const char *path,
                                     const ew_context_line *const *lines)
{
    for (; lines && *lines; lines++)
        fprintf(out, "%s-%" PRIu64 "-%s\n", path, (*lines)->line, (*lines)->text);
}

/* Every page, as rg --column prints it, and then each problem's path after a "!". */
static inline const char *ewt_searched(ewt *t, ew_search_args args)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    args.size = sizeof args;
    args.cwd = t->dir;
    do {
        const ew_matches *found = ew_op_matches(ewt_ok(t, ew_fs_search(t->world, &args, NULL)));
        assert_int_equal(found->truncated, found->cursor != NULL);
        assert_true(found->count || !args.cursor);
        assert_true(!args.max_matches || found->count <= args.max_matches);
        for (const ew_match *const *each = found->matches; *each; each++) {
            const ew_match *match = *each;
            ewt_print_context(out, match->path, match->before);
            if (args.counts)
                fprintf(out, "%s:%" PRIu64 "\n", match->path, match->count);
            else
                fprintf(out, "%s:%" PRIu64 ":%" PRIu64 ":%s\n", match->path, match->line,
                        match->column, match->text);
            ewt_print_context(out, match->path, match->after);
        }
        for (size_t i = 0; i < found->problem_count; i++)
            fprintf(out, "!%s\n", found->problems[i]->path);
        args.cursor = found->cursor;
    } while (args.cursor);
    fclose(out);
    return ewt_defer(t, text, free);
}

#endif
