/* Changing many files at once: all or nothing, with a diff and an undo. patch.h makes such a set
 * from a patch. Paths are as in fs.h, and fs_change.h says what new content keeps of the old file.
 */
#ifndef EXECWORLD_CHANGE_SET_H
#define EXECWORLD_CHANGE_SET_H

#include <execworld/fs_change.h>

/* A run of lines to find, and what to make of them. */
typedef struct ew_hunk {
    uint32_t size;
    uint32_t at_end; /* the old lines are the last of the file */
    /* As in a unified diff: each line starts with ' ' (kept), '-' or '+', and ends in LF. A line
     * that starts with '\' says that the one before it has no ending. */
    const char *data;
    size_t length;
    uint64_t line;              /* where the old lines are expected, from 1; the nearest wins */
    const char *const *anchors; /* lines that come before them, in this order */
} ew_hunk;

/* What a column counts. The numbers are those of ew_lsp_unit. */
typedef enum ew_column_unit {
    EW_COLUMN_UTF16 = 0,
    EW_COLUMN_UTF8 = 1, /* bytes */
    EW_COLUMN_UTF32 = 2 /* characters */
} ew_column_unit;

/* Text to replace, by position, as a language server gives it: lines and columns count from 0, the
 * end is not included, and a line ends at LF, CRLF or CR. A position past the end of its line, or
 * of the file, means that end. */
typedef struct ew_range_edit {
    uint32_t size;
    uint32_t reserved;
    uint64_t start_line;
    uint64_t start_column;
    uint64_t end_line;
    uint64_t end_column;
    const char *new_text; /* UTF-8, which takes the file's line endings; NULL is none */
} ew_range_edit;

/* All that put something at a new path create its parents. */
typedef enum ew_action {
    EW_ACTION_EDIT = 0,    /* by `replacements`, `hunks` or `ranges`: one of the three */
    EW_ACTION_CREATE = 1,  /* a file of `text` or `data`; anything at `path` is EW_EXISTS */
    EW_ACTION_REPLACE = 2, /* the content of a file that exists, with `text` or `data` */
    EW_ACTION_WRITE = 3,   /* create or replace */
    EW_ACTION_REMOVE = 4,  /* with `hunks`, only if they leave the file empty; else EW_NO_MATCH */
    EW_ACTION_RENAME = 5,  /* a file, link or directory; anything at `to` is EW_EXISTS */
    EW_ACTION_COPY = 6,    /* a file, or a link as it is; anything at `to` is EW_EXISTS */
    EW_ACTION_CHMOD = 7,   /* to `mode`, even 0, or else as `executable` says */
    EW_ACTION_MKDIR = 8,   /* unless it is there */
    EW_ACTION_SYMLINK = 9, /* a link at `path` that holds `to` */
    EW_ACTION_CHECK = 10   /* nothing but `if_version` */
} ew_action;

/* As a version: nothing is at the path. */
#define EW_VERSION_ABSENT "absent"

/* One change. It sees the files as the changes before it have left them. A field that its action
 * has no use for is EW_INVALID. */
typedef struct ew_file_change {
    uint32_t size;
    uint32_t action; /* ew_action */
    const char *path;
    const char *to;
    const char *if_version; /* of the file, as it was before the set; else EW_STALE_VERSION */
    const char *text;       /* the content as UTF-8 text, stored as by ew_fs_write, or ... */
    const void *data;       /* ... as exact bytes */
    size_t length;
    const char *encoding; /* iconv name; default by the file's BOM, else UTF-8 */
    const ew_replacement *const *replacements; /* as for ew_fs_edit */
    const ew_hunk *const *hunks;               /* in the order of the file */
    const ew_range_edit *const *ranges;        /* in any order, and all in the old text */
    uint32_t unit;                             /* ew_column_unit, for `ranges` */
    uint32_t binary;    /* hunks: match and write exact bytes, whatever the file holds */
    uint32_t mode;      /* exact permission bits; default the old ones, or what the umask leaves */
    int32_t executable; /* 1 lets whoever may read it run it, and EW_NONE lets nobody */
    uint32_t recursive; /* remove: a directory with all that it holds */
    uint32_t prune;     /* remove, rename: also remove up to this many parents, if left empty */
    uint32_t overwrite; /* rename, copy: replace a file or a link at `to` */
    /* Skip it, in place of failing: a create, rename or copy whose target exists, or the removal of
     * what is not there. */
    uint32_t optional;
} ew_file_change;

typedef enum ew_undo_mode {
    EW_UNDO_IF_SMALL = 0, /* past `max_undo_bytes`, go ahead without one */
    EW_UNDO_REQUIRED = 1, /* past it, EW_TOO_LARGE, and nothing changes */
    EW_UNDO_NONE = 2
} ew_undo_mode;

typedef struct ew_apply_args {
    uint32_t size;
    uint32_t dry_run; /* check everything and give the result, but change nothing */
    const ew_file_change *const *changes;
    const char *cwd;
    const ew_policy *policy;
    const char *if_version;  /* from a dry run: do exactly what it showed, or EW_STALE_VERSION */
    uint64_t max_bytes;      /* of all the files to edit or copy; default 256 MiB */
    uint64_t max_undo_bytes; /* of old content in the undo; default 16 MiB */
    uint64_t max_diff_bytes; /* a longer diff is left out; default 16 MiB */
    uint32_t undo_mode;      /* ew_undo_mode */
    uint32_t no_diff;
    uint32_t no_sync;
    uint32_t reserved;
} ew_apply_args;

typedef enum ew_file_outcome {
    EW_FILE_MODIFIED = 0, /* its content, its mode or both */
    EW_FILE_CREATED = 1,
    EW_FILE_REMOVED = 2,
    EW_FILE_RENAMED = 3 /* and perhaps modified */
} ew_file_outcome;

/* What had to be ignored for a hunk to match. Each includes those before it. Line endings are
 * always ignored. */
typedef enum ew_looseness {
    EW_MATCH_EXACT = 0,
    EW_MATCH_TRAILING_SPACE = 1,
    EW_MATCH_SURROUNDING_SPACE = 2,
    EW_MATCH_TYPOGRAPHY = 3 /* the kind of quote, dash or space */
} ew_looseness;

/* A file or a symlink that the set changed. */
typedef struct ew_changed_file {
    uint32_t size;
    uint32_t change;         /* ew_file_outcome */
    const char *path;        /* canonical; relative to `cwd` if it is beneath it */
    const char *from;        /* renamed: the old path, in the same form */
    const char *old_version; /* EW_VERSION_ABSENT if created */
    const char *version;     /* EW_VERSION_ABSENT if removed */
    uint64_t added_lines;    /* as in the diff */
    uint64_t removed_lines;
    uint32_t match;      /* ew_looseness: that of its loosest hunk */
    uint32_t binary;     /* the diff does not show its content: not text, too large or unreadable */
    uint32_t link_split; /* other hard links keep the old content */
    uint32_t owner_lost; /* the old owner or group could not be kept */
} ew_changed_file;

typedef struct ew_applied {
    uint32_t size;
    uint32_t reserved;
    const ew_changed_file *const *files; /* by path */
    size_t count;
    const char *diff; /* as git writes one, and then a NUL; NULL if it was left out */
    size_t diff_length;
    /* The changes that take these back, for ew_fs_apply in the same world, from any `cwd`. They are
     * EW_STALE_VERSION if one of the files has changed since. NULL if there is no undo, and after
     * a dry run. */
    const ew_file_change *const *undo;
    const char *no_undo_reason; /* why there is none, or would be none; else NULL */
    const char *version; /* of the whole set, before and after: see ew_apply_args.if_version */
} ew_applied;

/* Checks every change against the files and the policy, writes all new content aside, and only then
 * switches over. A failure or a cancel leaves the tree as it was. If the switch fails and cannot be
 * wholly taken back, the effect is EW_EFFECT_PARTIAL, and the message names each path that is left
 * changed. If the process is killed, each file is whole, but some may be old and some new.
 *
 * EW_NO_MATCH names the nearest place and the first difference. Result: ew_op_applied. */
EW_API ew_op *ew_fs_apply(ew_world *world, const ew_apply_args *args, ew_cancel *cancel);
EW_API const ew_applied *ew_op_applied(const ew_op *op);

#endif
