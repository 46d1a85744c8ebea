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
    ewi_buffer sockets; /* of `held`, in the order of the walk */
    int error;
} search;

/* A member that has gone meanwhile, or whose descriptors /proc hides, is no failure. */
static int unless_hidden(int error)
{
    return error == ENOENT || error == ESRCH || error == EACCES || error == EPERM ? 0 : error;
}

static int note_sockets(search *self, DIR *descriptors, pid_t pid)
{
    static const char prefix[] = "socket:[";
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        char target[48] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) < 0 ||
            strncmp(target, prefix, sizeof prefix - 1) != 0)
            continue;
        held each = {strtoull(target + sizeof prefix - 1, NULL, 10), pid};
        if (!ewi_buffer_append(&self->sockets, &each, sizeof each))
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
static bool match_row(search *self, char *row, int family, ewi_buffer *found)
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
    const held *sockets = (const void *)self->sockets.data;
    for (size_t i = 0; i < self->sockets.length / sizeof *sockets; i++) {
        if (sockets[i].inode != inode)
            continue;
        ewi_listening each = {.pid = sockets[i].pid, .rank = i};
        parse_address(columns[COLUMN_OWN_ADDRESS], family, &each);
        self->error = ewi_buffer_append(found, &each, sizeof each) ? 0 : ENOMEM;
        break;
    }
    return !self->error;
}

static void match_table(search *self, pid_t keeper, int family, ewi_buffer *found)
{
    char row[256];
    snprintf(row, sizeof row, "/proc/%d/net/tcp%s", keeper, family == AF_INET6 ? "6" : "");
    FILE *table = fopen(row, "re");
    if (!table) {
        self->error = unless_hidden(errno);
        return;
    }
    bool more = fgets(row, sizeof row, table) != NULL; /* the heading */
    while (more && fgets(row, sizeof row, table))
        more = match_row(self, row, family, found);
    if (ferror(table))
        self->error = errno;
    (void)fclose(table);
}

int ewi_listening_find(pid_t keeper, ewi_buffer *found)
{
    search self = {0};
    int error = ewi_survey_walk(keeper, visit, &self);
    if (!self.error && self.sockets.length)
        match_table(&self, keeper, AF_INET, found);
    if (!self.error && self.sockets.length)
        match_table(&self, keeper, AF_INET6, found);
    ewi_buffer_free(&self.sockets);
    return error ? error : self.error;
}
