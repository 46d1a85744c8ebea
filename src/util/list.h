/* An intrusive, circular, doubly linked list. A head and a link are the same struct. */
#ifndef EWI_UTIL_LIST_H
#define EWI_UTIL_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ewi_list {
    struct ewi_list *next;
    struct ewi_list *prev;
} ewi_list;

#define EWI_OWNER(link, type, member) ((type *)(void *)((char *)(link)-offsetof(type, member)))

/* The body may remove `link`, but no other. */
#define EWI_LIST_EACH(link, head)                                                                  \
    for (ewi_list * (link) = (head)->next, *link##_next = (link)->next; (link) != (head);          \
         (link) = link##_next, link##_next = (link)->next)

static inline void ewi_list_init(ewi_list *list)
{
    list->next = list;
    list->prev = list;
}

/* For a head: it has no members. For a link: it is in no list. */
static inline bool ewi_list_empty(const ewi_list *list)
{
    return list->next == list;
}

/* Puts `link` just before `at`, which for a head is the end of the list. */
static inline void ewi_list_append(ewi_list *at, ewi_list *link)
{
    link->next = at;
    link->prev = at->prev;
    at->prev->next = link;
    at->prev = link;
}

/* Harmless on a link that is in no list. */
static inline void ewi_list_remove(ewi_list *link)
{
    link->prev->next = link->next;
    link->next->prev = link->prev;
    ewi_list_init(link);
}

/* Removes and returns the first link, or NULL. */
static inline ewi_list *ewi_list_shift(ewi_list *head)
{
    ewi_list *first = head->next;
    if (first == head)
        return NULL;
    head->next = first->next;
    first->next->prev = head;
    ewi_list_init(first);
    return first;
}

#endif
