/* Whole exchanges with real interactive programs. */
#include "helpers.h"

#include <string.h>

static void assert_ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text);
    assert_string_equal(text + (length > strlen(ending) ? length - strlen(ending) : 0), ending);
}

static void converse(ewt *t, ew_shell *shell, const char *line, const char *answer,
                     const char *prompt)
{
    const char *output = send_until(t, shell, line, EW_SHELL_WAITING)->output;
    ewt_assert_contains(output, answer);
    assert_ends_with(output, prompt);
}

static void each_line_in_the_python_repl_settles_as_waiting(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    const ew_shell_reply *reply =
        run_until(t, shell, "PYTHON_BASIC_REPL=1 python3 -q", EW_SHELL_WAITING);
    assert_string_equal(reply->program, "python3");
    assert_string_equal(reply->output, ">>> ");
    converse(t, shell, "def double(n):\n", "", "... ");
    converse(t, shell, "    return 2 * n\n", "", "... ");
    converse(t, shell, "\n", "", ">>> ");
    converse(t, shell, "import time; time.sleep(0.05); double(21)\n", "\n42\n", ">>> ");
    converse(t, shell, "1 / 0\n", "ZeroDivisionError", ">>> ");
    converse(t, shell, "input('name? ').upper()\n", "", "\nname? ");
    converse(t, shell, "ada\n", "'ADA'", ">>> ");
    reply = expect(t, ew_shell_interrupt(shell, NULL, NULL), EW_SHELL_WAITING);
    assert_ends_with(reply->output, "KeyboardInterrupt\n>>> ");
    assert_int_equal(send_until(t, shell, "exit(3)\n", EW_SHELL_DONE)->exit_code, 3);
}

static void each_line_in_gdb_settles_as_waiting(void **state)
{
    ewt *t = *state;
    ewt_put(t, "bug.c",
            "static int square(int n)\n{\n    return n * n;\n}\n"
            "int main(void)\n{\n    return square(7);\n}\n");
    ew_shell *shell = open_shell(t, NULL);
    const ew_shell_reply *reply = run_until(
        t, shell, "cc -g -o bug bug.c && DEBUGINFOD_URLS= gdb -q -nx bug", EW_SHELL_WAITING);
    assert_string_equal(reply->program, "gdb");
    assert_ends_with(reply->output, "(gdb) ");
    converse(t, shell, "break square\n", "bug.c, line 3", "(gdb) ");
    converse(t, shell, "run\n", "square (n=7) at bug.c:3", "(gdb) ");
    converse(t, shell, "print n + 1\n", "$1 = 8\n", "(gdb) ");
    converse(t, shell, "backtrace\n", "in main () at bug.c:7", "(gdb) ");
    converse(t, shell, "finish\n", "$2 = 49\n", "(gdb) ");
    converse(t, shell, "quit\n", "", "(y or n) ");
    assert_int_equal(send_until(t, shell, "y\n", EW_SHELL_DONE)->exit_code, 0);
}

/* A full-screen program can poll for keys before it has drawn everything. */
static void await_screen(ewt *t, ew_shell *shell, const char *text)
{
    for (int looks = 0; looks < 20000; looks++) {
        if (strstr(screen_text(t, shell), text))
            return;
        expect(t, ew_shell_wait(shell, NULL, NULL), EW_SHELL_WAITING);
    }
    fail_msg("no \"%s\" on:\n%s", text, screen_text(t, shell));
}

static void press(ewt *t, ew_shell *shell, const char *text, const char *const *keys)
{
    expect(t, ew_shell_send(shell, EW_ARGS(ew_shell_send_args, .text = text, .keys = keys), NULL),
           EW_SHELL_WAITING);
}

static void a_file_is_edited_and_saved_in_vim(void **state)
{
    ewt *t = *state;
    ewt_put(t, "notes", "first\nsecond\n");
    ew_shell *shell = open_shell(t, NULL);
    run_until(t, shell, "echo before; vim --clean -n notes", EW_SHELL_WAITING);
    await_screen(t, shell, "first\nsecond\n~\n");
    press(t, shell, NULL, EWT_LIST("Down", "End", "a"));
    await_screen(t, shell, "-- INSERT --");
    press(t, shell, " caf\xC3\xA9!", EWT_LIST("Backspace", "Enter", "x"));
    await_screen(t, shell, "first\nsecond caf\xC3\xA9\nx\n~\n");
    const ew_screen *screen = ew_op_screen(ewt_ok(t, ew_shell_screen(shell, NULL)));
    assert_true(screen->alternate);
    assert_int_equal(screen->count, 24);

    ew_op *op = start_send(t, shell, "\033:wq\r", NULL);
    while (ew_op_shell_reply(ewt_ok(t, op))->state == EW_SHELL_WAITING)
        op = ew_shell_wait(shell, NULL, NULL);
    assert_int_equal(expect(t, op, EW_SHELL_DONE)->exit_code, 0);
    assert_string_equal(ewt_get(t, "notes", NULL), "first\nsecond caf\xC3\xA9\nx\n");
    assert_memory_equal(screen_text(t, shell), "before\n\n", 8);
}

static void pages_are_read_in_less(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, EW_ARGS(ew_shell_args, .rows = 4));
    assert_run(t, shell, "seq -f 'line %g' 100 >long", 0, "");
    assert_string_equal(run_until(t, shell, "LESS= less long", EW_SHELL_WAITING)->program, "less");
    assert_string_equal(screen_text(t, shell), "line 1\nline 2\nline 3\nlong\n");
    press(t, shell, NULL, EWT_LIST("PageDown", "Up"));
    assert_string_equal(screen_text(t, shell), "line 3\nline 4\nline 5\n:\n");
    press(t, shell, "/line 77", EWT_LIST("Enter"));
    assert_string_equal(screen_text(t, shell), "line 77\nline 78\nline 79\n:\n");
    const ew_screen *screen = ew_op_screen(ewt_ok(t, ew_shell_screen(shell, NULL)));
    assert_int_equal(screen->cursor_row, 3);
    assert_int_equal(screen->cursor_column, 1);
    assert_int_equal(send_until(t, shell, "q", EW_SHELL_DONE)->exit_code, 0);
}

static void top_shows_its_table_and_quits(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_string_equal(run_until(t, shell, "top -p $$", EW_SHELL_WAITING)->program, "top");
    await_screen(t, shell, " bash\n");
    ewt_assert_contains(screen_text(t, shell), "PID USER");
    assert_int_equal(send_until(t, shell, "q", EW_SHELL_DONE)->exit_code, 0);
}

static void a_server_in_the_background_is_waited_for(void **state)
{
    ewt *t = *state;
    ew_shell *shell = open_shell(t, NULL);
    assert_int_equal(ew_op_ports(ewt_ok(t, ew_shell_ports(shell, NULL, NULL)))->count, 0);
    const ew_ports_args *wait = EW_ARGS(ew_ports_args, .wait = 1);
    ew_op *up = ewt_keep(t, ew_shell_ports(shell, wait, NULL));
    ewt_fails(t, ew_shell_ports(shell, wait, ewt_token(t, 10)), EW_TIMED_OUT);
    const char *line =
        ewt_format(t, "sleep 60 | %s ipv4 >/dev/null &", ewt_child(t, "socket_server"));
    run_until(t, shell, line, EW_SHELL_DONE);
    assert_string_equal(ew_op_ports(ewt_ok(t, up))->ports[0]->address, "127.0.0.1");
}

EWT_GROUP(programs, EWT_TEST(a_server_in_the_background_is_waited_for),
          EWT_TEST(each_line_in_the_python_repl_settles_as_waiting),
          EWT_TEST(each_line_in_gdb_settles_as_waiting),
          EWT_TEST(a_file_is_edited_and_saved_in_vim), EWT_TEST(pages_are_read_in_less),
          EWT_TEST(top_shows_its_table_and_quits));
