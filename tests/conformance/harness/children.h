/* The child programs travel inside the harness, so that an installed suite needs no data files. */
#ifndef EWT_CHILDREN_H
#define EWT_CHILDREN_H

#include <stddef.h>

typedef struct ewt_image {
    const char *name; /* NULL after the last */
    const unsigned char *data;
    size_t length;
} ewt_image;

extern const ewt_image ewt_children[];

#endif
