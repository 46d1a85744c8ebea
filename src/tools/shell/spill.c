/* Writes the whole text of a reply that drops some to a file in the world.
 *
 * The file is opened when the first text is dropped, and is published before the reply settles. If
 * anything goes wrong it never appears, and the reply is none the worse.
 */
#include "state.h"

#include <execworld/fs_change.h>

#include <inttypes.h>

enum {
    /* With this much waiting to be written, no more output is read. */
    MOST_WAITING_BYTES = 1024 * 1024,
    PRIVATE_MODE = 0600
};

static void close_file(ewi_shell *shell)
{
    ewi_spill *spill = &shell->spill;
    ewi_shell_abandon(shell, EWI_SPILLING);
    ew_stream_close(spill->file);
    spill->file = NULL;
    spill->written = 0;
    ewi_buffer_free(&spill->path);
    ewi_buffer_free(&spill->last);
}

static void settle_reply(ewi_shell *shell)
{
    ewi_spill *spill = &shell->spill;
    ew_op *op = spill->reply;
    close_file(shell);
    spill->reply = NULL;
    spill->withdrawn = false;
    ew_op_settle(op);
}

static void withdraw(ewi_shell *shell)
{
    ewi_spill *spill = &shell->spill;
    if (spill->reply) {
        ((ew_shell_reply *)ew_op_result(spill->reply))->spill_path = NULL;
        settle_reply(shell);
    } else {
        close_file(shell);
        spill->withdrawn = true;
    }
}

static void on_step(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SPILLING);
    if (ew_op_code(op) != EW_OK)
        withdraw(shell);
    else if (!shell->spill.file)
        shell->spill.file = ew_op_take_stream(op);
    ewi_shell_advance(shell);
}

static void on_ended(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SPILLING);
    if (ew_op_code(op) == EW_OK)
        settle_reply(shell);
    else
        withdraw(shell);
    ewi_shell_advance(shell);
}

static bool name_file(ewi_shell *shell)
{
    const char *temp = ew_world_info(shell->world)->temp;
    return shell->spill.path.length ||
           (temp && ewi_buffer_printf(&shell->spill.path, "%s/execworld-spill-%016" PRIx64, temp,
                                      ewi_shell_random(shell)));
}

static ew_op *next_step(ewi_shell *shell, ewi_buffer *text)
{
    ewi_spill *spill = &shell->spill;
    if (!name_file(shell) || text->length > spill->limit - spill->written)
        return NULL;
    if (!spill->file)
        return ew_fs_open_write(shell->world,
                                EW_ARGS(ew_write_args, .path = spill->path.data, .if_absent = 1,
                                        .no_sync = 1, .mode = PRIVATE_MODE),
                                NULL);
    if (!text->length)
        return ew_stream_end(spill->file, NULL);
    ew_op *write = ew_stream_write(spill->file, text->data, text->length, NULL);
    spill->written += text->length;
    text->length = 0;
    return write;
}

void ewi_spill_go_on(ewi_shell *shell)
{
    ewi_spill *spill = &shell->spill;
    ewi_buffer *text = spill->reply ? &spill->last : &spill->waiting;
    if (shell->phase == EWI_PHASE_BROKEN) {
        withdraw(shell);
    } else if (!spill->withdrawn && !shell->pending[EWI_SPILLING] &&
               (spill->reply || text->length)) {
        ew_callback then = spill->file && !text->length ? on_ended : on_step;
        ew_op *step = next_step(shell, text);
        if (ew_op_continue(step, then, shell) == EW_OK)
            shell->pending[EWI_SPILLING] = step;
        else
            withdraw(shell);
    }
    if (spill->withdrawn)
        ewi_buffer_free(&spill->waiting);
}

bool ewi_spill_is_behind(const ewi_shell *shell)
{
    return shell->pending[EWI_SPILLING] && shell->spill.waiting.length > MOST_WAITING_BYTES;
}

static void on_stop(ew_op *op, void *user)
{
    (void)op;
    withdraw(user);
    ewi_shell_advance(user);
}

bool ewi_spill_take_reply(ewi_shell *shell, ew_op *op)
{
    ewi_spill *spill = &shell->spill;
    ew_shell_reply *reply = ew_op_result(op);
    if (!spill->limit || !reply->dropped)
        return false;
    spill->reply = op;
    spill->last = spill->waiting;
    spill->waiting = (ewi_buffer){0};
    ew_op_set_timer(op, 0, NULL, NULL);
    ew_op_on_stop(op, on_stop, shell);
    if (!spill->withdrawn && name_file(shell) &&
        ewi_buffer_append(&spill->last, reply->output + reply->gap,
                          reply->output_length - reply->gap))
        reply->spill_path = ew_op_copy(op, spill->path.data, spill->path.length);
    if (reply->spill_path)
        ewi_spill_go_on(shell);
    else
        withdraw(shell);
    return true;
}
