/* Files: paths, reading, listing and watching. Changing them is in fs_change.h.
 *
 * A relative path starts from the call's `cwd`, else from the world's. "~/" is the world's home.
 * A FIFO, socket or device is EW_NOT_REGULAR at once.
 */
#ifndef EXECWORLD_FS_H
#define EXECWORLD_FS_H

#include <execworld/base.h>

typedef enum ew_file_type {
    EW_FILE_ABSENT = 0,
    EW_FILE_REGULAR = 1,
    EW_FILE_DIRECTORY = 2,
    EW_FILE_SYMLINK = 3,
    EW_FILE_FIFO = 4,
    EW_FILE_SOCKET = 5,
    EW_FILE_DEVICE = 6,
    EW_FILE_UNKNOWN = 7 /* a listed entry that could not be examined */
} ew_file_type;

typedef struct ew_path_args {
    uint32_t size;
    uint32_t no_follow; /* if the last component is a symlink, mean the link itself */
    const char *path;
    const char *cwd;
} ew_path_args;

typedef struct ew_path {
    uint32_t size;
    uint32_t reserved;
    const char *path; /* absolute; a process in this world can open it */
    const char *uri;  /* its file: URI */
} ew_path;

/* The canonical path, which is the file's identity. A missing file resolves through its nearest
 * existing ancestor, and "link/.." is physical. Result: ew_op_path. */
EW_API ew_op *ew_fs_resolve(ew_world *world, const ew_path_args *args, ew_cancel *cancel);
EW_API const ew_path *ew_op_path(const ew_op *op);

/* Text conversions, which touch no world. Each writes at most `capacity` bytes, the NUL included,
 * and returns the length of the whole answer, as snprintf does; or 0 when the input is not an
 * absolute path, or not a file: URI of this machine. Decoding happens once, and "+" is literal. */
EW_API size_t ew_path_to_uri(const char *path, char *uri, size_t capacity);
EW_API size_t ew_uri_to_path(const char *uri, char *path, size_t capacity);

/* Whether canonical `path` is `directory` or lies beneath it, by whole components. */
EW_API int ew_path_contains(const char *directory, const char *path);

typedef struct ew_stat {
    uint32_t size;
    uint32_t type; /* ew_file_type; absence is a result, not an error */
    const char *path;
    const char *uri;
    const char *version; /* an opaque token for guards; NULL if absent */
    uint64_t bytes;
    int64_t mtime_ns;
    uint32_t mode; /* permission bits */
    uint32_t links;
} ew_stat;

/* stat, or lstat with `no_follow`. Result: ew_op_stat. */
EW_API ew_op *ew_fs_stat(ew_world *world, const ew_path_args *args, ew_cancel *cancel);
EW_API const ew_stat *ew_op_stat(const ew_op *op);

typedef struct ew_read_args {
    uint32_t size;
    uint32_t binary; /* the exact bytes, in place of text */
    const char *path;
    const char *cwd;
    const char *encoding; /* text: an iconv name; default UTF-8, or UTF-16 with a BOM */
    uint64_t max_bytes;   /* a larger result is EW_TOO_LARGE; default 64 MiB */
    uint64_t offset;      /* binary: start here */
    uint64_t length;      /* binary: stop after this many; default to the end */
} ew_read_args;

typedef struct ew_content {
    uint32_t size;
    uint32_t eof;     /* it reaches the end of the file */
    const char *data; /* followed by a NUL that `length` does not count */
    size_t length;
    const char *version;  /* includes a content hash when the whole file was read */
    const char *encoding; /* text: what the file is stored in, such as "UTF-16LE" */
    uint32_t bom;         /* text: the file starts with a BOM, which `data` leaves out */
    uint32_t reserved;
    const char *path; /* canonical; NULL from a provider of API level 1 */
} ew_content;

/* Reads a file whole, or a range of its bytes. Text comes out as UTF-8 with line endings untouched.
 * EW_NOT_TEXT gives the offset and the remedy; nothing is replaced. A NUL is not text unless the
 * encoding is named. Result: ew_op_content. */
EW_API ew_op *ew_fs_read(ew_world *world, const ew_read_args *args, ew_cancel *cancel);
EW_API const ew_content *ew_op_content(const ew_op *op);

/* The same as a stream, for ew_op_take_stream. `max_bytes` has no default here. The result is an
 * ew_op_content without data. */
EW_API ew_op *ew_fs_open_read(ew_world *world, const ew_read_args *args, ew_cancel *cancel);

typedef struct ew_lines_args {
    uint32_t size;
    uint32_t max_line_bytes; /* a longer line is cut between characters; default 64 KiB */
    const char *path;
    const char *cwd;
    const char *encoding;
    uint64_t first;     /* 1-based; default 1 */
    uint64_t count;     /* default 2,000 */
    uint64_t max_bytes; /* the page ends early, at a line's end, to stay within; default 4 MiB */
} ew_lines_args;

/* Where a line lies in its page's `data`, line ending included. Lines end at LF, or in a
 * file that has none, at CR. */
typedef struct ew_line {
    uint32_t size;
    uint32_t cut; /* the line was too long, and its rest is left out up to its ending */
    uint64_t offset;
    uint64_t length;
} ew_line;

typedef struct ew_page {
    uint32_t size;
    uint32_t eof; /* no line follows */
    const char *data;
    size_t length;
    const ew_line *const *lines;
    size_t count;
    uint64_t first;
    const char *version;
    const char *encoding;
    const char *path; /* as in ew_content */
} ew_page;

/* A page of text lines, in the memory of one page. Result: ew_op_page. */
EW_API ew_op *ew_fs_read_lines(ew_world *world, const ew_lines_args *args, ew_cancel *cancel);
EW_API const ew_page *ew_op_page(const ew_op *op);

typedef struct ew_list_args {
    uint32_t size;
    uint32_t max_entries; /* default 10,000 */
    const char *path;
    const char *cwd;
    const char *cursor; /* go on from an earlier listing */
} ew_list_args;

typedef struct ew_entry {
    uint32_t size;
    uint32_t type; /* ew_file_type; symlinks are not followed */
    const char *name;
    const char *version;
    uint64_t bytes;
    int64_t mtime_ns; /* these two are 0 from a provider of API level 1 */
    uint32_t mode;    /* permission bits */
    uint32_t reserved;
} ew_entry;

typedef struct ew_listing {
    uint32_t size;
    uint32_t reserved;
    const ew_entry *const *entries;
    size_t count;
    const char *cursor; /* opaque; NULL after the last entry */
} ew_listing;

/* One level of a directory, in byte order. Go on until `cursor` is NULL, even after a short page.
 * Entries created after the first page may be missed. Result: ew_op_listing. */
EW_API ew_op *ew_fs_list(ew_world *world, const ew_list_args *args, ew_cancel *cancel);
EW_API const ew_listing *ew_op_listing(const ew_op *op);

typedef struct ew_watch_args {
    uint32_t size;
    uint32_t max_queued; /* paths held before they give way to a rescan; 1,024, in a tree 65,536 */
    const char *path;
    const char *cwd;
    uint32_t recursive; /* all beneath `path`, but for ".git" and what the ignore rules leave out */
    uint32_t no_ignore; /* with `recursive`: heed no ignore rules */
} ew_watch_args;

typedef enum ew_watch_kind {
    EW_WATCH_CHANGED = 0, /* it was there before and still is, perhaps as another file */
    EW_WATCH_CREATED = 1,
    EW_WATCH_REMOVED = 2
} ew_watch_kind;

typedef struct ew_watch_change {
    uint32_t size;
    uint32_t kind; /* ew_watch_kind */
    const char *path;
    uint32_t directory; /* it is one, or was when it was removed */
    uint32_t reserved;
} ew_watch_change;

typedef struct ew_watch_events {
    uint32_t size;
    uint32_t rescan;          /* events were lost: look at everything again */
    const char *const *paths; /* each was created, changed or removed since the last result */
    size_t count;
    /* These two are for a recursive watch, and are otherwise NULL. */
    const ew_watch_change *const *changes; /* one for each of `paths` */
    const char *const *unwatched;          /* all the directories that cannot be read at present */
} ew_watch_events;

/* Watches a file, even an absent one, a directory's children or a tree, across replacement and
 * re-creation. Symlinks in `path` are followed, also when they are pointed elsewhere, and events
 * give canonical paths. It settles once armed, for ew_op_take_watch. EW_LIMIT, here or from a later
 * call, says that the kernel has no more watches; that call loses nothing. */
EW_API ew_op *ew_fs_watch(ew_world *world, const ew_watch_args *args, ew_cancel *cancel);
EW_API ew_watch *ew_op_take_watch(ew_op *op);

/* Settles when something has changed. A cancelled call loses nothing. One call is pending at a
 * time; a second is EW_BUSY. Result: ew_op_watch_events. */
EW_API ew_op *ew_watch_next(ew_watch *watch, ew_cancel *cancel);

/* The same without waiting: it gives every change that was made before it, which may be none. */
EW_API ew_op *ew_watch_poll(ew_watch *watch, ew_cancel *cancel);
EW_API const ew_watch_events *ew_op_watch_events(const ew_op *op);
EW_API void ew_watch_close(ew_watch *watch);

#endif
