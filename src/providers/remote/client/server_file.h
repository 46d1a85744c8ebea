/* Finds, reads and sums the file that can serve on a far machine. */
#ifndef EWI_PROVIDERS_REMOTE_CLIENT_SERVER_FILE_H
#define EWI_PROVIDERS_REMOTE_CLIENT_SERVER_FILE_H

#include "providers/remote/client/checksum.h"

#include <execworld/provider.h>

typedef struct ewi_server_file_args {
    uint32_t size;
    uint32_t cksum;           /* work that sum out too */
    const char *from;         /* as `upload_from` of ew_remote_args */
    const char *architecture; /* as `uname -m` spells it; safe in a file's name */
} ewi_server_file_args;

typedef struct ewi_server_file {
    uint32_t size;
    uint32_t cksum;
    const char *data;
    size_t length;
    const char *sha256;
} ewi_server_file;

/* EW_UNSUPPORTED if there is no such file. */
ew_op *ewi_server_file_load(ew_runtime *runtime, const ewi_server_file_args *args);
const ewi_server_file *ewi_op_server_file(const ew_op *op);

#endif
