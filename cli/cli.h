/* What the commands of the execworld program share.
 *
 * A command is a blocking function on the main thread, over a threaded runtime. It parses its
 * arguments, asks for the world, and returns its exit status. main() then shuts the world down and
 * reports if that was not seen to finish.
 */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "util/buffer.h"
#include "util/json_text.h"
#include "util/json_writer.h"

#include <execworld/execworld.h>

#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

enum {
    CLI_OK = 0,
    CLI_FAILED = 1,
    CLI_BAD_USAGE = 2,
    CLI_RUN_TIMED_OUT = 124,
    CLI_RUN_FAILED = 125,
    CLI_RUN_CANNOT_EXECUTE = 126,
    CLI_RUN_NOT_FOUND = 127,
    CLI_SIGNALLED = 128
};

enum {
    /* A write of this size fits the least message limit that a remote world can have. */
    CLI_SMALL_WRITE = 63 * 1024
};

typedef struct cli_context cli_context;
typedef struct cli_options cli_options;

/* `items` is NULL or ends in NULL. Whoever declared the option frees it. */
typedef struct cli_texts {
    const char **items;
    size_t count;
} cli_texts;

/* The sandbox's options, as they were given. */
typedef struct cli_sandbox {
    const char *mode;
    const char *ceiling;
    const char *network;
    const char *protect_git;
    const char *max_memory;
    bool no_network;
    cli_texts writable;
    cli_texts hide;
    cli_texts protect;
    cli_texts hosts;
} cli_sandbox;

typedef struct cli_command {
    const char *name;
    const char *usage;         /* what follows the name, such as "[-r] PATH..." */
    const char *summary;       /* a short line for the list of commands, without a full stop */
    const char *help;          /* NULL, or lines of prose; an indented line is shown as it is */
    const char *examples;      /* command lines */
    const char *first_operand; /* what completes it, as a cli_option's `takes`; NULL is "PATH" */
    int (*run)(cli_context *cli);
    /* Its operands are a program and its arguments, and its status is that program's. So options
     * end at the first operand, and its own failures, bad usage too, are CLI_RUN_FAILED. */
    bool runs_program;
} cli_command;

/* Every command, in the order of the help, and then NULL (commands.c). */
extern const cli_command *const cli_commands[];

struct cli_context {
    const cli_command *command;
    char **operands; /* ends in NULL; set by cli_parse */
    size_t operand_count;
    int status;              /* what to return after cli_parse or cli_world has refused */
    cli_options *describing; /* set by cli_options_of: cli_parse only fills this in, and refuses */
    bool help;
    bool version;

    /* The world options. They may come before or after the command's name. */
    bool json;
    const char *ssh;
    const char *ssh_config;
    const char *remote_command;
    const char *via;
    const char *via_sh;
    const char *upload_from;
    bool no_upload;
    uint64_t resume_ms;
    uint64_t delay_ms;
    ew_policy policy; /* --sandbox, --workspace, --no-network and so on */
    uint32_t ceiling; /* unless 0, `policy` is only the default, under a ceiling of this mode */
    cli_sandbox sandbox;

    ew_cancel *cancel;   /* fires on Ctrl-C and its like: pass it to every op */
    ew_runtime *runtime; /* set by cli_world */
    ew_world *world;

    char refusal[512]; /* the first complaint about the command line */
    bool failed;       /* an error has been reported */
    bool progress_shown;
    uint64_t link_changes; /* that have been shown */
};

/* ---- Options (options.c) ---- */

typedef enum cli_option_kind {
    CLI_FLAG,    /* bool */
    CLI_SWITCH,  /* uint32_t, as the flags of the library's structs are */
    CLI_TEXT,    /* const char * */
    CLI_TEXTS,   /* cli_texts: it may be repeated */
    CLI_NUMBER,  /* uint64_t, at most INT64_MAX */
    CLI_SECONDS, /* uint64_t milliseconds, from seconds that may have a fraction */
    CLI_MODE     /* uint32_t permission bits, from octal */
} cli_option_kind;

/* An option that is not given leaves its value as it was. A table ends in {0}. The parser, --help,
 * the man page and the completions all read the same tables. */
typedef struct cli_option {
    const char *name; /* without the dashes */
    void *value;
    cli_option_kind kind;
    char letter; /* the short form, or 0 */
    /* NULL for a flag, or the value's name. PATH, FILE, DIR, PROGRAM and HOST are completed as
     * such, and "a|b" as those words. */
    const char *takes;
    const char *help; /* a phrase; a completion shows it up to the first semicolon */
} cli_option;

/* A table that can be returned. */
struct cli_options {
    cli_option items[48];
    size_t most_operands;
};

cli_options cli_copy_options(const cli_option *table);

/* What every command takes, bound to `cli` (shared_options.c). */
cli_options cli_world_options(cli_context *cli);
cli_options cli_general_options(cli_context *cli);

/* A command's own options, whose `value` is not to be used. It runs the command as far as its
 * cli_parse, so no command may have an effect before that call. */
cli_options cli_options_of(const cli_command *command);

/* By `name`, of that length, or if that is NULL by `letter`. `table` may be NULL. */
const cli_option *cli_find_option(const cli_option *table, const char *name, size_t length,
                                  char letter);
const cli_command *cli_command_named(const char *name);

#define CLI_ANY SIZE_MAX

/* Reads the command's `options` (NULL for none), the world options, --help, and `least` to `most`
 * operands. When it returns false the help or the error has been printed: return cli->status. */
bool cli_parse(cli_context *cli, const cli_option *options, size_t least, size_t most);

/* Reads the options ahead of the command's name, and sets cli->command. False as for cli_parse. */
bool cli_parse_program(cli_context *cli, char **arguments);

/* The index of `text` in `names`, which ends in NULL; or -1. */
int cli_find_name(const char *text, const char *const *names);

/* Reads the digits at `*text`, at least one, and moves past them. False if over INT64_MAX. */
bool cli_scan_number(const char **text, uint64_t *number);
bool cli_scan_mode(const char *text, uint32_t *mode);

/* For a --mode that started as UINT32_MAX, to which the library would read 0 as its default. False
 * as for cli_parse. */
bool cli_check_new_mode(cli_context *cli, uint32_t *mode);

/* ---- Help (help.c). Each returns the exit status ---- */

int cli_print_help(cli_context *cli);
int cli_print_version(cli_context *cli);

/* What follows an option's help: that it may be repeated, or nothing. */
const char *cli_option_note(const cli_option *option);

/* Lines, as a command's `examples`. */
extern const char cli_examples[];

/* ---- The world (world.c) ---- */

/* Whether the options let a server be uploaded. */
bool cli_may_upload(const cli_context *cli);

/* The world that the options describe, opened on first use and owned by `cli`. NULL when it could
 * not be opened: that has been reported, so return cli->status. */
ew_world *cli_world(cli_context *cli);

/* Waits until the world's link is lost for good, or Ctrl-C, and reports that. */
int cli_await_loss(cli_context *cli);

/* Shuts the world down, if there is one, and returns `status`, or a failure if that failed. */
int cli_close_world(cli_context *cli, int status);

/* ---- Signals (signals.c) ----
 *
 * The first SIGINT, SIGQUIT, SIGTERM or SIGHUP fires cli->cancel, and from then on breaks the main
 * thread's blocking system calls with EINTR. The program then exits with 128+N after a failure.
 * Another, a second or more later, ends it at once. SIGPIPE is ignored.
 */

bool cli_watch_signals(ew_cancel *cancel);
void cli_unwatch_signals(void);

/* The signal that fired cli->cancel, or 0. */
int cli_interrupted(void);

/* Has `restore` run, on another thread, if the program is ended at once. NULL removes it. */
void cli_on_forced_exit(void (*restore)(void));

/* pthread_create, for a thread that takes no signal but a nudge. Returns 0 or the errno. */
int cli_start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* Breaks the system call that `thread` is blocked in, if any. It can come too early: repeat it. */
void cli_nudge(pthread_t thread);

/* ---- Descriptors (io.c). `cancel` is looked at whenever a signal breaks the call ---- */

/* Stands in for each closed standard descriptor with one that refuses to be read or written. */
bool cli_plug_stdio(void);

/* As read(2), but it waits on a non-blocking descriptor too. ECANCELED if `cancel` fired. */
ssize_t cli_read(int fd, void *data, size_t capacity, ew_cancel *cancel);

/* Writes all of it. Returns 0 or the errno, ECANCELED as above. */
int cli_write(int fd, const void *data, size_t length, ew_cancel *cancel);

/* ---- Copying on a thread (pump.c) ---- */

typedef struct cli_pump {
    pthread_t thread;
    ew_cancel *stop;
    ew_stream *stream;
    int fd;
    int error;      /* why the descriptor failed; else 0 */
    ew_op *failure; /* the op on which the stream failed; else NULL */
} cli_pump;

/* Copy `stream` to `fd`, or `fd` to `stream`, until either ends. The pump owns the stream and
 * closes it as soon as it is done. False, with errno, if it could not start. */
bool cli_pump_out(cli_pump *pump, ew_stream *stream, int fd);
bool cli_pump_in(cli_pump *pump, ew_stream *stream, int fd);

/* Waits for the pump to end by itself or, after Ctrl-C, for a moment only. Returns CLI_OK, or
 * reports why output was lost. A reader that has gone is no failure. Takes a zeroed pump. */
int cli_pump_finish(cli_context *cli, cli_pump *pump);

/* Ends the pump now, and returns the errno if its descriptor had failed. Takes a zeroed pump. */
int cli_pump_stop(cli_pump *pump);

/* Joins a thread that has been told to end, nudging it until it has. */
void cli_join(pthread_t thread);

/* ---- Results and errors (report.c). Each int is CLI_OK or the status to exit with ---- */

/* One escaped line on stderr or, with --json, an error object on stdout. */
int cli_fail(cli_context *cli, ew_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The same with the text of `errnum` after `what`, and a code to match. */
int cli_fail_errno(cli_context *cli, int errnum, const char *what);

/* The same for a failed op, which may be NULL and stays the caller's. */
int cli_fail_op(cli_context *cli, const ew_op *op);

/* The same when an allocation has failed. */
void cli_warn(cli_context *cli, const char *format, ...) __attribute__((format(printf, 2, 3)));
int cli_fail_memory(cli_context *cli);

/* The same for bad usage, with a pointer to the help. */
int cli_bad_usage(cli_context *cli, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Waits for `op`, and reports it if it fails. It stays the caller's. */
int cli_wait(cli_context *cli, ew_op *op);

/* Writes to stdout at once. Failure is reported; if the reader has gone it is a silent 141. */
int cli_print(cli_context *cli, const void *data, size_t length);
int cli_printf(cli_context *cli, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends `text` with control characters, backslashes and bytes that are not UTF-8 escaped. */
bool cli_escape(ewi_buffer *out, const char *text);

/* Prints `prefix`, `text` escaped in that way, and a newline. */
int cli_print_escaped(cli_context *cli, const char *prefix, const char *text);

/* ---- A JSON object, built member by member (json.c) ---- */

/* Adds the members of a settled op's result. `renames` is NULL, or pairs of a field's name and the
 * name to give it, at any depth, and then NULL. A new name of "" leaves the field out. */
void cli_json_result(ewi_json *json, ew_op *op, const char *const *renames);

/* The two halves of that, for taking a part of the result. */
ewi_jtext cli_json_of(ewi_json *json, ew_op *op);
void cli_json_items(ewi_json *json, ewi_jtext container, const char *const *renames);

/* As ewi_json_bytes, for what may be large: it prints the object so far, a part at a time. */
int cli_json_print_bytes(cli_context *cli, ewi_json *json, const char *key, const char *data,
                         size_t length);

/* Prints the object as one line, or reports that it could not be built, and leaves it empty. */
int cli_json_print(cli_context *cli, ewi_json *json);

/* Waits for `op` and releases it. With --json its result is printed, renamed in the same way. */
int cli_complete(cli_context *cli, ew_op *op, const char *const *renames);

/* ---- Changing files ---- */

/* Says on stderr what would come as a surprise in a settled op's ew_change, if it has one, unless
 * the output is JSON (write.c). */
void cli_warn_of_change(cli_context *cli, const ew_op *op);

/* ---- Programs (run.c) ---- */

/* Reports a failed spawn, and returns 125, 126 or 127. */
int cli_fail_spawn(cli_context *cli, const ew_op *op);

/* Waits until the whole range is gone, terminating it on Ctrl-C. Returns the settled op, for
 * cli_exit_status and then ew_op_release. It prints nothing. */
ew_op *cli_await_process(cli_context *cli, ew_process *process);

/* The status for run to exit with after such an op. If the op failed, that is reported. */
int cli_exit_status(cli_context *cli, const ew_op *op);

/* All of run without --pty or --json. With STDERR_FILENO for `out`, stdout is left alone. */
int cli_run_streamed(cli_context *cli, ew_spawn_args *args, int out);

/* All of run --pty without --json, whether or not stdin is a terminal (terminal.c). `args` has the
 * argv, cwd, environment, limits, timeout and grace. Returns the status to exit with. */
int cli_run_on_terminal(cli_context *cli, ew_spawn_args *args);

/* Waits for a change set, prints its files or a dry run's diff, and releases it (patch.c). */
int cli_complete_change_set(cli_context *cli, ew_op *op, bool dry_run);

/* ---- The sandbox (sandbox.c) ---- */

/* Fills in `policy` and `ceiling` from the options so far. NULL, or what is wrong with `*value`. */
const char *cli_sandbox_apply(cli_context *cli, const char **value);
void cli_sandbox_free(cli_sandbox *given);

/* The mode as --sandbox spells it. `policy` may be NULL. */
const char *cli_sandbox_name(const ew_policy *policy);

void cli_json_denial(ewi_json *json, const char *key, const ew_denial *denial);

/* Adds "cap" and "denials". */
void cli_json_sandboxed(ewi_json *json, const ew_status *status);

/* Says on stderr what of these the program's own output may not explain. */
void cli_tell_sandboxed(cli_context *cli, const ew_status *status);

#endif
