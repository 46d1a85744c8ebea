/* The handshake of a resume. A real client and server agree on one, and then the input is, by its
 * first byte:
 *
 *     C  what the client's next carrier says      S  what a new server is told
 *     V  a visitor's packet to the waiting server, which descriptors follow
 *
 * In the input, the bytes 1, 2 and 3 stand for the world's name, secret and proof. One that lacks
 * the token must not move the link.
 */
#include "fuzz_peer.h"

#include "keeper/rights.h"
#include "providers/remote/client/client.h"
#include "serve/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    TURNS = 12
};

typedef struct stage {
    peer peer;
    int carriers[2];
    size_t dialled;
} stage;

static int next_carrier(void *user)
{
    stage *self = user;
    return self->dialled < 2 ? dup(self->carriers[self->dialled++]) : -1;
}

static void turn(stage *self)
{
    for (int i = 0; i < TURNS; i++)
        uv_run(&self->peer.loop, UV_RUN_NOWAIT);
}

static ew_op *serve(ew_world *world, int fd)
{
    return ew_serve(world,
                    EW_ARGS(ew_serve_args, .input_fd = fd, .output_fd = fd, .max_resume_ms = 60000),
                    NULL);
}

static void say(int fd, const ewi_tokens *tokens, const uint8_t *data, size_t size)
{
    const char *const names[] = {tokens->name, tokens->secret, tokens->proof};
    ewi_buffer text = {0};
    for (size_t i = 0; i < size; i++) {
        if (data[i] >= 1 && data[i] <= 3)
            ewi_buffer_append_text(&text, names[data[i] - 1]);
        else
            ewi_buffer_append(&text, data + i, 1);
    }
    send(fd, text.data ? text.data : "", text.length, MSG_NOSIGNAL | MSG_DONTWAIT);
    ewi_buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    stage self = {0};
    int second[2];
    if (size == 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, second) != 0)
        return 0;
    peer_open(&self.peer);
    self.carriers[0] = self.peer.ours;
    self.carriers[1] = second[0];
    ew_world *inert[] = {peer_inert_world(&self.peer), peer_inert_world(&self.peer)};
    ew_op *servers[] = {serve(inert[0], self.peer.theirs), NULL};
    ew_op *open = ewi_remote_dial(
        self.peer.runtime, EW_ARGS(ew_remote_args, .resume_ms = 60000, .connect_ms = INT32_MAX),
        (ewi_dialler){next_carrier, &self});
    peer_finish(&self.peer, ew_op_retain(open));
    ew_world *world = ew_op_take_world(open);
    ewi_client *client = ew_world_self(world, &ewi_remote_provider);
    const ewi_tokens *tokens = &client->resume.tokens;

    int visitor = data[0] == 'V' ? ewi_rendezvous_connect(tokens->name) : -1;
    say(visitor >= 0 ? visitor : second[1], tokens, data + 1, size - 1);
    if (visitor >= 0)
        ewi_rights_send(visitor, &(char){0}, 1,
                        (int[EWI_NETWORK_FD_COUNT]){second[0], second[0], -1});
    else if (data[0] == 'C')
        ewi_link_drop(client->link, "cut");
    else
        servers[1] = serve(inert[1], second[0]);
    turn(&self);

    char heard[4096];
    ssize_t length = read(second[1], heard, sizeof heard);
    bool admitted =
        length > 0 && memmem(heard, (size_t)length, tokens->proof, sizeof tokens->proof - 1);
    bool believed = data[0] == 'C' && !client->resume.down;
    if ((admitted && !memchr(data, 2, size)) || (believed && !memchr(data, 3, size)))
        abort();

    for (size_t i = 0; i < 2; i++) {
        ew_op_cancel(servers[i]);
        if (servers[i])
            peer_finish(&self.peer, servers[i]);
        ew_world_close(inert[i]);
    }
    if (client->link)
        ewi_link_fail(client->link, EW_CLOSED, "the input is over");
    ew_op_release(open);
    ew_world_close(world);
    peer_close(&self.peer);
    if (visitor >= 0)
        close(visitor);
    close(second[0]);
    close(second[1]);
    return 0;
}
