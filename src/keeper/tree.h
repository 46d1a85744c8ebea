/* Finds the descendants of a process, without allocating. Both the keeper and the library use it.
 */
#ifndef EWI_KEEPER_TREE_H
#define EWI_KEEPER_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    EWI_TREE_MAX = 65536 /* members that one walk of a whole range has room for */
};

typedef struct ewi_tree_member {
    /* Its /proc directory, lent for the visit. It stays tied to this process even if the pid is
     * recycled, and serves as its pidfd. */
    int directory;
    pid_t pid;
    pid_t parent;
    pid_t group;
    pid_t session;
    bool has_terminal;
    char state;       /* of the main thread: R, S, D, T, Z and so on */
    unsigned threads; /* with state Z, more than one means that it still runs */
    uint64_t started; /* clock ticks since boot */
    uint64_t cpu_ticks;
    char name[16];
} ewi_tree_member;

typedef enum ewi_tree_step {
    EWI_TREE_DESCEND,
    EWI_TREE_PRUNE, /* leave out this member's descendants */
    EWI_TREE_STOP
} ewi_tree_step;

typedef ewi_tree_step (*ewi_tree_visit)(const ewi_tree_member *member, void *user);

typedef struct ewi_tree_slot {
    pid_t pid;
    pid_t parent;
} ewi_tree_slot;

/* Visits each live descendant of `top`, parents first. A member's children are noted before it is
 * visited, so the visit may kill it. `slots` is scratch space, one for each member. The cost
 * depends on the size of the tree alone, where the kernel lists children. Returns 0, or an errno
 * value if some may have been missed: E2BIG for too few slots, EMFILE and so on. */
int ewi_tree_walk(pid_t top, ewi_tree_slot *slots, size_t capacity, ewi_tree_visit visit,
                  void *user);

/* Visits every live process of the machine. Returns as above. */
int ewi_tree_scan(ewi_tree_visit visit, void *user);

/* Returns 0 or an errno value. */
int ewi_tree_signal(const ewi_tree_member *member, int signal);

#endif
