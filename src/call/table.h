/* A table of numbered handles. A number is never used again, so a late call cannot reach a
 * stranger. The table's user embeds each entry in a struct of its own. */
#ifndef EWI_CALL_TABLE_H
#define EWI_CALL_TABLE_H

#include "util/list.h"

#include <stdint.h>

enum {
    EWI_TABLE_BUCKETS = 256
};

typedef struct ewi_numbered {
    ewi_list link;
    uint64_t number;
} ewi_numbered;

typedef struct ewi_table {
    ewi_list buckets[EWI_TABLE_BUCKETS];
    uint64_t last_number;
} ewi_table;

void ewi_table_init(ewi_table *table);

/* Gives the entry the next number, from 1. To take it out, remove its `link`. */
void ewi_table_add(ewi_table *table, ewi_numbered *entry);

/* NULL if no entry has that number. */
ewi_numbered *ewi_table_find(ewi_table *table, uint64_t number);

/* Moves the entries that are `chosen` to the list `into`, which it initialises. Closing one handle
 * can close others, so they are taken out first. */
void ewi_table_extract(ewi_table *table,
                       bool (*chosen)(const ewi_numbered *entry, const void *user),
                       const void *user, ewi_list *into);

#endif
