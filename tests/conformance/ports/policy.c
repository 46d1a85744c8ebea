/* A connection gets as far as a program under the same policy, and no further. */
#include "../policy/policy.h"
#include "ports.h"

#include <string.h>

#define LOOPBACK EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .loopback = 1)

static void assert_denied(ewt *t, ew_world *world, const ew_connect_args *target)
{
    const ew_forward_args *forward = EW_ARGS(ew_forward_args, .port = target->port,
                                             .path = target->path, .policy = target->policy);
    ewt_fails(t, ew_port_connect(world, target, NULL), EW_POLICY_DENIED);
    ewt_fails(t, ew_port_forward(world, forward, NULL), EW_POLICY_DENIED);
}

static void no_network_rules_out_ports_and_sockets_whatever_the_call_asks(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_network");
    uint32_t port = ewt_socket_server(t, t->world, "ipv4", NULL, NULL).port;
    ewt_socket_server(t, t->world, ewt_path(t, "s"), NULL, NULL);
    ew_world *world = ewt_open_confined(t, EWT_NO_NETWORK);
    const ew_policy *full = EW_ARGS(ew_policy, .mode = EW_SANDBOX_FULL);
    assert_denied(t, world, EWT_PORT(port));
    assert_denied(t, world, EWT_SOCKET(ewt_path(t, "s")));
    assert_denied(t, world, EW_ARGS(ew_connect_args, .port = port, .policy = full));
    assert_denied(t, world, EW_ARGS(ew_connect_args, .port = port, .policy = LOOPBACK));
    assert_denied(t, t->world, EW_ARGS(ew_connect_args, .port = port, .policy = EWT_NO_NETWORK));

    ew_world *asking = ewt_open(t, EW_ARGS(ew_local_args, .default_policy = EWT_NO_NETWORK));
    assert_denied(t, asking, EWT_PORT(port));
    ewt_assert_reached(t, asking, EW_ARGS(ew_connect_args, .port = port, .policy = full));
}

static void a_port_is_the_private_loopback_s_and_not_the_machine_s(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    ew_world *world = ewt_open_confined(t, LOOPBACK);
    uint32_t outside = ewt_socket_server(t, t->world, "ipv4", NULL, NULL).port;
    /* The one other listener there is the proxy, which may chance to have this number. */
    const char *proxy = ewt_confined_sh(t, world, NULL, "printf ${http_proxy##*:}");
    if (strcmp(proxy, ewt_format(t, "%u", outside)) != 0)
        ewt_fails(t, ew_port_connect(world, EWT_PORT(outside), NULL), EW_REFUSED);

    ewt_server four = ewt_socket_server(t, world, "ipv4", "late", NULL);
    ewt_server_listen(t, &four);
    ewt_assert_reached(t, world, EWT_PORT(four.port));
    ewt_assert_reached(t, world, EWT_PORT(ewt_socket_server(t, world, "ipv6", NULL, NULL).port));
}

static void a_call_s_policy_chooses_its_loopback(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    ew_world *world = ewt_open_confined(t, NULL);
    const ew_policy *policy = EW_ARGS(ew_policy, .allow_hosts = EWT_LIST("a.invalid"));
    uint32_t port = ewt_socket_server(t, world, "ipv6", NULL, policy).port;
    ewt_assert_reached(t, world, EW_ARGS(ew_connect_args, .port = port, .policy = policy));
}

static void a_hidden_socket_is_out_of_reach_by_any_name(void **state)
{
    ewt *t = *state;
    ewt_socket_server(t, t->world, ewt_format(t, "%s/s", ewt_mkdir(t, "secret")), NULL, NULL);
    ewt_socket_server(t, t->world, ewt_path(t, "open"), NULL, NULL);
    ewt_sh(t, "ln -s secret/s link");
    ew_world *world = ewt_open_confined(
        t, EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .hide = EWT_LIST("../secret")));
    assert_denied(t, world, EWT_SOCKET("../secret/s"));
    assert_denied(t, world, EWT_SOCKET("../link"));
    ewt_assert_reached(t, world, EWT_SOCKET("../open"));
}

/* A program tries each socket too, so that the two cannot drift apart. */
static void a_private_loopback_leaves_the_sockets_that_a_program_reaches(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    const ew_policy *const policies[] = {LOOPBACK, EW_ARGS(ew_policy, .loopback = 1)};
    for (size_t i = 0; i < 2; i++) {
        ew_world *world = ewt_open_confined(t, policies[i]);
        const char *temp = ew_world_info(world)->sandbox_temp;
        const char *const paths[] = {ewt_format(t, "%s/outside/s%zu", t->dir, i),
                                     ewt_format(t, "%s/work/s%zu", t->dir, i),
                                     ewt_format(t, "%s/s", temp)};
        ewt_sh(t, "mkdir -p -m 700 %s", temp);
        for (size_t j = 0; j < 3; j++) {
            ewt_socket_server(t, t->world, paths[j], NULL, NULL);
            const char *line = ewt_format(
                t, "curl -so /dev/null --unix-socket %s -X q http://a.invalid; echo $?", paths[j]);
            bool reached = strcmp(ewt_confined_sh(t, world, NULL, line), "7\n") != 0;
            assert_int_equal(reached, i == 0 && j == 2 && ew_world_can(world, "sandbox_sockets"));
            if (reached)
                ewt_assert_reached(t, world, EWT_SOCKET(paths[j]));
            else
                assert_denied(t, world, EWT_SOCKET(paths[j]));
        }
    }
}

static void assert_out_of_reach(ewt *t, ew_world *world, const char *path)
{
    const char *line =
        ewt_format(t, "curl -so /dev/null --unix-socket %s -X q http://a.invalid; echo $?", path);
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "7\n");
    assert_int_not_equal(ewt_wait(t, ewt_keep(t, ew_port_connect(world, EWT_SOCKET(path), NULL))),
                         EW_OK);
}

static void a_socket_of_the_machine_s_cannot_be_moved_into_reach(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    ew_policy policy = {.size = sizeof policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .loopback = 1};
    ew_world *world = ewt_open_confined(t, &policy);
    const char *moved = ewt_format(t, "%s/s", ew_world_info(world)->sandbox_temp);
    ewt_socket_server(t, t->world, ewt_path(t, "work/s"), NULL, NULL);
    ewt_ok(t,
           ew_fs_rename(world, EW_ARGS(ew_move_args, .from = "s", .to = moved, .across_mounts = 1),
                        NULL));
    assert_out_of_reach(t, world, moved);

    /* With its parent writable, a command could put any directory in the temp directory's place. */
    policy.roots = EWT_LIST(ewt_format(t, "%s/..", ew_world_info(world)->sandbox_temp));
    world = ewt_open_confined(t, &policy);
    moved = ewt_format(t, "%s/s", ew_world_info(world)->sandbox_temp);
    ewt_socket_server(t, t->world, moved, NULL, NULL);
    assert_out_of_reach(t, world, moved);
}

EWT_GROUP(ports_policy, EWT_TEST(a_socket_of_the_machine_s_cannot_be_moved_into_reach),
          EWT_TEST(no_network_rules_out_ports_and_sockets_whatever_the_call_asks),
          EWT_TEST(a_port_is_the_private_loopback_s_and_not_the_machine_s),
          EWT_TEST(a_call_s_policy_chooses_its_loopback),
          EWT_TEST(a_hidden_socket_is_out_of_reach_by_any_name),
          EWT_TEST(a_private_loopback_leaves_the_sockets_that_a_program_reaches));
