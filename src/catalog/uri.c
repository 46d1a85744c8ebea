/* Paths as text: file: URIs and containment. */
#include <execworld/fs.h>

#include "util/percent.h"

#include <string.h>
#include <strings.h>

static bool unreserved(unsigned char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || (byte && strchr("/-._~", byte));
}

static size_t refuse(char *out, size_t capacity)
{
    if (capacity)
        out[0] = '\0';
    return 0;
}

size_t ew_path_to_uri(const char *path, char *uri, size_t capacity)
{
    static const char scheme[] = "file://";
    const size_t prefix = sizeof scheme - 1;
    if (!uri)
        capacity = 0;
    if (!path || path[0] != '/')
        return refuse(uri, capacity);
    if (capacity > prefix) {
        memcpy(uri, scheme, prefix);
        return prefix +
               ewi_percent_encode(path, strlen(path), unreserved, uri + prefix, capacity - prefix);
    }
    if (capacity) {
        memcpy(uri, scheme, capacity - 1);
        uri[capacity - 1] = '\0';
    }
    return prefix + ewi_percent_encode(path, strlen(path), unreserved, NULL, 0);
}

/* Where the path begins in a file: URI that names no other host; else NULL. */
static const char *local_part(const char *uri)
{
    if (!uri || strncasecmp(uri, "file:/", 6) != 0)
        return NULL;
    if (uri[6] != '/')
        return uri + 5;
    if (uri[7] == '/')
        return uri + 7;
    return strncasecmp(uri + 7, "localhost/", 10) == 0 ? uri + 16 : NULL;
}

size_t ew_uri_to_path(const char *uri, char *path, size_t capacity)
{
    if (!path)
        capacity = 0;
    const char *encoded = local_part(uri);
    if (!encoded)
        return refuse(path, capacity);
    size_t length = strcspn(encoded, "?#");
    /* A NUL would cut the answer short, to some other file's path. */
    if (memmem(encoded, length, "%00", 3))
        return refuse(path, capacity);
    size_t decoded = ewi_percent_decode(encoded, length, path, capacity);
    return decoded == SIZE_MAX ? 0 : decoded;
}

int ew_path_contains(const char *directory, const char *path)
{
    if (!directory || !path || directory[0] != '/')
        return 0;
    size_t length = strlen(directory);
    while (length && directory[length - 1] == '/')
        length--;
    return strncmp(directory, path, length) == 0 &&
           (path[length] == '/' || (length && !path[length]));
}
