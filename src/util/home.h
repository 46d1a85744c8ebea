#ifndef EWI_UTIL_HOME_H
#define EWI_UTIL_HOME_H

#include <stdbool.h>

/* Whether a path starts from the world's home. "~user" is an ordinary name. */
static inline bool ewi_starts_at_home(const char *path)
{
    return path[0] == '~' && (path[1] == '/' || !path[1]);
}

#endif
