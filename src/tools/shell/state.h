/* A shell's state, and how its parts call each other.
 *
 * Every continuation records what happened and then calls ewi_shell_advance, which alone decides
 * what to start next and whether the caller's turn is over.
 */
#ifndef EWI_TOOLS_SHELL_STATE_H
#define EWI_TOOLS_SHELL_STATE_H

#include "display.h"

#include <execworld/provider.h>
#include <execworld/shell.h>
#include <execworld/stream.h>
#include <execworld/terminal.h>

typedef enum ewi_phase {
    EWI_PHASE_IDLE,
    EWI_PHASE_DELIVERING, /* the command is on its way, so a signal could cut it */
    EWI_PHASE_RUNNING,
    EWI_PHASE_OVER,       /* it has ended, but something typed or signalled may still arrive */
    EWI_PHASE_DISCARDING, /* nothing more can; bash is to discard it and report again */
    EWI_PHASE_REPORTED,   /* the status is in, and the marker may not be */
    EWI_PHASE_EXITING,    /* bash has exited, and its output is still coming */
    EWI_PHASE_RESTARTING, /* that is in, and a new bash is to take its place */
    EWI_PHASE_EXITED,
    EWI_PHASE_BROKEN, /* closed, or out of touch with bash */
    EWI_PHASE_COUNT
} ewi_phase;

typedef enum ewi_event {
    EWI_EVENT_COMMAND,
    EWI_EVENT_LIST,     /* the variables are wanted */
    EWI_EVENT_NOT_SENT, /* no byte of the command went in */
    EWI_EVENT_STARTED,
    EWI_EVENT_REPORT,
    EWI_EVENT_UNCLEAN_END, /* no report, or one that a byte or a signal could follow */
    EWI_EVENT_QUIET,       /* no write or signal is pending */
    EWI_EVENT_MARKED,      /* that, and the marker has been seen */
    EWI_EVENT_EXIT,
    EWI_EVENT_DRAINED,
    EWI_EVENT_REPLACE, /* drained, in a shell that restarts */
    EWI_EVENT_OPENED,
    EWI_EVENT_FAULT,
    EWI_EVENT_COUNT
} ewi_event;

/* The ops that a shell can have pending on its world, one of each. */
typedef enum ewi_shell_op {
    EWI_READING,    /* the terminal's output */
    EWI_LISTENING,  /* the control channel */
    EWI_SPILLING,   /* a step in writing a spill file */
    EWI_RESTARTING, /* a step of a restart, or its time limit */
    EWI_WATCHING,   /* for the exit */
    EWI_SENDING,    /* the caller's command or keys */
    EWI_PROBING,    /* a probe or a discard */
    EWI_ANSWERING,  /* the terminal's queries */
    EWI_SIGNALLING, /* SIGINT, or a step of a kill */
    EWI_CHECKING,   /* whether that reached the command */
    EWI_ASKING,     /* for evidence of input wait */
    EWI_SHELL_OP_COUNT
} ewi_shell_op;

typedef enum ewi_interrupt {
    EWI_INTERRUPT_NO,
    EWI_INTERRUPT_IF_SENT, /* for a cancel: none if the write fails */
    EWI_INTERRUPT_YES
} ewi_interrupt;

/* Times in microseconds on the monotonic clock; 0 is unset. They share the op's one timer. */
typedef enum ewi_alarm {
    EWI_ALARM_TIMEOUT,
    EWI_ALARM_GRACE, /* for a cancelled command to react */
    EWI_ALARM_ASK,   /* no evidence is asked for until then */
    EWI_ALARM_COUNT
} ewi_alarm;

/* Who was in the foreground just before the last SIGINT, and who got it. */
typedef struct ewi_aim {
    bool seen;
    bool saw_bash; /* bash, or a child of it that had yet to become its program */
    bool sent;
    bool in_doubt;     /* it may have fallen between a fork and its exec */
    unsigned turnover; /* how often the terminal has been seen to change hands since */
    int32_t last_group;
    int32_t seen_group;
    int32_t hit_group; /* 0 for nobody */
    uint64_t delay_ms; /* before the next check */
} ewi_aim;

/* The caller's pending run, send, wait, interrupt or kill. All of it is zeroed when that settles.
 */
typedef struct ewi_turn {
    ew_op *op;
    bool writes; /* a run or a send */
    bool no_poll;
    bool until_text; /* the transcript looks for it */
    bool until_output;
    bool stopping;  /* it was cancelled, and that has been acted on */
    bool signalled; /* a signal was issued */
    bool blind;     /* no evidence is to be had */
    ew_effect effect;
    uint64_t alarms[EWI_ALARM_COUNT];
    ew_op *evidence;        /* a settled wait_input, which output may have to catch up with */
    uint64_t enough_output; /* past this, none is older than the first evidence */
} ewi_turn;

typedef struct ewi_trouble {
    ew_code code;
    char message[256];
} ewi_trouble;

typedef struct ewi_size_args {
    uint32_t size;
    uint32_t rows;
    uint32_t columns;
} ewi_size_args;

/* A pending resize, and the size to go back to if it fails. */
typedef struct ewi_resizing {
    ew_op *op;
    uint32_t rows;
    uint32_t columns;
} ewi_resizing;

typedef struct ewi_kill {
    bool wanted; /* until the last sweep is issued */
    bool round_due;
    uint64_t pause_ms; /* before the next round */
} ewi_kill;

/* These ops have no continuation: an answer is used if it has come. */
typedef struct ewi_aftermath {
    bool due;
    ew_op *modes;         /* an inspection, between a command and the next */
    ew_op *members;       /* those from before the running command */
    ew_op *newer_members; /* the same, asked for just as the command was sent */
} ewi_aftermath;

/* Listings by `declare -px`. */
typedef struct ewi_variables {
    ewi_buffer first; /* as bash started */
    ewi_buffer latest;
    ewi_buffer incoming; /* the last record, if it was one */
    bool current;        /* no command has run since the latest */
    bool listing;        /* bash has been asked for one, between commands */
    ew_op *wanted_by;    /* the spawn that waits for that */
} ewi_variables;

typedef struct ewi_restart {
    bool wanted;
    bool under_way;  /* until the new bash has run the command that restores it */
    bool unreported; /* no reply has yet said so */
    uint64_t timeout_ms;
    ewi_buffer startup; /* a command that sources the startup files again */
} ewi_restart;

typedef struct ewi_spill {
    uint64_t limit;     /* 0 if no files are wanted */
    ewi_buffer waiting; /* the transcript's overflow */
    ewi_buffer last;    /* the rest of the text of `reply` */
    ewi_buffer path;
    ew_stream *file;
    uint64_t written;
    bool withdrawn; /* the next reply gets no file */
    ew_op *reply;   /* a turn that is over, and settles when its file is there */
} ewi_spill;

typedef struct ewi_shell {
    ew_runtime *runtime;
    ew_world *world;
    ew_op *first_open; /* of the terminal, kept for its arguments */
    ew_process *terminal;
    ew_stream *output;
    ew_stream *control;
    int32_t pid;
    char name[16]; /* as the kernel has it for bash */
    ewi_phase phase;
    ew_op *pending[EWI_SHELL_OP_COUNT];
    ewi_turn turn;
    ewi_display display;
    ewi_resizing resizing;

    ewi_buffer inbox;  /* an unfinished record */
    ewi_buffer line;   /* the part of the command's line that is not known to be in */
    ewi_buffer keys;   /* the caller's, not yet issued */
    ewi_buffer queued; /* the caller's command, with its NUL, until some bash has begun it */
    unsigned descriptors;
    unsigned first_descriptors; /* under the inherited limit, which a new bash has too */
    char nonce[24];
    uint64_t nonces;
    ewi_interrupt interrupt;
    ewi_aim aim;
    ewi_kill kill;
    ewi_aftermath aftermath;
    ewi_variables variables;
    ewi_restart restart;
    ewi_spill spill;
    bool opened;         /* the caller has it */
    bool line_begun;     /* a cancelled write left part of the line with bash */
    bool keys_interrupt; /* the keys being sent include Ctrl-C */
    bool probe_wanted;
    bool disturbed;      /* something was typed or signalled since the last discard */
    bool drained;        /* the output has ended */
    bool end_unreported; /* no reply has yet said that the command, or the shell, has ended */

    const char *obstacle; /* why this bash is being ended; or NULL */
    bool has_status;      /* its last command has reported all the same */
    int32_t exit_code;
    ewi_buffer cwd;
    ewi_trouble trouble; /* for good once broken; else until a turn has failed with it */
} ewi_shell;

/* ---- machine.c ---- */

void ewi_shell_event(ewi_shell *shell, ewi_event event);
void ewi_shell_advance(ewi_shell *shell);

/* Whether a command is being delivered or is running. */
bool ewi_shell_occupied(const ewi_shell *shell);

/* Whether that command is the caller's, and so can be typed to and signalled. */
bool ewi_shell_has_command(const ewi_shell *shell);

/* Ends a bash that cannot go on. `why` is static, and ends up in the output. */
void ewi_shell_give_up(ewi_shell *shell, const char *why);

/* Has the turn, or else the next wait, fail as `op` did. */
void ewi_shell_fail_turn(ewi_shell *shell, const ew_op *op);

/* Stops everything for good. The first reason stands. */
void ewi_shell_break(ewi_shell *shell, ew_code code, const char *why);
void ewi_shell_out_of_memory(ewi_shell *shell);

/* Takes `op`, which may be NULL. The continuation must begin with ewi_shell_returned. */
void ewi_shell_start(ewi_shell *shell, ewi_shell_op kind, ew_op *op, ew_callback continuation);
ewi_shell *ewi_shell_returned(void *user, ewi_shell_op kind);
void ewi_shell_abandon(ewi_shell *shell, ewi_shell_op kind);

/* ---- lifetime.c ---- */

/* Continues `inner`, and stops it when `op` is stopped. The continuation must settle `op` or relay
 * again. False, with nothing arranged, if `inner` is NULL. */
bool ewi_shell_relay(ew_op *op, ew_op *inner, ew_callback continuation, void *user);

/* An op that succeeds after that time. */
ew_op *ewi_shell_pause(ewi_shell *shell, uint64_t delay_ms);

/* Takes the terminal from a settled open, in place of any earlier one, and starts to listen. */
void ewi_shell_attach(ewi_shell *shell, ew_op *open);
const ew_spawn_args *ewi_shell_first_args(const ewi_shell *shell);

/* Fails an op that has come to a broken shell. */
void ewi_shell_refuse_as_broken(ewi_shell *shell, ew_op *op);

/* Takes a half-built shell. */
void ewi_shell_free(void *self);

/* ---- receive.c ---- */

/* Follows the output, the control channel and the exit from here on. */
void ewi_shell_listen(ewi_shell *shell);

/* Asks for more output, unless a spill file has to catch up first. */
void ewi_shell_read_output(ewi_shell *shell);

/* ---- transmit.c ---- */

/* Never the same twice. */
uint64_t ewi_shell_random(ewi_shell *shell);

void ewi_shell_send_command(ewi_shell *shell, const char *command);
void ewi_shell_send_discard(ewi_shell *shell);

/* Issues the answers, keys, signal and probe that are due for a running command. */
void ewi_shell_transmit(ewi_shell *shell);

/* Forgets keys, or a command, that were not yet issued. Returns whether there were any. */
bool ewi_shell_drop_input(ewi_shell *shell);

/* ewi_shell_start for a write to the terminal or a signal, which outdates all evidence. */
void ewi_shell_disturb(ewi_shell *shell, ewi_shell_op kind, ew_op *op, ew_callback continuation);

/* ---- interrupt.c ---- */

void ewi_shell_send_signal(ewi_shell *shell);

/* Whether the last one may have missed the command, and the first check is still to come. */
bool ewi_shell_signal_in_doubt(const ewi_shell *shell);

/* ---- kill.c, restart.c and spawn.c. Each go_on takes the next step, if one is due ---- */

void ewi_shell_begin_kill(ewi_shell *shell);
void ewi_shell_go_on_killing(ewi_shell *shell);

void ewi_shell_begin_restart(ewi_shell *shell);
void ewi_shell_go_on_restarting(ewi_shell *shell);

/* As ewi_variables_compare, from the first listing to the latest. */
bool ewi_shell_changed_variables(const ewi_shell *shell, ewi_buffer *changes);

void ewi_shell_go_on_spawning(ewi_shell *shell);

/* ---- aftermath.c ---- */

void ewi_aftermath_survey(ewi_shell *shell);
bool ewi_aftermath_may_be_raw(const ewi_shell *shell);
void ewi_aftermath_before_command(ewi_shell *shell);
void ewi_aftermath_command_started(ewi_shell *shell);
void ewi_aftermath_forget(ewi_shell *shell);

/* ---- spill.c ---- */

void ewi_spill_go_on(ewi_shell *shell);
bool ewi_spill_is_behind(const ewi_shell *shell);

/* Takes over the settling of `op`, if its reply calls for a file. */
bool ewi_spill_take_reply(ewi_shell *shell, ew_op *op);

/* ---- evidence.c ---- */

/* Asks whether the running command wants input, if that is due. */
void ewi_shell_ask(ewi_shell *shell);

/* The evidence, once all the output from before it is in; else NULL. */
const ew_terminal_state *ewi_shell_evidence(const ewi_shell *shell);
void ewi_shell_forget_evidence(ewi_shell *shell);

/* ---- turn.c ---- */

/* The time that is `delay_ms` from now, and back again: rounded up, and at least 1. */
uint64_t ewi_shell_after(uint64_t delay_ms);
uint64_t ewi_shell_ms_until(uint64_t time);

/* Whether an alarm has come due, which unsets it. */
bool ewi_turn_alarm_rings(ewi_turn *turn, ewi_alarm alarm);

void ewi_turn_notice_stop(ewi_shell *shell);

/* Ends the turn as its timeout would. */
void ewi_turn_end_now(ewi_shell *shell);

/* Settles the turn if it is over, and otherwise sets its timer. */
void ewi_turn_review(ewi_shell *shell);

/* ---- The methods, which api.c describes ---- */

void ewi_shell_open(void *world, ew_op *op);
void ewi_shell_run(void *self, ew_op *op);
void ewi_shell_send(void *self, ew_op *op);
void ewi_shell_wait(void *self, ew_op *op);
void ewi_shell_interrupt(void *self, ew_op *op);
void ewi_shell_kill(void *self, ew_op *op);
void ewi_shell_spawn(void *self, ew_op *op);
void ewi_shell_halt(void *self, ew_op *op);
void ewi_shell_terminate(void *self, ew_op *op);
void ewi_shell_ports(void *self, ew_op *op);
void ewi_shell_screen(void *self, ew_op *op);
void ewi_shell_scrollback(void *self, ew_op *op);
void ewi_shell_resize(void *self, ew_op *op);

/* Records EW_INVALID in `op` unless the emulator can have that size. */
bool ewi_shell_check_size(ew_op *op, uint32_t rows, uint32_t columns);

extern const ew_op_type *const ewi_shell_run_type;

#endif
