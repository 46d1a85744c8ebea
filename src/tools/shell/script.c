/* The lines that are sent to bash. */
#include "script.h"

#include <string.h>

enum {
    /* A longer here-string does not fit a pipe, and would need a temporary file. */
    MOST_HERE_STRING_BYTES = 60000
};

/* The shell's own descriptors, counted from the first. Bash puts aside what a redirection replaces,
 * closed on exec, in the first free descriptor above the one that is copied. So no program inherits
 * these, and a command can use all that are lower. */
enum {
    TEXT,     /* the command; closed before it starts */
    TERMINAL, /* the same */
    KEPT_NULL,
    KEPT_TERMINAL,
    KEPT_CHANNEL,
    KEPT_TEXT
};

/* Nothing after a command may show in its traces. The output of a DEBUG trap goes where stderr
 * does, which is nowhere; and the last word, expanded before anything is traced, sends traces there
 * too. The next command's own redirection sends them back. */
#define KEEP "{ __ew_keep \"$?\" " EWI_SCRIPT_PAUSE_TRACE " || __ew_room=; } >&2"
#define RESUME_TRACE "${__ew_trace:+__ew_resume,}"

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

/* If the report has failed, the inner redirection complains on the channel. That takes no builtin,
 * so it works whatever a command has done to them. The quote closes the one that a tail opens. */
static bool report(ewi_buffer *out, const ewi_line_options *options, const char *then)
{
    return ewi_buffer_printf(
        out, "__ew_report %s %d \\' %s{ { __ew_room=; } 2>&\"${__ew_reported:?%s}\"; } 2>&0\n",
        options->nonce, options->variables, then, options->nonce);
}

static bool pipe_from_child(ewi_buffer *out, const char *command, unsigned first)
{
    return ewi_buffer_printf(out, "\\exec %u< <(\\builtin printf %%s ", first + TEXT) &&
           quote(out, command) && ewi_buffer_append_text(out, ") || \\builtin :; ");
}

/* The command is sourced, not given to eval: bash then does not say "exit" or announce jobs, and
 * `set -o vi` does not take over its input. `builtin` keeps set -e alive inside, while `||` keeps
 * it from seeing the wrapper. Stderr is the terminal while the here-string is made, so that a
 * failure to make it shows. */
bool ewi_script_command(ewi_buffer *out, const char *command, const ewi_line_options *options)
{
    unsigned first = options->descriptors;
    bool is_long = strlen(command) > MOST_HERE_STRING_BYTES;
    return (!options->repair || ewi_buffer_append_text(out, "__ew_repair; ")) &&
           (!is_long || pipe_from_child(out, command, first)) &&
           ewi_buffer_printf(out,
                             "__ew_last=${__ew_status:-0} __ew_status= __ew_reported=;"
                             " { \\exec %u<&- %u<&-; __ew_begin %u; \\builtin source /dev/fd/%u"
                             " 2>&\"$((" RESUME_TRACE "%u))\"; } %u<>\"$__ew_tty\" 2>&%u ",
                             first + TEXT, first + TERMINAL, first + KEPT_CHANNEL,
                             first + KEPT_TEXT, first + KEPT_TERMINAL, first + TERMINAL,
                             first + TERMINAL) &&
           (is_long || (ewi_buffer_printf(out, "%u<<<", first + TEXT) && quote(out, command))) &&
           ewi_buffer_printf(out, " 2>&%u <&%u <&%u || " KEEP "; " KEEP "; ", first + KEPT_NULL,
                             first + TEXT, first + TERMINAL) &&
           report(out, options, "&& ") && ewi_buffer_append_text(out, "\n\\@\n");
}

/* A typed Ctrl-C may still be on its way and cost one discard. Once a discard has ended, the kernel
 * has handled all that was typed, so the report is safe and comes after every echo. No interrupt
 * can cut it short, so its check has a line of its own, which an error in it cannot skip. */
bool ewi_script_discard(ewi_buffer *out, const ewi_line_options *options)
{
    return ewi_buffer_append_text(out, "\n\\+\n\\+\n" KEEP "; ") &&
           report(out, options, "&& __ew_room=\n") && ewi_buffer_append_text(out, "\\@\n");
}

bool ewi_script_builtin(ewi_buffer *out, const char *builtin, const char *word)
{
    return ewi_buffer_printf(out, "\\builtin %s -- ", builtin) && quote(out, word) &&
           ewi_buffer_append_text(out, " || \\builtin :\n");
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
