/* Reads what the prelude's functions write to the control channel. */
#include "script.h"

#include <stdlib.h>
#include <string.h>

/* The numbers in a report, in order. */
enum {
    MARKING,
    STATUS,
    DESCRIPTORS,
    FORKED,
    NUMBERS
};

/* In place of the descriptors. */
enum {
    RESTRICTED = 1,
    NO_DESCRIPTORS = 2
};

static ewi_record parse_report(const char *text)
{
    uint64_t numbers[NUMBERS];
    for (size_t i = 0; i < NUMBERS; i++) {
        char *end;
        if (*text != ' ')
            return (ewi_record){.kind = EWI_RECORD_NOISE};
        numbers[i] = strtoull(text + 1, &end, 10);
        text = end;
    }
    ewi_record report = {.kind = *text == ' ' ? EWI_RECORD_REPORT : EWI_RECORD_NOISE,
                         .text = text + 1,
                         .exit_code = (int32_t)(numbers[STATUS] & 0xFF),
                         .forked = numbers[FORKED] != 0,
                         .unmarked = numbers[MARKING] != 0,
                         .descriptors = (unsigned)(numbers[DESCRIPTORS] & 0xFF)};
    if (report.descriptors == RESTRICTED)
        report.obstacle = "`set -r` has made it a restricted shell";
    else if (report.descriptors == NO_DESCRIPTORS)
        report.obstacle = "`ulimit -n` leaves it too few descriptors";
    return report;
}

ewi_record ewi_script_parse(const char *record, const char *nonce)
{
    size_t length = strlen(nonce);
    if (!strcmp(record, "S"))
        return (ewi_record){.kind = EWI_RECORD_STARTED};
    if (!strcmp(record, "A"))
        return (ewi_record){.kind = EWI_RECORD_ABORTED};
    if (!strcmp(record, "B"))
        return (ewi_record){.kind = EWI_RECORD_BEGINNING};
    if (*record == 'V' || *record == 'X')
        return (ewi_record){.kind = *record == 'V' ? EWI_RECORD_VARIABLES : EWI_RECORD_EXIT,
                            .text = record + 1};
    if (*record == 'R' && !strncmp(record + 1, nonce, length))
        return parse_report(record + 1 + length);
    return (ewi_record){.kind = EWI_RECORD_NOISE};
}

bool ewi_script_gave_up(const char *text, size_t length, const char *nonce)
{
    static const char name[] = "__ew_reported: ";
    const char *found = length ? memmem(text, length, name, sizeof name - 1) : NULL;
    return found && !strncmp(found + sizeof name - 1, nonce, strlen(nonce));
}
