/* A server whose client has come back for another server. It lends that one its descriptors, and
 * stays only so that the carrier does. */
#include "serve/server.h"

#include "keeper/rights.h"
#include "machine/quiet.h"

#include <execworld/remote.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A refusal is final. After any other failure the carrier just ends, and the client tries again. */
static void refuse(ewi_server *server, const char *reason)
{
    char line[EWI_LINK_LINE];
    snprintf(line, sizeof line, "\n" EWI_WIRE_ANSWER "refused %.200s\n", reason);
    ewi_write_quietly(server->fds[1], line, strlen(line));
    ew_op_set_error(server->op, EW_DISCONNECTED, 0, "serve: the resume was refused: %s", reason);
}

static void on_word(void *self)
{
    ewi_server *server = self;
    char reason[EWI_LINK_LINE] = "";
    ssize_t length = ewi_port_read(server->other, reason, sizeof reason - 1);
    /* A refusal that leaves our second packet unread comes behind a reset, which reads as 0. */
    if (length == 0)
        length = ewi_port_read(server->other, reason, sizeof reason - 1);
    if (length == -EAGAIN) {
        ewi_port_await(server->other, EWI_READABLE, on_word, server);
        return;
    }
    if (length > 0)
        refuse(server, reason);
    ewi_port_release(server->other);
    server->other = NULL;
    ewi_server_end(server);
}

static bool connect_to(ewi_server *server, const char *name)
{
    int fd = ewi_rendezvous_connect(name);
    server->other = fd >= 0 ? ewi_port_new(ew_op_runtime(server->op), fd, EWI_PORT_SOCKET) : NULL;
    if (server->other)
        return true;
    if (errno == ECONNREFUSED)
        refuse(server, "the world has ended, or is on another machine");
    else if (errno == EACCES)
        refuse(server, "the world is another user's");
    else
        ew_op_set_error(server->op, EW_OK, errno, "serve: cannot reach the world's server");
    if (fd >= 0)
        close(fd);
    return false;
}

/* A send that fails needs no report, as the other's end is read next. */
static void pass_on(ewi_server *server, ewi_attach attach)
{
    ew_policy ceiling = ewi_ceiling_of(server->ceiling);
    ewi_outgoing message = {0};
    attach.ceiling = &ceiling;
    ew_code code =
        ewi_outgoing_build(&message, NULL, &ewi_attach_type, &attach, EWI_WIRE_LEAST_MESSAGE);
    if (code != EW_OK) {
        ew_op_set_error(server->op, code, 0, "serve: the ceiling cannot be passed on");
    } else if (connect_to(server, attach.name)) {
        const int fds[EWI_NETWORK_FD_COUNT] = {server->fds[0], server->fds[1], -1};
        ewi_port_write(server->other, message.line.data, message.line.length);
        ewi_rights_send(ewi_port_fd(server->other), &(char){0}, 1, fds);
        ewi_port_await(server->other, EWI_READABLE, on_word, server);
    }
    ewi_outgoing_free(&message);
}

void ewi_hand_over(ewi_server *server)
{
    const ew_serve_args *args = ew_op_args(server->op);
    ewi_attach attach = {.size = sizeof attach};
    if (ewi_incoming_check(&server->attach, server->op) == EW_OK &&
        ewi_incoming_decode(&server->attach, server->op, "args", &ewi_attach_type, &attach,
                            false) == EW_OK) {
        if (!args->max_resume_ms)
            refuse(server, "this server does not allow a resume");
        else if (!ewi_is_token(attach.name))
            refuse(server, "that is not the name of a world");
        else
            pass_on(server, attach);
    }
    if (!server->other)
        ewi_server_end(server);
}
