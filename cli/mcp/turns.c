/* Calls that must not overlap take turns, in the order in which they arrived. */
#include "mcp.h"

#include <time.h>

void mcp_leave_queue(mcp_call *call)
{
    mcp_server *server = call->server;
    pthread_mutex_lock(&server->lock);
    ewi_list_remove(&call->in_queue);
    pthread_cond_broadcast(&server->turn_changed);
    pthread_mutex_unlock(&server->lock);
}

/* A call that runs out of patience runs beside the shell, so it waits at least until there is one.
 */
bool mcp_take_turn(mcp_call *call, uint64_t patience_ms)
{
    mcp_server *server = call->server;
    const ewi_list *queue = &server->queues[call->tool->queue];
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    uint64_t nanoseconds = (uint64_t)deadline.tv_nsec + patience_ms % 1000 * 1000000;
    deadline.tv_sec += (time_t)(patience_ms / 1000 + nanoseconds / 1000000000);
    deadline.tv_nsec = (long)(nanoseconds % 1000000000);
    int error = 0;
    pthread_mutex_lock(&server->lock);
    while (queue->next != &call->in_queue && !error && ew_cancel_reason(call->cli.cancel) == EW_OK)
        error = patience_ms && server->shell
                    ? pthread_cond_timedwait(&server->turn_changed, &server->lock, &deadline)
                    : pthread_cond_wait(&server->turn_changed, &server->lock);
    bool first = queue->next == &call->in_queue && ew_cancel_reason(call->cli.cancel) == EW_OK;
    pthread_mutex_unlock(&server->lock);
    if (!first)
        mcp_leave_queue(call);
    return first;
}
