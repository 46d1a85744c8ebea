/* The screen, the scrollback and the terminal's size. */
#include "state.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_PAGE_LINES = 200
};

static void split_rows(ew_op *op, const ew_screen *view, const char *rows)
{
    const char **lines = ew_op_alloc(op, (view->count + 1) * sizeof *lines);
    if (!lines)
        return;
    for (size_t row = 0; row < view->count; row++, rows += strlen(rows) + 1)
        lines[row] = rows;
    lines[view->count] = NULL;
    ew_screen *result = ew_op_result(op);
    *result = *view;
    result->lines = lines;
}

void ewi_shell_screen(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    ewi_buffer rows = {0};
    ew_screen view = {.size = sizeof view};
    if (!ewi_screen_draw(&shell->display.screen, &rows, &view))
        ewi_buffer_free(&rows);
    if (ew_op_adopt(op, rows.data))
        split_rows(op, &view, rows.data);
    ew_op_settle(op);
}

void ewi_shell_scrollback(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    const ew_scrollback_args *args = ew_op_args(op);
    ewi_text_page page =
        ewi_transcript_page(&shell->display.transcript, args->first_line,
                            args->max_lines ? args->max_lines : DEFAULT_PAGE_LINES);
    const char *text = ew_op_copy(op, page.text.data, page.text.length);
    if (text)
        *(ew_scrollback *)ew_op_result(op) = (ew_scrollback){.size = sizeof(ew_scrollback),
                                                             .lines = page.lines,
                                                             .text = text,
                                                             .length = page.text.length,
                                                             .first_line = page.first_line,
                                                             .total_lines = page.total_lines};
    ew_op_settle(op);
}

bool ewi_shell_check_size(ew_op *op, uint32_t rows, uint32_t columns)
{
    if (rows >= EWI_SCREEN_LEAST_CELLS && rows <= EWI_SCREEN_MOST_CELLS &&
        columns >= EWI_SCREEN_LEAST_CELLS && columns <= EWI_SCREEN_MOST_CELLS)
        return true;
    ew_op_set_error(op, EW_INVALID, 0,
                    "%s: %" PRIu32 " rows and %" PRIu32 " columns: each must be from %d to %d",
                    ew_op_name(op), rows, columns, EWI_SCREEN_LEAST_CELLS, EWI_SCREEN_MOST_CELLS);
    return false;
}

static void on_resized(ew_op *inner, void *user)
{
    ewi_shell *shell = user;
    ew_op *op = shell->resizing.op;
    shell->resizing.op = NULL;
    ew_op_set_outcome(op, inner);
    if (ew_op_code(inner) != EW_OK && ew_op_effect(inner) == EW_EFFECT_NONE)
        ewi_screen_resize(&shell->display.screen, shell->resizing.rows, shell->resizing.columns);
    ew_op_settle(op);
}

/* The screen changes first, so that it is ready for what the program draws on SIGWINCH. */
void ewi_shell_resize(void *self, ew_op *op)
{
    ewi_shell *shell = self;
    ewi_screen *screen = &shell->display.screen;
    const ewi_size_args *args = ew_op_args(op);
    if (shell->resizing.op) {
        ew_op_fail(op, EW_BUSY, 0, "%s: an earlier resize has not settled", ew_op_name(op));
        return;
    }
    if (!ewi_shell_check_size(op, args->rows, args->columns)) {
        ew_op_settle(op);
        return;
    }
    shell->resizing = (ewi_resizing){op, screen->rows, screen->columns};
    ew_op *inner = ewi_screen_resize(screen, args->rows, args->columns)
                       ? ew_terminal_resize(shell->terminal, args->rows, args->columns, NULL)
                       : NULL;
    if (!ewi_shell_relay(op, inner, on_resized, shell))
        on_resized(NULL, shell);
}

static void on_ports(ew_op *inner, void *op)
{
    ew_op_set_outcome(op, inner);
    ew_op_settle(op);
}

void ewi_shell_ports(void *self, ew_op *op)
{
    const ewi_shell *shell = self;
    if (!ewi_shell_relay(op, ew_process_ports(shell->terminal, ew_op_args(op), NULL), on_ports, op))
        on_ports(NULL, op);
}
