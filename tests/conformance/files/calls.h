/* File calls that start from the scratch directory, and the checks that the file tests share. */
#ifndef EWT_FILES_CALLS_H
#define EWT_FILES_CALLS_H

#include "harness.h"

#include <string.h>

#define FS_CALL(t, call, type, ...)                                                                \
    call((t)->world, EW_ARGS(type, .cwd = (t)->dir, __VA_ARGS__), NULL)

#define FS_RESOLVE(t, ...) FS_CALL(t, ew_fs_resolve, ew_path_args, __VA_ARGS__)
#define FS_STAT(t, ...) FS_CALL(t, ew_fs_stat, ew_path_args, __VA_ARGS__)
#define FS_READ(t, ...) FS_CALL(t, ew_fs_read, ew_read_args, __VA_ARGS__)
#define FS_OPEN_READ(t, ...) FS_CALL(t, ew_fs_open_read, ew_read_args, __VA_ARGS__)
#define FS_LINES(t, ...) FS_CALL(t, ew_fs_read_lines, ew_lines_args, __VA_ARGS__)
#define FS_LIST(t, ...) FS_CALL(t, ew_fs_list, ew_list_args, __VA_ARGS__)
#define FS_WATCH(t, ...) FS_CALL(t, ew_fs_watch, ew_watch_args, __VA_ARGS__)
#define FS_WRITE(t, ...) FS_CALL(t, ew_fs_write, ew_write_args, __VA_ARGS__)
#define FS_OPEN_WRITE(t, ...) FS_CALL(t, ew_fs_open_write, ew_write_args, __VA_ARGS__)
#define FS_EDIT(t, ...) FS_CALL(t, ew_fs_edit, ew_edit_args, .no_sync = 1, __VA_ARGS__)
#define FS_MKDIR(t, ...) FS_CALL(t, ew_fs_mkdir, ew_mkdir_args, __VA_ARGS__)
#define FS_REMOVE(t, ...) FS_CALL(t, ew_fs_remove, ew_remove_args, __VA_ARGS__)
#define FS_RENAME(t, ...) FS_CALL(t, ew_fs_rename, ew_move_args, __VA_ARGS__)
#define FS_COPY(t, ...) FS_CALL(t, ew_fs_copy, ew_move_args, __VA_ARGS__)
#define FS_CHMOD(t, ...) FS_CALL(t, ew_fs_chmod, ew_chmod_args, __VA_ARGS__)
#define FS_SYMLINK(t, ...) FS_CALL(t, ew_fs_symlink, ew_symlink_args, __VA_ARGS__)

/* A string literal, NULs and all, as a pointer and a length. */
#define BYTES(literal) (literal), sizeof(literal) - 1

/* The result of an op that must succeed. */
#define PATH_OF(t, op) ew_op_path(ewt_ok(t, op))
#define STAT_OF(t, op) ew_op_stat(ewt_ok(t, op))
#define CONTENT_OF(t, op) ew_op_content(ewt_ok(t, op))
#define PAGE_OF(t, op) ew_op_page(ewt_ok(t, op))
#define LISTING_OF(t, op) ew_op_listing(ewt_ok(t, op))
#define CHANGE_OF(t, op) ew_op_change(ewt_ok(t, op))
#define STREAM_OF(t, op) ((ew_stream *)ewt_own(t, ew_op_take_stream(ewt_ok(t, op))))

/* The op fails with that code, and its message has that text in it. */
#define ASSERT_REFUSED(t, op, code, text)                                                          \
    ewt_assert_contains(ew_op_message(ewt_fails(t, op, code)), text)

#define ASSERT_FILE(t, name, literal)                                                              \
    do {                                                                                           \
        size_t stored_length;                                                                      \
        const char *stored = ewt_get(t, name, &stored_length);                                     \
        assert_int_equal(stored_length, sizeof(literal) - 1);                                      \
        assert_memory_equal(stored, literal, sizeof(literal) - 1);                                 \
    } while (0)

static inline void ewt_link(ewt *t, const char *name, const char *target)
{
    ewt_ok(t, FS_SYMLINK(t, .path = name, .target = target));
}

static inline const ew_stat *ewt_lstat(ewt *t, const char *name)
{
    return STAT_OF(t, FS_STAT(t, .path = name, .no_follow = 1));
}

/* The directory's names, each followed by a space. */
static inline const char *ewt_names(ewt *t, const char *name)
{
    const ew_listing *listing = LISTING_OF(t, FS_LIST(t, .path = name));
    const char *names = "";
    for (size_t i = 0; i < listing->count; i++)
        names = ewt_format(t, "%s%s ", names, listing->entries[i]->name);
    return names;
}

/* `unit` over and over, in `length` bytes and a NUL. */
static inline char *ewt_repeat(ewt *t, const char *unit, size_t length)
{
    char *text = ewt_alloc(t, length + 1);
    size_t size = strlen(unit);
    for (size_t at = 0; at < length; at += size)
        memcpy(text + at, unit, length - at < size ? length - at : size);
    return text;
}

#endif
