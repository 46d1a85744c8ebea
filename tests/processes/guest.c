/* The library as a guest in a host that forks workers, calls from small stacks, or has lost its
 * directory. */
#include "processes/helpers.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define INSTRUMENTED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define INSTRUMENTED
#endif
#endif

enum {
#ifdef INSTRUMENTED /* its frames and thread-local data are far larger */
    STACK = 4096 * 1024,
#else
    STACK = 32 * 1024,
#endif
    STACK_LEFT_TO_THE_HOST = 8 * 1024,
    MIB = 1024 * 1024,
    PAINT = 0xa5
};

typedef struct worker {
    pid_t pid;
    int leash;
} worker;

static void end_worker(void *thing)
{
    const worker *self = thing;
    close(self->leash);
    waitpid(self->pid, NULL, 0);
}

/* It never execs, and lasts until the test ends. */
static void fork_worker(ewt *t)
{
    int leash[2];
    assert_int_equal(pipe2(leash, O_CLOEXEC), 0);
    worker *self = ewt_alloc(t, sizeof *self);
    *self = (worker){fork(), leash[1]};
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        char byte;
        close(leash[1]);
        _exit((int)read(leash[0], &byte, 1));
    }
    close(leash[0]);
    ewt_defer(t, self, end_worker);
}

static void a_forked_worker_does_not_hold_a_childs_input_open(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkfifo go");
    ew_process *streamed = ewt_spawn(t, EWT_SH("cat", .stdin_mode = EW_STDIO_STREAM), NULL);
    ew_process *fed = ewt_spawn(
        t, EWT_SH("read x <go; wc -c", .input = ewt_alloc(t, MIB), .input_length = MIB), NULL);
    fork_worker(t);
    ewt_sh(t, "echo >go");
    ewt_ok(t, ew_stream_end(ewt_stream(t, streamed, EW_STDIN), NULL));
    assert_int_equal(ewt_finish(t, streamed)->exit_code, 0);
    assert_string_equal(ewt_output(t, fed, EW_STDOUT), "1048576\n");
}

static void a_forked_worker_does_not_hold_a_childs_output_open(void **state)
{
    ewt *t = *state;
    ew_process *yes = ewt_spawn(t, EWT_SH("exec yes", .stdout_mode = EW_STDIO_STREAM), NULL);
    fork_worker(t);
    ewt_drop(t, ewt_stream(t, yes, EW_STDOUT));
    assert_int_equal(ewt_finish(t, yes)->signal, SIGPIPE);
}

static void a_forked_worker_keeps_the_hosts_own_descriptors(void **state)
{
    ewt *t = *state;
    ewt_drop(t, ewt_terminal(t, EWT_SH("", .control = 1), NULL));
    ewt_sh(t, "true");
    int own[32]; /* on the numbers that the library has just had */
    for (size_t i = 0; i < sizeof own / sizeof own[0]; i++)
        own[i] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    pid_t pid = fork();
    int lost = 0;
    for (size_t i = 0; i < sizeof own / sizeof own[0]; i++)
        lost += close(own[i]) != 0;
    if (pid == 0)
        _exit(lost);
    int status;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_int_equal(status, 0);
}

static void a_world_opens_in_a_deleted_directory_and_refuses_only_relative_paths(void **state)
{
    ewt *t = *state;
    int before = open(".", O_PATH | O_CLOEXEC);
    const char *gone = ewt_mkdir(t, "gone");
    assert_true(chdir(gone) == 0 && rmdir(gone) == 0);
    ew_op *open = ew_local_open(t->runtime, NULL, NULL);
    assert_true(fchdir(before) == 0 && close(before) == 0);
    ew_world *world = ewt_own_world(t, ew_op_take_world(ewt_ok(t, open)));

    ewt_ok(t, ew_fs_write(world, EW_ARGS(ew_write_args, .path = "a", .cwd = t->dir, .text = "hi"),
                          NULL));
    ew_op *mkdir = ew_fs_mkdir(world, EW_ARGS(ew_mkdir_args, .path = "b/c"), NULL);
    ewt_assert_contains(ew_op_message(ewt_fails(t, mkdir, EW_NOT_FOUND)), "gone (deleted)");
    ewt_ok(t, ew_which(world, EW_ARGS(ew_which_args, .program = "sh"), NULL));
    const char *line = ewt_format(t, "cat '%s/a'; ls -A; touch c || echo ' nowhere'", t->dir);
    ew_op *run = ewt_ok(t, ew_run(world, EW_ARGS(ew_run_args, .command = line), NULL));
    assert_string_equal(ew_op_run(run)->out->data, "hi nowhere\n");
    assert_string_equal(ewt_sh(t, "ls"), "a\n");
}

/* ---- A small stack ---- */

typedef struct trial {
    const char *dir;
    ew_op *last;
    char failure[256];
} trial;

/* The op lasts until the next call. */
static ew_op *step(trial *self, ew_op *op)
{
    if (ew_op_wait(op) != EW_OK && !self->failure[0])
        strncat(self->failure, ew_op_message(op), sizeof self->failure - 1);
    ew_op_json(op);
    ew_op_release(self->last);
    return self->last = op;
}

static void use_world(trial *self, ew_op *open)
{
    ew_world *world = ew_op_take_world(step(self, open));
    if (!world)
        return;
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE,
                                      .workspace = ".", .roots = EWT_LIST("."));
    ew_watch *watch =
        ew_op_take_watch(step(self, ew_fs_watch(world, EW_ARGS(ew_watch_args, .path = "."), NULL)));
    step(self,
         ew_fs_write(world, EW_ARGS(ew_write_args, .path = "a", .text = "x", .policy = policy),
                     NULL));
    step(self, ew_watch_next(watch, NULL));
    ew_watch_close(watch);
    step(self, ew_fs_read(world, EW_ARGS(ew_read_args, .path = "a"), NULL));
    step(self, ew_run(world,
                      EW_ARGS(ew_run_args, .command = "seq 300000", .cwd = ".", .unattended = 1,
                              .spawn = EW_ARGS(ew_spawn_args, .policy = policy)),
                      NULL));
    ew_process *terminal =
        ew_op_take_process(step(self, ew_terminal_open(world, EWT_SH("cat | cat"), NULL)));
    step(self, ew_terminal_wait_input(terminal, NULL, NULL));
    step(self, ew_terminal_inspect(terminal, NULL));
    step(self, ew_process_members(terminal, NULL));
    ew_process_close(terminal);
    ew_shell *shell = ew_op_take_shell(step(self, ew_shell_open(world, NULL, NULL)));
    step(self, ew_shell_run(shell, EW_ARGS(ew_shell_run_args, .command = "seq 9999; cat"), NULL));
    ew_shell_close(shell);
    step(self, ew_world_shutdown(world, NULL));
    ew_world_close(world);
}

static void *use_library(void *user)
{
    trial *self = user;
    ew_runtime *runtime;
    if (ew_runtime_new(NULL, &runtime) != EW_OK)
        return strcpy(self->failure, "no runtime");
    /* Without HOME, the user database is asked. */
    const ew_local_args *local =
        EW_ARGS(ew_local_args, .cwd = self->dir, .env = EWT_LIST("PATH=/usr/bin:/bin"));
    use_world(self, ew_local_open(runtime, local, NULL));
    const ew_remote_args *remote =
        EW_ARGS(ew_remote_args, .cwd = self->dir, .carrier = EWT_LIST(EXECWORLD, "serve"));
    use_world(self, ew_remote_open(runtime, remote, NULL));
    ew_op_release(self->last);
    ew_runtime_close(runtime);
    return NULL;
}

static void a_thread_with_a_32_kib_stack_can_call(void **state)
{
    size_t guard = (size_t)sysconf(_SC_PAGESIZE) * 16;
    unsigned char *memory =
        mmap(NULL, guard + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    unsigned char *stack = memory + guard;
    assert_int_equal(mprotect(stack, STACK, PROT_READ | PROT_WRITE), 0);
    memset(stack, PAINT, STACK);

    trial self = {.dir = ((ewt *)*state)->dir};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, STACK), 0);
    assert_int_equal(pthread_create(&thread, &attributes, use_library, &self), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);

    size_t untouched = 0;
    while (stack[untouched] == PAINT)
        untouched++;
    munmap(memory, guard + STACK);
    assert_string_equal(self.failure, "");
    assert_in_range(untouched, STACK_LEFT_TO_THE_HOST, STACK);
}

EWT_MAIN(EWT_TEST(a_forked_worker_does_not_hold_a_childs_input_open),
         EWT_TEST(a_forked_worker_does_not_hold_a_childs_output_open),
         EWT_TEST(a_forked_worker_keeps_the_hosts_own_descriptors),
         EWT_TEST(a_world_opens_in_a_deleted_directory_and_refuses_only_relative_paths),
         EWT_TEST(a_thread_with_a_32_kib_stack_can_call))
