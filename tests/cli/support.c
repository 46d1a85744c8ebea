#include "support.h"

#include <stdlib.h>
#include <string.h>

static ew_process *spawn(ewt *t, const char *line, ew_stdio mode)
{
    const char *directory = ewt_path(t, "../commands");
    const char *options = getenv("WORLD_OPTIONS");
    const char *path = ewt_format(t, "%s/ew", directory);
    const char *script =
        ewt_format(t, "#!/bin/sh\nexec \"$EXECWORLD\" %s \"$@\"\n", options ? options : "");
    if (!ewt_exists(t, path))
        ewt_ok(t, ew_fs_write(t->world,
                              EW_ARGS(ew_write_args, .path = path, .text = script, .mode = 0755,
                                      .no_sync = 1),
                              NULL));
    const char *const *env = EWT_LIST(ewt_format(t, "PATH=%s:%s", directory, getenv("PATH")),
                                      "EXECWORLD=" EXECWORLD, "FAKE_SERVER=" FAKE_SERVER);
    /* Leftovers stay until the test ends, so that it sees what the program itself cleaned up. */
    return ewt_spawn(t,
                     EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line), .env = env,
                             .lifetime = EW_LIFETIME_HANDLE, .stdout_mode = mode,
                             .stderr_mode = mode,
                             .stdin_mode = mode == EW_STDIO_STREAM ? mode : EW_STDIO_NULL),
                     NULL);
}

ew_process *start(ewt *t, const char *line)
{
    return spawn(t, line, EW_STDIO_STREAM);
}

outcome shell(ewt *t, const char *line)
{
    ew_process *process = spawn(t, line, EW_STDIO_COLLECT);
    ew_op *end = ewt_ok(t, ew_process_wait(process, EW_EVENT_OUTPUT_END, NULL));
    return (outcome){ew_op_status(end)->exit_code, ewt_output(t, process, EW_STDOUT),
                     ewt_output(t, process, EW_STDERR)};
}

static void check(bool holds, const char *line, outcome seen, const char *file, int at)
{
    if (!holds)
        fail_msg("%s:%d: %s\nstatus: %d\nstdout: %.2000s\nstderr: %.2000s", file, at, line,
                 seen.status, seen.out, seen.err);
}

static bool is_one_line(const char *text)
{
    return *text && strchr(text, '\n') == text + strlen(text) - 1;
}

void expect_at(ewt *t, const char *line, int status, const char *out, const char *file, int at)
{
    outcome seen = shell(t, line);
    check(seen.status == status && !strcmp(seen.out, out) && !*seen.err, line, seen, file, at);
}

void expect_error_at(ewt *t, const char *line, int status, const char *part, const char *file,
                     int at)
{
    outcome seen = shell(t, line);
    check(seen.status == status && !*seen.out && is_one_line(seen.err) && strstr(seen.err, part),
          line, seen, file, at);
}

static void drop_json(void *json)
{
    json_decref(json);
}

json_t *expect_json(ewt *t, const char *line, int status)
{
    outcome seen = shell(t, line);
    json_t *json = json_loads(seen.out, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
    check(seen.status == status && json_is_object(json) && is_one_line(seen.out) && !*seen.err,
          line, seen, EWT_HERE);
    return ewt_defer(t, json, drop_json);
}

void expect_json_error(ewt *t, const char *line, int status, const char *code)
{
    const json_t *error = json_object_get(expect_json(t, line, status), "error");
    assert_string_equal(text_of(error, "code"), code);
    assert_true(*text_of(error, "message"));
}

void assert_members(ewt *t, const json_t *object, const char *wanted)
{
    char *text = ewt_format(t, "%s", wanted);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    json_t *members = ewt_defer(t, json_loads(text, JSON_ALLOW_NUL, NULL), drop_json);
    const char *key;
    json_t *value;
    json_object_foreach(members, key, value)
    {
        if (!json_equal(json_object_get(object, key), value))
            fail_msg("`%s` is not as in %s: %s", key, text,
                     (char *)ewt_defer(t, json_dumps(object, 0), free));
    }
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    assert_non_null(text);
    return text;
}

bool is_gone(ewt *t, const char *name)
{
    int32_t pid = (int32_t)strtol(ewt_get(t, name, NULL), NULL, 10);
    assert_true(pid > 0);
    return ewt_gone(t, pid);
}
