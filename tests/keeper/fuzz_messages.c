/* The input is what a keeper reads from its host, and then what a host reads from its keeper. */
#include "keeper/link.h"
#include "subprocess/rlimits.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(bool holds)
{
    if (!holds)
        abort();
}

/* The strings account for the whole launch, and the lists end where they should. */
static void check_launch(const ewi_keeper_request *request, const ewi_child *child)
{
    size_t length = sizeof child->launch;
    char **word = child->words;
    size_t paths = 0;
    for (size_t list = 0; list < EWI_PATHS_COUNT; list++)
        paths += child->launch.path_counts[list];
    const size_t counts[] = {(size_t)1 + child->launch.argument_count, child->launch.variable_count,
                             paths};
    for (size_t list = 0; list < 3; list++) {
        for (size_t i = 0; i < counts[list]; i++)
            length += strlen(*word++) + 1;
        check(*word++ == NULL);
    }
    check(length == request->length && child->launch.argument_count > 0);
}

static void read_as_keeper(const uint8_t *data, size_t size)
{
    int ends[2];
    check(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    send(ends[0], data, size, MSG_DONTWAIT);
    close(ends[0]);
    ewi_host_link link = {.socket = ends[1], .host = -1};
    for (bool sound = true; sound;) {
        ewi_keeper_request request;
        ewi_child child;
        int error;
        sound = ewi_host_link_receive(&link, &request, &child, &error);
        if (sound && !error && request.kind == EWI_REQUEST_LAUNCH)
            check_launch(&request, &child);
        ewi_host_link_release(&child);
    }
    close(ends[1]);
}

static void read_as_host(const uint8_t *data, size_t size)
{
    ewi_report report = {0};
    memcpy(&report, data, size < sizeof report ? size : sizeof report);
    if (!ewi_report_valid(&report))
        return;
    check(strnlen(report.path, sizeof report.path) < sizeof report.path);
    check(report.kind != EWI_REPORT_FAILED || ewi_rlimit_name(report.resource) != NULL);
    check(report.kind != EWI_REPORT_STARTED || report.root > 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    read_as_keeper(data, size);
    read_as_host(data, size);
    return 0;
}
