#include "sandbox/network/http.h"

#include <string.h>
#include <strings.h>

typedef struct span {
    const char *data;
    size_t length;
} span;

size_t ewi_http_head_length(const char *data, size_t length, size_t seen)
{
    for (size_t at = seen ? seen : 1; at < length; at++) {
        if (data[at] == '\n' &&
            (data[at - 1] == '\n' || (at > 1 && data[at - 1] == '\r' && data[at - 2] == '\n')))
            return at + 1;
    }
    return 0;
}

/* Takes what comes before `separator` out of `rest`, and the separator with it. */
static span take_until(span *rest, char separator)
{
    const char *found = memchr(rest->data, separator, rest->length);
    span taken = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
    size_t used = taken.length + (found != NULL);
    *rest = (span){rest->data + used, rest->length - used};
    return taken;
}

static span take_line(span *rest)
{
    span line = take_until(rest, '\n');
    line.length -= line.length && line.data[line.length - 1] == '\r';
    return line;
}

static bool is(span text, const char *word)
{
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

static bool is_token(span text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (c <= ' ' || c >= 127 || strchr("\"(),/:;<=>?@[\\]{}", c))
            return false;
    }
    return text.length > 0;
}

static bool has_control(span text)
{
    for (size_t i = 0; i < text.length; i++) {
        if ((unsigned char)text.data[i] < ' ' && text.data[i] != '\t')
            return true;
    }
    return false;
}

static span trim(span text)
{
    while (text.length && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = (span){text.data + 1, text.length - 1};
    while (text.length && (text.data[text.length - 1] == ' ' || text.data[text.length - 1] == '\t'))
        text.length--;
    return text;
}

static bool parse_count(span text, uint64_t *count)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] < '0' || text.data[i] > '9' || i == 18)
            return false;
        *count = *count * 10 + (uint64_t)(text.data[i] - '0');
    }
    return text.length > 0;
}

static const char *parse_headers(span rest, ewi_body *body)
{
    bool framed = false;
    for (span value; (value = take_line(&rest)).length;) {
        bool sound = !has_control(value) && memchr(value.data, ':', value.length);
        span name = take_until(&value, ':');
        if (!sound || !is_token(name))
            return "a header is malformed";
        bool chunked = is(name, "Transfer-Encoding");
        if (!chunked && !is(name, "Content-Length"))
            continue;
        if (framed ||
            !(chunked ? is(trim(value), "chunked") : parse_count(trim(value), &body->left)))
            return "the length of the body is unclear";
        framed = true;
        body->state = chunked      ? EWI_BODY_CHUNK_START
                      : body->left ? EWI_BODY_COUNTED
                                   : EWI_BODY_DONE;
    }
    return NULL;
}

static const char *parse_url(const char *head, span url, ewi_http_request *request)
{
    static const char scheme[] = "http://";
    size_t start = sizeof scheme - 1, end = start;
    if (url.length < start || !is((span){url.data, start}, scheme))
        return "this is a proxy: it takes CONNECT, or a whole http:// URL";
    while (end < url.length && url.data[end] != '/' && url.data[end] != '?')
        end++;
    if (!ewi_host_parse(url.data + start, end - start, &request->host))
        return "the URL's host is malformed";
    request->host.port = request->host.port ? request->host.port : 80;
    request->path = (size_t)(url.data - head) + end;
    request->path_end = (size_t)(url.data - head) + url.length;
    return NULL;
}

const char *ewi_http_parse_request(const char *head, size_t length, ewi_http_request *request)
{
    span rest = {head, length};
    span version = take_line(&rest);
    bool sound = !has_control(version) && !memchr(version.data, '\t', version.length);
    span method = take_until(&version, ' ');
    span target = take_until(&version, ' ');
    *request = (ewi_http_request){.tunnel = is(method, "CONNECT"), .method_length = method.length};
    if (!sound || !is_token(method) || !(is(version, "HTTP/1.1") || is(version, "HTTP/1.0")))
        return "the request is not HTTP/1.1";
    if (!request->tunnel) {
        const char *problem = parse_url(head, target, request);
        return problem ? problem : parse_headers(rest, &request->body);
    }
    if (!ewi_host_parse(target.data, target.length, &request->host) || !request->host.port)
        return "CONNECT takes a host and a port";
    return NULL;
}

static bool append_line(ewi_buffer *out, span line)
{
    return ewi_buffer_append(out, line.data, line.length) && ewi_buffer_append_text(out, "\r\n");
}

/* Leaves out those that speak of one connection, or to a proxy. */
static bool append_headers(ewi_buffer *out, span rest)
{
    for (span line; (line = take_line(&rest)).length;) {
        span value = line;
        span name = take_until(&value, ':');
        if (!is(name, "Connection") && !is(name, "Proxy-Connection") && !is(name, "Keep-Alive") &&
            !is(name, "Proxy-Authorization") && !is(name, "Upgrade") && !is(name, "Host") &&
            !append_line(out, line))
            return false;
    }
    return ewi_buffer_append_text(out, "Connection: close\r\n\r\n");
}

/* The Host header is the URL's, so that an allowed address cannot be asked for another site. */
bool ewi_http_forward_request(const char *head, size_t length, const ewi_http_request *request,
                              const char *credentials, ewi_buffer *out)
{
    char authority[EWI_HOST_TEXT_SIZE];
    ewi_host host = request->host;
    host.port = host.port == 80 && !request->tunnel ? 0 : host.port;
    ewi_host_format(&host, authority);
    if (request->tunnel)
        return !credentials || ewi_buffer_printf(out, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n",
                                                 authority, authority, credentials);
    span rest = {head + request->path, length - request->path};
    span path_and_version = take_line(&rest);
    return ewi_buffer_printf(out, "%.*s %s%s%s", (int)request->method_length, head,
                             credentials ? "http://" : "", credentials ? authority : "",
                             head[request->path] == '/' ? "" : "/") &&
           append_line(out, path_and_version) &&
           ewi_buffer_printf(out, "Host: %s\r\n%s", authority, credentials ? credentials : "") &&
           append_headers(out, rest);
}

unsigned ewi_http_status(const char *head, size_t length)
{
    uint64_t status = 0;
    bool sound = length > 12 && memcmp(head, "HTTP/1.", 7) == 0 && head[8] == ' ' &&
                 parse_count((span){head + 9, 3}, &status);
    return sound && status >= 100 ? (unsigned)status : 0;
}

bool ewi_http_forward_response(const char *head, size_t length, ewi_buffer *out)
{
    if (ewi_http_status(head, length) < 200)
        return ewi_buffer_append(out, head, length);
    span rest = {head, length};
    span status = take_line(&rest);
    return append_line(out, status) && append_headers(out, rest);
}

static ewi_body_state after_line(const ewi_body *body)
{
    switch (body->state) {
    case EWI_BODY_CHUNK_SIZE:
    case EWI_BODY_CHUNK_EXTENSION:
        return body->left ? EWI_BODY_CHUNK_DATA : EWI_BODY_TRAILER_START;
    case EWI_BODY_CHUNK_END:
        return EWI_BODY_CHUNK_START;
    case EWI_BODY_TRAILER:
        return EWI_BODY_TRAILER_START;
    case EWI_BODY_TRAILER_START:
        return EWI_BODY_DONE;
    default:
        return EWI_BODY_BROKEN;
    }
}

/* Servers differ over a lone CR or LF, which could hide a second request, so neither passes. */
static ewi_body_state after_byte(ewi_body *body, char byte)
{
    static const char digits[] = "0123456789abcdefABCDEF";
    bool after_cr = body->after_cr;
    body->after_cr = byte == '\r';
    if (after_cr || byte == '\n')
        return after_cr && byte == '\n' ? after_line(body) : EWI_BODY_BROKEN;
    if (byte == '\r' || body->state == EWI_BODY_CHUNK_EXTENSION)
        return body->state;
    if (body->state >= EWI_BODY_TRAILER_START)
        return EWI_BODY_TRAILER;
    if (body->state == EWI_BODY_CHUNK_SIZE && byte == ';')
        return EWI_BODY_CHUNK_EXTENSION;
    const char *digit = memchr(digits, byte, sizeof digits - 1);
    if (!digit || body->state == EWI_BODY_CHUNK_END || body->left >> 27)
        return EWI_BODY_BROKEN;
    size_t value = (size_t)(digit - digits);
    body->left = body->left * 16 + (value < 16 ? value : value - 6);
    return EWI_BODY_CHUNK_SIZE;
}

size_t ewi_body_take(ewi_body *body, const char *data, size_t length)
{
    size_t at = 0;
    while (at < length && body->state != EWI_BODY_DONE && body->state != EWI_BODY_BROKEN) {
        if (body->state != EWI_BODY_COUNTED && body->state != EWI_BODY_CHUNK_DATA) {
            body->state = after_byte(body, data[at]);
            at += body->state != EWI_BODY_BROKEN;
            continue;
        }
        size_t part = body->left < length - at ? (size_t)body->left : length - at;
        at += part;
        body->left -= part;
        if (!body->left)
            body->state = body->state == EWI_BODY_COUNTED ? EWI_BODY_DONE : EWI_BODY_CHUNK_END;
    }
    return at;
}
