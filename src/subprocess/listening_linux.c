/* Matches the sockets that members hold open with the kernel's table of listeners, by inode. */
#include "subprocess/listening.h"

#include "subprocess/survey.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Columns of /proc/net/tcp. */
enum {
    COLUMN_OWN_ADDRESS = 1,
    COLUMN_STATE = 3,
    COLUMN_INODE = 9
};

enum {
    WORD_DIGITS = 8
};

typedef struct held {
    unsigned long long inode;
    pid_t pid;
} held;

typedef struct search {
    ewi_buffer *sockets; /* of `held`, in the order of the walk */
    int error;
} search;

/* A member that has gone meanwhile, or whose descriptors /proc hides, is no failure. */
static int unless_hidden(int error)
{
    return error == ENOENT || error == ESRCH || error == EACCES || error == EPERM ? 0 : error;
}

/* Many programs hold Unix sockets from their start, and those are not worth the tables. */
static bool is_unix(pid_t pid, const char *descriptor)
{
    char path[64];
    char protocol[32] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/%.16s", pid, descriptor);
    return getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1) > 0 &&
           strncmp(protocol, "UNIX", 4) == 0;
}

static int note_sockets(search *self, DIR *descriptors, pid_t pid)
{
    static const char prefix[] = "socket:[";
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char target[48] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) < 0 ||
            strncmp(target, prefix, sizeof prefix - 1) != 0 || is_unix(pid, entry->d_name))
            continue;
        held each = {strtoull(target + sizeof prefix - 1, NULL, 10), pid};
        if (!ewi_buffer_append(self->sockets, &each, sizeof each))
            return ENOMEM;
    }
    return 0;
}

static ewi_tree_step visit(const ewi_tree_member *member, void *user)
{
    search *self = user;
    int fd = openat(member->directory, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *descriptors = fd < 0 ? NULL : fdopendir(fd);
    self->error = descriptors ? note_sockets(self, descriptors, member->pid) : unless_hidden(errno);
    if (descriptors)
        closedir(descriptors);
    else if (fd >= 0)
        close(fd);
    return self->error ? EWI_TREE_STOP : EWI_TREE_DESCEND;
}

int ewi_listening_gather(pid_t keeper, ewi_buffer *sockets)
{
    search self = {.sockets = sockets};
    int error = ewi_survey_walk(keeper, visit, &self);
    return error ? error : self.error;
}

/* The table spells an address as the 32-bit words that hold it in memory, a colon and the port. */
static void parse_address(const char *text, int family, ewi_listening *out)
{
    uint32_t words[4] = {0};
    size_t length = strcspn(text, ":");
    for (size_t i = 0; i < 4 && (i + 1) * WORD_DIGITS <= length; i++) {
        char digits[WORD_DIGITS + 1] = "";
        memcpy(digits, text + i * WORD_DIGITS, WORD_DIGITS);
        words[i] = (uint32_t)strtoul(digits, NULL, 16);
    }
    inet_ntop(family, words, out->address, sizeof out->address);
    out->port = text[length] ? (uint16_t)strtoul(text + length + 1, NULL, 16) : 0;
}

/* Returns false at the first row that is not a listener's, since those all come first. */
static bool match_row(const ewi_buffer *sockets, char *row, int family, ewi_buffer *found,
                      int *error)
{
    char *columns[COLUMN_INODE + 1];
    char *rest = NULL;
    for (size_t i = 0; i <= COLUMN_INODE; i++) {
        if (!(columns[i] = strtok_r(i ? NULL : row, " ", &rest)))
            return false;
    }
    if (strtoul(columns[COLUMN_STATE], NULL, 16) != TCP_LISTEN)
        return false;
    unsigned long long inode = strtoull(columns[COLUMN_INODE], NULL, 10);
    const held *all = (const void *)sockets->data;
    for (size_t i = 0; i < sockets->length / sizeof *all; i++) {
        if (all[i].inode != inode)
            continue;
        ewi_listening each = {.pid = all[i].pid, .rank = i};
        parse_address(columns[COLUMN_OWN_ADDRESS], family, &each);
        *error = ewi_buffer_append(found, &each, sizeof each) ? 0 : ENOMEM;
        break;
    }
    return !*error;
}

static int match_table(pid_t keeper, const ewi_buffer *sockets, int family, ewi_buffer *found)
{
    char row[256];
    snprintf(row, sizeof row, "/proc/%d/net/tcp%s", keeper, family == AF_INET6 ? "6" : "");
    FILE *table = fopen(row, "re");
    if (!table)
        return unless_hidden(errno);
    int error = 0;
    bool more = fgets(row, sizeof row, table) != NULL; /* the heading */
    while (more && fgets(row, sizeof row, table))
        more = match_row(sockets, row, family, found, &error);
    if (ferror(table))
        error = errno;
    (void)fclose(table);
    return error;
}

int ewi_listening_match(pid_t keeper, const ewi_buffer *sockets, ewi_buffer *found)
{
    int error = match_table(keeper, sockets, AF_INET, found);
    return error ? error : match_table(keeper, sockets, AF_INET6, found);
}
