/* A language server that does what a test tells it to. Its argument picks how it starts and ends,
 * and requests for test/... methods pick the rest. Any textDocument request is answered with
 * $FAKE_RESULT, or without that is passed back as test/asked, for the test to answer. */
#include "util/json_text.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPAN(value) (int)(value).length, (value).data

static const char *mode = "";
static ewi_buffer transcript;
static bool asked_to_shut_down;

static bool is_mode(const char *name)
{
    return !strcmp(mode, name);
}

static void hang(void)
{
    for (;;)
        pause();
}

static void put(const char *text)
{
    for (size_t step = is_mode("split") ? 1 : strlen(text); *text; text += step) {
        fwrite(text, 1, step, stdout);
        fflush(stdout);
    }
}

static void emit(ewi_buffer *message)
{
    char header[64];
    snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", message->length);
    put(is_mode("noisy") ? "[info] about to answer\nno line end here" : "");
    put(header);
    put(message->data);
    ewi_buffer_free(message);
}

#define EMIT(...)                                                                                  \
    do {                                                                                           \
        ewi_buffer emitted = {0};                                                                  \
        ewi_buffer_printf(&emitted, __VA_ARGS__);                                                  \
        emit(&emitted);                                                                            \
    } while (0)

static void reply(ewi_jtext id, const char *result)
{
    EMIT("{\"jsonrpc\":\"2.0\",\"id\":%.*s,\"result\":%s}", SPAN(id), result);
}

static void initialize(ewi_jtext id)
{
    const char *result = getenv("FAKE_INITIALIZE");
    if (is_mode("crash")) {
        fputs("cannot load libparser.so\n", stderr);
        exit(3);
    }
    if (is_mode("refuse"))
        EMIT("{\"id\":%.*s,\"error\":{\"code\":1,\"message\":\"no licence\"}}", SPAN(id));
    else if (!is_mode("mute"))
        reply(id, result ? result : "{\"capabilities\":{}}");
}

/* A whole message of exactly `size` bytes. */
static void reply_padded(ewi_jtext id, size_t size)
{
    ewi_buffer message = {0};
    ewi_buffer_printf(&message, "{\"id\":%.*s,\"result\":\"", SPAN(id));
    ewi_buffer_reserve(&message, size);
    memset(message.data + message.length, 'x', size - 2 - message.length);
    message.length = size - 2;
    ewi_buffer_append_text(&message, "\"}");
    emit(&message);
}

/* Those that leave the server unable to go on as usual. */
static void misbehave(ewi_jtext method, ewi_jtext first)
{
    if (ewi_jtext_is(method, "test/raw")) {
        ewi_buffer text = {0};
        ewi_jtext_decode(first, &text);
        put(text.data);
        ewi_buffer_free(&text);
    } else if (ewi_jtext_is(method, "test/cut")) {
        put("Content-Length: 100\r\n\r\n{\"id\":");
        exit(0);
    } else if (ewi_jtext_is(method, "test/crash")) {
        for (int i = 0; i < 10000; i++)
            fputs("an old log line\n", stderr);
        fputs("assertion failed: tree != NULL\n", stderr);
        raise(SIGKILL);
    } else if (ewi_jtext_is(method, "test/close-stdout")) {
        close(STDOUT_FILENO);
        hang();
    } else if (ewi_jtext_is(method, "test/pester")) {
        for (int i = 0;; i++)
            EMIT("{\"id\":%d,\"method\":\"workspace/workspaceFolders\"}", i);
    }
}

static void serve_test(ewi_jtext id, ewi_jtext method, ewi_jtext params)
{
    ewi_jtext first = {0};
    int64_t number = 0;
    ewi_jtext_next(params, NULL, &first);
    ewi_jtext_integer(first, &number);
    if (ewi_jtext_is(method, "test/echo")) {
        EMIT("{\"id\":%.*s,\"result\":%.*s}", SPAN(id), SPAN(params));
    } else if (ewi_jtext_is(method, "test/error")) {
        EMIT("{\"id\":%.*s,\"error\":%.*s}", SPAN(id), SPAN(params));
    } else if (ewi_jtext_is(method, "test/transcript")) {
        EMIT("{\"id\":%.*s,\"result\":[%s]}", SPAN(id), transcript.data + 1);
        ewi_buffer_free(&transcript);
    } else if (ewi_jtext_is(method, "test/emit")) {
        EMIT("%.*s", SPAN(params));
        reply(id, "null");
    } else if (ewi_jtext_is(method, "test/padded")) {
        reply_padded(id, (size_t)number);
    } else if (ewi_jtext_is(method, "test/flood")) {
        for (int64_t i = 0; i < number; i++)
            EMIT("{\"method\":\"test/tick\",\"params\":[%lld]}", (long long)i);
        reply(id, "null");
    } else if (ewi_jtext_is(method, "test/stop-reading")) {
        if (number)
            close(STDIN_FILENO);
        reply(id, "null");
        hang();
    } else {
        misbehave(method, first);
    }
}

#define PROGRESS "{\"method\":\"$/progress\",\"params\":{\"token\":1,\"value\":{\"kind\":\"%s\"}}}"

/* As a new server does, it finds nothing at first, and owns up to indexing only after that. */
static void search_while_indexing(ewi_jtext id)
{
    static int searches;
    searches += searches == 0 && is_mode("loading"); /* this one owns up at once */
    if (++searches == 2)
        EMIT(PROGRESS, "begin");
    reply(id, searches <= 2 ? "[]" : getenv("FAKE_RESULT"));
    if (searches == 2 && !is_mode("indexing-for-ever"))
        EMIT(PROGRESS, "end");
}

#define PUBLISH                                                                                    \
    "{\"method\":\"textDocument/"                                                                  \
    "publishDiagnostics\",\"params\":{\"uri\":%.*s,\"diagnostics\":%s}}"

/* As typescript-language-server does, it first publishes that it has found nothing so far. */
static void publish_hastily(ewi_jtext uri)
{
    EMIT(PUBLISH, SPAN(uri), "[]");
    usleep(50000);
    EMIT(PUBLISH, SPAN(uri), getenv("FAKE_RESULT"));
}

static void serve(ewi_jtext message)
{
    ewi_jtext id = ewi_jtext_get(message, "id");
    ewi_jtext method = ewi_jtext_get(message, "method");
    ewi_jtext params = ewi_jtext_get(message, "params");
    if (ewi_jtext_is(method, "initialize")) {
        initialize(id);
    } else if (ewi_jtext_is(method, "shutdown")) {
        asked_to_shut_down = true;
        if (is_mode("stubborn"))
            hang();
        reply(id, "null");
    } else if (ewi_jtext_is(method, "exit")) {
        if (is_mode("lingering"))
            hang();
        exit(asked_to_shut_down ? 0 : 1);
    } else if (method.data && !strncmp(method.data, "\"textDocument/", 14)) {
        if (!id.data)
            EMIT("{\"method\":\"test/saw\",\"params\":%.*s}", SPAN(message));
        else if (is_mode("indexing") || is_mode("loading") || is_mode("indexing-for-ever"))
            search_while_indexing(id);
        else if (getenv("FAKE_RESULT"))
            reply(id, getenv("FAKE_RESULT"));
        else
            EMIT("{\"method\":\"test/asked\",\"params\":%.*s}", SPAN(message));
        if (is_mode("hasty") && ewi_jtext_is(method, "textDocument/didOpen"))
            publish_hastily(ewi_jtext_get(ewi_jtext_get(params, "textDocument"), "uri"));
    } else if (id.data) {
        serve_test(id, method, params);
    }
}

/* Strict, so that it checks our framing. */
static bool receive(ewi_buffer *body)
{
    static const char name[] = "Content-Length: ";
    char line[64];
    char *end;
    if (!fgets(line, sizeof line, stdin) || strncmp(line, name, sizeof name - 1) != 0)
        return false;
    size_t length = strtoul(line + sizeof name - 1, &end, 10);
    body->length = 0;
    if (strcmp(end, "\r\n") != 0 || !fgets(line, sizeof line, stdin) || strcmp(line, "\r\n") != 0 ||
        !ewi_buffer_reserve(body, length))
        return false;
    body->length = fread(body->data, 1, length, stdin);
    return body->length == length;
}

int main(int argc, char **argv)
{
    static ewi_buffer body;
    mode = argc > 1 ? argv[1] : "";
    alarm(120);
    FILE *pid_file = fopen("server.pid", "w");
    if (pid_file) {
        fprintf(pid_file, "%d", (int)getpid());
        fclose(pid_file);
    }
    if (is_mode("stubborn"))
        signal(SIGTERM, SIG_IGN);
    while (receive(&body)) {
        ewi_jtext message = ewi_jtext_parse(body.data, body.length);
        if (!ewi_jtext_is(ewi_jtext_get(message, "jsonrpc"), "2.0"))
            return 65;
        ewi_buffer_printf(&transcript, ",%.*s", SPAN(message));
        serve(message);
    }
    return 64;
}
