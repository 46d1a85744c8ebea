#include "providers/remote/client/upload.h"

#include "providers/remote/client/carrier.h"
#include "providers/remote/client/server_file.h"
#include "providers/remote/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

enum {
    /* An upload that is over sooner is not worth a word. */
    QUIET_NS = 500 * 1000 * 1000
};

/* ---- Sending ---- */

/* A write that fails is left to the link, which is about to see the far side's end. */
static void send_more(void *self)
{
    ewi_upload *upload = self;
    while (upload->unsent_length) {
        ssize_t count = ewi_port_write(upload->output, upload->unsent, upload->unsent_length);
        if (count == -EAGAIN)
            ewi_port_await(upload->output, EWI_WRITABLE, send_more, upload);
        if (count < 0)
            return;
        upload->unsent += count;
        upload->unsent_length -= (size_t)count;
    }
}

static void send_all(ewi_upload *upload, const char *data, size_t length)
{
    upload->unsent = data;
    upload->unsent_length = length;
    send_more(upload);
}

/* ---- The probe ---- */

void ewi_serve_options(const ew_remote_args *args, char text[EWI_SERVE_OPTIONS_ROOM])
{
    text[0] = '\0';
    if (args->max_message_bytes > EWI_WIRE_DEFAULT_MESSAGE)
        snprintf(text, EWI_SERVE_OPTIONS_ROOM, " --max-message %" PRIu64, args->max_message_bytes);
}

const char *ewi_upload_probe(ew_op *opening, const char *before, const char *after)
{
    char options[EWI_SERVE_OPTIONS_ROOM];
    char line[256];
    ewi_serve_options(ew_op_args(opening), options);
    snprintf(line, sizeof line,
             "%scommand -v execworld >/dev/null && exec execworld serve%s; echo; "
             "echo " EWI_UPLOAD_REPORT "on $(uname -sm) $(command -v sha256sum)%s",
             before, options, after);
    return ew_op_copy(opening, line, strlen(line));
}

static ewi_port *open_output(ew_op *opening, int fd)
{
    struct stat status;
    int copy = fstat(fd, &status) == 0 ? fcntl(fd, F_DUPFD_CLOEXEC, 3) : -1;
    ewi_port *port = NULL;
    if (copy >= 0)
        port = ewi_port_new(ew_op_runtime(opening), copy,
                            S_ISFIFO(status.st_mode) ? EWI_PORT_PIPE : EWI_PORT_SOCKET);
    if (!port)
        ew_op_set_error(opening, EW_OK, errno, "remote: the carrier's input");
    if (!port && copy >= 0)
        close(copy);
    return port;
}

void ewi_upload_start(ewi_upload *upload, ew_op *opening, int output_fd, void (*failed)(void *),
                      void *user)
{
    const ew_remote_args *args = ew_op_args(opening);
    *upload = (ewi_upload){
        .stage = EWI_UPLOAD_PROBING, .opening = opening, .failed = failed, .user = user};
    upload->output = open_output(opening, output_fd);
    const char *probe = args->host ? "" : ewi_upload_probe(opening, "", "\n");
    if (upload->output && probe)
        send_all(upload, probe, strlen(probe));
    else
        failed(user);
}

/* ---- The script ---- */

/* Only numbers of our own making go into it. */
static bool write_script(ewi_upload *upload, const ewi_server_file *file)
{
    char options[EWI_SERVE_OPTIONS_ROOM];
    char cksum[16];
    ewi_serve_options(ew_op_args(upload->opening), options);
    snprintf(cksum, sizeof cksum, "%" PRIu32, file->cksum);
    return ewi_buffer_printf(&upload->script,
                             "{\new_name=%s ew_size=%zu ew_tool=%s ew_sum=%s ew_token=$$-%" PRIx64
                             " ew_options='%s'\n%s}\n",
                             file->sha256, file->length, upload->by_cksum ? "cksum" : "sha256sum",
                             upload->by_cksum ? cksum : file->sha256, uv_hrtime(), options,
                             ewi_install_script);
}

static void on_loaded(ew_op *op, void *self)
{
    ewi_upload *upload = self;
    const ew_remote_args *args = ew_op_args(upload->opening);
    upload->file = ew_op_retain(op);
    upload->stage = EWI_UPLOAD_OFFERED;
    if (ew_op_code(op) == EW_OK && write_script(upload, ewi_op_server_file(op))) {
        send_all(upload, upload->script.data, upload->script.length);
        return;
    }
    if (ew_op_code(op) == EW_OK)
        ew_op_set_error(upload->opening, EW_NO_MEMORY, 0, "remote: out of memory");
    else
        ew_op_set_error(upload->opening, ew_op_code(op), 0, "%s%s: %s",
                        args->host ? "ssh " : "remote", args->host ? args->host : "",
                        ew_op_message(op));
    upload->stage = EWI_UPLOAD_OFF;
    upload->failed(upload->user);
}

/* The architecture becomes part of a path here, so it must be one plain word. */
static void choose_file(ewi_upload *upload, const char *system)
{
    const ew_remote_args *args = ew_op_args(upload->opening);
    char architecture[24];
    int end = 0;
    if (sscanf(system, "Linux %23[a-z0-9_]%n", architecture, &end) != 1 ||
        (system[end] && system[end] != ' ')) {
        char message[200] = "";
        ewi_append_words(message, sizeof message, system, strlen(system));
        ew_op_set_error(
            upload->opening, EW_UNSUPPORTED, 0,
            "remote: execworld runs only on Linux, and the far side's `uname -sm` starts \"%s\"",
            message);
        upload->stage = EWI_UPLOAD_OFF;
        upload->failed(upload->user);
        return;
    }
    upload->by_cksum = !system[end];
    upload->stage = EWI_UPLOAD_LOADING;
    upload->file =
        ewi_server_file_load(ew_op_runtime(upload->opening),
                             EW_ARGS(ewi_server_file_args, .cksum = upload->by_cksum,
                                     .from = args->upload_from, .architecture = architecture));
    if (ew_op_continue(upload->file, on_loaded, upload) != EW_OK)
        on_loaded(NULL, upload);
}

/* ---- The file ---- */

static bool note_arrival(ewi_upload *upload, uint64_t arrived)
{
    const ewi_server_file *file = ewi_op_server_file(upload->file);
    if (upload->stage == EWI_UPLOAD_OFFERED && arrived == 0) {
        upload->stage = EWI_UPLOAD_SENDING;
        upload->began_ns = uv_hrtime();
        send_all(upload, file->data, file->length);
    } else if (upload->stage == EWI_UPLOAD_OFFERED || arrived <= upload->arrived ||
               arrived > file->length) {
        return false;
    }
    upload->arrived = arrived;
    if (uv_hrtime() - upload->began_ns >= QUIET_NS)
        ew_runtime_log(ew_op_runtime(upload->opening), EW_LOG_PROGRESS,
                       "uploading the server: %" PRIu64 "%% of %zu KiB",
                       arrived * 100 / file->length, file->length >> 10);
    return true;
}

bool ewi_upload_hear(ewi_upload *upload, const char *report)
{
    if (upload->stage == EWI_UPLOAD_PROBING && strncmp(report, "on", 2) == 0) {
        choose_file(upload, report + 2 + (report[2] == ' '));
        return true;
    }
    return upload->stage >= EWI_UPLOAD_OFFERED && strncmp(report, "has ", 4) == 0 &&
           note_arrival(upload, strtoull(report + 4, NULL, 10));
}

void ewi_upload_stop(ewi_upload *upload)
{
    if (upload->stage == EWI_UPLOAD_LOADING)
        ew_op_abandon(upload->file);
    else
        ew_op_release(upload->file);
    ewi_port_release(upload->output);
    ewi_buffer_free(&upload->script);
    *upload = (ewi_upload){0};
}
