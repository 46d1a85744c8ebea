#include "providers/remote/outbox.h"

#include "util/assert.h"

#include <stdlib.h>
#include <string.h>

/* Where byte `offset` is, and how many of the `*length` from there on lie together. */
static uint8_t *stretch(const ewi_outbox *outbox, uint64_t offset, size_t *length)
{
    size_t at = (size_t)((offset - outbox->origin) % outbox->size);
    if (*length > outbox->size - at)
        *length = outbox->size - at;
    return outbox->ring + at;
}

bool ewi_outbox_grow(ewi_outbox *outbox, size_t size)
{
    uint8_t *ring = malloc(size);
    if (!ring)
        return false;
    for (uint64_t at = outbox->first; at < outbox->end;) {
        size_t length = (size_t)(outbox->end - at);
        const uint8_t *data = stretch(outbox, at, &length);
        memcpy(ring + (at - outbox->first), data, length);
        at += length;
    }
    free(outbox->ring);
    outbox->ring = ring;
    outbox->size = size;
    outbox->origin = outbox->first;
    return true;
}

void ewi_outbox_free(ewi_outbox *outbox)
{
    free(outbox->ring);
}

size_t ewi_outbox_room(const ewi_outbox *outbox)
{
    return outbox->size - (size_t)(outbox->end - outbox->first);
}

void ewi_outbox_add(ewi_outbox *outbox, const uint8_t *data, size_t length)
{
    EWI_ASSERT(length <= ewi_outbox_room(outbox));
    while (length > 0) {
        size_t part = length;
        uint8_t *place = stretch(outbox, outbox->end, &part);
        memcpy(place, data, part);
        outbox->end += part;
        data += part;
        length -= part;
    }
}

size_t ewi_outbox_peek(const ewi_outbox *outbox, const uint8_t **data)
{
    size_t length = (size_t)(outbox->end - outbox->next);
    *data = stretch(outbox, outbox->next, &length);
    return length;
}

/* An empty ring starts over, so that a quiet link touches little of it. */
void ewi_outbox_forget(ewi_outbox *outbox, uint64_t offset)
{
    EWI_ASSERT(offset >= outbox->first && offset <= outbox->next);
    outbox->first = offset;
    if (offset == outbox->end)
        outbox->origin = offset;
}
