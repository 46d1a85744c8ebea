#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ew_op *start_fake(ewt *t, const char *mode, const ew_lsp_args *args, ew_cancel *cancel)
{
    ew_lsp_args full = args ? *args : *EW_ARGS(ew_lsp_args, .root = NULL);
    const char *argv[] = {ewt_program(t, FAKE_SERVER), mode, NULL};
    full.argv = argv;
    full.root = full.root ? full.root : t->dir;
    return ewt_keep(t, ew_lsp_open(t->world, &full, cancel));
}

static void close_server(void *lsp)
{
    ew_lsp_close(lsp);
}

ew_lsp *take_server(ewt *t, ew_op *opening)
{
    return ewt_defer(t, ew_op_take_lsp(ewt_ok(t, opening)), close_server);
}

ew_lsp *open_fake(ewt *t, const char *mode, const ew_lsp_args *args)
{
    return take_server(t, start_fake(t, mode, args, NULL));
}

bool fake_is_gone(ewt *t)
{
    int32_t pid = (int32_t)strtol(ewt_get(t, "server.pid", NULL), NULL, 10);
    assert_true(pid > 0);
    return ewt_gone(t, pid);
}

const char *ask(ewt *t, ew_lsp *lsp, const char *method, const char *params)
{
    return ew_op_lsp_reply(ewt_ok(t, ew_lsp_request(lsp, method, params, NULL)))->result;
}

const char *transcript(ewt *t, ew_lsp *lsp)
{
    return ask(t, lsp, "test/transcript", NULL);
}

const ew_lsp_event *next_event(ewt *t, ew_lsp *lsp)
{
    return ew_op_lsp_event(ewt_ok(t, ew_lsp_next(lsp, NULL)));
}

const char *await_notification(ewt *t, ew_lsp *lsp, const char *method, const char *part)
{
    for (;;) {
        const ew_lsp_event *event = next_event(t, lsp);
        if (event->method && !strcmp(event->method, method) && strstr(event->params, part))
            return event->params;
    }
}

const ew_lsp_document *open_document(ewt *t, ew_lsp *lsp, const char *name)
{
    const ew_lsp_document_args *args = EW_ARGS(ew_lsp_document_args, .path = name, .cwd = t->dir);
    return ew_op_lsp_document(ewt_ok(t, ew_lsp_open_document(lsp, args, NULL)));
}

ew_op *start_diagnosing(ewt *t, ew_lsp *lsp, const char *name, const ew_lsp_diagnostics_args *args)
{
    ew_lsp_diagnostics_args full = args ? *args : *EW_ARGS(ew_lsp_diagnostics_args, .path = NULL);
    full.path = ewt_path(t, name);
    return ewt_keep(t, ew_lsp_diagnostics(lsp, &full, NULL));
}

const ew_lsp_diagnosis *diagnose(ewt *t, ew_lsp *lsp, const char *name)
{
    return ew_op_lsp_diagnosis(ewt_ok(t, start_diagnosing(t, lsp, name, NULL)));
}

const ew_lsp_document *give_text(ewt *t, ew_lsp *lsp, const char *name, const char *text)
{
    const ew_lsp_document_args *args =
        EW_ARGS(ew_lsp_document_args, .path = name, .cwd = t->dir, .text = text);
    return ew_op_lsp_document(ewt_ok(t, ew_lsp_open_document(lsp, args, NULL)));
}

const char *json(ewt *t, const char *format, ...)
{
    enum {
        ROOM = 8192
    };
    char *text = ewt_alloc(t, ROOM);
    va_list values;
    va_start(values, format);
    int length = vsnprintf(text, ROOM, format, values);
    va_end(values);
    assert_in_range(length, 0, ROOM - 1);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    return text;
}

void emit(ewt *t, ew_lsp *lsp, const char *message)
{
    ask(t, lsp, "test/emit", message);
}
