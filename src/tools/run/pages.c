#include "pages.h"

#include <execworld/run.h>

/* No less than a head or a tail holds. */
static uint64_t room_for(int64_t asked)
{
    enum {
        OVER_ANY_DEFAULT = 2 << 20
    };
    return asked > OVER_ANY_DEFAULT ? (uint64_t)asked : OVER_ANY_DEFAULT;
}

/* A far side is not trusted to come to an end. */
static bool can_be_right(const ewi_pages *pages, const ew_output *page, const ew_spawn_args *spawn)
{
    uint64_t most =
        room_for(spawn ? spawn->head_bytes : 0) + room_for(spawn ? spawn->tail_bytes : 0);
    return (page->length || page->eof) && pages->bytes.length <= most;
}

bool ewi_pages_add(ewi_pages *pages, const ew_output *page, ew_op *op)
{
    const ew_run_args *args = ew_op_args(op);
    if (!can_be_right(pages, page, args->spawn)) {
        ew_op_set_error(op, EW_PROTOCOL, 0, "run: the output does not come to an end");
        return false;
    }
    ew_output before = pages->whole;
    if (!ewi_buffer_append(&pages->bytes, page->data, page->length)) {
        ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
        return false;
    }
    pages->whole = *page;
    pages->whole.data = pages->bytes.data ? pages->bytes.data : "";
    pages->whole.length = pages->bytes.length;
    pages->whole.dropped += before.dropped;
    pages->whole.gap = before.dropped || !page->dropped ? before.gap : before.length + page->gap;
    return true;
}
