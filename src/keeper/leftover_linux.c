#include "keeper/leftover.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    STARTING_TICKS = 2, /* of CPU time, 10 ms each: far more than it takes to open an input */
    DESCRIPTORS = 10    /* those that a shell can redirect */
};

/* The file may be on a server that does not answer, which must not stop the keeper. */
static int describe(int directory, const char *name, int flags, struct statx *file)
{
    return statx(directory, name, flags | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_MODE | STATX_INO,
                 file);
}

static uint64_t channel_of(const struct statx *file)
{
    return S_ISFIFO(file->stx_mode) || S_ISSOCK(file->stx_mode) ? file->stx_ino : 0;
}

uint64_t ewi_leftover_channel(int fd)
{
    struct statx file;
    return fd >= 0 && describe(fd, "", AT_EMPTY_PATH, &file) == 0 ? channel_of(&file) : 0;
}

/* As `cat fifo` does. A pipe without a name does not count: servers hold those of their workers. */
static bool reads_named_pipe(const ewi_tree_member *member)
{
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++) {
        char name[16];
        char first;
        struct statx file;
        snprintf(name, sizeof name, "fd/%d", fd);
        /* The mode of the link itself tells how the file was opened. */
        if (readlinkat(member->directory, name, &first, 1) == 1 && first == '/' &&
            describe(member->directory, name, AT_SYMLINK_NOFOLLOW, &file) == 0 &&
            !(file.stx_mode & S_IWUSR) && describe(member->directory, name, 0, &file) == 0 &&
            S_ISFIFO(file.stx_mode))
            return true;
    }
    return false;
}

/* One read tells both, so a writer that goes from one to the other is never taken for idle. */
static bool runs_or_waits_to_write(const ewi_tree_member *member)
{
    char text[32] = "";
    int fd = openat(member->directory, "syscall", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    long call = strtol(text, NULL, 10);
    return length > 0 && (text[0] == 'r' || call == SYS_write || call == SYS_writev);
}

/* As the `sort` of `sort fifo | gzip` does, after it has closed its input. */
static bool fills_pipe(const ewi_tree_member *member, const ewi_root_channels *root, bool busy)
{
    struct statx output;
    uint64_t channel =
        describe(member->directory, "fd/1", 0, &output) == 0 ? channel_of(&output) : 0;
    return channel && channel != root->output && channel != root->errors &&
           (busy || runs_or_waits_to_write(member));
}

ewi_leftover ewi_leftover_judge(const ewi_tree_member *member, const ewi_root_channels *root)
{
    if (member->state == 'T')
        return EWI_LEFTOVER_OTHER;
    struct statx input;
    int error = describe(member->directory, "fd/0", 0, &input) < 0 ? errno : 0;
    uint64_t channel = error ? 0 : channel_of(&input);
    if ((channel && channel != root->input) || reads_named_pipe(member))
        return EWI_LEFTOVER_READER;
    /* The state is older than the look at stdin, so one that has slept since is seen again. */
    bool busy = member->state == 'R' || member->state == 'D';
    if ((busy && (member->cpu_ticks < STARTING_TICKS || error)) || fills_pipe(member, root, busy))
        return EWI_LEFTOVER_UNSETTLED;
    return EWI_LEFTOVER_OTHER;
}
