/* Any string, taken as a URI and as a path. */
#include <execworld/fs.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Into a buffer of exactly the length that it asks for. NULL if it refuses. */
static char *convert(size_t (*conversion)(const char *, char *, size_t), const char *text)
{
    size_t length = conversion(text, NULL, 0);
    char *out = length ? malloc(length + 1) : NULL;
    if (length && (!out || conversion(text, out, length + 1) != length || strlen(out) != length))
        abort();
    return out;
}

static void round_trip(const char *path)
{
    char *uri = convert(ew_path_to_uri, path);
    char *back = uri ? convert(ew_uri_to_path, uri) : NULL;
    if (!back || strcmp(back, path) != 0 || !ew_path_contains(path, back))
        abort();
    free(uri);
    free(back);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size);
    if (!text)
        abort();
    char *path = convert(ew_uri_to_path, text);
    if (path)
        round_trip(path);
    if (text[0] == '/')
        round_trip(text);
    free(path);
    free(text);
    return 0;
}
