/* A link's output, in a ring. Its bytes are numbered from the start of the session:
 *
 *     first                  next                 end
 *       | sent, and still kept | not yet sent       |
 */
#ifndef EWI_PROVIDERS_REMOTE_OUTBOX_H
#define EWI_PROVIDERS_REMOTE_OUTBOX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, it has no room. */
typedef struct ewi_outbox {
    uint8_t *ring;
    size_t size;
    uint64_t origin; /* the number of a byte at the start of the ring */
    uint64_t first;
    uint64_t next;
    uint64_t end;
} ewi_outbox;

/* Moves it to a larger ring. False for want of memory, and then nothing has changed. */
bool ewi_outbox_grow(ewi_outbox *outbox, size_t size);
void ewi_outbox_free(ewi_outbox *outbox);

size_t ewi_outbox_room(const ewi_outbox *outbox);

/* There must be room. */
void ewi_outbox_add(ewi_outbox *outbox, const uint8_t *data, size_t length);

/* The bytes from `next` on that lie together. Returns how many. */
size_t ewi_outbox_peek(const ewi_outbox *outbox, const uint8_t **data);

/* Lets go of the bytes before `offset`, which must be from `first` to `next`. */
void ewi_outbox_forget(ewi_outbox *outbox, uint64_t offset);

#endif
