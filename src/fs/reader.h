/* Reads a file from front to back, as bytes or as UTF-8 text. Whole, streamed and paged reads are
 * all made of it, which is why they agree. */
#ifndef EWI_FS_READER_H
#define EWI_FS_READER_H

#include "fs/codec.h"
#include "fs/file.h"
#include "fs/version.h"

enum {
    /* The least room to read into. Some files in /proc must be taken in one read. */
    EWI_READER_ROOM = 4096
};

typedef struct ewi_reader {
    int fd;
    const ewi_local *local;
    const char *cwd;
    const char *label;
    struct stat status;
    bool binary;
    bool unchecked;  /* hand on UTF-8 as it is: the caller checks what it keeps */
    ewi_hash *hash;  /* if set, takes every byte as it is stored */
    ewi_codec codec; /* text only */
    uint64_t offset; /* of the next byte to take from the file */
    uint64_t end;    /* where to stop */
    bool drained;    /* the file has no more */

    /* Taken from the file but not yet handed on. For UTF-8 that is at most part of a character. */
    char *held;
    size_t held_length;
    char head[EWI_BOM_MAX];
    char *storage;
} ewi_reader;

/* `args` and `hash`, which may be NULL, must outlive the reader. Close it whatever this returns. */
ew_code ewi_reader_open(ewi_reader *reader, ew_op *op, const ewi_local *local,
                        const ew_read_args *args, ewi_hash *hash);
void ewi_reader_close(ewi_reader *reader);

/* Reads at most `room` bytes, and of text only whole characters. Returns how many, 0 at the end, or
 * -1 with the failure recorded. Text before a fault is handed on first. */
ssize_t ewi_reader_read(ewi_reader *reader, ew_op *op, char *out, size_t room);

/* Sets the encoding, the BOM flag, the path and the version that a stat gives. */
void ewi_reader_describe(const ewi_reader *reader, ew_op *op, ew_content *content);

/* Records that the content is over `max_bytes`. */
ew_code ewi_reader_too_large(ew_op *op, const char *label, uint64_t max_bytes);

/* Gives an unused buffer room for a whole file. False when out of memory. */
bool ewi_reserve_whole(ewi_buffer *buffer, size_t size);

#endif
