#include "script.h"

#include "escapes.h"

#include <stdlib.h>
#include <string.h>

/* The terminal is opened afresh for each command, by its own name where that works: `tty` then
 * tells the truth, and O_NONBLOCK left by one program does not reach the next. Without flow control
 * no typed byte can hold back a marker. The prompt goes to stderr, and so nowhere. */
const char ewi_script_launcher[] =
    "__ew_tty=$(command -p tty) && : <>\"$__ew_tty\" || __ew_tty=/dev/tty\n"
    "command -p stty -ixon iutf8\n"
    "unset PROMPT_COMMAND EXECWORLD_CONTROL_FD\n"
    "export __ew_tty HISTFILE=/dev/null\n"
    "exec \"$BASH\" --norc --noprofile --noediting +H +o history -i <&7 7<&- 2>/dev/null";

/* All of this must survive set -e, set -u, aliases and functions named like builtins. The two
 * functions that can be sent into a signal have names of one character, which cannot be cut.
 *
 * On SIGINT, bash undoes a builtin's redirections and then flushes what it had buffered, into the
 * command's output. So each write is one string that ends in a newline, which libc flushes before
 * bash looks for signals. A printf format will not do: bash looks after each of its characters. */
const char ewi_script_prelude[] =
    "unset HISTFILE MAILCHECK; export -n __ew_tty; __ew_status=0\n"

    /* Acknowledges a command, and hands it the last one's $?. */
    "__ew_begin() { builtin set -- \"${__ew_status:-0}\"; __ew_status= __ew_reported=;"
    " builtin echo -ne '\\0S\\0\\n' >&0; builtin return \"$1\"; }\n"

    /* Keeps the first status that it is given. Whatever runs at a prompt could read the channel.
     * An interrupt gets to a prompt before this, but bash never runs an associative array. */
    "__ew_keep() { __ew_status=${__ew_status:-$1}; builtin trap - DEBUG RETURN;"
    " builtin unset PROMPT_COMMAND; builtin declare -gA PROMPT_COMMAND;"
    " builtin shopt -u promptvars; if [[ -o posix ]]; then PS0= PS1= PS2=; fi;"
    " if [[ -o emacs || -o vi || -o history ]]; then builtin set +o emacs +o vi +o history; fi; }\n"

    "__ew_report() { __ew_keep \"$?\" || builtin :;"
    " builtin printf %s $'\\e]" EWI_MARKER_PREFIX "'\"$1\"$'\\n' >\"$__ew_tty\" && builtin :;"
    " builtin echo -ne \"\\0R$1 $? $__ew_status ${PWD+${PWD//\\\\/\\\\\\\\}}\\0\\n\" >&0;"
    " __ew_reported=1; }\n"

    /* Silent only straight after a report. */
    "@() { __ew_keep \"$?\" || builtin :; if [[ ${__ew_reported-} ]]; then __ew_reported=;"
    " else builtin echo -ne '\\0A\\0\\n' >&0; fi; }\n"

    /* The first read leaves canonical mode and returns, which makes an unfinished line readable. */
    "+() { { builtin read -rsn1 -t0.000001 _; while builtin read -t0;"
    " do builtin read -rsN4096 -t0.001 _; done; } <\"$__ew_tty\" || builtin :; }\n"

    /* Without -t, bash would put those two traps back on return. */
    "declare -ft __ew_keep __ew_report @; readonly __ew_tty;"
    " readonly -f __ew_begin __ew_keep __ew_report @ +\n";

/* A signal that bash has noted but not acted on costs the blank line, and a late one a probe. */
const char ewi_script_probe[] = "\n\\@\n\\@\n";

static bool is_inert(unsigned char byte)
{
    unsigned letter = byte | 0x20U;
    return (letter >= 'a' && letter <= 'z') || (byte >= '-' && byte <= '9') || byte == '_';
}

/* Everything that could split or expand a word is escaped, so that any tail is one plain word. */
static bool quote(ewi_buffer *out, const char *text)
{
    static const char hex[] = "0123456789abcdef";
    if (!ewi_buffer_append_text(out, "$'") || !ewi_buffer_reserve(out, 4 * strlen(text)))
        return false;
    char *at = out->data + out->length;
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        if (is_inert(*byte)) {
            *at++ = (char)*byte;
            continue;
        }
        *at++ = '\\';
        *at++ = 'x';
        *at++ = hex[*byte >> 4];
        *at++ = hex[*byte & 0xF];
    }
    out->length = (size_t)(at - out->data);
    return ewi_buffer_append_text(out, "'");
}

/* The command is sourced, not given to eval: bash then does not say "exit" or announce jobs, and
 * `set -o vi` does not take over its input. `builtin` keeps set -e alive inside, while `&&` keeps
 * it from seeing the wrapper. The quote in the comment closes the one that a tail would open. */
bool ewi_script_command(ewi_buffer *out, const char *command, const char *nonce)
{
    return ewi_buffer_append_text(out, "__ew_begin && \\builtin :; "
                                       "\\builtin source /dev/fd/7 7<<<") &&
           quote(out, command) &&
           ewi_buffer_printf(
               out, " <>\"$__ew_tty\" 2>&0 && \\builtin :; __ew_report %s #'\n\n\\@\n", nonce);
}

/* A typed Ctrl-C may still be on its way and cost one discard. Once a discard has ended, the kernel
 * has handled all that was typed, so the report is safe and comes after every echo. */
bool ewi_script_discard(ewi_buffer *out, const char *nonce)
{
    return ewi_buffer_printf(out, "\n\\+\n\\+\n__ew_report %s\n\\@\n", nonce);
}

/* With a slash in it, a name is not looked for in PATH. */
static bool quote_path(ewi_buffer *out, const char *home, const char *path)
{
    if (!strncmp(path, "~/", 2))
        return quote(out, home) && quote(out, path + 1);
    return (*path == '/' || ewi_buffer_append_text(out, "./")) && quote(out, path);
}

bool ewi_script_source(ewi_buffer *out, const char *home, const char *path)
{
    return ewi_buffer_append_text(out, "[[ -r ") && quote_path(out, home, path) &&
           ewi_buffer_append_text(out, " && ! -d ") && quote_path(out, home, path) &&
           ewi_buffer_append_text(out, " ]] && { \\builtin source ") &&
           quote_path(out, home, path) && ewi_buffer_append_text(out, "; \\builtin :; }");
}

static bool take_status(const char **text, int32_t *status)
{
    if (**text != ' ')
        return false;
    char *end;
    unsigned long number = strtoul(*text + 1, &end, 10);
    *status = (int32_t)(number & 0xFF);
    *text = end;
    return *end == ' ';
}

ewi_record ewi_script_parse(const char *record, const char *nonce)
{
    if (!strcmp(record, "S"))
        return (ewi_record){.kind = EWI_RECORD_STARTED};
    if (!strcmp(record, "A"))
        return (ewi_record){.kind = EWI_RECORD_ABORTED};
    size_t length = strlen(nonce);
    if (*record != 'R' || strncmp(record + 1, nonce, length) != 0)
        return (ewi_record){.kind = EWI_RECORD_NOISE};
    const char *rest = record + 1 + length;
    int32_t marking;
    int32_t exit_code;
    if (!take_status(&rest, &marking) || !take_status(&rest, &exit_code))
        return (ewi_record){.kind = EWI_RECORD_NOISE};
    return (ewi_record){EWI_RECORD_REPORT, exit_code, marking != 0, rest + 1};
}
