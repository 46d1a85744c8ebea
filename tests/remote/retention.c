/* Memory at both ends, whatever the output. */
#include "rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const uint64_t flood_bytes = 4ULL << 30;
static const char flood[] = "exec dd if=/dev/zero bs=1M count=4096 status=none";

enum {
    MOST_KIB = 32 << 10
};

static long peak_kib(ewt *t, pid_t pid)
{
    const char *status = ewt_get(t, ewt_format(t, "/proc/%d/status", pid), NULL);
    return strtol(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10);
}

typedef struct gauge {
    ew_world *world;
    pid_t pids[2];
    long floor_kib[2];
} gauge;

/* A sanitizer's own memory is not the library's, so under one only the growth counts. */
static gauge open_gauged(ewt *t)
{
    const char *script = ewt_format(t, "echo $$ >%s/pid; exec \"$0\" serve", t->dir);
    gauge ends = {.world = rig_world(t, rig_via(t, script, NULL))};
    ends.pids[0] = getpid();
    ends.pids[1] = rig_await_pid(t, "pid");
    FILE *reset = fopen("/proc/self/clear_refs", "we");
    assert_true(reset && fputs("5", reset) >= 0 && fclose(reset) == 0);
    for (size_t i = 0; SANITIZED && i < 2; i++)
        ends.floor_kib[i] = peak_kib(t, ends.pids[i]);
    return ends;
}

static void assert_small(ewt *t, const gauge *ends)
{
    for (size_t i = 0; i < 2; i++)
        assert_in_range(peak_kib(t, ends->pids[i]), 1, ends->floor_kib[i] + MOST_KIB);
}

static void four_gib_past_a_stalled_reader_keep_each_end_under_32_mib(void **state)
{
    ewt *t = *state;
    gauge ends = open_gauged(t);
    ew_process *process = rig_spawn(t, ends.world, flood, NULL);
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    uint64_t total = ew_op_chunk(ewt_ok(t, ew_stream_read(out, 1, NULL)))->length;

    /* The stall lasts as long as another 256 MiB take to be collected. */
    rig_run(t, ends.world, "head -c 268435456 /dev/zero");
    ewt_fails(t, ew_process_wait(process, EW_EVENT_EXIT, ewt_token(t, 20)), EW_TIMED_OUT);
    assert_small(t, &ends);

    for (bool ended = false; !ended;) {
        ew_op *read = ewt_ok(t, ew_stream_read(out, 1 << 20, NULL));
        total += ew_op_chunk(read)->length;
        ended = ew_op_chunk(read)->eof;
        ewt_drop(t, read);
    }
    assert_int_equal(total, flood_bytes);
    assert_small(t, &ends);
}

static void four_gib_collected_keep_each_end_under_32_mib(void **state)
{
    ewt *t = *state;
    gauge ends = open_gauged(t);
    ew_op *run = ewt_ok(t, ew_run(ends.world, EW_ARGS(ew_run_args, .command = flood), NULL));
    const ew_output *out = ew_op_run(run)->out;
    assert_int_equal(out->length + out->dropped, flood_bytes);
    assert_small(t, &ends);
}

EWT_GROUP(retention, EWT_TEST(four_gib_past_a_stalled_reader_keep_each_end_under_32_mib),
          EWT_TEST(four_gib_collected_keep_each_end_under_32_mib));
