/* execworld doctor: tries each capability, using nothing in the world but /bin/sh and its tools. */
#include "cli.h"
#include "util/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    CHECK_MS = 20000
};

/* One check under way. It owns its ops, and so the handles that nobody took from them. */
typedef struct trial {
    ew_world *world;
    ew_cancel *cancel;
    const char *scratch; /* a path in the world's temp directory, for one file */
    ew_op *ops[8];
    size_t op_count;
    char problem[512]; /* the first thing that went wrong */
} trial;

typedef struct check check;
struct check {
    const char *name;
    const char *meaning;
    void (*attempt)(trial *run, const check *what);
    const char *lacking; /* NULL if every world must do it; else what it means when one cannot */
    const char *script;  /* for try_script: it prints what is wrong, or nothing */
    uint32_t mode;
    uint32_t no_network;
    uint32_t loopback;
};

static bool expect(trial *run, bool condition, const char *problem)
{
    if (!condition && !run->problem[0])
        snprintf(run->problem, sizeof run->problem, "%s", problem);
    return condition;
}

/* Waits for `op`, and returns it if it succeeded. */
static ew_op *step(trial *run, ew_op *op)
{
    run->ops[run->op_count++] = op;
    ew_code code = ew_op_wait(op);
    return expect(run, code == EW_OK, ew_op_message(op)) ? op : NULL;
}

static bool write_scratch(trial *run)
{
    const ew_write_args *args =
        EW_ARGS(ew_write_args, .path = run->scratch, .text = "doctor\n", .if_absent = 1);
    return step(run, ew_fs_write(run->world, args, run->cancel)) != NULL;
}

/* Without the token: it must go after Ctrl-C too. */
static void remove_scratch(trial *run)
{
    step(run, ew_fs_remove(run->world, EW_ARGS(ew_remove_args, .path = run->scratch), NULL));
}

static void try_files(trial *run, const check *what)
{
    (void)what;
    if (!write_scratch(run))
        return;
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = run->scratch);
    ew_op *read = step(run, ew_fs_read(run->world, args, run->cancel));
    if (read)
        expect(run, strcmp(ew_op_content(read)->data, "doctor\n") == 0, "other text came back");
    remove_scratch(run);
}

static void try_watch(trial *run, const check *what)
{
    (void)what;
    const ew_watch_args *args = EW_ARGS(ew_watch_args, .path = run->scratch);
    ew_watch *watch = ew_op_take_watch(step(run, ew_fs_watch(run->world, args, run->cancel)));
    if (watch && write_scratch(run)) {
        step(run, ew_watch_next(watch, run->cancel));
        remove_scratch(run);
    }
    ew_watch_close(watch);
}

static void try_search(trial *run, const check *what)
{
    (void)what;
    if (!write_scratch(run))
        return;
    const char *const paths[] = {run->scratch, NULL};
    const ew_search_args *args = EW_ARGS(ew_search_args, .pattern = "doc.or", .paths = paths);
    ew_op *search = step(run, ew_fs_search(run->world, args, run->cancel));
    if (search)
        expect(run, ew_op_matches(search)->count == 1, "the line was not found");
    remove_scratch(run);
}

static const ew_run_result *run_script(trial *run, const char *script, const ew_spawn_args *spawn)
{
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = script, .spawn = spawn);
    const ew_run_result *result = ew_op_run(step(run, ew_run(run->world, args, run->cancel)));
    if (result && result->status->exit_code != 0)
        expect(run, false, result->err->length ? result->err->data : "/bin/sh failed");
    return result;
}

static void try_script(trial *run, const check *what)
{
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = what->mode, .no_network = what->no_network,
                                      .loopback = what->loopback);
    const ew_run_result *result =
        run_script(run, what->script, EW_ARGS(ew_spawn_args, .policy = policy));
    if (result)
        expect(run, result->out->length == 0, result->out->data);
}

static void try_paths(trial *run, const check *what)
{
    const char *const paths[] = {run->scratch, NULL};
    const ew_policy *policies[] = {EW_ARGS(ew_policy, .mode = what->mode, .hide = paths),
                                   EW_ARGS(ew_policy, .protect = paths)};
    if (!write_scratch(run))
        return;
    for (size_t i = 0; i < 2; i++) {
        const char *argv[] = {"/bin/sh",    "-c", what->script, i ? "protect" : "hide",
                              run->scratch, NULL};
        const ew_run_args *args = EW_ARGS(ew_run_args, .argv = argv,
                                          .spawn = EW_ARGS(ew_spawn_args, .policy = policies[i]));
        const ew_run_result *result = ew_op_run(step(run, ew_run(run->world, args, run->cancel)));
        if (result)
            expect(run, strcmp(result->out->data, "held") == 0, "the file could be reached");
    }
    remove_scratch(run);
}

static void try_limits(trial *run, const check *what)
{
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .policy = EW_ARGS(ew_policy, .max_processes = 1));
    const ew_run_args *args = EW_ARGS(ew_run_args, .command = what->script, .spawn = spawn);
    const ew_run_result *result = ew_op_run(step(run, ew_run(run->world, args, run->cancel)));
    if (result)
        expect(run, result->status->cap == EW_CAP_PROCESSES, "it ran to its end");
}

static void try_inherit(trial *run, const check *what)
{
    (void)what;
    run_script(run, ":", EW_ARGS(ew_spawn_args, .stdin_mode = EW_STDIO_INHERIT));
}

static ew_process *start(trial *run, ew_op *(*open)(ew_world *, const ew_spawn_args *, ew_cancel *),
                         const char *script, const ew_spawn_args *args)
{
    const char *argv[] = {"/bin/sh", "-c", script, NULL};
    ew_spawn_args with_argv = *args;
    with_argv.argv = argv;
    return ew_op_take_process(step(run, open(run->world, &with_argv, run->cancel)));
}

static void try_spill(trial *run, const check *what)
{
    ew_process *process =
        start(run, ew_spawn, what->script,
              EW_ARGS(ew_spawn_args, .spill = 1, .head_bytes = 1, .tail_bytes = 1));
    const ew_output_args *args = EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END);
    ew_op *output = step(run, ew_process_output(process, args, run->cancel));
    if (output)
        expect(run, ew_op_output(output)->spill_path != NULL, "no spill file could be kept");
    ew_process_close(process);
}

static void try_control(trial *run, const check *what)
{
    ew_process *process = start(run, ew_spawn, what->script, EW_ARGS(ew_spawn_args, .control = 1));
    ew_frames *frames = ew_op_take_frames(step(run, ew_frames_open(process, NULL, run->cancel)));
    if (step(run, ew_frames_write(frames, "ping", 4, run->cancel))) {
        ew_op *read = step(run, ew_frames_read(frames, run->cancel));
        if (read)
            expect(run, strcmp(ew_op_frame(read)->data, "ping") == 0, "the frame did not return");
    }
    ew_frames_close(frames);
    ew_process_close(process);
}

static void try_terminal(trial *run, const check *what)
{
    ew_process *terminal = start(run, ew_terminal_open, what->script,
                                 EW_ARGS(ew_spawn_args, .stdout_mode = EW_STDIO_COLLECT));
    if (step(run, ew_terminal_write(terminal, "ping\n", 5, run->cancel))) {
        ew_op *end = step(run, ew_process_wait(terminal, EW_EVENT_EXIT, run->cancel));
        if (end)
            expect(run, ew_op_status(end)->exit_code == 0, "the typed line did not arrive");
    }
    ew_process_close(terminal);
}

static void try_input_wait(trial *run, const check *what)
{
    ew_process *terminal = start(run, ew_terminal_open, what->script,
                                 EW_ARGS(ew_spawn_args, .stdout_mode = EW_STDIO_COLLECT));
    step(run, ew_terminal_wait_input(terminal, NULL, run->cancel));
    ew_process_close(terminal);
}

/* What the sandbox checks attempt is harmless where it succeeds. A script's parent is its keeper,
 * which is outside the sandbox. */
static const check checks[] = {
    {.name = "files", .meaning = "a file is written, read and removed", .attempt = try_files},
    {.name = "processes",
     .meaning = "a command runs, and what it leaves behind is ended",
     .attempt = try_script,
     .script = "sleep 30 &"},
    {.name = "watch",
     .meaning = "a change to a file is reported",
     .attempt = try_watch,
     .lacking = "changes to files are not reported"},
    {.name = "search",
     .meaning = "a line is found by a pattern",
     .attempt = try_search,
     .lacking = "files cannot be searched"},
    {.name = "control",
     .meaning = "a frame goes to descriptor 7 and back",
     .attempt = try_control,
     .lacking = "there is no channel on descriptor 7",
     .script = "cat <&7 >&7"},
    {.name = "spill",
     .meaning = "output is kept whole in a file",
     .attempt = try_spill,
     .lacking = "only the head and tail of output are kept",
     .script = "echo spilt"},
    {.name = "inherit_stdio",
     .meaning = "a program can share the host's stdio",
     .attempt = try_inherit,
     .lacking = "programs cannot share the host's stdio, which is normal for a remote world"},
    {.name = "terminal",
     .meaning = "a program on a PTY reads what is typed",
     .attempt = try_terminal,
     .lacking = "there are no PTYs",
     .script = "read -r line </dev/tty && test \"$line\" = ping"},
    {.name = "input_wait",
     .meaning = "a program that waits for input is noticed",
     .attempt = try_input_wait,
     .lacking = "the kernel does not show what a program waits for",
     .script = "read -r line"},
    {.name = "sandbox",
     .meaning = "a confined program writes only where it may",
     .attempt = try_script,
     .lacking = "confined programs do not start; that takes Landlock or namespaces",
     .script = "file=$(mktemp) && rm \"$file\" && "
               "if true 2>/dev/null >>/proc/self/comm; then printf 'it could write outside'; fi",
     .mode = EW_SANDBOX_READ_ONLY},
    {.name = "sandbox_network",
     .meaning = "a program starts under the filter that refuses sockets",
     .attempt = try_script,
     .lacking = "programs without network do not start; that takes seccomp filters",
     .script = "filters() { grep Seccomp /proc/$1/status; }; "
               "test \"$(filters $$)\" != \"$(filters $PPID)\" || printf 'no filter was set'",
     .no_network = 1},
    {.name = "sandbox_devices",
     .meaning = "a confined program cannot control other devices",
     .attempt = try_script,
     .lacking = "confined programs can control devices that they can read, before Linux 6.10",
     .script = "if stty </dev/ptmx >/dev/null 2>&1; then printf 'it could control a PTY'; fi",
     .mode = EW_SANDBOX_READ_ONLY},
    {.name = "sandbox_signals",
     .meaning = "a confined program cannot signal outside",
     .attempt = try_script,
     .lacking = "confined programs can signal the user's others, before Linux 6.12",
     .script = "if kill -0 $PPID 2>/dev/null; then printf 'it could signal outside'; fi",
     .mode = EW_SANDBOX_READ_ONLY},
    {.name = "sandbox_metadata",
     .meaning = "a confined program cannot change modes or timestamps outside",
     .attempt = try_script,
     .lacking = "Landlock does not cover chmod, chown or timestamps; the namespaces of "
                "sandbox_paths and sandbox_loopback do",
     .script = "if touch -c /proc/self/comm 2>/dev/null; then printf 'it could set a time'; fi",
     .mode = EW_SANDBOX_READ_ONLY},
    {.name = "sandbox_paths",
     .meaning = "a hidden file cannot be read, nor a protected one changed",
     .attempt = try_paths,
     .lacking = "without namespaces, only paths outside the writable roots can be hidden",
     .script = "if [ $0 = hide ]; then cat \"$1\"; else touch \"$1\"; fi || printf held",
     .mode = EW_SANDBOX_READ_ONLY},
    {.name = "sandbox_loopback",
     .meaning = "a program has a loopback and the proxy, and no other network",
     .attempt = try_script,
     .lacking = "without namespaces, there is no private loopback and no host can be allowed",
     .script = "grep -q ' 00000000:[0-9A-F]* 00000000:0000 0A' /proc/net/tcp && "
               "test $(wc -l </proc/net/route) -le 1 || printf 'it has another network'",
     .loopback = 1},
    {.name = "sandbox_sockets",
     .meaning = "a program starts under the rules that give it Unix sockets of its own",
     .attempt = try_script,
     .lacking = "programs on a private loopback have no Unix sockets, before Landlock ABI 9",
     .script = ":",
     .loopback = 1},
    {.name = "sandbox_limits",
     .meaning = "a command with too many processes is killed",
     .attempt = try_limits,
     .lacking = "a command's processes and memory cannot be capped",
     .script = "sleep 10 & wait"},
};

static void attempt(cli_context *cli, const check *what, trial *run)
{
    run->cancel = ew_cancel_new(cli->cancel, CHECK_MS);
    if (expect(run, run->cancel != NULL, "out of memory"))
        what->attempt(run, what);
    while (run->op_count > 0)
        ew_op_release(run->ops[--run->op_count]);
    ew_cancel_release(run->cancel);
    run->problem[strcspn(run->problem, "\n")] = '\0';
}

static int report(cli_context *cli, ewi_json *json, const char *name, const char *state,
                  const char *detail)
{
    if (!cli->json) {
        char prefix[64];
        snprintf(prefix, sizeof prefix, "%-17s %-7s ", name, state);
        return cli_print_escaped(cli, prefix, detail);
    }
    ewi_json_open(json, NULL, '{');
    ewi_json_text(json, "name", name);
    ewi_json_text(json, "state", state);
    ewi_json_text(json, "detail", detail);
    ewi_json_close(json, '}');
    return CLI_OK;
}

static int run_check(cli_context *cli, ewi_json *json, const check *what, const char *scratch,
                     bool *healthy)
{
    if (what->lacking && !ew_world_can(cli->world, what->name))
        return report(cli, json, what->name, "absent", what->lacking);
    const ew_policy *ceiling = ew_world_info(cli->world)->policy;
    if (what->loopback && ceiling && ceiling->no_network)
        return report(cli, json, what->name, "absent", "this world has no network");
    trial run = {.world = cli->world, .scratch = scratch};
    attempt(cli, what, &run);
    if (ew_cancel_reason(cli->cancel) != EW_OK)
        return cli_fail(cli, EW_CANCELLED, "interrupted");
    if (!run.problem[0])
        return report(cli, json, what->name, "ok", what->meaning);
    *healthy = false;
    return report(cli, json, what->name, "failed", run.problem);
}

static int describe_world(cli_context *cli, ewi_json *json, const ew_info *info)
{
    const ew_policy *policy = info->policy;
    const char *mode = cli_sandbox_name(policy);
    bool no_network = policy && policy->no_network;
    if (!cli->json) {
        char line[256];
        snprintf(line, sizeof line, "%s, %s %s, sandbox %s%s", info->label, info->os, info->arch,
                 mode,
                 no_network                   ? ", no network"
                 : policy && policy->loopback ? ", private loopback"
                                              : "");
        return cli_print_escaped(cli, "world: ", line);
    }
    ewi_json_text(json, "label", info->label);
    ewi_json_text(json, "os", info->os);
    ewi_json_text(json, "arch", info->arch);
    ewi_json_text(json, "sandbox", mode);
    ewi_json_flag(json, "no_network", no_network);
    ewi_json_open(json, "checks", '[');
    return CLI_OK;
}

static int run_doctor(cli_context *cli)
{
    if (!cli_parse(cli, NULL, 0, 0) || !cli_world(cli))
        return cli->status;
    const ew_info *info = ew_world_info(cli->world);
    ewi_buffer scratch = {0};
    uint64_t nonce = 0;
    if (!ewi_random(&nonce, sizeof nonce) ||
        !ewi_buffer_printf(&scratch, "%s/execworld-doctor-%016" PRIx64, info->temp, nonce))
        return cli_fail_errno(cli, errno, "cannot name a scratch file");
    ewi_json json = {0};
    bool healthy = true;
    int status = describe_world(cli, &json, info);
    for (size_t i = 0; i < sizeof checks / sizeof *checks && status == CLI_OK; i++)
        status = run_check(cli, &json, &checks[i], scratch.data, &healthy);
    if (cli->json && status == CLI_OK) {
        ewi_json_close(&json, ']');
        ewi_json_flag(&json, "healthy", healthy);
        status = cli_json_print(cli, &json);
    }
    ewi_buffer_free(&json.text);
    ewi_buffer_free(&scratch);
    return status == CLI_OK && !healthy ? CLI_FAILED : status;
}

const cli_command cli_doctor_command = {
    .name = "doctor",
    .usage = "",
    .summary = "Try each capability of the world, and say what works",
    .help =
        "Each check is \"ok\", \"absent\" (the world does not offer it) or \"failed\" (it should\n"
        "work and does not), with the reason. The status is 1 if any has failed.\n",
    .examples = "execworld doctor\n"
                "execworld --ssh build-box --json doctor\n",
    .run = run_doctor,
};
