/* The keeper program by itself, and the walk of a tree. */
#include "harness.h"
#include "keeper/protocol.h"
#include "keeper/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct keeper {
    pid_t pid;
    int socket;
} keeper;

static keeper start_keeper(void)
{
    static char program[] = KEEPER_PROGRAM;
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), 0);
    keeper self = {.socket = ends[0]};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    assert_int_equal(posix_spawn(&self.pid, program, &actions, NULL, (char *[]){program, NULL},
                                 (char *[]){NULL}),
                     0);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return self;
}

static void expect_exit(keeper self)
{
    int status;
    assert_int_equal(waitpid(self.pid, &status, 0), self.pid);
    assert_int_equal(status, 0);
    close(self.socket);
}

static ewi_report expect_report(keeper self, ewi_report_kind kind)
{
    ewi_report report;
    assert_int_equal(recv(self.socket, &report, sizeof report, MSG_WAITALL), sizeof report);
    assert_true(ewi_report_valid(&report));
    assert_int_equal(report.kind, kind);
    return report;
}

static void send_request(keeper self, ewi_keeper_request request)
{
    assert_int_equal(send(self.socket, &request, sizeof request, MSG_NOSIGNAL), sizeof request);
}

/* `sleep 20`, a byte at a time. */
static void send_launch(keeper self, uint32_t descriptors)
{
    static const char strings[] = "/\0sleep\0"
                                  "20";
    struct {
        ewi_keeper_request request;
        ewi_launch launch;
        char strings[sizeof strings];
    } message = {
        .request = {EWI_KEEPER_MAGIC, EWI_REQUEST_LAUNCH, sizeof(ewi_launch) + sizeof strings, 0},
        .launch = {.argument_count = 2, .descriptors = descriptors}};
    memcpy(message.strings, strings, sizeof strings);
    for (size_t i = 0; i < sizeof message.request + message.request.length; i++)
        assert_int_equal(send(self.socket, (char *)&message + i, 1, MSG_NOSIGNAL), 1);
}

static void late_requests_do_not_reach_the_next_range(void **state)
{
    (void)state;
    keeper self = start_keeper();
    send_request(self, (ewi_keeper_request){EWI_KEEPER_MAGIC, EWI_REQUEST_TERMINATE, 0, 0});
    send_request(self,
                 (ewi_keeper_request){EWI_KEEPER_MAGIC, EWI_REQUEST_SIGNAL_RANGE, 0, SIGKILL});
    send_launch(self, 0);
    expect_report(self, EWI_REPORT_STARTED);
    send_request(self, (ewi_keeper_request){EWI_KEEPER_MAGIC, EWI_REQUEST_SIGNAL_ROOT, 0, SIGUSR1});
    assert_int_equal(expect_report(self, EWI_REPORT_SIGNALLED).error, 0);
    assert_int_equal(expect_report(self, EWI_REPORT_EXITED).signal, SIGUSR1);
    expect_report(self, EWI_REPORT_EMPTY);
    shutdown(self.socket, SHUT_WR);
    expect_exit(self);
}

static void a_breach_of_the_protocol_ends_the_range_and_the_keeper(void **state)
{
    (void)state;
    const ewi_keeper_request breaches[] = {
        {EWI_KEEPER_MAGIC + 1, EWI_REQUEST_TERMINATE, 0, 0},
        {EWI_KEEPER_MAGIC, EWI_REQUEST_LAUNCH, EWI_LAUNCH_MAX + 1, 0},
        {EWI_KEEPER_MAGIC, EWI_REQUEST_SIGNAL_ROOT, 0, -1},
    };
    for (size_t i = 0; i <= 3; i++) {
        keeper self = start_keeper();
        send_launch(self, 0);
        expect_report(self, EWI_REPORT_STARTED);
        if (i < 3)
            send_request(self, breaches[i]);
        else
            send_launch(self, 0);
        assert_int_equal(expect_report(self, EWI_REPORT_EXITED).signal, SIGKILL);
        expect_report(self, EWI_REPORT_EMPTY);
        expect_exit(self);
    }
}

static void a_launch_that_lost_a_descriptor_does_not_run(void **state)
{
    (void)state;
    keeper self = start_keeper();
    send_launch(self, 1U << EWI_FD_RULESET);
    assert_int_equal(expect_report(self, EWI_REPORT_FAILED).error, EMFILE);
    shutdown(self.socket, SHUT_WR);
    expect_exit(self);
}

static void run_by_hand_it_explains_itself(void **state)
{
    ewt_assert_contains(ewt_sh(*state, "! '%s' 2>&1", KEEPER_PROGRAM), "libexecworld");
}

/* The walk is linked against this, to stand in for a kernel without the children files. */
static bool children_hidden;

int __wrap_openat64(int directory, const char *path, int flags, mode_t mode);
int __wrap_openat64(int directory, const char *path, int flags, mode_t mode)
{
    bool hidden = children_hidden && strstr(path, "/children");
    return (int)syscall(SYS_openat, directory, hidden ? "missing" : path, flags, mode);
}

static ewi_tree_step count_member(const ewi_tree_member *member, void *count)
{
    (void)member;
    ++*(size_t *)count;
    return EWI_TREE_DESCEND;
}

static void a_walk_finds_the_same_tree_with_or_without_children_files(void **state)
{
    ewt *t = *state;
    const char *line = "sleep 20 & setsid sh -c 'sleep 20 & sleep 20 & echo ready; wait' & wait";
    int32_t root;
    ew_process *process = ewt_spawn(
        t,
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .stdout_mode = EW_STDIO_STREAM),
        &root);
    ewt_read_until(t, ewt_stream(t, process, EW_STDOUT), "ready");
    ewi_tree_slot *slots = ewt_alloc(t, EWI_TREE_MAX * sizeof *slots);
    for (int hidden = 0; hidden < 2; hidden++) {
        size_t count = 0;
        children_hidden = hidden;
        assert_int_equal(ewi_tree_walk(root, slots, EWI_TREE_MAX, count_member, &count), 0);
        assert_int_equal(count, 4);
        /* A scan needs a slot for every process of the machine. */
        assert_int_equal(ewi_tree_walk(root, slots, 4, count_member, &count), hidden ? E2BIG : 0);
        assert_int_equal(ewi_tree_walk(root, slots, 3, count_member, &count), E2BIG);
    }
    children_hidden = false;
}

EWT_MAIN(EWT_TEST(late_requests_do_not_reach_the_next_range),
         EWT_TEST(a_breach_of_the_protocol_ends_the_range_and_the_keeper),
         EWT_TEST(a_launch_that_lost_a_descriptor_does_not_run),
         EWT_TEST(run_by_hand_it_explains_itself),
         EWT_TEST(a_walk_finds_the_same_tree_with_or_without_children_files))
