#include "keeper/caps.h"

#include "keeper/members.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct tally {
    bool weigh;
    bool by_share;
    uint64_t processes;
    uint64_t bytes;
} tally;

/* The number after the first `key` in one of a member's files. */
static bool read_number(const ewi_tree_member *member, const char *name, const char *key,
                        uint64_t *number)
{
    char text[512];
    int fd = openat(member->directory, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, sizeof text - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    const char *found = strstr(text, key);
    *number = found ? strtoull(found + strlen(key), NULL, 10) : 0;
    return found != NULL;
}

static ewi_tree_step count(const ewi_tree_member *member, void *user)
{
    tally *sum = user;
    uint64_t amount;
    sum->processes++;
    if (sum->by_share && read_number(member, "smaps_rollup", "\nPss:", &amount))
        sum->bytes += amount * 1024;
    else if (sum->weigh && read_number(member, "statm", " ", &amount))
        sum->bytes += amount * (uint64_t)sysconf(_SC_PAGESIZE);
    return EWI_TREE_DESCEND;
}

/* Resident sizes are quick to read, and count a shared page once for each process. So only a sum
 * that is too large is worked out again by shares, which takes a walk of the page tables. */
ewi_cap ewi_caps_exceeded(uint64_t max_processes, uint64_t max_memory_bytes)
{
    tally sum = {.weigh = max_memory_bytes != 0};
    ewi_members_walk(count, &sum);
    if (max_processes && sum.processes > max_processes)
        return EWI_CAP_PROCESSES;
    if (sum.bytes <= max_memory_bytes)
        return EWI_CAP_NONE;
    sum = (tally){.weigh = true, .by_share = true};
    ewi_members_walk(count, &sum);
    return sum.bytes > max_memory_bytes ? EWI_CAP_MEMORY : EWI_CAP_NONE;
}
