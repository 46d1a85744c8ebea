/* A search's pattern, compiled: PCRE2 says what matches, and a quick test says where to ask it. */
#ifndef EWI_FS_SEARCH_REGEX_H
#define EWI_FS_SEARCH_REGEX_H

#include "fs/search/automaton.h"

#include <execworld/fs_search.h>
#include <execworld/provider.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Constant once it is compiled, so all threads share it. */
typedef struct ewi_regex {
    pcre2_code *code;
    bool has_jit;
    bool starts_lines;  /* it can match only at the start of a line */
    bool names_cr;      /* so the CR of a line's ending is part of the text */
    ewi_finder *finder; /* at most one of these two */
    ewi_automaton *automaton;
} ewi_regex;

/* Records a failure in `op`. Free the regex whatever this returns. */
ew_code ewi_regex_compile(ewi_regex *regex, ew_op *op, const ew_search_args *args);
void ewi_regex_free(ewi_regex *regex);

/* An offset in the first line from `at` that may match, or `end`. For a multi-line pattern it says
 * only whether anything may. */
static inline size_t ewi_regex_candidate(const ewi_regex *regex, const char *text, size_t at,
                                         size_t end)
{
    return regex->finder      ? ewi_finder_find(regex->finder, text, at, end)
           : regex->automaton ? ewi_automaton_find(regex->automaton, text, at, end)
                              : at;
}

#endif
