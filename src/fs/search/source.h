/* A file's text for searching. It is what a read gives, with two differences: nothing is refused
 * for being malformed, and lines always end at LF. */
#ifndef EWI_FS_SEARCH_SOURCE_H
#define EWI_FS_SEARCH_SOURCE_H

#include "fs/codec.h"

#include <sys/types.h>

enum {
    EWI_SOURCE_HEAD = 64 * 1024 /* a NUL in this much of the start makes a file binary */
};

typedef struct ewi_source {
    /* Set by the caller, with the rest zeroed. */
    ew_op *op;
    int fd;
    uint64_t size;   /* as fstat has it */
    bool drop_cr;    /* CRLF becomes LF */
    ewi_buffer *raw; /* room to convert from, which the caller frees */

    bool is_binary; /* known after the first read */
    bool ended;     /* all of the text has been given */

    bool started;
    bool drained; /* all of the file has been read */
    bool cr_ends_lines;
    bool holds_cr;
    uint64_t offset;
    ewi_codec codec;
} ewi_source;

/* Nearly fills `room`, unless the text ends. The first call needs EWI_SOURCE_HEAD, and others 8
 * bytes. Returns how many, or -1 with errno set. */
ssize_t ewi_source_read(ewi_source *source, char *out, size_t room);

/* After a read: goes to `offset` in the text. False if only reading leads there. */
bool ewi_source_seek(ewi_source *source, uint64_t offset);

#endif
