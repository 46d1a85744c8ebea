/* The keeper program, as the build embeds it in the library and as it installs it. */
#ifndef EWI_KEEPER_IMAGE_H
#define EWI_KEEPER_IMAGE_H

#include <stddef.h>

extern const unsigned char ewi_keeper_image[];
extern const size_t ewi_keeper_image_size;
extern const char ewi_keeper_installed_path[];

#endif
