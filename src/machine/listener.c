#include "machine/listener.h"

#include "core/runtime.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    PAUSE_MS = 100
};

static void after_pause(ewi_timer *timer)
{
    ewi_listener_resume(EWI_OWNER(timer, ewi_listener, pause));
}

/* Without a descriptor to spare, the socket stays readable, and waiting on it would spin. */
static void take_client(void *user)
{
    ewi_listener *listener = user;
    if (!listener->has_room(listener))
        return;
    int fd = accept4(ewi_port_fd(listener->port), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED) {
        ewi_timer_set(&listener->runtime->timers, &listener->pause,
                      uv_hrtime() + PAUSE_MS * 1000000ULL, after_pause);
        return;
    }
    ewi_listener_resume(listener);
    if (fd >= 0)
        listener->accepted(listener, fd);
}

bool ewi_listener_open(ewi_listener *listener, ew_runtime *runtime, int fd)
{
    listener->runtime = runtime;
    listener->port = ewi_port_new(runtime, fd, EWI_PORT_SOCKET);
    if (listener->port)
        ewi_listener_resume(listener);
    return listener->port != NULL;
}

void ewi_listener_resume(ewi_listener *listener)
{
    if (listener->port)
        ewi_port_await(listener->port, EWI_READABLE, take_client, listener);
}

void ewi_listener_close(ewi_listener *listener)
{
    if (!listener->port)
        return;
    ewi_timer_clear(&listener->runtime->timers, &listener->pause);
    ewi_port_release(listener->port);
    listener->port = NULL;
}
