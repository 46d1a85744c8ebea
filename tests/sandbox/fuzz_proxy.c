/* Fuzzes the proxy's HTTP: what it passes on must be one request, for the host that it checked. */
#include "sandbox/network/http.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(bool condition)
{
    if (!condition)
        abort();
}

/* The end of a body does not depend on how its bytes arrive. */
static void check_body(ewi_body whole, const char *data, size_t length)
{
    ewi_body bytewise = whole;
    size_t taken = 0;
    for (size_t at = 0; at < length; at++)
        taken += ewi_body_take(&bytewise, data + at, 1);
    check(ewi_body_take(&whole, data, length) == taken && whole.state == bytewise.state);
}

static void check_request(const char *head, size_t length, const ewi_http_request *request)
{
    ewi_buffer out = {0};
    ewi_http_request again;
    check(ewi_http_forward_request(head, length, request, "", &out));
    check(ewi_http_head_length(out.data, out.length, 0) == out.length);
    check(!ewi_http_parse_request(out.data, out.length, &again));
    check(strcmp(again.host.name, request->host.name) == 0 &&
          again.host.port == request->host.port);
    check(again.tunnel == request->tunnel && again.body.state == request->body.state &&
          again.body.left == request->body.left);
    ewi_buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    size_t length = ewi_http_head_length(text, size, 0);
    ewi_http_request request;
    ewi_buffer out = {0};
    if (length && !ewi_http_parse_request(text, length, &request)) {
        check_request(text, length, &request);
        check_body(request.body, text + length, size - length);
    }
    if (length && ewi_http_status(text, length))
        check(ewi_http_forward_response(text, length, &out));
    ewi_buffer_free(&out);
    return 0;
}
