/* The two ends of a PTY. Functions that return an int give 0 or an errno. */
#ifndef EWI_PTY_DEVICE_H
#define EWI_PTY_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct uv_loop_s;

typedef struct ewi_pty {
    int master;
    /* Held so that pending input can be seen, and so that the output does not end when a program
     * closes its descriptors and later opens /dev/tty. */
    int slave;
    dev_t filesystem; /* these two identify the slave in any mount namespace */
    dev_t device;
} ewi_pty;

/* Close it even after a failure. */
int ewi_pty_open(ewi_pty *pty);
void ewi_pty_close(ewi_pty *pty);

int ewi_pty_resize(const ewi_pty *pty, uint16_t rows, uint16_t columns);

/* Whether a read of the terminal would return now. When it would not, the kernel has also acted on
 * every byte written so far, and has woken whichever program they concern. */
bool ewi_pty_has_input(ewi_pty *pty);

/* Output that could be read from the master now. Only zero is exact. */
size_t ewi_pty_unread_output(const ewi_pty *pty);

int ewi_pty_signal(const ewi_pty *pty, pid_t group, int signal);

/* Calls back whenever there is room for input and a program has read, and perhaps more often. */
typedef struct ewi_pty_watcher ewi_pty_watcher;

/* NULL when memory or descriptors have run out. */
ewi_pty_watcher *ewi_pty_watch(const ewi_pty *pty, struct uv_loop_s *loop,
                               void (*callback)(void *user), void *user);

/* Takes NULL; legal inside the callback. */
void ewi_pty_unwatch(ewi_pty_watcher *watcher);

#endif
