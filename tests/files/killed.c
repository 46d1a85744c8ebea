/* Writers that are killed. */
#include "calls.h"
#include "random.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIZE = 300000
};

static pid_t start_writer(ewt *t)
{
    int ready[2];
    assert_int_equal(pipe2(ready, O_CLOEXEC), 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ready[1], STDOUT_FILENO);
    char *argv[] = {ewt_format(t, "%s", WRITER), ewt_format(t, "repeat"),
                    ewt_format(t, "%s/f", t->dir), ewt_format(t, "%d", SIZE), NULL};
    pid_t pid;
    assert_int_equal(posix_spawn(&pid, argv[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    close(ready[1]);
    char byte;
    assert_int_equal(read(ready[0], &byte, 1), 1);
    close(ready[0]);
    return pid;
}

static void a_writer_killed_at_any_moment_leaves_the_old_content_or_the_new(void **state)
{
    ewt *t = *state;
    uint64_t seed = random_seed();
    for (int round = 0; round < 500; round++) {
        pid_t pid = start_writer(t);
        /* This pause waits for nothing: it picks the moment. */
        usleep((useconds_t)random_below(&seed, 1500));
        int status;
        assert_int_equal(kill(pid, SIGKILL), 0);
        assert_int_equal(waitpid(pid, &status, 0), pid);
        assert_true(WIFSIGNALED(status));
        ew_op *read = FS_READ(t, .path = "f");
        const ew_content *content = CONTENT_OF(t, read);
        assert_int_equal(content->length, SIZE);
        assert_int_equal(memcmp(content->data, content->data + 1, SIZE - 1), 0);
        ewt_drop(t, read);
    }
}

EWT_MAIN(EWT_TEST(a_writer_killed_at_any_moment_leaves_the_old_content_or_the_new))
