/* Printing results and errors. */
#include "cli.h"
#include "divert.h"

#include "util/utf8.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local const cli_diversion *diverted;

void cli_divert(const cli_diversion *diversion)
{
    diverted = diversion;
}

static bool escape_byte(ewi_buffer *out, char byte)
{
    static const char named[] = "\\\n\r\t";
    const char *found = strchr(named, byte);
    return found ? ewi_buffer_printf(out, "\\%c", "\\nrt"[found - named])
                 : ewi_buffer_printf(out, "\\x%02x", (unsigned char)byte);
}

bool cli_escape(ewi_buffer *out, const char *text)
{
    bool ok = ewi_buffer_reserve(out, strlen(text));
    for (size_t left = strlen(text); ok && left;) {
        uint32_t character = 0;
        int size = ewi_utf8_decode(text, left, &character);
        bool plain = size > 0 && character >= ' ' && character != '\\' &&
                     (character < 0x7F || character >= 0xA0);
        size_t used = plain ? (size_t)size : 1;
        ok = plain ? ewi_buffer_append(out, text, used) : escape_byte(out, *text);
        text += used;
        left -= used;
    }
    return ok;
}

static bool print_json_error(cli_context *cli, ew_code code, const char *message,
                             const ew_denial *denial)
{
    ewi_json json = {0};
    ewi_json_open(&json, "error", '{');
    ewi_json_text(&json, "code", ew_code_name(code));
    ewi_json_text(&json, "message", message);
    if (denial)
        cli_json_denial(&json, "denial", denial);
    ewi_json_close(&json, '}');
    bool printed = !json.failed && ewi_buffer_append_text(&json.text, "}\n") &&
                   !cli_write(STDOUT_FILENO, json.text.data, json.text.length, cli->cancel);
    ewi_buffer_free(&json.text);
    return printed;
}

static void print_plain_error(cli_context *cli, const char *message)
{
    static const char fallback[] = "execworld: out of memory\n";
    ewi_buffer line = {0};
    if (ewi_buffer_append_text(&line, "execworld: ") && cli_escape(&line, message) &&
        ewi_buffer_append_text(&line, "\n"))
        cli_write(STDERR_FILENO, line.data, line.length, cli->cancel);
    else
        cli_write(STDERR_FILENO, fallback, sizeof fallback - 1, cli->cancel);
    ewi_buffer_free(&line);
}

static int failure_status(const cli_context *cli, int usual)
{
    return cli->command && cli->command->runs_program ? CLI_RUN_FAILED : usual;
}

/* Whoever pressed Ctrl-C need not be told, but a reader of JSON is owed an answer. */
static int report(cli_context *cli, ew_code code, const char *message, const ew_denial *denial)
{
    bool expected = code == EW_CANCELLED && cli_interrupted();
    if (diverted)
        diverted->fail(cli, code, message, denial);
    else if (!(cli->json && print_json_error(cli, code, message, denial)) && !expected)
        print_plain_error(cli, message);
    cli->failed = true;
    return failure_status(cli, CLI_FAILED);
}

__attribute__((format(printf, 1, 0))) static char *format_text(const char *format, va_list values)
{
    char *text;
    return vasprintf(&text, format, values) < 0 ? NULL : text;
}

int cli_fail_memory(cli_context *cli)
{
    return report(cli, EW_NO_MEMORY, "out of memory", NULL);
}

void cli_warn(cli_context *cli, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *message = format_text(format, values);
    va_end(values);
    print_plain_error(cli, message ? message : "out of memory");
    free(message);
}

int cli_fail(cli_context *cli, ew_code code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *message = format_text(format, values);
    va_end(values);
    int status = message ? report(cli, code, message, NULL) : cli_fail_memory(cli);
    free(message);
    return status;
}

static ew_code code_of(int errnum)
{
    switch (errnum) {
    case ENOMEM:
        return EW_NO_MEMORY;
    case ECANCELED:
        return EW_CANCELLED;
    case ENOSPC:
    case EDQUOT:
        return EW_NO_SPACE;
    case EBADF:
    case EPIPE:
        return EW_CLOSED;
    case EAGAIN:
    case EMFILE:
        return EW_LIMIT;
    default:
        return EW_IO;
    }
}

int cli_fail_errno(cli_context *cli, int errnum, const char *what)
{
    return cli_fail(cli, code_of(errnum), "%s: %s", what, strerror(errnum));
}

int cli_fail_op(cli_context *cli, const ew_op *op)
{
    return report(cli, ew_op_code(op), ew_op_message(op), ew_op_denial(op));
}

int cli_bad_usage(cli_context *cli, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *message = format_text(format, values);
    va_end(values);
    cli_fail(cli, EW_INVALID, "%s (see execworld %s%s--help)", message ? message : "bad usage",
             cli->command ? cli->command->name : "", cli->command ? " " : "");
    free(message);
    return failure_status(cli, CLI_BAD_USAGE);
}

int cli_wait(cli_context *cli, ew_op *op)
{
    return ew_op_wait(op) == EW_OK ? CLI_OK : cli_fail_op(cli, op);
}

int cli_print(cli_context *cli, const void *data, size_t length)
{
    if (diverted) {
        diverted->print(cli, data, length);
        return CLI_OK;
    }
    int error = cli_write(STDOUT_FILENO, data, length, cli->cancel);
    if (error == EPIPE)
        return CLI_SIGNALLED + SIGPIPE;
    /* An error object would continue the line that was cut short, if it got out at all. */
    if (error)
        cli->json = false;
    return error ? cli_fail_errno(cli, error, "stdout") : CLI_OK;
}

int cli_printf(cli_context *cli, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = format_text(format, values);
    va_end(values);
    int status = text ? cli_print(cli, text, strlen(text)) : cli_fail_memory(cli);
    free(text);
    return status;
}

int cli_print_escaped(cli_context *cli, const char *prefix, const char *text)
{
    ewi_buffer escaped = {0};
    int status = cli_escape(&escaped, text) ? cli_printf(cli, "%s%s\n", prefix, escaped.data)
                                            : cli_fail_memory(cli);
    ewi_buffer_free(&escaped);
    return status;
}
