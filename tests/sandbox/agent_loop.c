/* examples/agent_loop.c, with a real compiler, bash and clangd. meson gives its path in AGENT_LOOP.
 */
#include "harness.h"

#include <string.h>

typedef struct dialogue {
    ewt *t;
    ew_process *agent;
    ew_stream *calls;
    ew_stream *replies;
} dialogue;

static dialogue start(ewt *t)
{
    const char *const *argv = EWT_LIST("sh", "-c", "exec \"$AGENT_LOOP\" 'my work'");
    ewt_put(t, "my work/answer.h", "\nstatic int answer(void) { return 41; }\n");
    ewt_put(t, "my work/main.c",
            "#include \"answer.h\"\nint main(void) { /*\U0001F600\U0001F600\U0001F600*/return "
            "answer(); }\n");
    ew_process *agent =
        ewt_spawn(t,
                  EW_ARGS(ew_spawn_args, .argv = argv, .stdin_mode = EW_STDIO_STREAM,
                          .stdout_mode = EW_STDIO_STREAM),
                  NULL);
    return (dialogue){t, agent, ewt_stream(t, agent, EW_STDIN), ewt_stream(t, agent, EW_STDOUT)};
}

/* For the sake of legibility, both are written with ' in place of ". */
static const char *as_json(ewt *t, const char *text)
{
    char *json = ewt_format(t, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    return json;
}

static void exchange(const dialogue *with, const char *call, const char *part_of_reply)
{
    ewt *t = with->t;
    const char *line = ewt_format(t, "%s\n", as_json(t, call));
    ewt_ok(t, ew_stream_write(with->calls, line, strlen(line), NULL));
    ewt_assert_contains(ewt_read_until(t, with->replies, "\n"), as_json(t, part_of_reply));
}

static void finish(const dialogue *with)
{
    ewt_ok(with->t, ew_stream_end(with->calls, NULL));
    assert_string_equal(ewt_output(with->t, with->agent, EW_STDERR), "");
    assert_int_equal(ewt_finish(with->t, with->agent)->exit_code, 0);
}

static void an_agent_finds_fixes_and_checks_a_bug(void **state)
{
    dialogue with = start(*state);
    const char *find = "{'tool':'definition','path':'main.c','line':2,'column':32}";
    exchange(&with, "{'tool':'run','command':'cc main.c && ./a.out'}", "'exit_code':41");
    exchange(&with, find, "/my work/answer.h','line':2}");
    exchange(&with, "{'tool':'read','path':'answer.h'}", "return 41;");
    exchange(&with, "{'tool':'edit','path':'./answer.h','old':'41','new':'42'}",
             "'replacements':1");
    exchange(&with, "{'tool':'shell','command':'cc main.c; ./a.out; got=$?'}", "'state':'done'");
    exchange(&with, "{'tool':'shell','command':'read -r more; echo $((got + more))'}",
             "'state':'waiting'");
    exchange(&with, "{'tool':'shell','input':'100\\n'}", "142");
    exchange(&with, "{'tool':'shell','command':'cat'}", "'state':'waiting'");
    exchange(&with, "{'tool':'shell'}", "'exit_code':130");
    exchange(&with, "{'tool':'shell','command':'exit 3'}", "'state':'exited','exit_code':3");
    exchange(&with, "{'tool':'shell','command':'echo ${got-fresh}'}", "fresh");
    finish(&with);
}

static void an_agents_mistakes_come_back_as_errors(void **state)
{
    ewt *t = *state;
    dialogue with = start(t);
    const char *edit = "{'tool':'edit','path':'answer.h','old':'41','new':'42'}";
    ewt_put(t, "outside", "41");
    exchange(&with, "not JSON", "'error':'invalid'");
    exchange(&with, "{'tool':'read'}", "'error':'invalid'");
    exchange(&with, edit, "read the file before");
    exchange(&with, "{'tool':'read','path':'answer.h'}", "'text'");
    exchange(&with, "{'tool':'run','command':'echo >>answer.h'}", "'exit_code':0");
    exchange(&with, edit, "'error':'stale_version'");
    exchange(&with, "{'tool':'read','path':'../outside'}", "{'text':'41'}");
    exchange(&with, "{'tool':'edit','path':'../outside','old':'41','new':'42'}",
             "'error':'policy_denied'");
    exchange(&with, "{'tool':'shell','command':'rm -f ../outside'}", "'exit_code':1");
    finish(&with);
    assert_string_equal(ewt_get(t, "outside", NULL), "41");
}

EWT_MAIN(EWT_TEST(an_agent_finds_fixes_and_checks_a_bug),
         EWT_TEST(an_agents_mistakes_come_back_as_errors))
