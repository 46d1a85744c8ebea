#include "subprocess/program.h"

#include "keeper/image.h"
#include "keeper/protocol.h"
#include "subprocess/failure.h"
#include "subprocess/quiet.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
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
static int spawn(const char *path, int socket, pid_t *pid)
{
    static char name[] = "ew-keeper";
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
        error =
            posix_spawn(pid, path, &actions, &attributes, (char *[]){name, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn_embedded(ewi_program *program, int socket, pid_t *pid)
{
    if (program->image < 0) {
        int image = open_image();
        if (image < 0)
            return -image;
        program->image = image;
    }
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", program->image);
    return spawn(path, socket, pid);
}

int ewi_program_start(ewi_program *program, int socket)
{
    pid_t pid = 0;
    int error =
        program->path ? spawn(program->path, socket, &pid) : spawn_embedded(program, socket, &pid);
    if (error && !program->path && ewi_shortage_code(error, EW_OK) == EW_OK) {
        program->path = ewi_keeper_installed_path;
        error = spawn(program->path, socket, &pid);
    }
    if (error)
        return -error;
    /* A host that reaps every child frees the pid for reuse, so from here on only the pidfd names
     * the keeper. Until now the pid was safe: a keeper waits for as long as its socket is open. */
    int pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (pidfd >= 0)
        return pidfd;
    error = errno;
    if (error != ESRCH && kill(pid, SIGKILL) == 0) {
        while (waitpid(pid, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    return -error;
}

void ewi_program_close(ewi_program *program)
{
    if (program->image >= 0)
        close(program->image);
}

void ewi_program_signal(int pidfd, int signal)
{
    syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0);
}

void ewi_program_reap(int pidfd)
{
    siginfo_t info;
    while (waitid((idtype_t)WAIT_PIDFD, (id_t)pidfd, &info, WEXITED) < 0 && errno == EINTR) {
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
uint64_t ewi_program_inheritance(void)
{
    char status[8192];
    int fd = open("/proc/thread-self/status", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t length = read(fd, status, sizeof status);
    close(fd);
    if (length <= 0 || length == sizeof status)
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
