/* Has the server carry out a whole ew_run, which then takes one round trip in place of two. */
#include "providers/remote/client/client.h"

#include <execworld/run.h>

/* The input then travels as JSON, and both outputs share one message. Where that could be slow or
 * too large, the run is made of separate ops, as it is for an older server. */
enum {
    MOST_INPUT = 64 << 10,
    MOST_HEAD_OR_TAIL = 2 << 20,
    LEAST_LIMIT = 32 << 20
};

static bool is_small(const ew_spawn_args *spawn)
{
    return !spawn || (spawn->input_length <= MOST_INPUT && spawn->head_bytes <= MOST_HEAD_OR_TAIL &&
                      spawn->tail_bytes <= MOST_HEAD_OR_TAIL);
}

bool ewi_client_send_run(void *self, ew_op *op)
{
    ewi_client *client = self;
    const ew_run_args *args = ew_op_args(op);
    if (!client->runs_whole || client->limits.max_message_bytes < LEAST_LIMIT ||
        !is_small(args->spawn))
        return false;
    ewi_call_start(client, NULL, op, EWI_CLASS_RUN);
    return true;
}
