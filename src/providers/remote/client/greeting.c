#include "providers/remote/client/greeting.h"

#include "providers/remote/client/upload.h"
#include "providers/remote/wire.h"

#include <stdlib.h>
#include <string.h>

static ewi_greeting_state judge_line(const char *line)
{
    static const char start[] = EWI_WIRE_GREETING " ";
    if (strncmp(line, EWI_WIRE_ANSWER, strlen(EWI_WIRE_ANSWER)) == 0)
        return EWI_GREETING_ANSWER;
    bool report = strncmp(line, EWI_UPLOAD_REPORT, strlen(EWI_UPLOAD_REPORT)) == 0;
    if (!report && strncmp(line, start, sizeof start - 1) != 0)
        return EWI_GREETING_AWAITED;
    if (strchr(line, '\r'))
        return EWI_GREETING_MANGLED;
    if (report)
        return EWI_GREETING_REPORT;
    for (const char *space = strchr(line, ' '); space; space = strchr(space + 1, ' ')) {
        char *end = NULL;
        if (strtoul(space + 1, &end, 10) == EWI_WIRE_VERSION && (*end == ' ' || !*end))
            return EWI_GREETING_FOUND;
    }
    return EWI_GREETING_OTHER_VERSION;
}

static void take_byte(ewi_greeting *greeting, char byte)
{
    if (greeting->seen < sizeof greeting->banner - 1)
        greeting->banner[greeting->seen] = byte;
    greeting->seen++;
    if (byte == '\n') {
        greeting->line[greeting->line_length] = '\0';
        greeting->line_length = 0;
        greeting->state = judge_line(greeting->line);
    } else if (greeting->line_length < sizeof greeting->line - 1) {
        greeting->line[greeting->line_length++] = byte;
    }
    if (greeting->state == EWI_GREETING_AWAITED &&
        greeting->seen > EWI_GREETING_MAX_BANNER + sizeof greeting->line)
        greeting->state = EWI_GREETING_OVERDUE;
}

size_t ewi_greeting_scan(ewi_greeting *greeting, const uint8_t *data, size_t length)
{
    size_t taken = 0;
    while (taken < length && greeting->state == EWI_GREETING_AWAITED)
        take_byte(greeting, (char)data[taken++]);
    return taken;
}

void ewi_greeting_go_on(ewi_greeting *greeting, bool heeded)
{
    if (heeded)
        *greeting = (ewi_greeting){0};
    greeting->state = EWI_GREETING_AWAITED;
}
