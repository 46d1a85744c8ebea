/* The rules for hosts and addresses, and the proxy's HTTP, as pure functions. Nothing is looked up
 * or connected to. */
#include "sandbox/network/hosts.h"
#include "harness.h"
#include "sandbox/network/http.h"

#include <string.h>

static ewi_host host_of(const char *text)
{
    ewi_host host;
    if (!ewi_host_parse_rule(text, &host))
        fail_msg("%s is no host", text);
    return host;
}

static bool allows(const char *rule, const char *text)
{
    ewi_host host = host_of(text);
    return ewi_hosts_allow(EWT_LIST(rule), &host);
}

static void a_rule_allows_its_own_name_and_port_and_no_other(void **state)
{
    (void)state;
    assert_true(allows("a.example", "A.Example.:9999"));
    assert_true(allows("a.example:443", "a.example:443"));
    assert_false(allows("a.example:443", "a.example:9999"));
    for (const char *const *host =
             EWT_LIST("b.a.example:1", "aa.example:1", "a.example.org:1", "example:1");
         *host; host++)
        assert_false(allows("a.example", *host));
    assert_true(allows("*.a.example", "c.b.a.example:1"));
    assert_true(allows("*.a.example", "*.b.a.example"));
    for (const char *const *host = EWT_LIST("a.example:1", "ba.example:1", "*.example", "*"); *host;
         host++)
        assert_false(allows("*.a.example", *host));
    assert_true(allows("::1", "[0:0::1]:1"));
    assert_true(allows("10.0.0.1", "[::ffff:10.0.0.1]:1"));
}

static void what_is_not_plainly_a_host_is_refused(void **state)
{
    (void)state;
    ewi_host host;
    for (const char *const *text = EWT_LIST(
             "", ".", ":80", "a:", "a:0", "a:65536", "a:+1", "a:1:2", "a..b", "a b", "a/b", "u@a",
             "a%2eb", "a*", "*a.b", "a.*", "[::1", "[::1]80", "[a]", "[fe80::1%eth0]", "2130706433",
             "127.1", "0177.0.0.1", "0x7f000001", "1.2.3.0x4", "1.2.3.4.5", "caf\xc3\xa9.example");
         *text; text++) {
        if (ewi_host_parse_rule(*text, &host))
            fail_msg("\"%s\" was taken for a host", *text);
    }
    assert_false(ewi_host_parse("*.a", 3, &host));
    assert_false(ewi_host_parse("a\0b", 3, &host));
}

static void only_a_public_address_needs_no_listing(void **state)
{
    (void)state;
    for (const char *const *text = EWT_LIST(
             "0.0.0.0", "0.1.2.3", "10.0.0.1", "100.64.0.0", "100.127.255.255", "127.0.0.1",
             "127.255.0.1", "169.254.0.1", "169.254.255.254", "172.16.0.0", "172.31.255.255",
             "192.0.0.1", "192.168.1.1", "224.0.0.1", "255.255.255.255", "::", "::1", "::7f00:1",
             "::ffff:127.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1", "2002:c0a8:101::", "2001::1",
             "fc00::1", "fd00::1", "fe80::1", "fec0::1", "ff02::1");
         *text; text++) {
        ewi_host host = host_of(*text);
        if (ewi_hosts_allow_address(EWT_LIST("*", "a.example"), &host.address, 80) ||
            allows("*", *text))
            fail_msg("%s was let through", *text);
        assert_true(ewi_hosts_allow_address(EWT_LIST(*text), &host.address, 80));
    }
    for (const char *const *text = EWT_LIST(
             "9.255.255.255", "11.0.0.0", "100.63.255.255", "100.128.0.0", "172.15.255.255",
             "172.32.0.0", "192.0.2.1", "223.255.255.255", "2001:db8::1", "64:ff9b::c000:201");
         *text; text++) {
        ewi_host host = host_of(*text);
        if (!ewi_hosts_allow_address(NULL, &host.address, 80))
            fail_msg("%s was refused", *text);
    }
    ewi_host host = host_of("10.0.0.1");
    assert_false(ewi_hosts_allow_address(EWT_LIST("10.0.0.1:443"), &host.address, 80));
}

static void a_request_goes_on_with_its_url_s_host_and_no_word_to_the_proxy(void **state)
{
    (void)state;
    const char *head =
        "POST http://A.example:80?q HTTP/1.1\nhost: b.example\r\nContent-Length: 3\r\n"
        "Proxy-Authorization: x\r\nConnection: keep-alive\r\nAccept: */*\r\n\r\n";
    const char *rest = "Content-Length: 3\r\nAccept: */*\r\nConnection: close\r\n\r\n";
    ewi_http_request request;
    ewi_buffer out = {0};
    assert_int_equal(ewi_http_head_length(head, strlen(head), 0), strlen(head));
    assert_null(ewi_http_parse_request(head, strlen(head), &request));
    assert_true(ewi_http_forward_request(head, strlen(head), &request, NULL, &out));
    const char *start = "POST /?q HTTP/1.1\r\nHost: a.example\r\n";
    assert_memory_equal(out.data, start, strlen(start));
    assert_string_equal(out.data + strlen(start), rest);
    assert_int_equal(ewi_body_take(&request.body, "abcGET", 6), 3);
    ewi_buffer_free(&out);
}

#define POST(headers) "POST http://a/ HTTP/1.1\r\n" headers "\r\n\r\n"

static void a_request_whose_host_or_end_is_in_doubt_is_refused(void **state)
{
    (void)state;
    ewi_http_request request;
    for (const char *const *head =
             EWT_LIST("GET / HTTP/1.1\r\n\r\n", "GET https://a/ HTTP/1.1\r\n\r\n",
                      "GET http://a@b/ HTTP/1.1\r\n\r\n", "GET http://a\\@b/ HTTP/1.1\r\n\r\n",
                      "GET http://a/ b HTTP/1.1\r\n\r\n", "GET http://a/\rb HTTP/1.1\r\n\r\n",
                      "CONNECT a HTTP/1.1\r\n\r\n", "PRI * HTTP/2.0\r\n\r\n", "\r\n\r\n",
                      POST("Content-Length: 1\r\nContent-Length: 2"),
                      POST("Content-Length: 1\r\nTransfer-Encoding: chunked"),
                      POST("Content-Length: -1"), POST("Content-Length: 18446744073709551617"),
                      POST("Content-Length : 1"), POST("Transfer-Encoding: gzip, chunked"),
                      POST("A: b\r\n Content-Length: 1"), POST("A: b\rContent-Length: 1"));
         *head; head++) {
        if (!ewi_http_parse_request(*head, strlen(*head), &request))
            fail_msg("this was accepted: %s", *head);
    }
}

static void a_chunked_body_ends_where_every_server_would_end_it(void **state)
{
    (void)state;
    const char *text = "A;x=y\r\n0123\r\n\r\n89\r\n0\r\nT: 1\r\n\r\nGET";
    ewi_body body = {.state = EWI_BODY_CHUNK_START};
    assert_int_equal(ewi_body_take(&body, text, strlen(text)), strlen(text) - 3);
    assert_int_equal(body.state, EWI_BODY_DONE);
    for (const char *const *bad = EWT_LIST("\r\n", "1\n", "1;a\nb", "1\r\nab", "0x1\r\n", "-1\r\n",
                                           "10000000000000000\r\n");
         *bad; bad++) {
        body = (ewi_body){.state = EWI_BODY_CHUNK_START};
        ewi_body_take(&body, *bad, strlen(*bad));
        assert_int_equal(body.state, EWI_BODY_BROKEN);
    }
}

EWT_MAIN(cmocka_unit_test(a_rule_allows_its_own_name_and_port_and_no_other),
         cmocka_unit_test(what_is_not_plainly_a_host_is_refused),
         cmocka_unit_test(only_a_public_address_needs_no_listing),
         cmocka_unit_test(a_request_goes_on_with_its_url_s_host_and_no_word_to_the_proxy),
         cmocka_unit_test(a_request_whose_host_or_end_is_in_doubt_is_refused),
         cmocka_unit_test(a_chunked_body_ends_where_every_server_would_end_it))
