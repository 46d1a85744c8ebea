/* A growable run of bytes. Zeroed is empty; once it has storage, a NUL follows its content. */
#ifndef EWI_UTIL_BUFFER_H
#define EWI_UTIL_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ewi_buffer {
    char *data;
    size_t length;
    size_t capacity;
} ewi_buffer;

/* These return false when out of memory, and leave the buffer as it was. */
bool ewi_buffer_reserve(ewi_buffer *buffer, size_t extra);
bool ewi_buffer_append(ewi_buffer *buffer, const void *data, size_t length);
bool ewi_buffer_append_text(ewi_buffer *buffer, const char *text);
bool ewi_buffer_printf(ewi_buffer *buffer, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Drops the first `length` bytes, by moving the rest. */
void ewi_buffer_consume(ewi_buffer *buffer, size_t length);

/* Frees the storage and leaves it empty. */
void ewi_buffer_free(ewi_buffer *buffer);

#endif
