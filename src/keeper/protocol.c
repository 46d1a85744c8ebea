#include "keeper/protocol.h"

#include <signal.h>
#include <string.h>

bool ewi_request_valid(const ewi_keeper_request *request)
{
    if (request->magic != EWI_KEEPER_MAGIC)
        return false;
    if (request->kind == EWI_REQUEST_LAUNCH)
        return request->length > sizeof(ewi_launch) && request->length <= EWI_LAUNCH_MAX;
    return request->kind > EWI_REQUEST_LAUNCH && request->kind <= EWI_REQUEST_SIGNAL_RANGE &&
           request->length == 0 && request->signal >= 0 && request->signal < NSIG;
}

bool ewi_report_valid(const ewi_report *report)
{
    if (report->magic != EWI_KEEPER_MAGIC || report->path[sizeof report->path - 1] != '\0')
        return false;
    if (report->kind == EWI_REPORT_FAILED)
        return report->error > 0 && report->stage <= EWI_STAGE_INTERPRETER &&
               report->resource < EWI_LIMIT_COUNT;
    if (report->kind == EWI_REPORT_FORKED)
        return report->keeper > 1;
    if (report->kind == EWI_REPORT_STARTED)
        return report->root > 1 && report->keeper > 0;
    return report->kind > EWI_REPORT_STARTED && report->kind <= EWI_REPORT_EMPTY &&
           report->cap <= EWI_CAP_MEMORY;
}

static size_t count_paths(const ewi_launch *launch)
{
    size_t count = 0;
    for (size_t list = 0; list < EWI_PATHS_COUNT; list++)
        count += launch->path_counts[list];
    return count;
}

size_t ewi_launch_words(const ewi_launch *launch, size_t length)
{
    size_t strings =
        (size_t)1 + launch->argument_count + launch->variable_count + count_paths(launch);
    if (launch->argument_count == 0 || strings > length || launch->descriptors >> EWI_FD_COUNT ||
        launch->limited >> EWI_LIMIT_COUNT ||
        launch->flags & ~(uint32_t)(EWI_LAUNCH_TERMINAL | EWI_LAUNCH_KEEP_LEFTOVERS))
        return 0;
    return strings + 3;
}

static bool split_list(char **at, const char *end, size_t count, char **words)
{
    for (size_t i = 0; i < count; i++) {
        char *nul = memchr(*at, '\0', (size_t)(end - *at));
        if (!nul)
            return false;
        words[i] = *at;
        *at = nul + 1;
    }
    words[count] = NULL;
    return true;
}

bool ewi_launch_split(const ewi_launch *launch, char *strings, size_t length, char **words)
{
    const char *end = strings + length;
    size_t leading = (size_t)1 + launch->argument_count;
    char **paths = words + leading + launch->variable_count + 2;
    return split_list(&strings, end, leading, words) &&
           split_list(&strings, end, launch->variable_count, words + leading + 1) &&
           split_list(&strings, end, count_paths(launch), paths) && strings == end;
}
