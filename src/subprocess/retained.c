#include "subprocess/retained.h"

#include "util/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    CUT_MAX = 3 /* bytes of a character that can lie on one side of a cut */
};

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static size_t position_of(const ewi_retained *kept, uint64_t offset)
{
    if (offset < kept->head)
        return offset;
    return kept->head + (kept->tail ? (offset - kept->head) % kept->tail : 0);
}

static uint64_t tail_start(const ewi_retained *kept)
{
    return kept->total > kept->head + kept->tail ? kept->total - kept->tail : kept->head;
}

char *ewi_retained_room(const ewi_retained *kept, size_t *length)
{
    size_t position = position_of(kept, kept->total);
    *length = kept->capacity - position;
    return *length ? kept->data + position : NULL;
}

static bool grow(ewi_retained *kept, size_t extra)
{
    size_t whole = kept->head + kept->tail;
    if (least(kept->total + extra, whole) <= kept->capacity)
        return true;
    size_t capacity = least(most(kept->total + extra, (uint64_t)kept->capacity * 2), whole);
    char *data = realloc(kept->data, capacity);
    if (!data)
        return false;
    kept->data = data;
    kept->capacity = capacity;
    return true;
}

bool ewi_retained_append(ewi_retained *kept, const char *data, size_t length)
{
    if (!grow(kept, length))
        return false;
    while (length > 0) {
        size_t part;
        char *room = ewi_retained_room(kept, &part);
        part = room ? least(part, length) : length;
        if (room)
            memcpy(room, data, part);
        kept->total += part;
        data += part;
        length -= part;
    }
    return true;
}

void ewi_retained_copy(const ewi_retained *kept, uint64_t start, uint64_t end, char *out)
{
    while (start < end) {
        size_t position = position_of(kept, start);
        size_t part = least(end - start, kept->capacity - position);
        memcpy(out, kept->data + position, part);
        out += part;
        start += part;
    }
}

/* `end`, moved back before a character that it would cut. */
static uint64_t whole_end(const ewi_retained *kept, uint64_t start, uint64_t end)
{
    char last[CUT_MAX];
    size_t length = least(end - start, CUT_MAX);
    ewi_retained_copy(kept, end - length, end, last);
    return end - length + ewi_utf8_whole(last, length);
}

/* `start`, moved past the rest of a character that it cuts. Bytes from `floor` on are kept. Where
 * they show that it cuts nothing, stray bytes are left in, so that paging loses none. */
static uint64_t whole_start(const ewi_retained *kept, uint64_t floor, uint64_t start, uint64_t end)
{
    if ((floor == 0 || start - floor >= CUT_MAX) && whole_end(kept, floor, start) == start)
        return start;
    char first[CUT_MAX];
    size_t length = least(end - start, CUT_MAX);
    ewi_retained_copy(kept, start, start + length, first);
    return start + ewi_utf8_remainder(first, length);
}

/* Fits a run of kept bytes to the reader's terms. Returns whether the budget cut it short. */
static bool fit(const ewi_retained *kept, const ew_output_args *args, uint64_t floor,
                uint64_t budget, bool last, uint64_t *start, uint64_t *end)
{
    if (args->text)
        *start = whole_start(kept, floor, *start, *end);
    bool cut = *end - *start > budget;
    if (cut)
        *end = *start + budget;
    if (args->text && (cut || !last))
        *end = whole_end(kept, *start, *end);
    return cut;
}

ewi_view ewi_retained_view(const ewi_retained *kept, const ew_output_args *args, bool ended)
{
    uint64_t budget = args->max_bytes ? args->max_bytes : UINT64_MAX;
    uint64_t resume = tail_start(kept) > kept->head ? tail_start(kept) : 0;
    ewi_view view = {{args->offset, most(args->offset, resume)}, {args->offset, kept->total}};
    if (resume && args->offset < kept->head) {
        view.end[0] = kept->head;
        if (fit(kept, args, 0, budget, false, &view.start[0], &view.end[0])) {
            view.start[1] = view.end[1] = view.end[0];
            return view;
        }
        budget -= view.end[0] - view.start[0];
    }
    fit(kept, args, resume, budget, ended, &view.start[1], &view.end[1]);
    return view;
}
