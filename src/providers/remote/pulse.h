/* A thread that sends a link's heartbeats while a host keeps its own loop from running. */
#ifndef EWI_PROVIDERS_REMOTE_PULSE_H
#define EWI_PROVIDERS_REMOTE_PULSE_H

#include "providers/remote/link.h"

typedef struct ewi_pulse ewi_pulse;

/* NULL, with errno, on failure. Stop it before the link closes. */
ewi_pulse *ewi_pulse_start(ewi_link *link, uint64_t lease_ms);

/* Takes NULL. */
void ewi_pulse_stop(ewi_pulse *pulse);

#endif
