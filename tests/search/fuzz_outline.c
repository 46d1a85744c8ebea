/* A byte of options, a pattern, a newline and a line: where PCRE2 matches, the quick test must not
 * have ruled the line out. */
#include "core/op.h"
#include "fs/search/regex.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    LONGEST = 200,
    PADDED = 4000 /* so that the vectors and the side-by-side stretches get to see it */
};

static void check(const ewi_regex *regex, const char *line, size_t offset)
{
    static char text[PADDED + LONGEST];
    size_t length = strlen(line);
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(context, 10000);
    memset(text, '\n', sizeof text);
    memcpy(text + offset, line, length * sizeof *line);
    if (pcre2_match(regex->code, (PCRE2_SPTR)line, length, 0, 0, data, context) >= 0 &&
        ewi_regex_candidate(regex, text, 0, sizeof text) > offset + length)
        abort();
    pcre2_match_context_free(context);
    pcre2_match_data_free(data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const ew_op_type type = EW_OP_TYPE("fuzz", NULL, NULL);
    char *pattern = size && size < LONGEST ? strndup((const char *)data + 1, size - 1) : NULL;
    char *newline = pattern ? strchr(pattern, '\n') : NULL;
    if (newline && ((data[0] & 1) || !strchr(newline + 1, '\n'))) {
        ew_op op = {.type = &type};
        ewi_regex regex;
        ew_search_args args = {.pattern = pattern,
                               .multiline = data[0] & 1,
                               .ignore_case = data[0] & 2,
                               .word = data[0] & 4,
                               .literal = (data[0] & 24) == 24};
        *newline = '\0';
        if (!ewi_regex_compile(&regex, &op, &args))
            check(&regex, newline + 1, 1024 + 256 * (size_t)(data[0] >> 5) - 3);
        ewi_regex_free(&regex);
        ewi_arena_free(&op.arena);
    }
    free(pattern);
    return 0;
}
