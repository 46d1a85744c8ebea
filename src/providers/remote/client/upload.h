/* Starting a server through a far side's sh, which may first have to be given the file.
 *
 *     client                               far side
 *     the probe                    --->    becomes an installed execworld, if there is one; else
 *                                  <---    execworld-sh on Linux x86_64 /usr/bin/sha256sum
 *     install.sh                   --->    becomes the cached copy, if that is whole; else
 *                                  <---    execworld-sh has 0
 *     the file                     --->
 *                                  <---    execworld-sh has N, as it comes, and then the greeting
 *
 * A shell may read ahead, so each thing is sent only once it has been asked for.
 */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_UPLOAD_H
#define EWI_PROVIDERS_REMOTE_CLIENT_UPLOAD_H

#include "machine/port.h"
#include "util/buffer.h"

#include <execworld/remote.h>

#define EWI_UPLOAD_REPORT "execworld-sh "

enum {
    EWI_SERVE_OPTIONS_ROOM = 48
};

typedef enum ewi_upload_stage {
    EWI_UPLOAD_OFF,
    EWI_UPLOAD_PROBING,
    EWI_UPLOAD_LOADING,
    EWI_UPLOAD_OFFERED,
    EWI_UPLOAD_SENDING
} ewi_upload_stage;

/* Zeroed, it is off. */
typedef struct ewi_upload {
    ewi_upload_stage stage;
    ew_op *opening;
    ewi_port *output;
    ew_op *file;
    bool by_cksum; /* the far side has no sha256sum */
    ewi_buffer script;
    const char *unsent;
    size_t unsent_length;
    uint64_t arrived;
    uint64_t began_ns;
    void (*failed)(void *user);
    void *user;
} ewi_upload;

/* install.sh, without its comments. */
extern const char ewi_install_script[];

static inline bool ewi_wants_upload(const ew_remote_args *args)
{
    return args->upload && !args->remote_command;
}

/* What follows `serve` on the server's command line, with a space ahead of it; or "". */
void ewi_serve_options(const ew_remote_args *args, char text[EWI_SERVE_OPTIONS_ROOM]);

/* The probe, between `before` and `after`, in the op's memory. It holds nothing that fish or csh
 * would read as syntax inside single quotes. */
const char *ewi_upload_probe(ew_op *opening, const char *before, const char *after);

/* Sends the probe, unless that is in ssh's command line. On any failure, now or later, that is
 * recorded in `opening` and `failed` is called, which must not stop the upload at once. */
void ewi_upload_start(ewi_upload *upload, ew_op *opening, int output_fd, void (*failed)(void *),
                      void *user);

/* Takes what followed EWI_UPLOAD_REPORT in a line. Returns whether that was a step forward, of
 * which there are a bounded number. */
bool ewi_upload_hear(ewi_upload *upload, const char *report);

/* Sends nothing more, and leaves it off. */
void ewi_upload_stop(ewi_upload *upload);

#endif
