/* execworld run and which. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NOT_GIVEN UINT64_MAX

enum {
    MAX_LIMITS = 16,
    MAX_LIMIT_NAME = 16
};

/* The options of a launch, and the storage behind `args`. */
typedef struct launch {
    ew_spawn_args args;
    cli_texts env;
    cli_texts unset;
    cli_texts limits;
    const char *env_base;
    uint64_t grace_ms;
    uint64_t head;
    uint64_t tail;
    bool pty;
    bool rendered;
    ew_rlimit rlimits[MAX_LIMITS];
    const ew_rlimit *rlimit_list[MAX_LIMITS + 1];
    char rlimit_names[MAX_LIMITS][MAX_LIMIT_NAME];
} launch;

static void free_launch(launch *l)
{
    free(l->env.items);
    free(l->unset.items);
    free(l->limits.items);
}

static int prepare_environment(cli_context *cli, launch *l)
{
    static const char *const bases[] = {"scrubbed", "whole", "empty", NULL};
    int base = l->env_base ? cli_find_name(l->env_base, bases) : EW_ENV_SCRUBBED;
    if (base < 0)
        return cli_bad_usage(cli, "--env-base needs scrubbed, whole or empty, not '%s'",
                             l->env_base);
    /* The text is not shown: it may be a secret that has lost its name. */
    for (size_t i = 0; i < l->env.count; i++)
        if (!strchr(l->env.items[i], '=') || l->env.items[i][0] == '=')
            return cli_bad_usage(cli, "--env needs NAME=VALUE");
    l->args.env_base = (uint32_t)base;
    l->args.env = l->env.items;
    l->args.unset = l->unset.items;
    return CLI_OK;
}

static bool scan_limit(const char *text, char *name, int64_t *value)
{
    size_t length = strcspn(text, "=");
    if (!text[length] || length >= MAX_LIMIT_NAME)
        return false;
    memcpy(name, text, length);
    text += length + 1;
    uint64_t number = 0;
    bool unlimited = !strcmp(text, "unlimited");
    bool ok = unlimited || (cli_scan_number(&text, &number) && !*text);
    *value = unlimited ? EW_NONE : (int64_t)number;
    return ok;
}

static int prepare_limits(cli_context *cli, launch *l)
{
    if (l->limits.count > MAX_LIMITS)
        return cli_bad_usage(cli, "--limit can be given %d times at most", MAX_LIMITS);
    for (size_t i = 0; i < l->limits.count; i++) {
        l->rlimits[i] = *EW_ARGS(ew_rlimit, .resource = l->rlimit_names[i]);
        if (!scan_limit(l->limits.items[i], l->rlimit_names[i], &l->rlimits[i].value))
            return cli_bad_usage(cli, "--limit needs a name and a number, as in cpu=10, not '%s'",
                                 l->limits.items[i]);
        l->rlimit_list[i] = &l->rlimits[i];
        l->args.rlimits = l->rlimit_list;
    }
    return CLI_OK;
}

/* To the library zero is the default, and here it is none. */
static int64_t amount(uint64_t given)
{
    return given == NOT_GIVEN ? 0 : given ? (int64_t)given : EW_NONE;
}

static int prepare(cli_context *cli, launch *l)
{
    l->args.keep_spill = l->args.spill || l->args.spill_overflow;
    if (!cli->json &&
        (l->head != NOT_GIVEN || l->tail != NOT_GIVEN || l->args.keep_spill || l->rendered))
        return cli_bad_usage(cli, "--head, --tail, --spill and --rendered go with --json");
    l->args.argv = (const char *const *)cli->operands;
    l->args.grace_ms = amount(l->grace_ms);
    l->args.head_bytes = amount(l->head);
    l->args.tail_bytes = amount(l->tail);
    int status = prepare_environment(cli, l);
    return status == CLI_OK ? prepare_limits(cli, l) : status;
}

int cli_fail_spawn(cli_context *cli, const ew_op *op)
{
    int status = cli_fail_op(cli, op);
    if (ew_op_code(op) == EW_EXEC_NOT_FOUND)
        return CLI_RUN_NOT_FOUND;
    return ew_op_code(op) == EW_EXEC_FAILED ? CLI_RUN_CANNOT_EXECUTE : status;
}

ew_op *cli_await_process(cli_context *cli, ew_process *process)
{
    ew_op *op = ew_process_wait(process, EW_EVENT_QUIESCENT, cli->cancel);
    if (ew_op_wait(op) == EW_CANCELLED) {
        ew_op_release(op);
        op = ew_process_terminate(process, NULL);
        ew_op_wait(op);
    }
    return op;
}

static int status_of(const ew_status *status)
{
    if (cli_interrupted())
        return CLI_SIGNALLED + cli_interrupted();
    if (status->timed_out)
        return CLI_RUN_TIMED_OUT;
    return status->signal ? CLI_SIGNALLED + status->signal : status->exit_code;
}

int cli_exit_status(cli_context *cli, const ew_op *op)
{
    if (ew_op_code(op) != EW_OK)
        return cli_fail_op(cli, op);
    cli_tell_sandboxed(cli, ew_op_status(op));
    return status_of(ew_op_status(op));
}

static void add_output(ewi_json *json, const ew_output *output, const char *const keys[3])
{
    ewi_json_bytes(json, keys[0], output && output->data ? output->data : "",
                   output ? output->length : 0);
    ewi_json_number(json, keys[1], output ? (int64_t)output->dropped : 0);
    if (output && output->dropped)
        ewi_json_number(json, keys[2], (int64_t)output->gap);
}

static void add_number_or_null(ewi_json *json, const char *key, bool known, int64_t number)
{
    if (known)
        ewi_json_number(json, key, number);
    else
        ewi_json_text(json, key, NULL);
}

static int print_run(cli_context *cli, const launch *l, const ew_run_result *result)
{
    const ew_status *status = result->status;
    ewi_json json = {0};
    add_number_or_null(&json, "exit_code", !status->signal, status->exit_code);
    add_number_or_null(&json, "signal", status->signal, status->signal);
    ewi_json_flag(&json, "timed_out", status->timed_out);
    add_output(&json, result->out, (const char *[]){"stdout", "stdout_dropped", "stdout_gap"});
    add_output(&json, result->err, (const char *[]){"stderr", "stderr_dropped", "stderr_gap"});
    if (l->args.keep_spill) {
        ewi_json_text(&json, "stdout_file", result->out ? result->out->spill_path : NULL);
        ewi_json_text(&json, "stderr_file", result->err ? result->err->spill_path : NULL);
    }
    ewi_json_number(&json, "leftovers", (int64_t)status->leftovers);
    cli_json_sandboxed(&json, status);
    ewi_json_number(&json, "cpu_us", (int64_t)status->cpu_us);
    ewi_json_number(&json, "peak_rss_bytes", (int64_t)status->peak_rss_bytes);
    return cli_json_print(cli, &json);
}

static int run_collected(cli_context *cli, const launch *l)
{
    ew_op *op = ew_run(cli->world,
                       EW_ARGS(ew_run_args, .argv = l->args.argv, .pty = l->pty,
                               .rendered = l->rendered, .spawn = &l->args),
                       cli->cancel);
    int status =
        ew_op_wait(op) == EW_OK ? print_run(cli, l, ew_op_run(op)) : cli_fail_spawn(cli, op);
    if (status == CLI_OK)
        status = status_of(ew_op_run(op)->status);
    ew_op_release(op);
    return status;
}

/* Inherited, what the program does not read is left for the next reader. The terminal itself is
 * never handed over. */
static ew_stdio choose_stdin(const ew_world *world)
{
    if ((fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
        return EW_STDIO_NULL;
    return !isatty(STDIN_FILENO) && ew_world_can(world, "inherit_stdio") ? EW_STDIO_INHERIT
                                                                         : EW_STDIO_STREAM;
}

/* A pipe is handed over, so that no byte is copied on the way. That is done only where the program
 * cannot tell it from a pipe of its own: it blocks, and /dev/stdout can open it again. Anything
 * else is written from here, where a failure can be reported. */
static ew_stdio choose_output(const ew_world *world, int fd)
{
    struct stat status;
    bool plain_pipe = !fstat(fd, &status) && S_ISFIFO(status.st_mode) &&
                      status.st_uid == geteuid() &&
                      (fcntl(fd, F_GETFL) & (O_ACCMODE | O_NONBLOCK)) == O_WRONLY;
    return plain_pipe && ew_world_can(world, "inherit_stdio") ? EW_STDIO_INHERIT : EW_STDIO_STREAM;
}

/* Output that is bound for one place shares one pipe, which keeps its order. */
static ew_stdio choose_stderr(const ew_world *world)
{
    struct stat out;
    struct stat err;
    bool same = !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &err) &&
                out.st_dev == err.st_dev && out.st_ino == err.st_ino &&
                fcntl(STDOUT_FILENO, F_GETFL) == fcntl(STDERR_FILENO, F_GETFL);
    return same ? EW_STDIO_MERGE : choose_output(world, STDERR_FILENO);
}

/* The channels are numbered as the descriptors are. */
static bool start_pumps(cli_pump pumps[3], ew_process *process, int out)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        ew_stream *stream = ew_process_take_stream(process, (ew_channel)fd);
        if (stream &&
            !(fd ? cli_pump_out : cli_pump_in)(&pumps[fd], stream, fd == STDOUT_FILENO ? out : fd))
            return false;
    }
    return true;
}

static int follow(cli_context *cli, ew_process *process, cli_pump pumps[3])
{
    ew_op *end = cli_await_process(cli, process);
    int unread = cli_pump_stop(&pumps[STDIN_FILENO]);
    int status = cli_pump_finish(cli, &pumps[STDOUT_FILENO]);
    if (status == CLI_OK)
        status = cli_pump_finish(cli, &pumps[STDERR_FILENO]);
    /* The program took that for the end of its input, so its success would mislead. */
    if (status == CLI_OK && unread)
        status = cli_fail_errno(cli, unread, "stdin");
    if (status == CLI_OK)
        status = cli_exit_status(cli, end);
    ew_op_release(end);
    return status;
}

int cli_run_streamed(cli_context *cli, ew_spawn_args *args, int out)
{
    bool apart = out == STDOUT_FILENO;
    args->stdin_mode = choose_stdin(cli->world);
    args->stdout_mode = apart ? choose_output(cli->world, out) : EW_STDIO_STREAM;
    args->stderr_mode = apart ? choose_stderr(cli->world) : EW_STDIO_MERGE;
    ew_op *op = ew_spawn(cli->world, args, cli->cancel);
    int status = ew_op_wait(op) == EW_OK ? CLI_OK : cli_fail_spawn(cli, op);
    ew_process *process = ew_op_take_process(op);
    ew_op_release(op);
    if (status != CLI_OK)
        return status;
    cli_pump pumps[3] = {0};
    status = start_pumps(pumps, process, out) ? follow(cli, process, pumps)
                                              : cli_fail_errno(cli, errno, "cannot start a thread");
    for (size_t i = 0; i < 3; i++)
        cli_pump_stop(&pumps[i]);
    ew_process_close(process);
    return status;
}

static int start(cli_context *cli, launch *l)
{
    int status = prepare(cli, l);
    if (status != CLI_OK)
        return status;
    if (!cli_world(cli))
        return cli->status;
    if (cli->json)
        return run_collected(cli, l);
    return l->pty ? cli_run_on_terminal(cli, &l->args)
                  : cli_run_streamed(cli, &l->args, STDOUT_FILENO);
}

static int run_main(cli_context *cli)
{
    launch l = {
        .args.size = sizeof l.args, .grace_ms = NOT_GIVEN, .head = NOT_GIVEN, .tail = NOT_GIVEN};
    const cli_option options[] = {
        {"cwd", &l.args.cwd, CLI_TEXT, 0, "DIR", "start it in DIR"},
        {"env", &l.env, CLI_TEXTS, 0, "NAME=VALUE", "set a variable"},
        {"unset", &l.unset, CLI_TEXTS, 0, "NAME", "leave a variable out"},
        {"env-base", &l.env_base, CLI_TEXT, 0, "scrubbed|whole|empty",
         "what --env and --unset start from; the default, scrubbed, is the world's environment "
         "without credentials"},
        {"timeout", &l.args.timeout_ms, CLI_SECONDS, 0, "SECONDS",
         "end it after this long (default, or 0: never)"},
        {"grace", &l.grace_ms, CLI_SECONDS, 0, "SECONDS",
         "the time from SIGTERM to SIGKILL (default 2)"},
        {"limit", &l.limits, CLI_TEXTS, 0, "NAME=N",
         "a resource limit, named as in setrlimit(2): cpu=10, nofile=64, core=unlimited"},
        {"pty", &l.pty, CLI_FLAG, 0, NULL,
         "give it a terminal; if you are on one it gets every key, Ctrl-C included; other input is "
         "typed, and its end becomes Ctrl-D"},
        {"rendered", &l.rendered, CLI_FLAG, 0, NULL,
         "with --json: give what a person would be left looking at"},
        {"head", &l.head, CLI_NUMBER, 0, "BYTES",
         "with --json: how much of each start to keep (default 65536)"},
        {"tail", &l.tail, CLI_NUMBER, 0, "BYTES",
         "with --json: how much of each end to keep (default 1048576)"},
        {"spill", &l.args.spill, CLI_SWITCH, 0, NULL,
         "with --json: also leave the whole output in files, for you to remove"},
        {"spill-overflow", &l.args.spill_overflow, CLI_SWITCH, 0, NULL,
         "as --spill, but only for output that is too long to keep"},
        {0},
    };
    int status = cli_parse(cli, options, 1, CLI_ANY) ? start(cli, &l) : cli->status;
    free_launch(&l);
    return status;
}

const cli_command cli_run_command = {
    .name = "run",
    .usage = "[OPTIONS] -- PROGRAM [ARGUMENT...]",
    .summary = "Run a program, and end whatever it leaves behind",
    .help = "Input and output pass through as they flow. With --json there is no input, and the\n"
            "output is collected. Credentials are left out of the environment.\n"
            "\n"
            "The exit status is the program's, or 128+N if signal N ended it, 124 on timeout,\n"
            "126 if it cannot be run, 127 if it is not found, and 125 if execworld itself fails.\n",
    .examples = "execworld run --timeout 60 -- make test\n"
                "execworld run --env CC=clang -- sh -c './configure && make'\n"
                "execworld --json run --head 0 --tail 4000 -- make\n"
                "execworld --ssh build-box run --pty -- top\n",
    .first_operand = "PROGRAM",
    .run = run_main,
    .runs_program = true,
};

static int look_up(cli_context *cli, launch *l)
{
    int status = prepare_environment(cli, l);
    if (status != CLI_OK)
        return status;
    if (!cli_world(cli))
        return cli->status;
    const ew_which_args *args =
        EW_ARGS(ew_which_args, .program = cli->operands[0], .cwd = l->args.cwd, .env = l->args.env);
    ew_op *op = ew_which(cli->world, args, cli->cancel);
    if (cli->json || ew_op_wait(op) != EW_OK)
        return cli_complete(cli, op, NULL);
    status = cli_print_escaped(cli, "", ew_op_path(op)->path);
    ew_op_release(op);
    return status;
}

static int which_main(cli_context *cli)
{
    launch l = {0};
    const cli_option options[] = {
        {"cwd", &l.args.cwd, CLI_TEXT, 0, "DIR", "where a relative name starts from"},
        {"env", &l.env, CLI_TEXTS, 0, "NAME=VALUE", "set a variable, such as PATH"},
        {0},
    };
    int status = cli_parse(cli, options, 1, 1) ? look_up(cli, &l) : cli->status;
    free_launch(&l);
    return status;
}

const cli_command cli_which_command = {
    .name = "which",
    .usage = "[--cwd DIR] [--env NAME=VALUE] PROGRAM",
    .summary = "Print the file that run would start",
    .examples = "execworld which cc\n"
                "execworld --ssh build-box which --env PATH=/opt/llvm/bin clangd\n",
    .first_operand = "PROGRAM",
    .run = which_main,
};
