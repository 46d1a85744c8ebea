/* What execworld find and search share: their options, and going through pages. */
#ifndef CLI_COMMANDS_SEARCH_H
#define CLI_COMMANDS_SEARCH_H

#include "cli.h"

enum {
    CLI_PAGE_BYTES = 16 << 20
};

/* The options of both that need checking or have another type in the library. */
typedef struct cli_walk {
    cli_texts globs;
    const char *sort;
    uint64_t max;
    uint64_t max_depth;
    uint64_t threads;
} cli_walk;

#define CLI_WALK_UNSET ((cli_walk){.sort = "path", .max = UINT64_MAX, .max_depth = UINT64_MAX})

// clang-format off
#define CLI_WALK_OPTIONS(walk, args)                                                               \
    {"glob", &(walk).globs, CLI_TEXTS, 'g', "GLOB",                                                \
     "only files that match, or with !GLOB that do not"},                                          \
    {"hidden", &(args).hidden, CLI_SWITCH, 0, NULL,                                                \
     "also names that start with a dot, except .git"},                                             \
    {"no-ignore", &(args).no_ignore, CLI_SWITCH, 0, NULL,                                          \
     "also what git's rules and .ignore files leave out"},                                         \
    {"follow", &(args).follow, CLI_SWITCH, 'L', NULL, "follow symbolic links"},                    \
    {"max-depth", &(walk).max_depth, CLI_NUMBER, 0, "N", "go at most N levels down"},              \
    {"sort", &(walk).sort, CLI_TEXT, 0, "path|mtime",                                              \
     "in path order (the default), or newest first"},                                              \
    {"max", &(walk).max, CLI_NUMBER, 0, "N",                                                       \
     "stop after N results; with --json the default is 1000"},                                     \
    {"cursor", &(args).cursor, CLI_TEXT, 0, "CURSOR",                                              \
     "go on from the cursor of a truncated --json result"},                                        \
    {"threads", &(walk).threads, CLI_NUMBER, 'j', "N", "use at most N threads"}
// clang-format on

static inline uint32_t cli_clamp(uint64_t number)
{
    return number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
}

/* Checks the options, and sets the library's. False as for cli_parse. */
bool cli_walk_check(cli_context *cli, const cli_walk *walk, uint32_t *sort, uint32_t *max_depth,
                    uint32_t *threads);

typedef struct cli_pages {
    void *user;
    /* Starts the call for at most `count` results, or with 0 the library's default. */
    ew_op *(*start)(cli_context *cli, void *user, const char *cursor, uint32_t count);
    int (*print)(cli_context *cli, void *user, const ew_op *op);

    uint64_t results; /* how many there were */
    bool incomplete;  /* something could not be read, which has been reported */
} cli_pages;

/* Prints one page with --json, and otherwise every page up to --max. */
int cli_print_pages(cli_context *cli, const cli_walk *walk, const char *cursor, cli_pages *pages);

/* Appends a file's name or its text: as it is, or for a terminal with control characters escaped.
 */
bool cli_append_found(ewi_buffer *out, const char *text, size_t length, bool terminal);

/* Prints `out` and empties it, if it is large or this is the `last` call. False `built` is out of
 * memory. */
int cli_flush_found(cli_context *cli, ewi_buffer *out, bool built, bool last);

#endif
