/* The private loopback and the proxy. Every server here is one that the test started, and a name
 * that must not be reached ends in .invalid and is refused before it is looked up. */
#include "policy.h"

#include <string.h>

#define LOOPBACK EW_ARGS(ew_policy, .mode = EW_SANDBOX_WORKSPACE_WRITE, .loopback = 1)
#define ALLOWING(...) EW_ARGS(ew_policy, .allow_hosts = EWT_LIST(__VA_ARGS__))
#define CODE "curl -s -o /dev/null -w '%%{http_code} %%{http_connect}' "

static ew_world *open_world(ewt *t, const ew_policy *ceiling)
{
    ewt_need(t, "sandbox_loopback");
    return ewt_open_confined(t, ceiling);
}

static void a_server_started_by_one_command_answers_the_next_and_nobody_outside(void **state)
{
    ewt *t = *state;
    ew_world *world = open_world(t, LOOPBACK);
    const char *line = ewt_format(t, CODE "http://%s/; true", ewt_web_server(t, world));
    assert_string_equal(ewt_confined_sh(t, world, NULL, line), "200 000");
    assert_string_equal(ewt_confined_sh(t, world, EWT_READ_ONLY, line), "200 000");
    assert_string_equal(ewt_confined_sh(t, open_world(t, LOOPBACK), NULL, line), "000 000");
}

static void only_a_listed_host_and_port_is_reached_by_plain_http_or_a_tunnel(void **state)
{
    ewt *t = *state;
    ew_world *world = open_world(t, NULL);
    const char *listed = ewt_web_server(t, world), *other = ewt_web_server(t, world);
    const ew_policy *policy = ALLOWING(listed);
    const char *head = ewt_confined_sh(
        t, world, policy, ewt_format(t, "curl -sf -H 'Host: x.invalid' 'http://%s/a?b'", listed));
    ewt_assert_contains(head, ewt_format(t, "GET /a?b HTTP/1.1\r\nHost: %s\r\n", listed));
    assert_null(strstr(head, "Proxy-"));
    const char *line = ewt_format(t,
                                  "for u in %s %s; do " CODE "$u; echo; " CODE
                                  "-p $u; echo; done; " CODE "--noproxy '*' %s; true",
                                  listed, other, listed);
    assert_string_equal(ewt_confined_sh(t, world, policy, line),
                        "200 000\n200 200\n403 000\n000 403\n000 000");
}

static void a_connection_is_not_reused_for_a_second_host(void **state)
{
    ewt *t = *state;
    ew_world *world = open_world(t, NULL);
    const char *listed = ewt_web_server(t, world);
    const char *line =
        ewt_format(t, "curl -s -o /dev/null -o /dev/null -w '%%{http_code} ' %s x.invalid", listed);
    assert_string_equal(ewt_confined_sh(t, world, ALLOWING(listed), line), "200 403 ");
}

static void a_name_that_resolves_to_loopback_needs_that_address_listed(void **state)
{
    ewt *t = *state;
    ew_world *world = open_world(t, NULL);
    const char *address = ewt_web_server(t, world);
    const char *line = ewt_format(t, CODE "http://localhost%s/", strchr(address, ':'));
    assert_string_equal(ewt_confined_sh(t, world, ALLOWING("localhost"), line), "403 000");
    assert_string_equal(ewt_confined_sh(t, world, ALLOWING("localhost", address), line), "200 000");
}

static void a_call_gets_no_host_that_its_world_lacks(void **state)
{
    ewt *t = *state;
    ew_world *world = open_world(t, ALLOWING("*.a.invalid:443"));
    const struct {
        const char *host;
        ew_code code;
    } cases[] = {{"b.a.invalid:443", EW_OK},
                 {"b.a.invalid", EW_POLICY_DENIED},
                 {"*:443", EW_POLICY_DENIED},
                 {"https://b.a.invalid/", EW_INVALID}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const ew_spawn_args *spawn = EW_ARGS(ew_spawn_args, .policy = ALLOWING(cases[i].host));
        ewt_fails(t, ew_run(world, EW_ARGS(ew_run_args, .command = ":", .spawn = spawn), NULL),
                  cases[i].code);
    }
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("true"), .policy = LOOPBACK);
    ewt_fails(t, ew_spawn(open_world(t, EWT_NO_NETWORK), args, NULL), EW_POLICY_DENIED);
    ewt_fails(t,
              ew_sandbox_allow_host(world, EW_ARGS(ew_allow_host_args, .host = "c.invalid"), NULL),
              EW_POLICY_DENIED);
}

static void the_host_hears_of_a_refusal_and_allows_it_while_the_command_runs(void **state)
{
    ewt *t = *state;
    ewt_need(t, "sandbox_loopback");
    const char *address = ewt_web_server(t, t->world);
    t->world = ewt_open(t, EW_ARGS(ew_local_args, .default_policy = LOOPBACK));
    const char *line =
        ewt_format(t, "try() { " CODE "--noproxy '' %s; }; try; read -r go; try", address);
    ew_process *process = ewt_spawn(
        t,
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .stdin_mode = EW_STDIO_STREAM),
        NULL);
    const ew_denials *refused = ew_op_denials(ewt_ok(
        t, ew_sandbox_denied_hosts(t->world, EW_ARGS(ew_denied_hosts_args, .wait = 1), NULL)));
    assert_int_equal(refused->count, 1);
    assert_string_equal(refused->denials[0]->target, address);

    ewt_ok(t, ew_sandbox_allow_host(t->world, EW_ARGS(ew_allow_host_args, .host = address), NULL));
    ewt_ok(t, ew_stream_end(ewt_stream(t, process, EW_STDIN), NULL));
    assert_string_equal(ewt_output(t, process, EW_STDOUT), "403 000200 000");
    assert_int_equal(ewt_finish(t, process)->denial_count, 1);
    const ew_denied_hosts_args *more =
        EW_ARGS(ew_denied_hosts_args, .wait = 1, .after = refused->next);
    ewt_fails(t, ew_sandbox_denied_hosts(t->world, more, ewt_token(t, 20)), EW_TIMED_OUT);
}

static void a_command_s_status_lists_the_hosts_that_it_alone_was_refused(void **state)
{
    ewt *t = *state;
    ew_world *world = open_world(t, LOOPBACK);
    assert_string_equal(
        ewt_denials_of(t, world, NULL,
                       "curl -s https://a.invalid http://b.invalid https://a.invalid"),
        "network a.invalid:443\nnetwork b.invalid:80\n");
    assert_string_equal(ewt_denials_of(t, world, NULL, "true"), "");
}

EWT_GROUP(policy_loopback,
          EWT_TEST(a_server_started_by_one_command_answers_the_next_and_nobody_outside),
          EWT_TEST(only_a_listed_host_and_port_is_reached_by_plain_http_or_a_tunnel),
          EWT_TEST(a_connection_is_not_reused_for_a_second_host),
          EWT_TEST(a_name_that_resolves_to_loopback_needs_that_address_listed),
          EWT_TEST(a_call_gets_no_host_that_its_world_lacks),
          EWT_TEST(the_host_hears_of_a_refusal_and_allows_it_while_the_command_runs),
          EWT_TEST(a_command_s_status_lists_the_hosts_that_it_alone_was_refused));
