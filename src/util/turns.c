#include "util/turns.h"

#include "util/home.h"

#include <string.h>

/* A queue is a ring of tickets, and its first ticket stands for it in the table. Shared tickets
 * that follow each other at the front all count as first. */
typedef struct ewi_ticket {
    ewi_list in_queue;
    struct ewi_ticket *next_in_bucket;
    struct ewi_ticket *next_in_turn;
    ewi_turn *turn;
    uint64_t key;
    bool shared;
    bool granted;
} ticket;

static ticket *ticket_at(ewi_list *link)
{
    return EWI_OWNER(link, ticket, in_queue);
}

/* Where the table has the first ticket for `key`, or would have it. */
static ticket **slot_of(ewi_turns *turns, uint64_t key)
{
    ticket **slot = &turns->buckets[(key ^ key >> 32) % EWI_TURNS_BUCKETS];
    while (*slot && (*slot)->key != key)
        slot = &(*slot)->next_in_bucket;
    return slot;
}

static void enqueue(ticket *t)
{
    ticket **first = slot_of(t->turn->turns, t->key);
    const ticket *last = *first ? ticket_at((*first)->in_queue.prev) : NULL;
    t->granted = !last || (t->shared && last->shared && last->granted);
    t->turn->waiting += !t->granted;
    t->next_in_bucket = NULL;
    ewi_list_init(&t->in_queue);
    if (last)
        ewi_list_append(&(*first)->in_queue, &t->in_queue);
    else
        *first = t;
}

static void grant_from(ticket *t, const ticket *first, ewi_list *ready)
{
    for (; !t->granted; t = ticket_at(t->in_queue.next)) {
        const ticket *before = ticket_at(t->in_queue.prev);
        if (t != first && !(t->shared && before->shared && before->granted))
            return;
        t->granted = true;
        if (--t->turn->waiting == 0)
            ewi_list_append(ready, &t->turn->link);
    }
}

static void dequeue(ticket *t, ewi_list *ready)
{
    ticket **first = slot_of(t->turn->turns, t->key);
    ticket *next = ticket_at(t->in_queue.next);
    t->turn->waiting -= !t->granted;
    if (next == t) {
        *first = t->next_in_bucket;
        return;
    }
    ewi_list_remove(&t->in_queue);
    if (*first == t) {
        next->next_in_bucket = t->next_in_bucket;
        *first = next;
    }
    grant_from(next, *first, ready);
}

/* A turn's ticket is last in its queue while it is still joining, and first once it has come. */
static ticket *own_ticket(ewi_turn *turn, uint64_t key)
{
    ticket *first = *slot_of(turn->turns, key);
    if (!first || first->turn == turn)
        return first;
    ticket *last = ticket_at(first->in_queue.prev);
    return last->turn == turn ? last : NULL;
}

static bool join(ewi_turn *turn, uint64_t key, bool shared)
{
    ticket *t = own_ticket(turn, key);
    if (t && t->shared && !shared) {
        /* Nobody is behind it, so nobody's turn comes. */
        ewi_list nobody;
        ewi_list_init(&nobody);
        dequeue(t, &nobody);
        t->shared = false;
        enqueue(t);
    }
    if (t)
        return true;
    t = ew_op_alloc(turn->op, sizeof *t);
    if (!t)
        return false;
    *t = (ticket){.next_in_turn = turn->tickets, .turn = turn, .key = key, .shared = shared};
    turn->tickets = t;
    enqueue(t);
    return true;
}

void ewi_turn_init(ewi_turn *turn, ewi_turns *turns, ew_op *op)
{
    *turn = (ewi_turn){.turns = turns, .op = op};
    ewi_list_init(&turn->link);
}

bool ewi_turn_join(ewi_turn *turn, uint64_t key)
{
    return join(turn, key, false);
}

/* FNV-1a. Two paths with one key would only wait for each other needlessly. */
static uint64_t key_below(uint64_t parent, const char *name, size_t length)
{
    const uint64_t prime = 0x100000001B3;
    uint64_t key = (parent ^ '/') * prime;
    for (size_t i = 0; i < length; i++)
        key = (key ^ (unsigned char)name[i]) * prime;
    return key;
}

/* The keys of a path and of the directories above it, from the root down. */
typedef struct route {
    uint64_t *keys;
    size_t depth;
} route;

static void follow(route *r, const char *path)
{
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length > 2 || strspn(path, ".") < length) {
            r->keys[r->depth + 1] = key_below(r->keys[r->depth], path, length);
            r->depth++;
        } else if (length == 2 && r->depth) {
            r->depth--;
        }
    }
}

static size_t most_names(const char *path)
{
    size_t count = 1;
    for (; (path = strchr(path, '/')); path++)
        count++;
    return count;
}

bool ewi_turn_join_path(ewi_turn *turn, const ew_info *world, const char *cwd, const char *path)
{
    const char *parts[] = {world->cwd ? world->cwd : "", cwd ? cwd : "", path};
    size_t start = 2;
    while (start && parts[start][0] != '/' && !ewi_starts_at_home(parts[start]))
        start--;
    const char *home = "";
    if (ewi_starts_at_home(parts[start]) && world->home) {
        home = world->home;
        parts[start]++;
    }
    size_t most = 1 + most_names(home);
    for (size_t i = start; i < 3; i++)
        most += most_names(parts[i]);
    route r = {.keys = ew_op_alloc(turn->op, most * sizeof *r.keys)};
    if (!r.keys)
        return false;
    r.keys[0] = 0xCBF29CE484222325;
    follow(&r, home);
    for (size_t i = start; i < 3; i++)
        follow(&r, parts[i]);
    bool joined = true;
    for (size_t i = 0; joined && i <= r.depth; i++)
        joined = join(turn, r.keys[i], i < r.depth);
    return joined;
}

void ewi_turn_leave(ewi_turn *turn, ewi_list *ready)
{
    ewi_list_remove(&turn->link);
    for (ticket *t = turn->tickets; t; t = t->next_in_turn)
        dequeue(t, ready);
    turn->tickets = NULL;
}

void ewi_turn_yield(ewi_turn *turn, ewi_list *ready)
{
    for (ticket *t = turn->tickets; t; t = t->next_in_turn) {
        dequeue(t, ready);
        enqueue(t);
    }
}
