/* Regular files: opening nothing else, and whole reads and writes. */
#ifndef EWI_FS_FILE_H
#define EWI_FS_FILE_H

#include "fs/state.h"
#include "machine/walk/names.h"
#include "sandbox/sandbox.h"

#include <sys/stat.h>
#include <sys/types.h>

/* Saturates: a file can claim a time that 64 bits of nanoseconds do not reach. */
int64_t ewi_file_time_ns(struct timespec time);

/* EW_OK for a regular file; else records what `label` is instead. */
ew_code ewi_file_require_regular(ew_op *op, const struct stat *status, const char *label);

/* Opens a regular file for reading, through any links, unless `policy` (or NULL) hides it. Returns
 * -1 with the failure recorded. */
int ewi_file_open(ew_op *op, const ewi_local *local, const ew_policy *policy, const char *cwd,
                  const char *path, struct stat *status);

/* Reads at `offset` until `length` bytes or the end. Returns how many, or -1 with errno set. */
ssize_t ewi_file_read(int fd, void *data, size_t length, uint64_t offset);

/* Writes everything. Returns 0 or an errno, and never raises SIGXFSZ. */
int ewi_file_write(int fd, const void *data, size_t length, uint64_t offset);

/* EFBIG if a file of `size` bytes is past RLIMIT_FSIZE; else 0. */
int ewi_file_check_size(uint64_t size);

/* Records EW_INVALID unless `mode` is only permission bits. */
ew_code ewi_file_check_mode(ew_op *op, uint32_t mode);

/* Takes a negative descriptor. */
void ewi_fd_close(int fd);

/* Records EW_NO_MEMORY. */
ew_code ewi_fs_no_memory(ew_op *op);

#endif
