/* A process's stdin, stdout, stderr and control channel, in whichever modes were asked for. */
#ifndef EWI_SUBPROCESS_CHANNELS_H
#define EWI_SUBPROCESS_CHANNELS_H

#include "keeper/protocol.h"
#include "pty/terminal.h"
#include "subprocess/collector.h"
#include "subprocess/feed.h"

enum {
    EWI_CHANNELS = EW_CONTROL + 1
};

typedef struct ewi_channels {
    ew_stdio modes[EWI_CHANNELS];  /* never the default; given input counts as EW_STDIO_COLLECT */
    ewi_port *ports[EWI_CHANNELS]; /* our ends */
    ewi_collector collectors[2];   /* of stdout and stderr */
    ewi_feed feed;
} ewi_channels;

/* The child's ends, for a launch. */
typedef struct ewi_child_ends {
    int fds[EWI_FD_COUNT];
    bool owned[EWI_FD_COUNT];
} ewi_child_ends;

/* Settles the modes from the op's ew_spawn_args. Failures here are recorded and returned. */
ew_code ewi_channels_choose(ewi_channels *self, ew_op *op, bool terminal);

/* `terminal` may be NULL. `ends` must be closed afterwards, whatever the outcome. */
ew_code ewi_channels_open(ewi_channels *self, ew_op *op, const ewi_terminal *terminal,
                          ewi_child_ends *ends);
void ewi_child_ends_close(const ewi_child_ends *ends);

/* Starts feeding and collecting. `on_end` runs as each collected channel ends. */
ew_code ewi_channels_start(ewi_channels *self, ew_op *op, ewi_collecting *shared,
                           ewi_port_fn on_end, void *user);

ew_code ewi_channels_publish(ewi_channels *self, ew_op *op);

/* Carries out ew_process_output. */
void ewi_channels_read(ewi_channels *self, ew_op *op);

/* Leftovers hold the channels, and nobody should wait for them any longer. */
void ewi_channels_complete(ewi_channels *self);
bool ewi_channels_are_complete(const ewi_channels *self);
bool ewi_channels_are_spilling(const ewi_channels *self);

/* Nothing in the range holds them any more. */
void ewi_channels_finish(ewi_channels *self);

/* Streams that were published live on. */
void ewi_channels_free(ewi_channels *self);

#endif
