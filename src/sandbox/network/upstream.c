/* The world's own proxy, which allowed hosts are reached through: its `proxy`, or else the one in
 * its environment. */
#include "sandbox/network/state.h"
#include "util/base64.h"
#include "util/percent.h"

#include <execworld/local.h>

#include <strings.h>

static const char *variable(const ewi_local *local, const char *lower, const char *upper)
{
    const char *value = ewi_local_variable(local, lower);
    if (!value || !value[0])
        value = ewi_local_variable(local, upper);
    return value && value[0] ? value : NULL;
}

static bool set_credentials(ewi_upstream *upstream, const char *text, size_t length, ew_op *op)
{
    char *plain = ew_op_alloc(op, length + 2);
    size_t count = plain ? ewi_percent_decode(text, length, plain, length + 1) : 0;
    if (count == SIZE_MAX)
        memcpy(plain, text, count = length);
    if (plain && !memchr(text, ':', length))
        plain[count++] = ':';
    return plain && ewi_buffer_append_text(&upstream->credentials, "Proxy-Authorization: Basic ") &&
           ewi_base64_encode(&upstream->credentials, plain, count) &&
           ewi_buffer_append_text(&upstream->credentials, "\r\n");
}

/* No message repeats the URL, which may hold a password. */
static ew_code parse(ewi_upstream *upstream, const char *url, ew_op *op)
{
    url += strncasecmp(url, "http://", 7) == 0 ? 7 : 0;
    const char *end = url + strcspn(url, "/");
    const char *at = memrchr(url, '@', (size_t)(end - url));
    const char *host = at ? at + 1 : url;
    if (strstr(url, "://") || !ewi_host_parse(host, (size_t)(end - host), &upstream->host))
        return ew_op_set_error(op, EW_SANDBOX_UNAVAILABLE, 0,
                               "sandbox: allowed hosts must go through the world's own proxy, and "
                               "that takes one of the form http://host:port");
    upstream->host.port = upstream->host.port ? upstream->host.port : 80;
    upstream->present = true;
    if (at && !set_credentials(upstream, url, (size_t)(at - url), op))
        return ew_op_set_error(op, EW_NO_MEMORY, 0, "out of memory");
    return EW_OK;
}

ew_code ewi_upstreams_open(ewi_networks *all, ew_op *op)
{
    const ewi_local *local = all->local;
    const ew_local_args *args = ew_op_args(local->origin);
    const char *any = variable(local, "all_proxy", "ALL_PROXY");
    const char *urls[] = {variable(local, "http_proxy", "HTTP_PROXY"),
                          variable(local, "https_proxy", "HTTPS_PROXY")};
    ew_code code = EW_OK;
    for (size_t i = 0; i < 2 && !code; i++) {
        const char *url = args->proxy ? args->proxy : urls[i] ? urls[i] : any;
        ewi_buffer_free(&all->upstreams[i].credentials);
        code = url ? parse(&all->upstreams[i], url, op) : EW_OK;
    }
    return code;
}

/* An item of NO_PROXY stands for a host and all beneath it. */
static bool is_listed(const char *list, const ewi_host *host)
{
    size_t name_length = strlen(host->name);
    for (const char *at = list; at && *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        if (at[0] == '*' && strchr(", ", at[1]))
            return true;
        const char *item = at + strspn(at, "*.");
        size_t length = strcspn(item, ", ");
        if (length && length <= name_length &&
            strncasecmp(host->name + name_length - length, item, length) == 0 &&
            (length == name_length || host->name[name_length - length - 1] == '.'))
            return true;
    }
    return false;
}

const ewi_upstream *ewi_upstream_for(const ewi_networks *all, const ewi_http_request *request)
{
    const ewi_upstream *upstream = &all->upstreams[request->tunnel];
    bool direct = !upstream->present || is_listed("localhost,127.0.0.1,::1", &request->host) ||
                  is_listed(ewi_local_variable(all->local, "no_proxy"), &request->host) ||
                  is_listed(ewi_local_variable(all->local, "NO_PROXY"), &request->host);
    return direct ? NULL : upstream;
}
