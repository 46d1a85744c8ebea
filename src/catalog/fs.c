/* The calls of fs.h, and the tables of their structs. */
#include "catalog/methods.h"
#include "util/length.h"

#include <execworld/fs.h>

#include <string.h>

const char *const ewi_file_type_names[] = {"absent", "file",   "directory", "symlink", "fifo",
                                           "socket", "device", "unknown",   NULL};

#define VERSION(owner, ...)                                                                        \
    EWI_STRING(owner, version, "An opaque token for guards such as if_version.", __VA_ARGS__)

#define CANONICAL(owner)                                                                           \
    EWI_STRING(owner, path, "The file's canonical path. Null from an older provider.", .since = 2)

static const ew_type path_args_type = EW_TYPE(
    ew_path_args,
    EWI_FLAG(ew_path_args, no_follow, "If the last component is a symlink, mean the link itself."),
    EWI_STRING(ew_path_args, path, "The path.", .required = 1), EWI_CWD(ew_path_args));

const ew_type ewi_path_type =
    EW_TYPE(ew_path,
            EWI_STRING(ew_path, path, "An absolute path that a process in this world can open.",
                       .present = 1),
            EWI_STRING(ew_path, uri, "Its file: URI.", .present = 1));

static const ew_type stat_type =
    EW_TYPE(ew_stat, EWI_ENUM(ew_stat, type, ewi_file_type_names, "What is there."),
            EWI_STRING(ew_stat, path, "The canonical path.", .present = 1),
            EWI_STRING(ew_stat, uri, "Its file: URI.", .present = 1),
            VERSION(ew_stat, .present = 0), EWI_NUMBER(ew_stat, bytes, "The size."),
            EWI_NUMBER(ew_stat, mtime_ns, "The time of the last change, in nanoseconds since 1970.",
                       .format = EW_FORMAT_WIDE),
            EWI_NUMBER(ew_stat, mode, "The permission bits."),
            EWI_NUMBER(ew_stat, links, "The number of hard links."));

static bool check_stat(void *result, const void *args)
{
    (void)args;
    const ew_stat *stat = result;
    return stat->version || stat->type == EW_FILE_ABSENT;
}

static const ew_type read_args_type = EW_TYPE(
    ew_read_args, EWI_FLAG(ew_read_args, binary, "Give the exact bytes, in place of text."),
    EWI_STRING(ew_read_args, path, "The file.", .required = 1), EWI_CWD(ew_read_args),
    EWI_ENCODING(ew_read_args),
    EWI_NUMBER(ew_read_args, max_bytes,
               "A larger result is too_large. By default 64 MiB, or no limit for a stream."),
    EWI_NUMBER(ew_read_args, offset, "With binary: start here."),
    EWI_NUMBER(ew_read_args, length, "With binary: stop after this many bytes."));

static const ew_type content_type = EW_TYPE(
    ew_content, EWI_FLAG(ew_content, eof, "The data reaches the end of the file."),
    EWI_BYTES(ew_content, data, "The content. Text is UTF-8, with its line endings untouched."),
    VERSION(ew_content, .present = 1),
    EWI_STRING(ew_content, encoding, "For text: what the file is stored in."),
    EWI_FLAG(ew_content, bom, "The file starts with a BOM, which the data leaves out."),
    CANONICAL(ew_content));

static bool check_opened(void *result, const void *args)
{
    return ((const ew_read_args *)args)->binary || ((const ew_content *)result)->encoding;
}

static bool check_content(void *result, const void *args)
{
    const ew_read_args *asked = args;
    const ew_content *content = result;
    return content->data && check_opened(result, args) &&
           (!asked->max_bytes || content->length <= asked->max_bytes) &&
           (!asked->length || content->length <= asked->length);
}

static const ew_type lines_args_type = EW_TYPE(
    ew_lines_args,
    EWI_NUMBER(ew_lines_args, max_line_bytes, "A longer line is cut.", .default_value = 64 << 10),
    EWI_STRING(ew_lines_args, path, "The file.", .required = 1), EWI_CWD(ew_lines_args),
    EWI_ENCODING(ew_lines_args),
    EWI_NUMBER(ew_lines_args, first, "The first line, counted from 1.", .default_value = 1),
    EWI_NUMBER(ew_lines_args, count, "How many lines.", .default_value = 2000),
    EWI_NUMBER(ew_lines_args, max_bytes, "The page ends early to stay within this.",
               .default_value = 4 << 20));

static const ew_type line_type =
    EW_TYPE(ew_line, EWI_FLAG(ew_line, cut, "The line was too long, and its rest is left out."),
            EWI_NUMBER(ew_line, offset, "Where it starts in the page's data, in bytes."),
            EWI_NUMBER(ew_line, length, "Its length in bytes, with its line ending."));

static const ew_type page_type = EW_TYPE(
    ew_page, EWI_FLAG(ew_page, eof, "No line follows."),
    EWI_BYTES(ew_page, data, "The lines, as UTF-8.", .present = 1),
    EWI_STRUCTS(ew_page, lines, &line_type, "Where each line lies in the data.", .present = 1),
    EWI_COUNT(ew_page, count), EWI_NUMBER(ew_page, first, "The number of the first line."),
    VERSION(ew_page, .present = 1),
    EWI_STRING(ew_page, encoding, "What the file is stored in.", .present = 1), CANONICAL(ew_page));

static bool check_page(void *result, const void *args)
{
    (void)args;
    const ew_page *page = result;
    for (size_t i = 0; i < page->count; i++) {
        const ew_line *line = page->lines[i];
        if (line->offset > page->length || line->length > page->length - line->offset)
            return false;
    }
    return true;
}

static const ew_type list_args_type =
    EW_TYPE(ew_list_args,
            EWI_NUMBER(ew_list_args, max_entries, "The most entries in one result.",
                       .default_value = 10000),
            EWI_STRING(ew_list_args, path, "The directory.", .required = 1), EWI_CWD(ew_list_args),
            EWI_STRING(ew_list_args, cursor, "Go on from an earlier listing."));

static const ew_type entry_type = EW_TYPE(
    ew_entry,
    EWI_ENUM(ew_entry, type, ewi_file_type_names, "What it is. Symlinks are not followed."),
    EWI_STRING(ew_entry, name, "Its name in the directory.", .present = 1),
    VERSION(ew_entry, .present = 0), EWI_NUMBER(ew_entry, bytes, "Its size."),
    EWI_NUMBER(ew_entry, mtime_ns, "The time of its last change, in nanoseconds since 1970.",
               .format = EW_FORMAT_WIDE, .since = 2),
    EWI_NUMBER(ew_entry, mode, "Its permission bits.", .since = 2));

static const ew_type listing_type = EW_TYPE(
    ew_listing,
    EWI_STRUCTS(ew_listing, entries, &entry_type, "The entries, in byte order.", .present = 1),
    EWI_COUNT(ew_listing, count),
    EWI_STRING(ew_listing, cursor, "Pass it back to get more. Null after the last entry."));

/* A name that is not one component would lead a caller that copies a tree out of that tree. */
static bool check_listing(void *result, const void *args)
{
    (void)args;
    const ew_listing *listing = result;
    for (size_t i = 0; i < listing->count; i++) {
        const char *name = listing->entries[i]->name;
        if (!*name || strchr(name, '/') || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
            return false;
    }
    return true;
}

static const ew_type watch_args_type = EW_TYPE(
    ew_watch_args,
    EWI_NUMBER(ew_watch_args, max_queued,
               "Distinct paths held before they give way to a rescan. By default 1,024, or in a "
               "tree 65,536."),
    EWI_STRING(ew_watch_args, path, "A file, even an absent one, or a directory.", .required = 1),
    EWI_CWD(ew_watch_args),
    EWI_FLAG(ew_watch_args, recursive, "Watch the whole tree, but for .git and what is ignored.",
             .since = 2),
    EWI_FLAG(ew_watch_args, no_ignore, "In a tree, heed no ignore rules.", .since = 2));

static const ew_type watch_change_type =
    EW_TYPE(ew_watch_change,
            EWI_ENUM(ew_watch_change, kind, EW_NAMES("changed", "created", "removed"),
                     "How it differs from the time of the last result."),
            EWI_STRING(ew_watch_change, path, "Its canonical path.", .present = 1),
            EWI_FLAG(ew_watch_change, directory, "It is a directory, or was when it was removed."));

static const ew_type watch_events_type = EW_TYPE(
    ew_watch_events,
    EWI_FLAG(ew_watch_events, rescan, "Events were lost: look at everything again."),
    EWI_STRINGS(ew_watch_events, paths,
                "What was created, changed or removed since the last result.", .present = 1),
    EWI_COUNT(ew_watch_events, count),
    EWI_STRUCTS(ew_watch_events, changes, &watch_change_type,
                "In a tree: what happened to each of the paths.", .since = 2),
    EWI_STRINGS(ew_watch_events, unwatched,
                "In a tree: the directories that cannot be read, whose changes go unseen.",
                .since = 2));

static bool check_events(void *result, const void *args)
{
    (void)args;
    const ew_watch_events *events = result;
    return !events->changes || ewi_list_length(events->changes) == events->count;
}

static const ewi_method resolve_method = {
    EWI_METHOD("fs.resolve", &path_args_type, &ewi_path_type,
               "Gives the canonical path, also of a file that is missing."),
    EWI_IN_FS(resolve)};
static const ewi_method stat_method = {
    EWI_METHOD("fs.stat", &path_args_type, &stat_type,
               "Describes a path. Absence is a result, not an error."),
    EWI_IN_FS(stat), .check = check_stat};
static const ewi_method read_method = {EWI_METHOD("fs.read", &read_args_type, &content_type,
                                                  "Reads a whole file, or a range of its bytes."),
                                       EWI_IN_FS(read), .check = check_content};
static const ewi_method open_read_method = {
    EWI_METHOD("fs.open_read", &read_args_type, &content_type,
               "Opens a file as a stream. The result has no data."),
    EWI_IN_FS(open_read), .publishes = EWI_KIND_STREAM, .check = check_opened};
static const ewi_method read_lines_method = {
    EWI_METHOD("fs.read_lines", &lines_args_type, &page_type, "Reads a page of text lines."),
    EWI_IN_FS(read_lines), .check = check_page};
static const ewi_method list_method = {
    EWI_METHOD("fs.list", &list_args_type, &listing_type, "Lists one level of a directory."),
    EWI_IN_FS(list), .check = check_listing};
static const ewi_method watch_method = {
    EWI_METHOD("fs.watch", &watch_args_type, NULL,
               "Watches a file, a directory's children or a tree."),
    EWI_IN_FS(watch), .publishes = EWI_KIND_WATCH};
static const ewi_method next_method = {
    EWI_METHOD("watch.next", NULL, &watch_events_type,
               "Waits until something has changed. A cancelled call loses nothing."),
    EWI_IN_HANDLE(EWI_KIND_WATCH, next), .check = check_events, .drains = true};
static const ewi_method poll_method = {
    EWI_METHOD("watch.poll", NULL, &watch_events_type,
               "Gives every change made before the call, without waiting for any."),
    EWI_IN_HANDLE(EWI_KIND_WATCH, poll), .check = check_events, .drains = true, .since = 2};

const ewi_method *const ewi_fs_methods[] = {
    &resolve_method, &stat_method,  &read_method, &open_read_method, &read_lines_method,
    &list_method,    &watch_method, &next_method, &poll_method,      NULL};

ew_op *ew_fs_resolve(ew_world *world, const ew_path_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &resolve_method, args, cancel);
}

ew_op *ew_fs_stat(ew_world *world, const ew_path_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &stat_method, args, cancel);
}

ew_op *ew_fs_read(ew_world *world, const ew_read_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &read_method, args, cancel);
}

ew_op *ew_fs_open_read(ew_world *world, const ew_read_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &open_read_method, args, cancel);
}

ew_op *ew_fs_read_lines(ew_world *world, const ew_lines_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &read_lines_method, args, cancel);
}

ew_op *ew_fs_list(ew_world *world, const ew_list_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &list_method, args, cancel);
}

ew_op *ew_fs_watch(ew_world *world, const ew_watch_args *args, ew_cancel *cancel)
{
    return ewi_call(world, &watch_method, args, cancel);
}

ew_op *ew_watch_next(ew_watch *watch, ew_cancel *cancel)
{
    return ewi_call(watch, &next_method, NULL, cancel);
}

ew_op *ew_watch_poll(ew_watch *watch, ew_cancel *cancel)
{
    return ewi_call(watch, &poll_method, NULL, cancel);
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
