/* That a slow disk does not hold up the loop. The runtime is attached, so this thread is the loop.
 */
#include "machine/path.h"
#include "machine/quiet.h"
#include "processes/helpers.h"
#include "providers/methods.h"
#include "sandbox/denials.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <sys/stat.h>

static _Thread_local bool is_loop;
static atomic_uint calls[2]; /* off the loop, and on it */

#define COUNTED(type, name, parameters, arguments)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        calls[is_loop]++;                                                                          \
        return __real_##name arguments;                                                            \
    }

COUNTED(char *, realpath, (const char *path, char *out), (path, out))
COUNTED(int, ewi_path_canonical, (char *path, bool follow), (path, follow))
COUNTED(bool, ewi_temp_remove, (const char *path), (path))
COUNTED(int, ewi_temp_open, (const char *path), (path))
COUNTED(ewi_launch_record *, ewi_launch_record_new,
        (const ewi_rules *rules, const char *cwd, ew_op *op), (rules, cwd, op))

static void expect_only_workers_to_have_looked(void)
{
    assert_int_not_equal(atomic_exchange(&calls[false], 0), 0);
    assert_int_equal(calls[true], 0);
}

static void workers_follow_the_paths_of_a_world_a_policy_and_a_denial(void **state)
{
    ewt *t = *state;
    const char *work = ewt_mkdir(t, "work");
    is_loop = true;
    calls[false] = 0;
    ew_op *open = ewi_local_open_later(t->runtime, EW_ARGS(ew_local_args, .cwd = work), NULL);
    ew_world *world = ewt_own_world(t, ew_op_take_world(ewt_ok(t, open)));
    expect_only_workers_to_have_looked();

    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                      .workspace = work, .protect = EWT_LIST(".git"));
    const ew_spawn_args *args =
        EWT_SH("read go; touch ../outside", .policy = policy, .stdin_mode = EW_STDIO_STREAM);
    ew_process *process = ewt_own(t, ew_op_take_process(ewt_ok(t, ew_spawn(world, args, NULL))));
    expect_only_workers_to_have_looked();

    ewt_ok(t, ew_stream_end(ewt_stream(t, process, EW_STDIN), NULL));
    assert_int_equal(ewt_event(t, process, EW_EVENT_QUIESCENT)->denial_count, 1);
    expect_only_workers_to_have_looked();

    ewt_ok(t, ew_world_shutdown(world, NULL));
    expect_only_workers_to_have_looked();
}

static atomic_bool stall_next_write;
static sem_t disk;

ssize_t __real_ewi_write_quietly(int fd, const void *data, size_t length);
ssize_t __wrap_ewi_write_quietly(int fd, const void *data, size_t length);

/* The keeper's image is a regular file too, but has no name. */
ssize_t __wrap_ewi_write_quietly(int fd, const void *data, size_t length)
{
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_nlink &&
        atomic_exchange(&stall_next_write, false)) {
        assert_false(is_loop);
        sem_wait(&disk);
    }
    return __real_ewi_write_quietly(fd, data, length);
}

static ew_process *spill_to_a_stalled_disk(ewt *t, size_t count)
{
    is_loop = true;
    sem_init(&disk, 0, 0);
    stall_next_write = true;
    const char *temp = ewt_format(t, "TMPDIR=%s", ewt_mkdir(t, "temp"));
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .env = EWT_LIST("PATH=/usr/bin:/bin", temp)));
    const ew_spawn_args *args = EW_ARGS(ew_spawn_args, .argv = ewt_pattern(t, count), .spill = 1);
    ew_process *process = ewt_spawn(t, args, NULL);
    while (stall_next_write)
        assert_true(ewt_exists(t, "temp"));
    return process;
}

static void a_stalled_spill_file_holds_up_only_its_own_program(void **state)
{
    ewt *t = *state;
    const size_t count = 3000000;
    ew_process *process = spill_to_a_stalled_disk(t, count);
    ew_op *end = ewt_keep(t, ew_process_wait(process, EW_EVENT_EXIT, NULL));
    assert_string_equal(ewt_sh(t, "echo other"), "other\n");
    ewt_fails(t, ew_process_output(process, NULL, ewt_token(t, 20)), EW_TIMED_OUT);
    assert_false(ew_op_settled(end));

    sem_post(&disk);
    const ew_output *output =
        ewt_collected(t, process, EW_ARGS(ew_output_args, .wait = EW_OUTPUT_END));
    size_t length;
    const char *data = ewt_get(t, output->spill_path, &length);
    assert_int_equal(length, count);
    ewt_assert_pattern(data, length, 0);
}

static void a_shutdown_waits_for_a_stalled_spill_file_and_removes_it(void **state)
{
    ewt *t = *state;
    ew_world *first = t->world;
    spill_to_a_stalled_disk(t, 3000000);
    ew_world *world = t->world;
    t->world = first;
    ewt_fails(t, ew_world_shutdown(world, ewt_token(t, 50)), EW_TIMED_OUT);
    sem_post(&disk);
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_string_equal(ewt_sh(t, "ls temp"), "");
}

EWT_MAIN(EWT_TEST(workers_follow_the_paths_of_a_world_a_policy_and_a_denial),
         EWT_TEST(a_stalled_spill_file_holds_up_only_its_own_program),
         EWT_TEST(a_shutdown_waits_for_a_stalled_spill_file_and_removes_it))
