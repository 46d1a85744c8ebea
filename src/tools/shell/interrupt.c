/* SIGINT, and seeing that it reaches the command.
 *
 * While bash starts a program, a signal can miss it in three ways: the last job has gone and nobody
 * has the terminal; bash still has it, and acts only once the program has ended; or the child has
 * it, and still has bash's handler. So the foreground is looked at just before the signal, and if
 * one of these may apply, again afterwards. A program that was already there gets exactly one.
 *
 * In a loop of short programs it can also reach one that is already exiting, and bash then sees no
 * reason to stop. That shows as one group after another taking the terminal, and bash is told
 * itself.
 */
#include "state.h"

#include <string.h>

enum {
    LINUX_SIGINT = 2,
    FIRST_CHECK_MS = 10,
    LAST_CHECK_MS = 500,
    LOOP_TURNOVER = 3
};

static bool named_like_shell(const ewi_shell *shell, const ew_terminal_state *state)
{
    return state->program && strcmp(state->program, shell->name) == 0;
}

static void on_checked(ew_op *op, void *user);

static void on_paused(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_CHECKING);
    if (ew_op_code(op) == EW_OK)
        ewi_shell_start(shell, EWI_CHECKING, ew_terminal_inspect(shell->terminal, NULL),
                        on_checked);
    ewi_shell_advance(shell);
}

static void check_later(ewi_shell *shell, uint64_t delay_ms)
{
    shell->aim.delay_ms = delay_ms;
    if (delay_ms < LAST_CHECK_MS && shell->phase == EWI_PHASE_RUNNING)
        ewi_shell_start(shell, EWI_CHECKING, ewi_shell_pause(shell, delay_ms), on_paused);
}

static void compare_aim(ewi_shell *shell)
{
    ewi_aim *aim = &shell->aim;
    if (!aim->seen || !aim->sent || shell->kill.wanted)
        return;
    aim->in_doubt = aim->saw_bash || aim->seen_group != aim->hit_group;
    aim->last_group = aim->hit_group;
    check_later(shell, FIRST_CHECK_MS);
}

static void on_seen(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_CHECKING);
    ewi_aim *aim = &shell->aim;
    aim->seen = ew_op_code(op) == EW_OK;
    aim->seen_group = ew_op_terminal_state(op)->group;
    aim->saw_bash = named_like_shell(shell, ew_op_terminal_state(op));
    compare_aim(shell);
    ewi_shell_advance(shell);
}

static void on_signalled(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SIGNALLING);
    ew_code code = ew_op_code(op);
    shell->aim.sent = code == EW_OK || code == EW_NOT_FOUND;
    shell->aim.hit_group = code == EW_OK ? ew_op_signalled(op)->group : 0;
    if (shell->aim.sent)
        compare_aim(shell);
    else if (code != EW_CLOSED && code != EW_CANCELLED)
        ewi_shell_fail_turn(shell, op);
    shell->probe_wanted = ewi_shell_occupied(shell);
    ewi_shell_advance(shell);
}

void ewi_shell_send_signal(ewi_shell *shell)
{
    ewi_turn *turn = &shell->turn;
    shell->interrupt = EWI_INTERRUPT_NO;
    ewi_shell_abandon(shell, EWI_CHECKING);
    shell->aim = (ewi_aim){0};
    turn->signalled = turn->op != NULL;
    ewi_shell_start(shell, EWI_CHECKING, ew_terminal_inspect(shell->terminal, NULL), on_seen);
    ewi_shell_disturb(shell, EWI_SIGNALLING,
                      ew_terminal_signal(shell->terminal, LINUX_SIGINT, NULL), on_signalled);
}

static bool missed(const ewi_shell *shell, const ew_terminal_state *now)
{
    const ewi_aim *aim = &shell->aim;
    if (!aim->hit_group || aim->hit_group == shell->pid)
        return now->group != aim->hit_group;
    return now->group == aim->hit_group &&
           (aim->seen_group != aim->hit_group || !named_like_shell(shell, now));
}

static void on_bash_signalled(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_SIGNALLING);
    if (ew_op_code(op) == EW_OK && ewi_shell_occupied(shell)) {
        shell->probe_wanted = true;
        /* Bash acts on it when its program has ended, which could be one that takes long. */
        shell->aim = (ewi_aim){.in_doubt = true, .hit_group = shell->pid};
        ewi_shell_abandon(shell, EWI_CHECKING);
        check_later(shell, FIRST_CHECK_MS);
    }
    ewi_shell_advance(shell);
}

static void on_checked(ew_op *op, void *user)
{
    ewi_shell *shell = ewi_shell_returned(user, EWI_CHECKING);
    ewi_aim *aim = &shell->aim;
    const ew_terminal_state *now = ew_op_code(op) == EW_OK ? ew_op_terminal_state(op) : NULL;
    if (now && now->group != aim->last_group) {
        aim->turnover++;
        aim->last_group = now->group;
    }
    if (now && aim->in_doubt && missed(shell, now))
        shell->interrupt = EWI_INTERRUPT_YES;
    else if (aim->turnover >= LOOP_TURNOVER && !shell->pending[EWI_SIGNALLING])
        ewi_shell_disturb(shell, EWI_SIGNALLING,
                          ew_process_signal(shell->terminal, LINUX_SIGINT, EW_SIGNAL_ROOT, NULL),
                          on_bash_signalled);
    else
        check_later(shell, aim->delay_ms + aim->delay_ms / 4);
    ewi_shell_advance(shell);
}

bool ewi_shell_signal_in_doubt(const ewi_shell *shell)
{
    return shell->pending[EWI_CHECKING] && shell->aim.in_doubt &&
           shell->aim.delay_ms <= FIRST_CHECK_MS;
}
