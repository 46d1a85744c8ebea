#include "subprocess/program.h"

#include "keeper/image.h"
#include "keeper/protocol.h"
#include "machine/quiet.h"
#include "subprocess/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Newer than some of the headers that this builds with. */
enum {
    MEMFD_EXEC = 0x10,
    WAIT_PIDFD = 3
};

enum {
    STATUS_MAX = 8192
};

static int open_image(void)
{
    int fd = memfd_create("ew-keeper", MFD_CLOEXEC | MFD_ALLOW_SEALING | MEMFD_EXEC);
    if (fd < 0 && errno == EINVAL)
        fd = memfd_create("ew-keeper", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0)
        return -errno;
    /* It moves clear of descriptor 0, which the socket takes before the exec. */
    int image = -EFBIG;
    ssize_t count = ewi_write_quietly(fd, ewi_keeper_image, ewi_keeper_image_size);
    if (count == (ssize_t)ewi_keeper_image_size) {
        fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL);
        image = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        image = image < 0 ? -errno : image;
    }
    close(fd);
    return count < 0 ? (int)count : image;
}

/* Its own session keeps the host's Ctrl-C and hang-up from it, and the mask covers its start. */
static int spawn(const char *path, const char *const *argv, int socket, pid_t *pid)
{
    char *const *words;
    memcpy(&words, &argv, sizeof words); /* posix_spawn does not write to them */
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
    if (!error)
        error = posix_spawn(pid, path, &actions, &attributes, words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn_embedded(ewi_program *program, const char *const *argv, int socket, pid_t *pid)
{
    if (program->image < 0) {
        int image = open_image();
        if (image < 0)
            return -image;
        program->image = image;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", program->image);
    return spawn(path, argv, socket, pid);
}

static bool spawn_somehow(ewi_program *program, const char *const *argv, int socket, ew_op *op,
                          pid_t *pid)
{
    const char *path = program->path;
    int error = path ? spawn(path, argv, socket, pid) : spawn_embedded(program, argv, socket, pid);
    if (!error)
        return true;
    if (ewi_shortage_code(error, EW_OK) != EW_OK || path) {
        ew_op_set_error(op, ewi_shortage_code(error, EW_IO), error, "cannot start the keeper%s%s",
                        path ? " " : "", path ? path : "");
        return false;
    }
    int second = spawn(ewi_keeper_installed_path, argv, socket, pid);
    if (second)
        ew_op_set_error(op, ewi_shortage_code(second, EW_IO), error,
                        "cannot start the keeper as %s (see keeper_path), nor from memory",
                        ewi_keeper_installed_path);
    return !second;
}

bool ewi_program_start(ewi_program *program, int socket, const char *argument, ew_op *op,
                       ewi_instance *instance)
{
    const char *const argv[] = {"ew-keeper", program->temp, argument, NULL};
    return spawn_somehow(program, argv, socket, op, &instance->pid) &&
           ewi_instance_watch(instance, op);
}

bool ewi_instance_watch(ewi_instance *instance, ew_op *op)
{
    /* The pid is still safe here: a keeper waits for as long as its socket is open. */
    instance->pidfd = (int)syscall(SYS_pidfd_open, instance->pid, 0);
    int error = errno;
    if (instance->pidfd >= 0 || error == ENOSYS || error == EPERM)
        return true;
    ew_op_set_error(op, ewi_shortage_code(error, EW_IO), error, "cannot watch the keeper");
    if (error != ESRCH) {
        ewi_instance_signal(*instance, SIGKILL);
        ewi_instance_reap(*instance);
    }
    return false;
}

ewi_instance ewi_instance_adopt(pid_t pid, int socket)
{
    ewi_instance instance = {.pid = pid, .pidfd = (int)syscall(SYS_pidfd_open, pid, 0)};
    /* If its socket is still open after that, the pid had not passed to another process. */
    if (poll(&(struct pollfd){.fd = socket, .events = POLLRDHUP}, 1, 0) <= 0)
        return instance;
    ewi_instance_reap(instance);
    if (instance.pidfd >= 0)
        close(instance.pidfd);
    return (ewi_instance){.pidfd = -1};
}

void ewi_program_close(ewi_program *program)
{
    if (program->image >= 0)
        close(program->image);
}

void ewi_instance_signal(ewi_instance instance, int signal)
{
    if (instance.pidfd >= 0)
        syscall(SYS_pidfd_send_signal, instance.pidfd, signal, NULL, 0);
    else if (instance.pid)
        kill(instance.pid, signal);
}

void ewi_instance_reap(ewi_instance instance)
{
    idtype_t type = instance.pidfd >= 0 ? (idtype_t)WAIT_PIDFD : P_PID;
    id_t id = (id_t)(instance.pidfd >= 0 ? instance.pidfd : instance.pid);
    siginfo_t info;
    while (instance.pid && waitid(type, id, &info, WEXITED) < 0 && errno == EINTR) {
    }
}

/* FNV-1a. */
static uint64_t digest(uint64_t sum, const void *data, size_t length)
{
    for (size_t i = 0; i < length; i++)
        sum = (sum ^ ((const unsigned char *)data)[i]) * 0x100000001b3;
    return sum;
}

static bool is_inherited(const char *line)
{
    static const char *const keys[] = {"Umask", "Uid",        "Gid",    "Groups",
                                       "Cap",   "NoNewPrivs", "Seccomp"};
    for (size_t i = 0; i < sizeof keys / sizeof keys[0]; i++) {
        if (line[0] == keys[i][0] && strncmp(line, keys[i], strlen(keys[i])) == 0)
            return true;
    }
    return false;
}

/* No system call reads the umask without changing it, or counts seccomp filters. */
static uint64_t digest_inheritance(char *status)
{
    int fd = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, status, STATUS_MAX);
    close(fd);
    if (length <= 0 || length == STATUS_MAX)
        return 0;
    status[length] = '\0';

    uint64_t sum = 0xcbf29ce484222325;
    for (const char *line = status, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (is_inherited(line))
            sum = digest(sum, line, (size_t)(end - line));
    }
    for (unsigned resource = 0; resource < EWI_LIMIT_COUNT; resource++) {
        struct rlimit limit;
        if (getrlimit(resource, &limit) == 0)
            sum = digest(sum, &limit, sizeof limit);
    }
    return sum | 1;
}

uint64_t ewi_program_inheritance(void)
{
    char *status = malloc(STATUS_MAX);
    uint64_t sum = status ? digest_inheritance(status) : 0;
    free(status);
    return sum;
}
