/* The requests and replies of `execworld --json shell`. */
#include "shell.h"

#include <stdlib.h>
#include <string.h>

typedef enum verb {
    RUN,
    SEND,
    WAIT,
    INTERRUPT,
    KILL,
    SCREEN,
    SCROLLBACK,
    RESIZE
} verb;

enum {
    WAITS = 1 << WAIT | 1 << INTERRUPT | 1 << KILL,
    TURNS = 1 << RUN | 1 << SEND | WAITS,
    MOST_SECONDS = 1000000000
};

/* The first members name a request, and the rest qualify one. */
static const struct {
    const char *name;
    unsigned verbs;
} members[] = {
    {"run", 1 << RUN},
    {"send", 1 << SEND},
    {"wait", 1 << WAIT},
    {"interrupt", 1 << INTERRUPT},
    {"kill", 1 << KILL},
    {"screen", 1 << SCREEN},
    {"scrollback", 1 << SCROLLBACK},
    {"resize", 1 << RESIZE},
    {"keys", 1 << SEND},
    {"paste", 1 << SEND},
    {"timeout", TURNS},
    {"no_poll", TURNS},
    {"until", TURNS},
    {"until_output", WAITS},
    {"first_line", 1 << SCROLLBACK},
    {"max_lines", 1 << SCROLLBACK},
    {"rows", 1 << RESIZE},
    {"columns", 1 << RESIZE},
};

/* Reading a request goes on after a fault, and only the first is reported. */
typedef struct request {
    const cli_session *session;
    ewi_jtext object;
    verb verb;
    bool urgent; /* it ends a pending turn, and is refused in silence */
    bool refused;
} request;

static void refuse(request *r, const char *name, const char *complaint)
{
    if (!r->refused && !r->urgent)
        cli_fail(r->session->cli, EW_INVALID, "\"%s\" %s", name, complaint);
    r->refused = true;
}

static void out_of_memory(request *r)
{
    if (!r->refused && !r->urgent)
        cli_fail_memory(r->session->cli);
    r->refused = true;
}

static bool find_verb(request *r)
{
    for (unsigned candidate = RUN; candidate <= RESIZE; candidate++) {
        r->verb = (verb)candidate;
        if (ewi_jtext_get(r->object, members[candidate].name).data)
            return true;
    }
    r->verb = SEND;
    return ewi_jtext_get(r->object, "keys").data != NULL;
}

static void check_member(request *r, ewi_jtext key)
{
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        if (ewi_jtext_is(key, members[i].name) && members[i].verbs & 1U << r->verb)
            return;
    ewi_buffer name = {0};
    if (ewi_jtext_decode(key, &name))
        refuse(r, name.data, "does not belong in this request");
    else
        out_of_memory(r);
    ewi_buffer_free(&name);
}

/* As for a member that is absent, null gives none. */
static ewi_jtext member(const request *r, const char *name)
{
    ewi_jtext value = ewi_jtext_get(r->object, name);
    return ewi_jtext_kind(value) == 'n' ? (ewi_jtext){0} : value;
}

static uint32_t flag(request *r, const char *name, uint32_t otherwise)
{
    char kind = ewi_jtext_kind(member(r, name));
    if (kind && kind != 't' && kind != 'f')
        refuse(r, name, "must be true or false");
    return kind ? kind == 't' : otherwise;
}

static uint64_t count(request *r, const char *name, int64_t most)
{
    ewi_jtext value = member(r, name);
    int64_t number = 0;
    if (value.data && (!ewi_jtext_integer(value, &number) || number < 1 || number > most))
        refuse(r, name, "must be a whole number from 1, and not huge");
    return (uint64_t)number;
}

/* A number inside an object has a comma or a brace after it, where strtod stops. */
static uint64_t timeout_ms(request *r)
{
    ewi_jtext value = member(r, "timeout");
    if (!value.data)
        return r->session->timeout_ms;
    char *end;
    double seconds = strtod(value.data, &end);
    if (end == value.data || seconds < 0) {
        refuse(r, "timeout", "must be seconds, such as 30 or 0.5");
        return 0;
    }
    uint64_t ms = (uint64_t)((seconds < MOST_SECONDS ? seconds : MOST_SECONDS) * 1000);
    return ms ? ms : 1;
}

/* The caller frees it. */
static char *text(request *r, const char *name, ewi_jtext value)
{
    ewi_buffer decoded = {0};
    if (ewi_jtext_kind(value) != '"')
        refuse(r, name, "takes text");
    else if (!ewi_jtext_decode(value, &decoded))
        out_of_memory(r);
    else if (strlen(decoded.data) != decoded.length)
        refuse(r, name, "cannot hold a NUL; the key for it is C-@");
    return decoded.data;
}

static void free_keys(char **keys)
{
    for (char **key = keys; key && *key; key++)
        free(*key);
    free(keys);
}

static char **key_names(request *r)
{
    ewi_jtext list = member(r, "keys");
    if (list.data && ewi_jtext_kind(list) != '[')
        refuse(r, "keys", "must be a list, such as [\"Escape\",\"C-c\"]");
    size_t length = 0;
    for (ewi_jtext item = {0}; ewi_jtext_next(list, NULL, &item);)
        length++;
    char **keys = calloc(length + 1, sizeof *keys);
    if (!keys) {
        out_of_memory(r);
        return NULL;
    }
    size_t at = 0;
    for (ewi_jtext item = {0}; !r->refused && ewi_jtext_next(list, NULL, &item);)
        keys[at++] = text(r, "keys", item);
    return keys;
}

static ew_op *start_run(request *r, const ew_shell_wait_args *turn)
{
    char *command = text(r, "run", member(r, "run"));
    const ew_shell_run_args *args =
        EW_ARGS(ew_shell_run_args, .command = command, .no_poll = turn->no_poll,
                .timeout_ms = turn->timeout_ms, .until = turn->until);
    ew_op *op = r->refused ? NULL : ew_shell_run(r->session->shell, args, r->session->cli->cancel);
    free(command);
    return op;
}

static ew_op *start_send(request *r, const ew_shell_wait_args *turn)
{
    ewi_jtext value = ewi_jtext_get(r->object, "send");
    char *typed = value.data ? text(r, "send", value) : NULL;
    char **keys = key_names(r);
    const ew_shell_send_args *args =
        EW_ARGS(ew_shell_send_args, .text = typed, .keys = (const char *const *)keys,
                .paste = flag(r, "paste", 0), .no_poll = turn->no_poll,
                .timeout_ms = turn->timeout_ms, .until = turn->until);
    ew_op *op = r->refused ? NULL : ew_shell_send(r->session->shell, args, r->session->cli->cancel);
    free(typed);
    free_keys(keys);
    return op;
}

static ew_op *start_verb(request *r, const ew_shell_wait_args *turn)
{
    ew_shell *shell = r->session->shell;
    ew_cancel *cancel = r->session->cli->cancel;
    if (r->verb == RUN || r->verb == SEND)
        return r->verb == RUN ? start_run(r, turn) : start_send(r, turn);

    if (ewi_jtext_kind(member(r, members[r->verb].name)) != 't')
        refuse(r, members[r->verb].name, "must be true");
    ew_scrollback_args page = {sizeof page, (uint32_t)count(r, "max_lines", UINT32_MAX),
                               count(r, "first_line", INT64_MAX)};
    uint32_t rows = (uint32_t)count(r, "rows", UINT32_MAX);
    uint32_t columns = (uint32_t)count(r, "columns", UINT32_MAX);
    if (r->refused)
        return NULL;
    switch (r->verb) {
    case WAIT:
        return ew_shell_wait(shell, turn, cancel);
    case INTERRUPT:
        return ew_shell_interrupt(shell, turn, cancel);
    case KILL:
        return ew_shell_kill(shell, turn, cancel);
    case SCREEN:
        return ew_shell_screen(shell, cancel);
    case SCROLLBACK:
        return ew_shell_scrollback(shell, &page, cancel);
    default:
        return ew_shell_resize(shell, rows, columns, cancel);
    }
}

static ew_op *start(request *r)
{
    ewi_jtext key;
    for (ewi_jtext value = {0}; ewi_jtext_next(r->object, &key, &value);)
        check_member(r, key);
    char *until = member(r, "until").data ? text(r, "until", member(r, "until")) : NULL;
    ew_shell_wait_args turn = {.size = sizeof turn, .until = until, .preempt = r->urgent};
    turn.no_poll = flag(r, "no_poll", r->session->no_poll);
    turn.timeout_ms = timeout_ms(r);
    turn.until_output = flag(r, "until_output", 0);
    ew_op *op = start_verb(r, &turn);
    free(until);
    if (!op)
        out_of_memory(r);
    return op;
}

/* A reply shows only the members that mean something in it. */
static void add_reply(ewi_json *json, ew_op *op, const ew_shell_reply *reply)
{
    bool waiting = reply->state == EW_SHELL_WAITING;
    const struct {
        const char *name;
        bool shown;
    } optional[] = {{"exit_code", !waiting && reply->state != EW_SHELL_RUNNING},
                    {"program", waiting},
                    {"echo", waiting},
                    {"evidence", waiting},
                    {"spill_path", reply->spill_path},
                    {"restarted", reply->restarted},
                    {"matched", reply->matched},
                    {"full_screen", reply->full_screen}};
    const char *renames[2 * sizeof optional / sizeof *optional + 1] = {0};
    for (size_t i = 0, count = 0; i < sizeof optional / sizeof *optional; i++) {
        if (!optional[i].shown) {
            renames[count++] = optional[i].name;
            renames[count++] = "";
        }
    }
    cli_json_result(json, op, renames);
}

static void add_screen(ewi_json *json, const ew_screen *screen)
{
    ewi_json_open(json, "lines", '[');
    for (size_t row = 0; row < screen->count; row++)
        ewi_json_text(json, NULL, screen->lines[row]);
    ewi_json_close(json, ']');
    ewi_json_open(json, "cursor", '{');
    ewi_json_number(json, "row", screen->cursor_row);
    ewi_json_number(json, "col", screen->cursor_column);
    ewi_json_close(json, '}');
    ewi_json_flag(json, "alternate", screen->alternate);
}

static int print_result(cli_context *cli, ew_op *op)
{
    ewi_json json = {0};
    if (ew_op_shell_reply(op))
        add_reply(&json, op, ew_op_shell_reply(op));
    else if (ew_op_screen(op))
        add_screen(&json, ew_op_screen(op));
    else if (ew_op_scrollback(op))
        cli_json_result(&json, op, NULL);
    return cli_json_print(cli, &json);
}

static bool is_blank(const char *line, size_t length)
{
    while (length && line[length - 1] && strchr(" \t\r\n", line[length - 1]))
        length--;
    return !length;
}

static bool is_request(request *r)
{
    return ewi_jtext_kind(r->object) == '{' && find_verb(r);
}

ew_op *cli_start_request(const cli_session *session, const char *line, size_t length)
{
    request r = {.session = session, .object = ewi_jtext_parse(line, length)};
    if (is_request(&r))
        return start(&r);
    if (!is_blank(line, length))
        cli_fail(session->cli, EW_INVALID,
                 "a request is a JSON object on one line, with one of run, send, keys, wait, "
                 "interrupt, kill, screen, scrollback and resize");
    return NULL;
}

ew_op *cli_start_urgent_request(const cli_session *session, const char *line, size_t length)
{
    request r = {.session = session, .object = ewi_jtext_parse(line, length), .urgent = true};
    return is_request(&r) && (r.verb == INTERRUPT || r.verb == KILL) ? start(&r) : NULL;
}

int cli_answer_request(const cli_session *session, ew_op *op)
{
    int status = cli_wait(session->cli, op) == CLI_OK ? print_result(session->cli, op) : CLI_OK;
    ew_op_release(op);
    return cli_interrupted() ? CLI_FAILED : status;
}
