#include "emulator.h"

#include "util/utf8.h"

#include <libtsm.h>
#include <stdlib.h>

enum {
    /* A program that asks and never listens gets no further answers. */
    MOST_ANSWER_BYTES = 2048
};

struct ewi_emulator {
    struct tsm_screen *screen;
    struct tsm_vte *vte;
    ewi_buffer *answers;
    bool failed;
};

static void on_answer(struct tsm_vte *vte, const char *data, size_t length, void *user)
{
    (void)vte;
    ewi_emulator *emulator = user;
    if (emulator->answers->length + length <= MOST_ANSWER_BYTES &&
        !ewi_buffer_append(emulator->answers, data, length))
        emulator->failed = true;
}

ew_code ewi_emulator_new(ewi_buffer *answers, ewi_emulator **emulator)
{
    ewi_emulator *made = calloc(1, sizeof *made);
    if (!made)
        return EW_NO_MEMORY;
    made->answers = answers;
    if (tsm_screen_new(&made->screen, NULL, NULL) < 0 ||
        tsm_vte_new(&made->vte, made->screen, on_answer, made, NULL, NULL) < 0) {
        ewi_emulator_free(made);
        return EW_NO_MEMORY;
    }
    *emulator = made;
    return EW_OK;
}

void ewi_emulator_free(ewi_emulator *emulator)
{
    if (!emulator)
        return;
    tsm_vte_unref(emulator->vte);
    tsm_screen_unref(emulator->screen);
    free(emulator);
}

bool ewi_emulator_resize(ewi_emulator *emulator, uint32_t rows, uint32_t columns)
{
    /* To shrink, libtsm before 4.4 cuts from the top even where the bottom is empty, and later ones
     * cut only what they must to keep the cursor. The two agree when the cursor is in the last row.
     * So the rows below it that are to go are pushed out first, and the cursor is put there. */
    struct tsm_screen *screen = emulator->screen;
    unsigned height = tsm_screen_get_height(screen);
    if (rows >= height)
        return tsm_screen_resize(screen, columns, rows) >= 0;
    unsigned below = height - 1 - tsm_screen_get_cursor_y(screen);
    unsigned push = below < height - rows ? below : height - rows;
    tsm_screen_set_margins(screen, 0, 0);
    tsm_screen_scroll_down(screen, push);
    tsm_screen_move_down(screen, below, false);
    bool resized = tsm_screen_resize(screen, columns, rows) >= 0;
    tsm_screen_move_up(screen, below - push, false);
    return resized;
}

bool ewi_emulator_input(ewi_emulator *emulator, const char *data, size_t length)
{
    /* A wide character in the last column leaves the cursor two past it, from where libtsm's
     * back-tab reads beyond its table of tab stops. Moving right pulls it back in. */
    struct tsm_screen *screen = emulator->screen;
    if (length && *data == '\033' && tsm_screen_get_cursor_x(screen) > tsm_screen_get_width(screen))
        tsm_screen_move_right(screen, 1);
    tsm_vte_input(emulator->vte, data, length);
    return !emulator->failed;
}

typedef struct drawing {
    ewi_buffer *rows;
    size_t inked; /* the end of the last cell that is not blank */
    unsigned columns;
    bool failed;
} drawing;

static void put(drawing *draw, uint32_t character)
{
    char bytes[4];
    if (!ewi_buffer_append(draw->rows, bytes, ewi_utf8_encode(character, bytes)))
        draw->failed = true;
    if (character != ' ')
        draw->inked = draw->rows->length;
}

static int on_cell(struct tsm_screen *screen, uint64_t id, const uint32_t *characters, size_t count,
                   unsigned width, unsigned x, unsigned y, const struct tsm_screen_attr *attributes,
                   tsm_age_t age, void *user)
{
    (void)screen, (void)id, (void)y, (void)attributes, (void)age;
    drawing *draw = user;
    /* A width of zero is the right half of a wide character. */
    if (width)
        put(draw, count && *characters ? *characters : ' ');
    if (x + 1 == draw->columns) {
        draw->rows->length = draw->inked;
        put(draw, '\0');
    }
    return 0;
}

bool ewi_emulator_draw(ewi_emulator *emulator, ewi_buffer *rows, ew_screen *view)
{
    struct tsm_screen *screen = emulator->screen;
    drawing draw = {.rows = rows, .inked = rows->length, .columns = tsm_screen_get_width(screen)};
    tsm_screen_draw(screen, on_cell, &draw);
    unsigned x = tsm_screen_get_cursor_x(screen);
    view->count = tsm_screen_get_height(screen);
    view->cursor_row = tsm_screen_get_cursor_y(screen);
    view->cursor_column = x < draw.columns ? x : draw.columns - 1;
    view->alternate = (tsm_screen_get_flags(screen) & TSM_SCREEN_ALTERNATE) != 0;
    return !draw.failed;
}

unsigned ewi_emulator_width(uint32_t character)
{
    return tsm_ucs4_get_width(character);
}
