/* A slow, plain account of reading and editing, for the property test and the fuzzer to hold the
 * library to. It shares no code with the library, and leaves all conversion to iconv. */
#ifndef FILES_MODEL_H
#define FILES_MODEL_H

#include <execworld/execworld.h>

#include <stdbool.h>

typedef struct model_case {
    const char *stored;
    size_t length;
    const char *encoding; /* NULL, or one with no BOM that maps one to one */
    size_t chunk;         /* bytes in a streamed read */
    size_t page;          /* lines in a page */
    const char *old_text;
    const char *new_text;
    bool all;
} model_case;

/* Stores the case at `path` in a world on a threaded runtime, reads it in each way, and edits it.
 * Returns NULL, or what went wrong. Adds one to `edited` if the edit applied. */
const char *model_check(ew_world *world, const char *path, const model_case *c, size_t *edited);

/* The whole of `text` in another encoding, for the caller to free; NULL if it does not convert. */
char *model_convert(const char *to, const char *from, const char *text, size_t *length);

#endif
