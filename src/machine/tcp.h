/* TCP on a loopback. Like system calls, these fail with -1 and errno. */
#ifndef EWI_MACHINE_TCP_H
#define EWI_MACHINE_TCP_H

#include <stdint.h>

/* A close-on-exec socket that listens on 127.0.0.1. With 0 for `port`, on any that is free. */
int ewi_tcp_listen(uint16_t port);

/* Connects a socket of `family` to that family's loopback address. */
int ewi_tcp_connect(int fd, int family, uint16_t port);

/* The port of a socket's own end; 0 if it has none. */
uint16_t ewi_tcp_own_port(int fd);

/* Has small writes go out at once: whoever wrote them first has already chosen their size. */
void ewi_tcp_no_delay(int fd);

/* Makes the socket's close a reset, which the peer cannot take for a clean end. */
void ewi_tcp_reset_on_close(int fd);

#endif
