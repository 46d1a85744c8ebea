/* Finding files by name, and searching their text, in whole trees. Each call is one op in the
 * world.
 *
 * Both leave out what git ignores, what .ignore files name, and names that start with a dot. They
 * always leave out ".git", and whatever the policy hides. A path that is named outright is used
 * even if it is ignored. docs/search.md has the rules.
 *
 * A glob is a line of a .gitignore, with braces. Without a slash it is for a name at any depth, and
 * with one for the path beneath the start. "!" in front leaves out; the last that matches decides.
 *
 * Under a policy that confines or hides, `follow` is EW_POLICY_DENIED.
 *
 * Results come a page at a time. While `truncated` is set, repeat the call with `cursor`.
 */
#ifndef EXECWORLD_FS_SEARCH_H
#define EXECWORLD_FS_SEARCH_H

#include <execworld/fs.h>

typedef enum ew_sort {
    EW_SORT_PATH = 0, /* each directory's names in byte order, each followed by what it holds */
    EW_SORT_MTIME = 1 /* newest first; every page goes through the whole tree */
} ew_sort;

typedef enum ew_find_type {
    EW_FIND_FILE = 0, /* regular files */
    EW_FIND_DIRECTORY = 1,
    EW_FIND_SYMLINK = 2,
    EW_FIND_ANY = 3
} ew_find_type;

/* Something that could not be read, so that the answer may be incomplete. */
typedef struct ew_problem {
    uint32_t size;
    uint32_t code; /* ew_code */
    const char *path;
    const char *message; /* the cause, without the path */
} ew_problem;

typedef struct ew_find_args {
    uint32_t size;
    uint32_t max_entries; /* default 1,000 */
    const char *path; /* results start with it; by default the cwd, and they start with a name */
    const char *cwd;
    const char *const *globs;
    const char *cursor;  /* go on from an earlier result of the same call */
    uint32_t hidden;     /* also names that start with a dot */
    uint32_t no_ignore;  /* also what is ignored */
    uint32_t follow;     /* a symlink stands for its target; a loop is a problem */
    uint32_t max_depth;  /* 1 for the start's own entries; default no limit */
    uint32_t sort;       /* ew_sort */
    uint32_t threads;    /* at most; default one for each processor, up to 16 */
    uint64_t max_bytes;  /* a page ends once it takes this much memory; default 4 MiB */
    uint32_t type;       /* ew_find_type */
    uint32_t paths_only; /* leave `bytes` and `mtime_ns` at 0, which is quicker */
} ew_find_args;

typedef struct ew_found_entry {
    uint32_t size;
    uint32_t type; /* ew_file_type */
    const char *path;
    uint64_t bytes;
    int64_t mtime_ns;
} ew_found_entry;

typedef struct ew_found {
    uint32_t size;
    uint32_t truncated; /* there are more */
    const ew_found_entry *const *entries;
    size_t count;
    const char *cursor;                /* opaque; NULL unless truncated */
    const ew_problem *const *problems; /* the first 100 */
    size_t problem_count;
    uint64_t more_problems; /* how many are not in that list */
} ew_found;

/* Lists what is beneath a directory. A bad glob is EW_INVALID, with the position and the cause.
 * Result: ew_op_found. */
EW_API ew_op *ew_fs_find(ew_world *world, const ew_find_args *args, ew_cancel *cancel);
EW_API const ew_found *ew_op_found(const ew_op *op);

typedef struct ew_search_args {
    uint32_t size;
    uint32_t max_matches;     /* default 1,000 */
    const char *pattern;      /* a PCRE2 regular expression, in UTF-8 */
    const char *const *paths; /* files and directories, in turn; by default the cwd */

    /* As in ew_find_args. */
    const char *cwd;
    const char *const *globs;
    const char *cursor;
    uint32_t hidden;
    uint32_t no_ignore;
    uint32_t follow;
    uint32_t max_depth;
    uint32_t sort;
    uint32_t threads;
    uint64_t max_bytes;

    uint32_t literal; /* the pattern is plain text */
    uint32_t ignore_case;
    uint32_t word;           /* no letter, digit or "_" may be next to a match */
    uint32_t multiline;      /* a match may span lines, and \n stands for any line ending */
    uint32_t before;         /* lines of context, at most 1,000 */
    uint32_t after;          /* the same */
    uint32_t files_only;     /* only the first match of each file */
    uint32_t counts;         /* the same, with its `count` */
    uint32_t max_line_bytes; /* a longer line is cut; default 1,024, and at most 1 MiB */
    uint32_t reserved;
} ew_search_args;

/* Where the pattern matched, as byte offsets in a match's `text`. */
typedef struct ew_match_range {
    uint32_t size;
    uint32_t reserved;
    uint32_t start;
    uint32_t end;
} ew_match_range;

typedef struct ew_context_line {
    uint32_t size;
    uint32_t cut_after; /* the line goes on past `text` */
    uint64_t line;
    const char *text;
    size_t length;
} ew_context_line;

/* A line that matches, or with `multiline` the lines that a match spans. */
typedef struct ew_match {
    uint32_t size;
    uint32_t reserved;
    const char *path;
    uint64_t line;    /* 1-based */
    uint64_t column;  /* of the first range: 1-based, in bytes of UTF-8 */
    const char *text; /* without the line ending, and followed by a NUL; stray bytes stay */
    size_t length;
    uint32_t cut_before; /* the line was too long, and its start is left out */
    uint32_t cut_after;  /* the same, of its end */
    const ew_match_range *const *ranges;
    size_t range_count;

    /* Context, in lists that end in NULL or are NULL. No line is given twice. */
    const ew_context_line *const *before;
    const ew_context_line *const *after;

    uint64_t count; /* with `counts`: how many matches the file has */
} ew_match;

typedef struct ew_matches {
    uint32_t size;
    uint32_t truncated; /* there are more */
    const ew_match *const *matches;
    size_t count;
    const char *cursor;                /* opaque; NULL unless truncated */
    const ew_problem *const *problems; /* the first 100 */
    size_t problem_count;
    uint64_t more_problems; /* how many are not in that list */
} ew_matches;

/* Searches text as ew_fs_read would give it, though bytes that are not UTF-8 are no obstacle. A
 * file with a NUL in its first 64 KiB is binary: it is skipped, and is a problem if it was named.
 * So is a file in which the pattern backtracks more than 10 million times from one place
 * (EW_LIMIT).
 *
 * A bad pattern or glob is EW_INVALID, with the position and the cause. A path that is missing is
 * EW_NOT_FOUND, or a problem if it is one of several. It needs the world's "search" capability,
 * which a build without PCRE2 lacks. Result: ew_op_matches. */
EW_API ew_op *ew_fs_search(ew_world *world, const ew_search_args *args, ew_cancel *cancel);
EW_API const ew_matches *ew_op_matches(const ew_op *op);

#endif
