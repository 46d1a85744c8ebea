/* What a client can send to a server. The world behind it touches no file and starts nothing. */
#include "fuzz_peer.h"

#include <execworld/execworld.h>

#include <nghttp2/nghttp2.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    peer client;
    peer_open(&client);
    ew_world *world = peer_inert_world(&client);
    const ew_serve_args *args = EW_ARGS(ew_serve_args, .input_fd = client.theirs,
                                        .output_fd = client.theirs, .max_message_bytes = 64 << 10);
    ew_op *serve = ew_serve(world, args, NULL);
    peer_play(&client, NGHTTP2_CLIENT_MAGIC, data, size);
    peer_finish(&client, serve);
    ew_world_close(world);
    peer_close(&client);
    return 0;
}
