#include "providers/remote/client/server_file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NAME_START "execworld-linux-"

enum {
    MOST_BYTES = 256 << 20
};

static bool is_for(const Elf64_Ehdr *header, const char *architecture)
{
    static const struct {
        const char *name;
        Elf64_Half machine;
    } machines[] = {{"x86_64", EM_X86_64}, {"aarch64", EM_AARCH64}, {"riscv64", EM_RISCV}};
    for (size_t i = 0; i < sizeof machines / sizeof *machines; i++) {
        if (strcmp(machines[i].name, architecture) == 0)
            return header->e_ident[EI_CLASS] == ELFCLASS64 &&
                   header->e_machine == machines[i].machine;
    }
    return false;
}

/* A static program is one that names no loader. */
static bool is_static_for(int fd, const char *architecture)
{
    Elf64_Ehdr header;
    if (pread(fd, &header, sizeof header, 0) != (ssize_t)sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || !is_for(&header, architecture))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(fd, &segment, sizeof segment, offset) != (ssize_t)sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

static int open_to_read(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* Where the file with that architecture's name would be. NULL with the failure recorded. */
static const char *named_path(ew_op *op, const char *from, const char *architecture)
{
    struct stat status;
    char *place = stat(from, &status) == 0 ? realpath(from, NULL) : NULL;
    if (!place) {
        ew_op_set_error(op, EW_OK, errno, "looking for a server to upload in %s", from);
        return NULL;
    }
    if (!S_ISDIR(status.st_mode))
        *strrchr(place, '/') = '\0';
    char *path = ew_op_alloc(op, strlen(place) + sizeof "/" NAME_START + strlen(architecture));
    if (path)
        stpcpy(stpcpy(stpcpy(path, place), "/" NAME_START), architecture);
    free(place);
    return path;
}

/* A descriptor, and the file's path; or -1 with the failure recorded. */
static int open_server(ew_op *op, const char **path)
{
    const ewi_server_file_args *args = ew_op_args(op);
    *path = named_path(op, args->from ? args->from : "/proc/self/exe", args->architecture);
    if (!*path)
        return -1;
    int fd = open_to_read(*path);
    if (fd >= 0)
        return fd;
    if (errno != ENOENT) {
        ew_op_set_error(op, EW_OK, errno, "%s", *path);
        return -1;
    }
    fd = args->from ? open_to_read(args->from) : -1;
    if (fd >= 0 && is_static_for(fd, args->architecture)) {
        *path = args->from;
        return fd;
    }
    if (fd >= 0)
        close(fd);
    ew_op_set_error(
        op, EW_UNSUPPORTED, 0,
        "execworld is not on the far side, and there is no %s to upload; put that "
        "static build there (scripts/package makes it for x86_64 and aarch64), name its "
        "directory with --upload-from, or install execworld on the far side",
        *path);
    return -1;
}

static bool read_whole(ew_op *op, int fd, const char *path, ewi_server_file *file)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MOST_BYTES) {
        ew_op_set_error(op, EW_INVALID, 0,
                        "%s cannot be a server: it is empty, over 256 MiB or not a file", path);
        return false;
    }
    char *data = ew_op_alloc(op, (size_t)status.st_size);
    size_t length = 0;
    while (data && length < (size_t)status.st_size) {
        ssize_t count = read(fd, data + length, (size_t)status.st_size - length);
        if (count <= 0) {
            ew_op_set_error(op, EW_IO, count ? errno : 0, "%s could not be read to its end", path);
            return false;
        }
        length += (size_t)count;
    }
    file->data = data;
    file->length = length;
    return data != NULL;
}

static void load(ew_op *op, void *unused)
{
    (void)unused;
    const ewi_server_file_args *args = ew_op_args(op);
    ewi_server_file *file = ew_op_result(op);
    const char *path = NULL;
    int fd = open_server(op, &path);
    if (fd < 0)
        return;
    char *sha256 = read_whole(op, fd, path, file) ? ew_op_alloc(op, EWI_SHA256_TEXT) : NULL;
    close(fd);
    if (!sha256)
        return;
    ewi_sha256((const uint8_t *)file->data, file->length, sha256);
    file->sha256 = sha256;
    if (args->cksum)
        file->cksum = ewi_cksum((const uint8_t *)file->data, file->length);
}

static void start(void *unused, ew_op *op)
{
    (void)unused;
    ew_op_work(op, load, NULL, NULL);
}

static const ew_type args_type =
    EW_TYPE(ewi_server_file_args, EW_FIELD(ewi_server_file_args, cksum, .kind = EW_FIELD_FLAG),
            EW_FIELD(ewi_server_file_args, from, .kind = EW_FIELD_STRING),
            EW_FIELD(ewi_server_file_args, architecture, .kind = EW_FIELD_STRING));

static const ew_type result_type =
    EW_TYPE(ewi_server_file, EW_FIELD(ewi_server_file, cksum, .kind = EW_FIELD_U32),
            EW_FIELD(ewi_server_file, data, .kind = EW_FIELD_BYTES),
            EW_FIELD(ewi_server_file, sha256, .kind = EW_FIELD_STRING));

ew_op *ewi_server_file_load(ew_runtime *runtime, const ewi_server_file_args *args)
{
    static const ew_op_type type = EW_OP_TYPE("remote.upload", &args_type, &result_type);
    return ew_runtime_call(runtime, &type, start, NULL, args, NULL);
}

const ewi_server_file *ewi_op_server_file(const ew_op *op)
{
    return ew_op_result_as(op, &result_type);
}
