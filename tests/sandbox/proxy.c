/* The proxy as its clients meet it. Every server, the upstream proxy too, is the test's own, on
 * loopback. Names end in .invalid, and only that upstream proxy is ever given one. */
#include "../conformance/policy/policy.h"

#include <string.h>

/* Sends `bytes` to the proxy, and returns all that comes back. */
static const char *exchange(ewt *t, ew_world *world, const char *bytes)
{
    const char *script = "$ENV{http_proxy} =~ m,//(.*),; $s = IO::Socket::INET->new($1) or die; "
                         "local $/; print $s <STDIN>; shutdown $s, 1; print <$s>";
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args, .input = bytes, .input_length = strlen(bytes));
    const ew_run_args *args = EW_ARGS(
        ew_run_args, .argv = EWT_LIST("perl", "-MIO::Socket::INET", "-e", script), .spawn = spawn);
    return ew_op_run(ewt_ok(t, ew_run(world, args, NULL)))->out->data;
}

static ew_world *open_allowing(ewt *t, const char *host, const char *upstream)
{
    const ew_policy *policy = EW_ARGS(ew_policy, .allow_hosts = EWT_LIST(host));
    return ewt_open(t, EW_ARGS(ew_local_args, .policy = policy, .proxy = upstream,
                               .env = EWT_LIST("PATH=/usr/local/bin:/usr/bin:/bin")));
}

static void allowed_hosts_go_through_the_world_s_own_proxy(void **state)
{
    ewt *t = *state;
    const char *upstream = ewt_format(t, "http://us%%40er:fake@%s", ewt_web_server(t, t->world));
    ew_world *world = open_allowing(t, "a.invalid", upstream);
    const char *head = ewt_confined_sh(t, world, NULL, "curl -sf http://a.invalid/x; env");
    ewt_assert_contains(head, "GET http://a.invalid/x HTTP/1.1\r\nHost: a.invalid\r\n"
                              "Proxy-Authorization: Basic dXNAZXI6ZmFrZQ==\r\n");
    assert_null(strstr(head, "fake"));
    const char *reply = exchange(t, world, "CONNECT a.invalid:443 HTTP/1.1\r\n\r\ninside\r\n\r\n");
    ewt_assert_contains(reply, "CONNECT a.invalid:443 HTTP/1.1\r\n");
    ewt_assert_contains(reply, "inside");
    ewt_assert_contains(exchange(t, world, "GET http://b.invalid/ HTTP/1.1\r\n\r\n"),
                        "HTTP/1.1 403 b.invalid:80 is not an allowed host\r\n");

    ew_op *op = ew_run(open_allowing(t, "a.invalid", "socks5://u:fake@127.0.0.1:1"),
                       EW_ARGS(ew_run_args, .command = "true"), NULL);
    assert_null(strstr(ew_op_message(ewt_fails(t, op, EW_SANDBOX_UNAVAILABLE)), "fake"));
}

static void no_second_request_reaches_the_upstream_proxy_unchecked(void **state)
{
    ewt *t = *state;
    const char *upstream = ewt_format(t, "http://%s", ewt_web_server(t, t->world));
    ew_world *world = open_allowing(t, "*.a.invalid", upstream);
    const char *const firsts[][2] = {
        {"GET http://b.a.invalid/ HTTP/1.1\r\n\r\n", "200 OK"},
        {"POST http://b.a.invalid/ HTTP/1.1\r\nContent-Length: 8\r\n\r\nbody\r\n\r\n", "body"},
        {"POST http://b.a.invalid/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
         "4\r\nbody\r\n0\r\n\r\n",
         "body"},
        {"CONNECT unwelcome.a.invalid:443 HTTP/1.1\r\n\r\n", "HTTP/1.1 403"}};
    for (size_t i = 0; i < sizeof firsts / sizeof *firsts; i++) {
        const char *reply = exchange(
            t, world, ewt_format(t, "%sGET http://second.invalid/ HTTP/1.1\r\n\r\n", firsts[i][0]));
        ewt_assert_contains(reply, firsts[i][1]);
        assert_null(strstr(reply, "second"));
    }
}

static void a_bad_request_or_a_dead_server_gets_an_answer_that_names_the_cause(void **state)
{
    ewt *t = *state;
    ew_world *gone = ewt_open(t, NULL);
    const char *address = ewt_web_server(t, gone);
    ewt_ok(t, ew_world_shutdown(gone, NULL));
    ew_world *world = open_allowing(t, address, NULL);
    ewt_assert_contains(exchange(t, world, ewt_format(t, "CONNECT %s HTTP/1.1\r\n\r\n", address)),
                        "502 cannot connect: connection refused");
    ewt_assert_contains(exchange(t, world, "GET / HTTP/1.1\r\n\r\n"), "400 this is a proxy");
    ewt_assert_contains(exchange(t, world, ewt_format(t, "GET %0100000d", 0)), "431 the head is");
}

static void large_and_many_transfers_arrive_whole_and_git_needs_no_set_up(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir site && cd site && head -c 16000000 /dev/urandom >large && echo x >small && "
              "git init -q --bare repo && git -C repo update-server-info");
    const char *serve = "import http.server as h; h.ThreadingHTTPServer.request_queue_size = 64; "
                        "s = h.ThreadingHTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler); "
                        "print(s.server_port, flush=True); s.serve_forever()";
    ew_process *server =
        ewt_spawn(t,
                  EW_ARGS(ew_spawn_args, .argv = EWT_LIST("python3", "-c", serve),
                          .cwd = ewt_path(t, "site"), .stdout_mode = EW_STDIO_STREAM),
                  NULL);
    const char *port = ewt_read_until(t, ewt_stream(t, server, EW_STDOUT), "\n");
    const char *address = ewt_format(t, "127.0.0.1:%.*s", (int)strcspn(port, "\n"), port);
    /* The reader of the second is slow at first, and the third leaves in the middle. */
    const char *line =
        ewt_format(t,
                   "u=http://%s; curl -sf $u/large | cmp - site/large && "
                   "curl -sfp $u/large | { sleep 0.1; cmp - site/large; } && "
                   "curl -sp $u/large | head -c 1 >/dev/null && git clone -q $u/repo copy && "
                   "curl -sf --parallel \"$u/small?[1-300]\" 2>/dev/null | wc -l",
                   address);
    assert_string_equal(ewt_confined_sh(t, open_allowing(t, address, NULL), NULL, line), "300\n");
}

static void a_world_closes_with_a_tunnel_open(void **state)
{
    ewt *t = *state;
    const char *address = ewt_web_server(t, t->world);
    t->world = open_allowing(t, address, NULL);
    const char *line = ewt_format(t,
                                  "p=${http_proxy#*//}; exec 3<>/dev/tcp/${p/://}; "
                                  "printf 'CONNECT %s HTTP/1.1\\n\\n' >&3; cat <&3",
                                  address);
    ew_process *client = ewt_spawn(t,
                                   EW_ARGS(ew_spawn_args, .argv = EWT_LIST("bash", "-c", line),
                                           .stdout_mode = EW_STDIO_STREAM),
                                   NULL);
    ewt_read_until(t, ewt_stream(t, client, EW_STDOUT), "200 Connection established");
    ew_op *waiting =
        ew_sandbox_denied_hosts(t->world, EW_ARGS(ew_denied_hosts_args, .wait = 1), NULL);
    ewt_ok(t, ew_world_shutdown(t->world, NULL));
    ewt_fails(t, waiting, EW_CANCELLED);
}

static void networks_that_nothing_uses_do_not_pile_up(void **state)
{
    ewt *t = *state;
    size_t after_twelve = 0;
    for (int i = 1; i <= 20; i++) {
        const char *host = ewt_format(t, "host%d.invalid", i);
        ewt_confined_sh(t, t->world, EW_ARGS(ew_policy, .allow_hosts = EWT_LIST(host)), "true");
        after_twelve = i == 12 ? ewt_descriptors() : after_twelve;
    }
    /* A keeper that is on its way out still has two. */
    assert_in_range(ewt_descriptors(), 0, after_twelve + 8);
}

EWT_MAIN(EWT_TEST(allowed_hosts_go_through_the_world_s_own_proxy),
         EWT_TEST(no_second_request_reaches_the_upstream_proxy_unchecked),
         EWT_TEST(a_bad_request_or_a_dead_server_gets_an_answer_that_names_the_cause),
         EWT_TEST(large_and_many_transfers_arrive_whole_and_git_needs_no_set_up),
         EWT_TEST(a_world_closes_with_a_tunnel_open),
         EWT_TEST(networks_that_nothing_uses_do_not_pile_up))
