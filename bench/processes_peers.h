/* What a C programmer would pick instead. Each runs /bin/true once, with stdout and stderr read to
 * their end. */
#ifndef BENCH_PROCESSES_PEERS_H
#define BENCH_PROCESSES_PEERS_H

void bench_true_with_libuv(void *unused);

/* The static build has no GLib. */
#if __has_include(<gio/gio.h>)
#define BENCH_HAS_GLIB
void bench_true_with_glib(void *unused);
#endif

#endif
