/* Any bytes as an ignore file, against its own lines as paths, and as a git config file. */
#include "machine/walk/git.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void match_lines(ewi_patterns *rules, const char *text)
{
    for (size_t count = 0; *text && count < 16; count++) {
        size_t length = strcspn(text, "\n");
        ewi_subject subject = ewi_subject_of(text, length, count % 2);
        if (ewi_patterns_match(rules, &subject, 0) == EWI_MATCHED) {
            ewi_patterns_drop(rules, &subject, 0);
            if (ewi_patterns_match(rules, &subject, 0) == EWI_MATCHED)
                abort();
        }
        text += length + (text[length] != '\0');
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ewi_patterns rules = {0};
    char *text = strndup(size ? (const char *)data : "", size);
    if (!text || !ewi_patterns_parse(&rules, (const char *)data, size))
        abort();
    match_lines(&rules, text);
    ewi_patterns_free(&rules);
    const char *section = "";
    const char *key;
    const char *value;
    for (char *at = text; ewi_git_next_setting(&at, &section, &key, &value);) {
        if (strlen(section) + strlen(key) + strlen(value) > size)
            abort();
    }
    free(text);
    return 0;
}
