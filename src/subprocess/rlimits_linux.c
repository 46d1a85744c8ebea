#include "subprocess/rlimits.h"

#include <string.h>
#include <sys/resource.h>

static const char *const names[EWI_LIMIT_COUNT] = {
    [RLIMIT_CPU] = "cpu",           [RLIMIT_FSIZE] = "fsize",
    [RLIMIT_DATA] = "data",         [RLIMIT_STACK] = "stack",
    [RLIMIT_CORE] = "core",         [RLIMIT_RSS] = "rss",
    [RLIMIT_NPROC] = "nproc",       [RLIMIT_NOFILE] = "nofile",
    [RLIMIT_MEMLOCK] = "memlock",   [RLIMIT_AS] = "as",
    [RLIMIT_LOCKS] = "locks",       [RLIMIT_SIGPENDING] = "sigpending",
    [RLIMIT_MSGQUEUE] = "msgqueue", [RLIMIT_NICE] = "nice",
    [RLIMIT_RTPRIO] = "rtprio",     [RLIMIT_RTTIME] = "rttime",
};

const char *ewi_rlimit_name(uint32_t resource)
{
    return names[resource];
}

ew_code ewi_rlimits_encode(const ew_rlimit *const *rlimits, ewi_launch *launch, ew_op *op)
{
    for (; rlimits && *rlimits; rlimits++) {
        const ew_rlimit *limit = *rlimits;
        uint32_t resource = 0;
        while (resource < EWI_LIMIT_COUNT && strcmp(names[resource], limit->resource) != 0)
            resource++;
        if (resource == EWI_LIMIT_COUNT)
            return ew_op_set_error(op, EW_INVALID, 0, "there is no rlimit called \"%.100s\"",
                                   limit->resource);
        if (limit->value < EW_NONE)
            return ew_op_set_error(op, EW_INVALID, 0, "rlimit %s is negative", limit->resource);
        launch->limited |= 1U << resource;
        launch->limits[resource] = limit->value == EW_NONE ? RLIM_INFINITY : (uint64_t)limit->value;
    }
    return EW_OK;
}
