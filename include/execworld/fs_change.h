/* Changing files. Paths are as in fs.h, and `policy` narrows the world's for one call.
 *
 * New content is published atomically and durably: whatever happens, the file holds the old content
 * or the new. Mode, extended attributes and, where allowed, owner are kept. A symlink stays and its
 * target changes.
 *
 * Changes that share a path, as source or target, take effect in the order issued, and so do those
 * to a directory and inside it. Changes to one file through other aliases, or from other users of
 * this library, take turns; after waiting 10 s for another process, a change is EW_BUSY.
 *
 * Only content is synced: mkdir, remove, rename, chmod and symlink do not wait for the disk.
 * Parents that a call creates stay if it then fails, and do not count in its effect.
 */
#ifndef EXECWORLD_FS_CHANGE_H
#define EXECWORLD_FS_CHANGE_H

#include <execworld/policy.h>

typedef struct ew_write_args {
    uint32_t size;
    uint32_t if_absent; /* else EW_EXISTS; atomic against other processes */
    const char *path;
    const char *cwd;
    const ew_policy *policy;
    const char *text; /* the content as UTF-8 text, or ... */
    const void *data; /* ... as exact bytes */
    size_t length;
    const char *encoding;   /* iconv name for `text`; default by the old file's BOM, else UTF-8 */
    const char *if_version; /* else EW_STALE_VERSION */
    uint32_t bom;           /* put a BOM before `text`; without `encoding`, an old one stays */
    uint32_t in_place;      /* keep the inode: not atomic, but the space is reserved first */
    uint32_t no_sync;       /* still atomic, but perhaps lost with the power */
    uint32_t mode;          /* of a new file, before the umask; default 0666 */
    uint32_t with_diff;     /* see ew_change; not for a stream */
    uint32_t with_old;
} ew_write_args;

/* A span of the new text that an edit wrote. Offsets count the UTF-8 that a read gives. */
typedef struct ew_range {
    uint32_t size;
    uint32_t reserved;
    uint64_t line; /* 1-based line of its start */
    uint64_t offset;
    uint64_t length;
    uint64_t old_length;
} ew_range;

typedef struct ew_change {
    uint32_t size;
    uint32_t created;    /* the file did not exist */
    const char *version; /* with a content hash */
    uint64_t replacements;
    const ew_range *const *ranges; /* at most 1,000: the last then covers all the rest */
    size_t count;
    uint32_t link_split; /* other hard links keep the old content */
    uint32_t owner_lost; /* the old owner or group could not be kept */
    const char *path;    /* canonical; NULL from a provider of API level 1 */
    /* With `with_diff`, a diff as in change_set.h. With `with_old`, the exact bytes of the old
     * file, if there was one that could be read. Each ends in a NUL, and is NULL past 16 MiB. */
    const char *diff;
    size_t diff_length;
    const char *old_data;
    size_t old_length;
} ew_change;

/* Creates or replaces a file, and creates its parents. Result: ew_op_change. */
EW_API ew_op *ew_fs_write(ew_world *world, const ew_write_args *args, ew_cancel *cancel);
EW_API const ew_change *ew_op_change(const ew_op *op);

/* The same with the bytes coming from a stream, for ew_op_take_stream. ew_stream_end checks the
 * guards and publishes; once a write has failed, for any reason, it is EW_CLOSED. Closing the
 * stream before its end leaves the file as it was. */
EW_API ew_op *ew_fs_open_write(ew_world *world, const ew_write_args *args, ew_cancel *cancel);

typedef struct ew_replacement {
    uint32_t size;
    uint32_t all;         /* every match, in place of exactly one */
    const char *old_text; /* literal UTF-8; LF also matches CRLF */
    const char *new_text; /* takes the line endings of what it replaces */
} ew_replacement;

typedef struct ew_edit_args {
    uint32_t size;
    uint32_t in_place;
    const char *path;
    const char *cwd;
    const ew_policy *policy;
    const char *old_text; /* one replacement, with `all`, or ... */
    const char *new_text;
    const ew_replacement *const *replacements; /* ... several, each matched in the old content */
    const char *encoding;
    const char *if_version; /* checked before matching */
    uint64_t max_bytes;     /* a larger file is EW_TOO_LARGE; default 256 MiB */
    uint32_t all;
    uint32_t no_sync;
    uint32_t with_diff; /* see ew_change */
    uint32_t with_old;
} ew_edit_args;

/* Literal replacements, all or nothing. No byte outside a match changes. Errors: EW_NO_MATCH, and
 * EW_AMBIGUOUS with the count and lines, or for replacements that overlap; EW_STALE_VERSION also if
 * another process changes the file meanwhile. Result: ew_op_change. */
EW_API ew_op *ew_fs_edit(ew_world *world, const ew_edit_args *args, ew_cancel *cancel);

typedef struct ew_mkdir_args {
    uint32_t size;
    uint32_t if_absent; /* an existing directory is EW_EXISTS, in place of success */
    const char *path;
    const char *cwd;
    const ew_policy *policy;
    uint32_t mode; /* before the umask; default 0777 */
    uint32_t reserved;
} ew_mkdir_args;

/* Creates a directory and its parents. */
EW_API ew_op *ew_fs_mkdir(ew_world *world, const ew_mkdir_args *args, ew_cancel *cancel);

typedef struct ew_remove_args {
    uint32_t size;
    uint32_t recursive;
    const char *path;
    const char *cwd;
    const ew_policy *policy;
    const char *if_version; /* else EW_STALE_VERSION */
} ew_remove_args;

/* Removes a file, a link or a directory. It never follows a link or enters a mount. A path
 * that is just "~", or ends in "." or "..", is EW_INVALID, here and for a rename. */
EW_API ew_op *ew_fs_remove(ew_world *world, const ew_remove_args *args, ew_cancel *cancel);

typedef struct ew_move_args {
    uint32_t size;
    uint32_t no_replace; /* an existing `to` is EW_EXISTS */
    const char *from;
    const char *to;
    const char *cwd;
    const ew_policy *policy;
    const char *if_version; /* rename: of `from`; else EW_STALE_VERSION */
    uint32_t across_mounts; /* rename: between mounts, copy and then remove */
    uint32_t reserved;
} ew_move_args;

/* Moves a file, a link or a directory, and creates the parents of `to`. Between two hard links to
 * one file it is EW_INVALID, and between mounts EW_UNSUPPORTED unless `across_mounts` is set. Then
 * it copies as ew_fs_copy_tree does, syncs, puts the copy in place in one step, and only then
 * removes the source. If the source changed meanwhile, that is EW_STALE_VERSION and nothing has
 * moved. */
EW_API ew_op *ew_fs_rename(ew_world *world, const ew_move_args *args, ew_cancel *cancel);

/* Copies a regular file, publishing `to` as a write does. A new file takes the source's
 * permission bits, less the umask. Result: ew_op_change. */
EW_API ew_op *ew_fs_copy(ew_world *world, const ew_move_args *args, ew_cancel *cancel);

typedef struct ew_copy_tree_args {
    uint32_t size;
    uint32_t no_replace; /* an existing `to` is EW_EXISTS */
    const char *from;    /* a symlink is copied as one, unless a slash follows it */
    const char *to;
    const char *cwd;
    const ew_policy *policy;
    uint32_t no_sync;
    uint32_t reserved;
} ew_copy_tree_args;

typedef struct ew_copied {
    uint32_t size;
    uint32_t reserved;
    const char *path; /* of the copy; canonical */
    uint64_t entries; /* of every type, the top included */
    uint64_t bytes;   /* in its files, each counted once */
} ew_copied;

/* Copies a directory with all that it holds, or any other entry. Modes, times, symlinks, hard
 * links, holes, extended attributes and, where allowed, owners are kept. A new `to` appears whole
 * or not at all. An existing directory is merged into, file by file, and a failure may then be
 * EW_EFFECT_PARTIAL. What the policy hides is left out. Result: ew_op_copied. */
EW_API ew_op *ew_fs_copy_tree(ew_world *world, const ew_copy_tree_args *args, ew_cancel *cancel);
EW_API const ew_copied *ew_op_copied(const ew_op *op);

typedef struct ew_chmod_args {
    uint32_t size;
    uint32_t mode; /* permission bits, taken as they are: 0 is no access */
    const char *path;
    const char *cwd;
    const ew_policy *policy;
} ew_chmod_args;

/* Sets the mode of a file or a directory, through any symlink. */
EW_API ew_op *ew_fs_chmod(ew_world *world, const ew_chmod_args *args, ew_cancel *cancel);

typedef struct ew_symlink_args {
    uint32_t size;
    uint32_t reserved;
    const char *path;   /* the link to create */
    const char *target; /* stored as given */
    const char *cwd;
    const ew_policy *policy;
} ew_symlink_args;

/* Creates a symlink and its parents. Anything already at `path` is EW_EXISTS. */
EW_API ew_op *ew_fs_symlink(ew_world *world, const ew_symlink_args *args, ew_cancel *cancel);

#endif
