/* For a pattern without a rare needle: its outline as a table, which finds the lines that may match
 * with one step for each byte. */
#ifndef EWI_FS_SEARCH_AUTOMATON_H
#define EWI_FS_SEARCH_AUTOMATON_H

#include "fs/search/outline.h"

typedef struct ewi_automaton ewi_automaton;

/* Returns 0, ENOMEM, or ENOTSUP if the table would be too large or pass every line. The caller
 * frees `*made` with free(). */
int ewi_automaton_new(const ewi_node *nodes, ewi_automaton **made);

/* An offset in the first line from `at` that may match, or `end`. */
size_t ewi_automaton_find(const ewi_automaton *automaton, const char *text, size_t at, size_t end);

#endif
