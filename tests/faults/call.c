/* Calls by name: their params, their answers, and the numbers of their handles. */
#include "replay.h"

#include <execworld/call.h>

static ew_caller *caller;

static const char *answer(play *p, const char *method, const char *params)
{
    ew_op *op = step(p, ew_call(caller, method, params, NULL));
    const char *text = op ? ew_call_answer(caller, op) : NULL;
    if (op && !text)
        step(p, NULL);
    return text;
}

static void call_by_name(play *p)
{
    const char *text =
        answer(p, "process.spawn",
               "{\"argv\":[\"printf\",{\"base64\":\"/w==\"}],\"stdout_mode\":\"stream\"}");
    if (!text)
        return;
    ewt_assert_contains(text, "\"handles\":{\"process\":1,\"stdout\":2}");
    text = answer(p, "stream.read", "{\"handle\":2}");
    if (text)
        assert_string_equal(text, "{\"eof\":false,\"data\":{\"base64\":\"/w==\"}}");
    if (text && step(p, ew_call_raw(caller, "fs.write", "{\"path\":\"file\",\"no_sync\":true}", "x",
                                    1, NULL)))
        answer(p, "handle.close", "{\"handle\":1}");
}

static void act(play *p)
{
    caller = ew_caller_new(p->t->runtime, p->world);
    if (caller)
        call_by_name(p);
    else
        step(p, NULL);
    ew_caller_close(caller);
}

const scenario call_scenario = {.open = open_local, .act = act};
