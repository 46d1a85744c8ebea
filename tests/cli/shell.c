/* execworld shell. */
#include "support.h"

#include <string.h>

static void release(void *json)
{
    json_decref(json);
}

/* Each pair is a request, and members that its reply must have. The list ends in NULL. */
static void converse(ewt *t, const char *options, const char *const *pairs)
{
    const char *requests = "";
    for (const char *const *pair = pairs; *pair; pair += 2)
        requests = ewt_format(t, "%s%s%s", requests, *requests ? "\n" : "", *pair);
    ewt_put(t, "requests", requests);
    outcome result = shell(t, ewt_format(t, "ew --json shell %s <requests", options));
    assert_string_equal(result.err, "");
    assert_int_equal(result.status, 0);
    const char *line = result.out;
    for (const char *const *pair = pairs; *pair; pair += 2) {
        size_t length = strcspn(line, "\n");
        json_t *reply = ewt_defer(t, json_loadb(line, length, 0, NULL), release);
        json_t *error = json_object_get(reply, "error");
        assert_members(t, error ? error : reply, pair[1]);
        line += length + 1;
    }
    assert_string_equal(line, "");
}

static void each_request_gets_one_reply(void **state)
{
    // clang-format off
    converse(*state, "--rows 3 --env A=1", EWT_LIST(
        "{\"run\":\"cd /; echo $A; false\"}",
            "{'state':'done','exit_code':1,'cwd':'/','output':'1\\n'}",
        "{\"run\":\"cat\"}",
            "{'state':'waiting','program':'cat','echo':true,'evidence':'read'}",
        "{\"send\":\"y\\n\",\"timeout\":30}", "{'state':'waiting','output':'y\\ny\\n'}",
        "{\"screen\":true}", "{'lines':['y','y',''],'cursor':{'row':2,'col':0}}",
        "{\"keys\":[\"C-d\"]}", "{'state':'done','exit_code':0}",
        "{\"run\":\"sleep 20\",\"timeout\":0.01}", "{'state':'running'}",
        "{\"wait\":true,\"timeout\":0}", "{'state':'running'}",
        "{\"run\":\"true\"}", "{'code':'busy'}",
        "{\"interrupt\":true}", "{'state':'done','exit_code':130}",
        "{\"scrollback\":true,\"first_line\":1,\"max_lines\":2}", "{'text':'1\\ny\\n'}",
        "{\"resize\":true,\"rows\":5,\"columns\":20}", "{}",
        "{\"run\":\"stty size; exit 4\"}", "{'state':'exited','exit_code':4,'output':'5 20\\n'}",
        "{\"run\":\"true\"}", "{'code':'closed'}"));
    // clang-format on
}

static void the_options_of_a_bash_tool_work_together(void **state)
{
    // clang-format off
    converse(*state, "--unattended --rendered --restart", EWT_LIST(
        "{\"run\":\"printf '1\\\\r2\\\\n'; echo $PAGER\"}", "{'output':'2\\ncat\\n'}",
        "{\"run\":\"cd /; set -e; false\"}", "{'state':'done','exit_code':1,'restarted':true}",
        "{\"run\":\"echo up; cat\",\"until\":\"up\"}", "{'matched':true,'cwd':'/'}",
        "{\"wait\":true,\"until\":\"down\",\"timeout\":0.02}", "{'state':'running'}",
        "{\"wait\":true,\"until\":7}", "{'code':'invalid'}",
        "{\"kill\":true}", "{'state':'done','exit_code':137}"));
    // clang-format on
}

static void an_interrupt_does_not_wait_for_a_pending_run(void **state)
{
    ewt *t = *state;
    outcome result =
        shell(t, "mkfifo begun; { echo '{\"run\":\": >begun; sleep 90\",\"timeout\":90}';"
                 " cat begun; echo '{\"interrupt\":true}'; } | ew --json shell | cut -d, -f1,2"
                 " | cut -c-31");
    assert_memory_equal(result.out, "{\"state\":\"running\"", 18);
    ewt_assert_contains(result.out, "\n{\"state\":\"done\",\"exit_code\":130\n");
}

static void a_bad_request_is_answered_and_the_session_goes_on(void **state)
{
    // clang-format off
    converse(*state, "", EWT_LIST(
        "\xEF\xBB\xBF{\"run\":\"A=kept\"}\r\n \r", "{'state':'done'}",
        "echo hi", "{'code':'invalid'}",
        "{}", "{'code':'invalid'}",
        "{\"run\":7}", "{'code':'invalid'}",
        "{\"run\":\"A=x\\u0000\"}", "{'code':'invalid'}",
        "{\"run\":\"A=x\",\"wait\":true}", "{'code':'invalid'}",
        "{\"run\":\"A=x\",\"timout\":1}", "{'code':'invalid'}",
        "{\"run\":\"A=x\",\"timeout\":\"1\"}", "{'code':'invalid'}",
        "{\"run\":\"A=x\",\"timeout\":-1}", "{'code':'invalid'}",
        "{\"interrupt\":false}", "{'code':'invalid'}",
        "{\"keys\":\"Enter\"}", "{'code':'invalid'}",
        "{\"send\":\"to nobody\"}", "{'code':'invalid'}",
        "{\"run\":\"printf \\\"$A\\\\377\\\"\"}", "{'output':'kept\\ufffd'}"));
    // clang-format on
}

static void plain_lines_are_commands_or_input(void **state)
{
    ewt *t = *state;
    outcome result =
        shell(t, "printf 'read -p \"name? \" n\\r\\nada\\necho hi $n; false' | ew shell");
    assert_string_equal(result.out, "name? ada\nhi ada\n");
    assert_string_equal(result.err, "[exit 1]\n");
    assert_int_equal(result.status, 0);
}

static void the_end_of_input_ends_the_jobs(void **state)
{
    ewt *t = *state;
    expect(t, "echo 'setsid sleep 20 & sleep 20 & echo $! >pid' | ew shell", 0, "");
    assert_true(is_gone(t, "pid"));
}

static void a_shell_that_cannot_open_is_one_error(void **state)
{
    expect_error(*state, "ew shell --source missing </dev/null", 1, "missing cannot be read");
}

EWT_GROUP(world_shell, EWT_TEST(each_request_gets_one_reply),
          EWT_TEST(the_options_of_a_bash_tool_work_together),
          EWT_TEST(an_interrupt_does_not_wait_for_a_pending_run),
          EWT_TEST(a_bad_request_is_answered_and_the_session_goes_on),
          EWT_TEST(plain_lines_are_commands_or_input), EWT_TEST(the_end_of_input_ends_the_jobs),
          EWT_TEST(a_shell_that_cannot_open_is_one_error));
