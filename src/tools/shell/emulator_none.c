/* A build without libtsm. No emulator is ever made, so no shell opens. */
#include "emulator.h"

ew_code ewi_emulator_new(ewi_buffer *answers, ewi_emulator **emulator)
{
    (void)answers;
    *emulator = NULL;
    return EW_UNSUPPORTED;
}

void ewi_emulator_free(ewi_emulator *emulator)
{
    (void)emulator;
}

bool ewi_emulator_resize(ewi_emulator *emulator, uint32_t rows, uint32_t columns)
{
    (void)emulator, (void)rows, (void)columns;
    return false;
}

bool ewi_emulator_input(ewi_emulator *emulator, const char *data, size_t length)
{
    (void)emulator, (void)data, (void)length;
    return false;
}

bool ewi_emulator_draw(ewi_emulator *emulator, ewi_buffer *rows, ew_screen *view)
{
    (void)emulator, (void)rows, (void)view;
    return false;
}

unsigned ewi_emulator_width(uint32_t character)
{
    (void)character;
    return 1;
}
