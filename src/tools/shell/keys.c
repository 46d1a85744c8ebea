#include "keys.h"

#include "util/utf8.h"

#include <string.h>
#include <strings.h>

#define PASTE_START "\033[200~"
#define PASTE_END "\033[201~"

/* The bits of xterm's modifier parameter. */
enum {
    SHIFT = 1,
    META = 2,
    CONTROL = 4
};

static const struct {
    const char *name;
    const char *character;
} character_keys[] = {
    {"Enter", "\r"}, {"Tab", "\t"}, {"Escape", "\033"}, {"Backspace", "\177"}, {"Space", " "}};

typedef struct function_key {
    const char *name;
    unsigned number;
    char final;
} function_key;

static const function_key function_keys[] = {
    {"Up", 1, 'A'},     {"Down", 1, 'B'},     {"Right", 1, 'C'},  {"Left", 1, 'D'},
    {"Home", 1, '~'},   {"Insert", 2, '~'},   {"Delete", 3, '~'}, {"End", 4, '~'},
    {"PageUp", 5, '~'}, {"PageDown", 6, '~'}, {"F1", 1, 'P'},     {"F2", 1, 'Q'},
    {"F3", 1, 'R'},     {"F4", 1, 'S'},       {"F5", 15, '~'},    {"F6", 17, '~'},
    {"F7", 18, '~'},    {"F8", 19, '~'},      {"F9", 20, '~'},    {"F10", 21, '~'},
    {"F11", 23, '~'},   {"F12", 24, '~'}};

static ew_code appended(bool ok)
{
    return ok ? EW_OK : EW_NO_MEMORY;
}

static unsigned take_modifiers(const char **name)
{
    unsigned modifiers = 0;
    for (; **name && strchr("SMC", **name) && (*name)[1] == '-' && (*name)[2]; *name += 2)
        modifiers |= **name == 'S' ? SHIFT : **name == 'M' ? META : CONTROL;
    return modifiers;
}

static bool press_function_key(ewi_buffer *out, const function_key *key, unsigned modifiers,
                               ewi_key_modes modes)
{
    if (modifiers)
        return ewi_buffer_printf(out, "\033[%u;%u%c", key->number, modifiers + 1, key->final);
    if (key->final == '~')
        return ewi_buffer_printf(out, "\033[%u~", key->number);
    bool arrow = key->final <= 'D';
    return ewi_buffer_printf(out, "\033%c%c", arrow && !modes.application_cursor ? '[' : 'O',
                             key->final);
}

static ew_code press_character(ewi_buffer *out, const char *character, unsigned modifiers)
{
    size_t length = strlen(character);
    if (!length || ewi_utf8_decode(character, length, NULL) != (int)length)
        return EW_INVALID;
    if ((modifiers & META) && !ewi_buffer_append_text(out, "\033"))
        return EW_NO_MEMORY;
    if (!(modifiers & (SHIFT | CONTROL)))
        return appended(ewi_buffer_append(out, character, length));
    if (*character == '\t' && !(modifiers & CONTROL))
        return appended(ewi_buffer_append_text(out, "\033[Z"));

    char byte = *character;
    if (byte >= 'a' && byte <= 'z')
        byte = (char)(byte - 'a' + 'A');
    if (!(modifiers & CONTROL))
        return byte >= 'A' && byte <= 'Z' ? appended(ewi_buffer_append(out, &byte, 1)) : EW_INVALID;
    if (byte != ' ' && (byte < '@' || byte > '_'))
        return EW_INVALID;
    byte &= 0x1F;
    return appended(ewi_buffer_append(out, &byte, 1));
}

ew_code ewi_keys_press(ewi_buffer *out, const char *name, ewi_key_modes modes)
{
    unsigned modifiers = take_modifiers(&name);
    for (size_t i = 0; i < sizeof function_keys / sizeof *function_keys; i++)
        if (!strcasecmp(name, function_keys[i].name))
            return appended(press_function_key(out, &function_keys[i], modifiers, modes));
    for (size_t i = 0; i < sizeof character_keys / sizeof *character_keys; i++)
        if (!strcasecmp(name, character_keys[i].name))
            return press_character(out, character_keys[i].character, modifiers);
    return press_character(out, name, modifiers);
}

ew_code ewi_keys_paste(ewi_buffer *out, const char *text, ewi_key_modes modes)
{
    if (!modes.bracketed_paste)
        return appended(ewi_buffer_append_text(out, text));
    if (strstr(text, PASTE_END))
        return EW_INVALID;
    return appended(ewi_buffer_append_text(out, PASTE_START) && ewi_buffer_append_text(out, text) &&
                    ewi_buffer_append_text(out, PASTE_END));
}
