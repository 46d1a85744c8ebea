/* Many spawns at once, some of them cancelled. The fixture counts descriptors, and a sanitizer
 * build counts memory. */
#include "processes/helpers.h"

#include <errno.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

enum {
    AT_ONCE = 200
};

typedef struct crowd crowd;

typedef struct job {
    crowd *crowd;
    ew_cancel *token; /* for a third of them */
    unsigned settled;
    ew_code code;
    bool sound;
} job;

struct crowd {
    ew_world *world;
    job *jobs;
    size_t total, started, finished;
    unsigned seed;
};

static void start_next(crowd *self);

/* The moment of a cancel is when some other job ends, or a deadline, or straight after the call. */
static void cancel_some_other(crowd *self)
{
    size_t back = (size_t)rand_r(&self->seed) % AT_ONCE;
    if (back < self->started)
        ew_cancel_request(self->jobs[self->started - 1 - back].token);
}

static void on_done(ew_op *op, void *user)
{
    job *self = user;
    const ew_run_result *result = ew_op_run(op);
    self->settled++;
    self->code = ew_op_code(op);
    if (self->code == EW_OK)
        self->sound = result->status->exit_code == 0 && strcmp(result->out->data, "ok\n") == 0;
    else
        self->sound = self->code == ew_cancel_reason(self->token);
    if (!self->sound)
        fprintf(stderr, "%s: %s\n", ew_code_name(self->code), ew_op_message(op));
    self->crowd->finished++;
    cancel_some_other(self->crowd);
    start_next(self->crowd);
}

static void start_next(crowd *self)
{
    if (self->started == self->total)
        return;
    job *next = &self->jobs[self->started++];
    next->crowd = self;
    if (rand_r(&self->seed) % 3 == 0)
        next->token = ew_cancel_new(NULL, 1 + (uint64_t)rand_r(&self->seed) % 100);
    const ew_run_args *args = EW_ARGS(ew_run_args, .argv = EWT_LIST("/bin/echo", "ok"),
                                      .spawn = EW_ARGS(ew_spawn_args, .env_base = EW_ENV_EMPTY));
    ew_op_then(ew_run(self->world, args, next->token), on_done, next);
    if (rand_r(&self->seed) % 8 == 0)
        ew_cancel_request(next->token);
}

static void raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

static void spawns_that_are_cancelled_at_random_settle_once_and_leave_nothing(void **state)
{
    ewt *t = *state;
    raise_descriptor_limit();
    const char *seed = getenv("EW_SEED");
    crowd all = {.world = ewt_open(t, EW_ARGS(ew_local_args, .keeper_pool = AT_ONCE / 4)),
                 .total = t->loop ? 10000 : 1000,
                 .seed = (unsigned)(seed ? strtol(seed, NULL, 10) : time(NULL))};
    print_message("EW_SEED=%u\n", all.seed);
    all.jobs = ewt_alloc(t, all.total * sizeof *all.jobs);
    for (int i = 0; i < AT_ONCE; i++)
        start_next(&all);
    for (size_t count = 100; count <= all.total; count += 100)
        ewt_until_count(t, &all.finished, count);
    ewt_ok(t, ew_world_shutdown(all.world, NULL));

    size_t cancelled = 0;
    for (size_t i = 0; i < all.total; i++) {
        assert_int_equal(all.jobs[i].settled, 1);
        assert_true(all.jobs[i].sound);
        cancelled += all.jobs[i].code != EW_OK;
        ew_cancel_release(all.jobs[i].token);
    }
    assert_in_range(cancelled, all.total / 100, all.total / 2);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static size_t peak_rss(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss * 1024;
}

static void collecting_takes_flat_memory(void **state)
{
    ewt *t = *state;
    size_t total = (size_t)256 << 20;
    const char *const *argv = ewt_pattern(t, total);
    size_t before = peak_rss();
    ew_process *process = ewt_spawn(t, EW_ARGS(ew_spawn_args, .argv = argv), NULL);
    const ew_output *output =
        ewt_collected(t, process, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END));
    assert_int_equal(output->length + output->dropped, total);
    ewt_assert_pattern(output->data + output->gap, output->length - output->gap,
                       output->gap + output->dropped);
    assert_in_range(peak_rss() - before, 0, 32 << 20);
}

EWT_MAIN(EWT_TEST(collecting_takes_flat_memory),
         EWT_TEST(spawns_that_are_cancelled_at_random_settle_once_and_leave_nothing))
