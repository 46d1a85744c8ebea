/* read_lines. Only what goes into the page must be text: lines before it are merely counted. */
#include "fs/bookmarks.h"
#include "fs/text.h"
#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    DEFAULT_COUNT = 2000,
    DEFAULT_MAX_LINE_BYTES = 64 * 1024,
    DEFAULT_MAX_BYTES = 4 * 1024 * 1024
};

typedef struct pager {
    ew_op *op;
    ewi_reader reader;
    char *piece;
    size_t at; /* the unread part of `piece` */
    size_t end;
    bool failed;
    char newline;
    size_t line_cap;
    size_t page_cap;
    ewi_buffer text;
    ewi_buffer lines;  /* of ew_line */
    uint64_t ended;    /* lines so far */
    ewi_bookmark here; /* the start of `piece` */
    ewi_bookmark mark; /* the last such start that is before the next page */
    bool full;         /* a line was left out for want of room */
} pager;

/* Whether there is unread text. */
static bool more(pager *p)
{
    if (p->at < p->end || p->failed)
        return !p->failed;
    p->here = (ewi_bookmark){.offset = p->reader.offset - p->reader.held_length, .lines = p->ended};
    ssize_t count =
        ew_op_check_stop(p->op) ? -1 : ewi_reader_read(&p->reader, p->op, p->piece, EWI_FS_PIECE);
    p->failed = count < 0;
    p->at = 0;
    p->end = count > 0 ? (size_t)count : 0;
    return count > 0;
}

/* Whether an LF comes later, for a file whose first piece has none. It takes a second reader. */
static bool has_later_lf(pager *p, const ewi_local *local, const ew_read_args *file)
{
    pager ahead = {.op = p->op, .piece = malloc(EWI_FS_PIECE)};
    if (!ahead.piece) {
        p->failed = ewi_fs_no_memory(p->op);
        return false;
    }
    bool found = false;
    ahead.failed = ewi_reader_open(&ahead.reader, p->op, local, file, NULL);
    ahead.reader.unchecked = true;
    for (; !found && more(&ahead); ahead.at = ahead.end)
        found = memchr(ahead.piece, '\n', ahead.end);
    p->failed = ahead.failed;
    ewi_reader_close(&ahead.reader);
    free(ahead.piece);
    return found;
}

/* As ewi_text_newline does; in a file with neither, either will do. */
static void choose_newline(pager *p, const ewi_local *local, const ew_read_args *file)
{
    p->newline = '\n';
    if (more(p) && !memchr(p->piece, '\n', p->end) && !has_later_lf(p, local, file))
        p->newline = '\r';
}

static void skip_lines(pager *p, uint64_t count)
{
    while (count && more(p)) {
        size_t here = ewi_text_count(p->piece + p->at, p->end - p->at, p->newline);
        if (here < count) {
            count -= here;
            p->ended += here;
            p->at = p->end;
            continue;
        }
        for (p->ended += count; count; count--)
            p->at =
                (size_t)((char *)memchr(p->piece + p->at, p->newline, p->end - p->at) - p->piece) +
                1;
    }
}

static void add(pager *p, ewi_buffer *buffer, const void *data, size_t length)
{
    if (!ewi_buffer_append(buffer, data, length))
        p->failed = ewi_fs_no_memory(p->op);
}

/* Reads to the end of the line, and adds at most `keep` bytes of it to the text. Returns the line's
 * ending, and sets `length` to the length without it. */
static const char *read_line(pager *p, size_t keep, uint64_t *length)
{
    bool after_cr = false;
    *length = 0;
    while (more(p)) {
        const char *start = p->piece + p->at;
        const char *newline = memchr(start, p->newline, p->end - p->at);
        size_t part = newline ? (size_t)(newline - start) : p->end - p->at;
        if (*length < keep)
            add(p, &p->text, start, part < keep - *length ? part : keep - *length);
        after_cr = part ? start[part - 1] == '\r' : after_cr;
        *length += part;
        p->at += part + (newline != NULL);
        if (newline) {
            p->ended++;
            *length -= after_cr;
            return p->newline == '\r' ? "\r" : after_cr ? "\r\n" : "\n";
        }
    }
    return "";
}

static void check_line(pager *p, const ew_line *line, uint64_t file_offset)
{
    const char *text = p->text.data + line->offset;
    size_t good = ewi_text_valid(text, line->length, p->reader.codec.named);
    if (good < line->length)
        p->failed = ewi_codec_refuse(&p->reader.codec, p->op, p->reader.label, file_offset + good,
                                     text[good]);
}

static void add_line(pager *p)
{
    uint64_t file_offset = p->reader.offset - (p->end - p->at);
    ew_line line = {.size = sizeof line, .offset = p->text.length};
    size_t room = p->page_cap - p->text.length;
    ewi_bookmark start = p->here;
    uint64_t length;
    const char *ending = read_line(p, p->line_cap < room ? p->line_cap : room, &length);
    size_t kept = length < p->line_cap ? length : p->line_cap;
    if (kept + strlen(ending) > room) {
        /* A page holds at least one line, so that paging always gets somewhere. */
        p->full = p->lines.length > 0;
        ending = strlen(ending) > room ? "" : ending;
        kept = room - strlen(ending) < kept ? room - strlen(ending) : kept;
        line.cut = true;
    }
    p->text.length = line.offset;
    if (p->full || p->failed)
        return;
    p->mark = start;
    line.cut |= kept < length;
    line.length = line.cut ? ewi_utf8_whole(p->text.data + line.offset, kept) : kept;
    if (p->reader.codec.kind == EWI_CODEC_UTF8)
        check_line(p, &line, file_offset);
    p->text.length += line.length;
    line.length += strlen(ending);
    add(p, &p->text, ending, strlen(ending));
    add(p, &p->lines, &line, sizeof line);
}

static void deliver(pager *p, uint64_t first, bool eof)
{
    size_t count = p->lines.length / sizeof(ew_line);
    const ew_line **list = ew_op_alloc(p->op, (count + 1) * sizeof *list);
    p->text.data[p->text.length] = '\0';
    const ew_line *lines = ew_op_adopt(p->op, p->lines.data);
    const char *text = ew_op_adopt(p->op, p->text.data);
    p->lines.data = p->text.data = NULL;
    ew_content content = {0};
    ewi_reader_describe(&p->reader, p->op, &content);
    if (!list || !lines || !text || !content.version)
        return;
    for (size_t i = 0; i < count; i++)
        list[i] = lines + i;
    list[count] = NULL;
    *(ew_page *)ew_op_result(p->op) = (ew_page){.size = sizeof(ew_page),
                                                .eof = eof,
                                                .data = text,
                                                .length = p->text.length,
                                                .lines = list,
                                                .count = count,
                                                .first = first,
                                                .version = content.version,
                                                .encoding = content.encoding,
                                                .path = content.path};
}

static void read_page(pager *p, const ewi_local *local, const ew_read_args *file,
                      const ew_lines_args *args)
{
    uint64_t first = args->first ? args->first : 1;
    uint64_t count = args->count ? args->count : DEFAULT_COUNT;
    p->line_cap = args->max_line_bytes ? args->max_line_bytes : DEFAULT_MAX_LINE_BYTES;
    p->page_cap = args->max_bytes ? args->max_bytes : DEFAULT_MAX_BYTES;
    p->reader.unchecked = true;
    p->piece = malloc(EWI_FS_PIECE);
    if (!p->piece || !ewi_buffer_reserve(&p->text, 0) || !ewi_buffer_reserve(&p->lines, 0)) {
        ewi_fs_no_memory(p->op);
        return;
    }
    if (ewi_bookmark_find(local->fs, &p->reader, first, &p->mark)) {
        p->reader.offset = p->mark.offset;
        p->ended = p->mark.lines;
        p->newline = p->mark.newline;
    } else {
        choose_newline(p, local, file);
    }
    skip_lines(p, first - 1 - p->ended);
    for (; count && !p->full && more(p); count--)
        add_line(p);
    bool eof = !p->full && p->at == p->end && !p->reader.held_length && !more(p);
    if (!p->failed)
        deliver(p, first, eof);
}

void ewi_fs_lines_work(ew_op *op, void *local)
{
    const ew_lines_args *args = ew_op_args(op);
    const ew_read_args file = {.path = args->path, .cwd = args->cwd, .encoding = args->encoding};
    pager p = {.op = op};
    struct timespec opened;
    clock_gettime(CLOCK_REALTIME, &opened);
    if (!ewi_reader_open(&p.reader, op, local, &file, NULL)) {
        read_page(&p, local, &file, args);
        p.mark.newline = p.newline;
        ewi_bookmark_keep(((ewi_local *)local)->fs, &p.reader, p.mark, opened);
    }
    ewi_reader_close(&p.reader);
    ewi_buffer_free(&p.text);
    ewi_buffer_free(&p.lines);
    free(p.piece);
}
