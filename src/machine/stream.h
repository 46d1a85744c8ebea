/* An ew_stream over a port. */
#ifndef EWI_MACHINE_STREAM_H
#define EWI_MACHINE_STREAM_H

#include "machine/port.h"

/* Publishes a stream in a channel's slot of `op`, or a connection in EW_SLOT_STREAM, with its own
 * reference to `port`. A failure is recorded and returned. */
ew_code ewi_stream_publish(ew_op *op, ew_slot slot, ewi_port *port);

/* The descriptor behind a stream of a local process, lent until the stream closes; else -1. */
int ewi_stream_descriptor(ew_stream *handle);

#endif
