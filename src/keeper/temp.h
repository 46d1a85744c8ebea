/* A world's private temp directory. The library makes and removes it, and so that a killed host
 * does not leave it behind, the keepers remove it too. */
#ifndef EWI_KEEPER_TEMP_H
#define EWI_KEEPER_TEMP_H

#include <stdbool.h>

/* Makes it unless it is there. False with errno. */
bool ewi_temp_make(const char *path);

/* Makes it if need be, and gives an O_PATH descriptor of it, or -1 with errno. */
int ewi_temp_open(const char *path);

/* Removes it with all that is in it, if it was ever made. False if it is still there. */
bool ewi_temp_remove(const char *path);

#endif
