/* Descriptors that a fork of the host must not keep. Close-on-exec does nothing for a worker that
 * never execs, and its copy of a pipe would keep the reader from ever seeing the end. So these are
 * closed in the child of every fork(). Any thread may call. */
#ifndef EWI_MACHINE_UNSHARED_H
#define EWI_MACHINE_UNSHARED_H

/* As pipe2 and a Unix socketpair, close-on-exec. No fork falls between making and marking them. */
int ewi_unshared_pipe(int fds[2]);
int ewi_unshared_socketpair(int fds[2]);

/* Marks a descriptor, and returns it. Takes -1, and leaves errno as it is. */
int ewi_unshared(int fd);

/* The only way to close a marked one, or a fork would close whatever next has its number. It takes
 * any other descriptor too. */
void ewi_unshared_close(int fd);

#endif
