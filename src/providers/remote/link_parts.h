/* What the two files of a link share. */
#ifndef EWI_PROVIDERS_REMOTE_LINK_PARTS_H
#define EWI_PROVIDERS_REMOTE_LINK_PARTS_H

#include "machine/port.h"
#include "providers/remote/link.h"
#include "providers/remote/outbox.h"

#include <pthread.h>
#include <uv.h>

enum {
    EWI_LINK_BATCH = 256 << 10
};

struct ewi_link {
    const ewi_link_events *events;
    void *self;
    nghttp2_session *session;
    uv_timer_t timer;
    uint64_t tick_ms;
    unsigned silent_ticks;
    bool in_prelude;
    bool in_session; /* nghttp2 is on the stack, and may not be entered again */
    ew_code fault;
    const char *cause;
    ewi_port *input; /* NULL while it has no carrier, as is `output` */

    pthread_mutex_t lock; /* over what follows, which ewi_link_beat shares */
    ewi_port *output;
    bool resumable;
    bool flowing; /* the carrier takes HTTP/2 */
    bool mute;    /* a write has failed */
    char line[EWI_LINK_LINE];
    const char *unsaid; /* the rest of `line` */
    ewi_outbox outbox;  /* it ends at the end of a frame */
    uint64_t delivered;
    uint64_t received;
    uint64_t receipted; /* how much of that the other end has been told of */

    uint8_t arrived[EWI_LINK_BATCH];
};

/* False for want of memory. */
bool ewi_link_new_session(ewi_link *link);

/* Takes the 8 bytes in which the other end says how much it has received. */
void ewi_link_take_receipt(ewi_link *link, const uint8_t *count);

#endif
