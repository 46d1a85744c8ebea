#include "call/table.h"

void ewi_table_init(ewi_table *table)
{
    for (size_t i = 0; i < EWI_TABLE_BUCKETS; i++)
        ewi_list_init(&table->buckets[i]);
    table->last_number = 0;
}

void ewi_table_add(ewi_table *table, ewi_numbered *entry)
{
    entry->number = ++table->last_number;
    ewi_list_append(&table->buckets[entry->number % EWI_TABLE_BUCKETS], &entry->link);
}

ewi_numbered *ewi_table_find(ewi_table *table, uint64_t number)
{
    EWI_LIST_EACH (link, &table->buckets[number % EWI_TABLE_BUCKETS]) {
        ewi_numbered *entry = EWI_OWNER(link, ewi_numbered, link);
        if (entry->number == number)
            return entry;
    }
    return NULL;
}

void ewi_table_extract(ewi_table *table,
                       bool (*chosen)(const ewi_numbered *entry, const void *user),
                       const void *user, ewi_list *into)
{
    ewi_list_init(into);
    for (size_t i = 0; i < EWI_TABLE_BUCKETS; i++) {
        EWI_LIST_EACH (link, &table->buckets[i]) {
            if (chosen(EWI_OWNER(link, ewi_numbered, link), user)) {
                ewi_list_remove(link);
                ewi_list_append(into, link);
            }
        }
    }
}
