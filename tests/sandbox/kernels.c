/* Kernels that offer less than this one. The linker puts a wrapper around the library's probe. */
#include "harness.h"
#include "keeper/confine.h"
#include "keeper/landlock_linux.h"
#include "sandbox/internal.h"

#include <errno.h>
#include <sys/wait.h>

void __real_ewi_kernel_probe(ewi_kernel *kernel);
void __wrap_ewi_kernel_probe(ewi_kernel *kernel);

static const ewi_kernel *pretended;

void __wrap_ewi_kernel_probe(ewi_kernel *kernel)
{
    if (pretended)
        *kernel = *pretended;
    else
        __real_ewi_kernel_probe(kernel);
}

static ew_world *open_on(ewt *t, ewi_kernel kernel)
{
    pretended = &kernel;
    ew_world *world = ewt_open(t, EW_ARGS(ew_local_args, .cwd = ewt_mkdir(t, "work")));
    pretended = NULL;
    return world;
}

static ew_op *run(ew_world *world, uint32_t mode, uint32_t no_network, const char *line)
{
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = mode, .no_network = no_network);
    const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .policy = policy);
    return ew_run(world, EW_ARGS(ew_run_args, .command = line, .spawn = spawn), NULL);
}

static void assert_never_starts(ewt *t, ew_world *world, uint32_t mode, uint32_t no_network,
                                const char *cause)
{
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("touch", "ran"),
                .policy = EW_ARGS(ew_policy, .mode = mode, .no_network = no_network));
    ew_op *spawn = ewt_fails(t, ew_spawn(world, args, NULL), EW_SANDBOX_UNAVAILABLE);
    ewt_assert_contains(ew_op_message(spawn), cause);
    assert_int_equal(ew_op_effect(spawn), EW_EFFECT_NONE);
    ewt_fails(t, ew_terminal_open(world, args, NULL), EW_SANDBOX_UNAVAILABLE);
    assert_false(ewt_exists(t, "work/ran"));
}

#define NO_NAMESPACES .no_namespaces = "they are switched off"

static void without_landlock_and_namespaces_no_confined_program_starts(void **state)
{
    ewt *t = *state;
    ew_world *world = open_on(t, (ewi_kernel){.landlock_errno = ENOSYS, NO_NAMESPACES});
    assert_false(ew_world_can(world, "sandbox"));
    assert_never_starts(t, world, EW_SANDBOX_WORKSPACE_WRITE, 0, "Landlock");
    assert_never_starts(t, world, EW_SANDBOX_READ_ONLY, 1, "Landlock");
    ewt_ok(t, run(world, EW_SANDBOX_FULL, 1, "true"));
    const ew_policy *read_only = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY);
    const ew_write_args *write =
        EW_ARGS(ew_write_args, .path = "x", .text = "x", .policy = read_only);
    ewt_fails(t, ew_fs_write(world, write, NULL), EW_POLICY_DENIED);
}

static void a_landlock_that_cannot_stop_truncation_is_not_enough(void **state)
{
    ewt *t = *state;
    ew_world *world =
        open_on(t, (ewi_kernel){.landlock_abi = 2, .seccomp_errno = EINVAL, NO_NAMESPACES});
    assert_false(ew_world_can(world, "sandbox"));
    assert_never_starts(t, world, EW_SANDBOX_WORKSPACE_WRITE, 0, "truncation");
}

static ew_op *run_under(ew_world *world, const ew_policy *policy, const char *line)
{
    const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .policy = policy);
    return ew_run(world, EW_ARGS(ew_run_args, .command = line, .spawn = spawn), NULL);
}

static const char *output_of(ewt *t, ew_op *op)
{
    return ew_op_run(ewt_ok(t, op))->out->data;
}

static void older_kernels_confine_through_a_filter_or_through_mounts(void **state)
{
    ewt *t = *state;
    const ewi_kernel kernels[] = {{.landlock_abi = 2, NO_NAMESPACES},
                                  {.landlock_abi = 1, NO_NAMESPACES},
                                  {.landlock_abi = 2},
                                  {.landlock_abi = 1},
                                  {.landlock_errno = ENOSYS}};
    const char *line =
        "perl -MFcntl -e '$f = \"../victim\"; truncate $f, 0; sysopen F, $f, O_RDONLY | O_TRUNC; "
        "sysopen F, $f, O_ACCMODE | O_TRUNC'; echo x >>../victim; true >/dev/ptmx && echo device; "
        "unshare -rm mount -t tmpfs none .. && echo mounted; "
        "echo x >in && echo y >in && truncate -s 0 in && mktemp >/dev/null && echo ok >/dev/stdout";
    ewt_put(t, "victim", "safe");
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        ew_world *world = open_on(t, kernels[i]);
        assert_true(ew_world_can(world, "sandbox"));
        assert_string_equal(output_of(t, run(world, EW_SANDBOX_WORKSPACE_WRITE, 0, line)), "ok\n");
        assert_string_equal(ewt_get(t, "victim", NULL), "safe");
        const char *across = "mkdir -p sub && ln -f in sub/ && echo linked";
        assert_string_equal(output_of(t, run(world, EW_SANDBOX_WORKSPACE_WRITE, 0, across)),
                            i == 1 ? "" : "linked\n");
        ewt_sh(t, "rm -r work/*");
    }
}

static void without_namespaces_landlock_hides_what_it_can_and_the_rest_is_refused(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p work home/keys && echo SECRET | tee home/keys/key work/.env && "
              "echo plain >home/plain");
    ew_world *world = open_on(t, (ewi_kernel){.landlock_abi = 3, NO_NAMESPACES});
    ew_policy policy = {.size = sizeof policy,
                        .mode = EW_SANDBOX_WORKSPACE_WRITE,
                        .hide = EWT_LIST("../home/keys"),
                        .protect = EWT_LIST("../home/plain")};
    const char *line = "ls ../home/keys; cat ../home/keys/key ../home/plain; echo x >new; cat new";
    assert_string_equal(output_of(t, run_under(world, &policy, line)), "plain\nx\n");

    const ew_policy *const beyond[] = {
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .hide = EWT_LIST(".env")),
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .protect = EWT_LIST(".env")),
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .hide = EWT_LIST("*.pem")),
        EW_ARGS(ew_policy, .hide = EWT_LIST("../home/keys")), EW_ARGS(ew_policy, .loopback = 1)};
    for (size_t i = 0; i < sizeof beyond / sizeof(ew_policy *); i++) {
        ew_op *op = ewt_fails(t, run_under(world, beyond[i], "true"), EW_SANDBOX_UNAVAILABLE);
        ewt_assert_contains(ew_op_message(op), "namespaces: they are switched off");
    }
}

static void a_private_loopback_has_unix_sockets_only_where_landlock_holds_them_in(void **state)
{
    ewt *t = *state;
    const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .loopback = 1);
    const char *line = "perl -MSocket -e 'print \"unix \" if socket S, AF_UNIX, SOCK_STREAM, 0; "
                       "print \"tcp\" if socket S, AF_INET, SOCK_STREAM, 0'";
    for (int abi = 0; abi <= ewi_landlock_abi(); abi++) {
        ew_world *world = open_on(t, (ewi_kernel){.landlock_abi = abi});
        assert_int_equal(ew_world_can(world, "sandbox_sockets"), abi >= 9);
        assert_string_equal(output_of(t, run_under(world, policy, line)),
                            abi >= 9 ? "unix tcp" : "tcp");
    }
}

static void without_seccomp_no_program_starts_without_network(void **state)
{
    ewt *t = *state;
    ew_world *world = open_on(t, (ewi_kernel){.landlock_abi = 3, .seccomp_errno = EINVAL});
    assert_false(ew_world_can(world, "sandbox_network"));
    assert_never_starts(t, world, EW_SANDBOX_FULL, 1, "seccomp");
    ewt_ok(t, run(world, EW_SANDBOX_READ_ONLY, 0, "true"));
}

static void each_landlock_version_enforces_what_its_world_reports(void **state)
{
    ewt *t = *state;
    const char *line = "true >../out && printf 'write '; "
                       "stty </dev/ptmx >/dev/null && printf 'ioctl '; "
                       "kill -0 $PPID && printf 'signal '; "
                       "true >in && echo ok >/dev/stdout";
    for (int abi = 3; abi <= ewi_landlock_abi(); abi++) {
        ew_world *world = open_on(t, (ewi_kernel){.landlock_abi = abi});
        ew_op *op = ewt_ok(t, run(world, EW_SANDBOX_WORKSPACE_WRITE, 1, line));
        assert_int_equal(ew_world_can(world, "sandbox_devices"), abi >= 5);
        assert_int_equal(ew_world_can(world, "sandbox_signals"), abi >= 6);
        assert_string_equal(ew_op_run(op)->out->data, abi >= 6   ? "ok\n"
                                                      : abi == 5 ? "signal ok\n"
                                                                 : "ioctl signal ok\n");
    }
}

static void datagram_pairs_exist_only_where_they_cannot_address_others(void **state)
{
    ewt *t = *state;
    const char *line = ewt_format(t, "'%s' datagram-pair", ewt_child(t, "socket_probe"));
    for (int abi = 3; abi <= ewi_landlock_abi(); abi++) {
        ew_world *world = open_on(t, (ewi_kernel){.landlock_abi = abi});
        ew_op *op = ewt_ok(t, run(world, EW_SANDBOX_READ_ONLY, 1, line));
        assert_string_equal(ew_op_run(op)->out->data, abi >= 9 ? "datagram " : "");
    }
}

static void confining_fails_when_the_ruleset_is_missing(void **state)
{
    (void)state;
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(ewi_confine(EWI_CONFINE_FILES, -1));
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(WEXITSTATUS(status), EBADF);
}

EWT_MAIN(EWT_TEST(without_landlock_and_namespaces_no_confined_program_starts),
         EWT_TEST(a_landlock_that_cannot_stop_truncation_is_not_enough),
         EWT_TEST(older_kernels_confine_through_a_filter_or_through_mounts),
         EWT_TEST(without_namespaces_landlock_hides_what_it_can_and_the_rest_is_refused),
         EWT_TEST(a_private_loopback_has_unix_sockets_only_where_landlock_holds_them_in),
         EWT_TEST(without_seccomp_no_program_starts_without_network),
         EWT_TEST(each_landlock_version_enforces_what_its_world_reports),
         EWT_TEST(datagram_pairs_exist_only_where_they_cannot_address_others),
         EWT_TEST(confining_fails_when_the_ruleset_is_missing))
