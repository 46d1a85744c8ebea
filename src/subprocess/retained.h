/* The head and the tail of a stream, in memory that grows to their joint size and no further. */
#ifndef EWI_SUBPROCESS_RETAINED_H
#define EWI_SUBPROCESS_RETAINED_H

#include <execworld/process.h>
#include <execworld/provider.h>

#include <stdbool.h>

typedef struct ewi_retained {
    char *data; /* the head, then the tail as a ring */
    size_t capacity;
    size_t head;
    size_t tail;
    uint64_t total; /* of the whole stream */
} ewi_retained;

/* Where the next bytes can go without a copy, and how many fit there. Add what went to `total`. */
char *ewi_retained_room(const ewi_retained *kept, size_t *length);

/* False when out of memory. */
bool ewi_retained_append(ewi_retained *kept, const char *data, size_t length);

/* The stretch of the stream that a reader gets: two runs of kept bytes, around those dropped. */
typedef struct ewi_view {
    uint64_t start[2];
    uint64_t end[2];
} ewi_view;

/* `args->offset` is at most `total`. `ended` says that the last character will never be finished.
 */
ewi_view ewi_retained_view(const ewi_retained *kept, const ew_output_args *args, bool ended);

void ewi_retained_copy(const ewi_retained *kept, uint64_t start, uint64_t end, char *out);

#endif
