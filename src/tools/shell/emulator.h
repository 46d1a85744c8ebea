/* The terminal emulator: libtsm (emulator_tsm.c), or none (emulator_none.c). */
#ifndef EWI_TOOLS_SHELL_EMULATOR_H
#define EWI_TOOLS_SHELL_EMULATOR_H

#include "util/buffer.h"

#include <execworld/shell.h>

typedef struct ewi_emulator ewi_emulator;

/* Answers to queries are appended to `answers`. EW_UNSUPPORTED or EW_NO_MEMORY. */
ew_code ewi_emulator_new(ewi_buffer *answers, ewi_emulator **emulator);
void ewi_emulator_free(ewi_emulator *emulator);

/* The bool is false when out of memory. */
bool ewi_emulator_resize(ewi_emulator *emulator, uint32_t rows, uint32_t columns);
bool ewi_emulator_input(ewi_emulator *emulator, const char *data, size_t length);

/* Appends each row and a NUL to `rows`, and fills in all of `view` but its lines. */
bool ewi_emulator_draw(ewi_emulator *emulator, ewi_buffer *rows, ew_screen *view);

/* How many columns a printable character takes. */
unsigned ewi_emulator_width(uint32_t character);

#endif
