/* Tells which environment variables hold credentials. */
#ifndef EWI_SUBPROCESS_CREDENTIALS_H
#define EWI_SUBPROCESS_CREDENTIALS_H

#include <stdbool.h>

bool ewi_is_credential(const char *name, const char *value);

#endif
