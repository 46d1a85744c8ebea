/* What a keyboard sends for text, a paste and named keys. */
#ifndef EWI_TOOLS_SHELL_KEYS_H
#define EWI_TOOLS_SHELL_KEYS_H

#include "util/buffer.h"

#include <execworld/base.h>

/* What the program has asked the terminal for. */
typedef struct ewi_key_modes {
    bool application_cursor;
    bool bracketed_paste;
} ewi_key_modes;

/* Appends the key's bytes. EW_INVALID for an unknown name, or EW_NO_MEMORY. */
ew_code ewi_keys_press(ewi_buffer *out, const char *name, ewi_key_modes modes);

/* Appends a paste. EW_INVALID if the text would end its own brackets, or EW_NO_MEMORY. */
ew_code ewi_keys_paste(ewi_buffer *out, const char *text, ewi_key_modes modes);

#endif
