/* The calls of fs.h, and the tables of their structs. */
#include "catalog/methods.h"

#include <execworld/fs.h>

static const char *const file_type_names[] = {"absent", "file",   "directory", "symlink", "fifo",
                                              "socket", "device", "unknown",   NULL};

static const ew_type path_args_type =
    EW_TYPE(ew_path_args, EW_FIELD(ew_path_args, no_follow, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_path_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_path_args, cwd, .kind = EW_FIELD_STRING));

const ew_type ewi_path_type = EW_TYPE(ew_path, EW_FIELD(ew_path, path, .kind = EW_FIELD_STRING),
                                      EW_FIELD(ew_path, uri, .kind = EW_FIELD_STRING));

static const ew_type stat_type = EW_TYPE(
    ew_stat, EW_FIELD(ew_stat, type, .kind = EW_FIELD_ENUM, .names = file_type_names),
    EW_FIELD(ew_stat, path, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_stat, uri, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_stat, version, .kind = EW_FIELD_STRING),
    EW_FIELD(ew_stat, bytes, .kind = EW_FIELD_U64),
    EW_FIELD(ew_stat, mtime_ns, .kind = EW_FIELD_I64),
    EW_FIELD(ew_stat, mode, .kind = EW_FIELD_U32), EW_FIELD(ew_stat, links, .kind = EW_FIELD_U32));

static const ew_type read_args_type =
    EW_TYPE(ew_read_args, EW_FIELD(ew_read_args, binary, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_read_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_read_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_read_args, encoding, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_read_args, max_bytes, .kind = EW_FIELD_U64),
            EW_FIELD(ew_read_args, offset, .kind = EW_FIELD_U64),
            EW_FIELD(ew_read_args, length, .kind = EW_FIELD_U64));

static const ew_type content_type =
    EW_TYPE(ew_content, EW_FIELD(ew_content, eof, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_content, data, .kind = EW_FIELD_BYTES),
            EW_FIELD(ew_content, version, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_content, encoding, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_content, bom, .kind = EW_FIELD_FLAG));

static const ew_type lines_args_type =
    EW_TYPE(ew_lines_args, EW_FIELD(ew_lines_args, max_line_bytes, .kind = EW_FIELD_U32),
            EW_FIELD(ew_lines_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_lines_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_lines_args, encoding, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_lines_args, first, .kind = EW_FIELD_U64),
            EW_FIELD(ew_lines_args, count, .kind = EW_FIELD_U64),
            EW_FIELD(ew_lines_args, max_bytes, .kind = EW_FIELD_U64));

static const ew_type line_type = EW_TYPE(ew_line, EW_FIELD(ew_line, cut, .kind = EW_FIELD_FLAG),
                                         EW_FIELD(ew_line, offset, .kind = EW_FIELD_U64),
                                         EW_FIELD(ew_line, length, .kind = EW_FIELD_U64));

static const ew_type page_type =
    EW_TYPE(ew_page, EW_FIELD(ew_page, eof, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_page, data, .kind = EW_FIELD_BYTES),
            EW_FIELD(ew_page, lines, .kind = EW_FIELD_STRUCTS, .type = &line_type),
            EW_FIELD(ew_page, count, .kind = EW_FIELD_COUNT),
            EW_FIELD(ew_page, first, .kind = EW_FIELD_U64),
            EW_FIELD(ew_page, version, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_page, encoding, .kind = EW_FIELD_STRING));

static const ew_type list_args_type =
    EW_TYPE(ew_list_args, EW_FIELD(ew_list_args, max_entries, .kind = EW_FIELD_U32),
            EW_FIELD(ew_list_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_list_args, cwd, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_list_args, cursor, .kind = EW_FIELD_STRING));

static const ew_type entry_type =
    EW_TYPE(ew_entry, EW_FIELD(ew_entry, type, .kind = EW_FIELD_ENUM, .names = file_type_names),
            EW_FIELD(ew_entry, name, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_entry, version, .kind = EW_FIELD_STRING),
            EW_FIELD(ew_entry, bytes, .kind = EW_FIELD_U64));

static const ew_type listing_type = EW_TYPE(
    ew_listing, EW_FIELD(ew_listing, entries, .kind = EW_FIELD_STRUCTS, .type = &entry_type),
    EW_FIELD(ew_listing, count, .kind = EW_FIELD_COUNT),
    EW_FIELD(ew_listing, cursor, .kind = EW_FIELD_STRING));

static const ew_type watch_args_type =
    EW_TYPE(ew_watch_args, EW_FIELD(ew_watch_args, max_queued, .kind = EW_FIELD_U32),
            EW_FIELD(ew_watch_args, path, .kind = EW_FIELD_STRING, .required = 1),
            EW_FIELD(ew_watch_args, cwd, .kind = EW_FIELD_STRING));

static const ew_type watch_events_type =
    EW_TYPE(ew_watch_events, EW_FIELD(ew_watch_events, rescan, .kind = EW_FIELD_FLAG),
            EW_FIELD(ew_watch_events, paths, .kind = EW_FIELD_STRINGS),
            EW_FIELD(ew_watch_events, count, .kind = EW_FIELD_COUNT));

static const ewi_method resolve_method =
    EWI_FS_METHOD("fs.resolve", resolve, &path_args_type, &ewi_path_type);
static const ewi_method stat_method = EWI_FS_METHOD("fs.stat", stat, &path_args_type, &stat_type);
static const ewi_method read_method =
    EWI_FS_METHOD("fs.read", read, &read_args_type, &content_type);
static const ewi_method open_read_method =
    EWI_FS_METHOD("fs.open_read", open_read, &read_args_type, &content_type);
static const ewi_method read_lines_method =
    EWI_FS_METHOD("fs.read_lines", read_lines, &lines_args_type, &page_type);
static const ewi_method list_method =
    EWI_FS_METHOD("fs.list", list, &list_args_type, &listing_type);
static const ewi_method watch_method = EWI_FS_METHOD("fs.watch", watch, &watch_args_type, NULL);
static const ewi_method next_method =
    EWI_HANDLE_METHOD("watch.next", next, NULL, &watch_events_type, EWI_WATCHES);

const ewi_method *const ewi_fs_methods[] = {&resolve_method,   &stat_method,       &read_method,
                                            &open_read_method, &read_lines_method, &list_method,
                                            &watch_method,     &next_method,       NULL};

ew_op *ew_fs_resolve(ew_world *world, const ew_path_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &resolve_method, args, cancel);
}

ew_op *ew_fs_stat(ew_world *world, const ew_path_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &stat_method, args, cancel);
}

ew_op *ew_fs_read(ew_world *world, const ew_read_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &read_method, args, cancel);
}

ew_op *ew_fs_open_read(ew_world *world, const ew_read_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &open_read_method, args, cancel);
}

ew_op *ew_fs_read_lines(ew_world *world, const ew_lines_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &read_lines_method, args, cancel);
}

ew_op *ew_fs_list(ew_world *world, const ew_list_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &list_method, args, cancel);
}

ew_op *ew_fs_watch(ew_world *world, const ew_watch_args *args, ew_cancel *cancel)
{
    return ewi_call_world(world, &watch_method, args, cancel);
}

ew_op *ew_watch_next(ew_watch *watch, ew_cancel *cancel)
{
    return ewi_call_handle((ew_handle *)watch, &next_method, NULL, cancel);
}

ew_watch *ew_op_take_watch(ew_op *op)
{
    return (ew_watch *)ew_op_take(op, EW_SLOT_WATCH);
}

void ew_watch_close(ew_watch *watch)
{
    ew_handle_close((ew_handle *)watch);
}

const ew_path *ew_op_path(const ew_op *op)
{
    return ew_op_result_as(op, &ewi_path_type);
}

const ew_stat *ew_op_stat(const ew_op *op)
{
    return ew_op_result_as(op, &stat_type);
}

const ew_content *ew_op_content(const ew_op *op)
{
    return ew_op_result_as(op, &content_type);
}

const ew_page *ew_op_page(const ew_op *op)
{
    return ew_op_result_as(op, &page_type);
}

const ew_listing *ew_op_listing(const ew_op *op)
{
    return ew_op_result_as(op, &listing_type);
}

const ew_watch_events *ew_op_watch_events(const ew_op *op)
{
    return ew_op_result_as(op, &watch_events_type);
}
