/* run --pty: joins the program's terminal to our own stdin and stdout.
 *
 * The main thread copies output, a second types what arrives on stdin, and a third follows the size
 * of our own terminal. If we have no terminal to answer the program's queries, we answer them. */
#include "cli.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

enum {
    END_OF_FILE_KEY = 4, /* Ctrl-D */
    UNSEEN_READER_MS = 500,
    /* A program that asks and never listens gets no further answers. */
    MOST_PENDING_ANSWERS = 16
};

typedef struct session {
    ew_process *terminal;
    ew_cancel *stop;
    pthread_t typist;
    pthread_t follower;
    int input_error; /* the errno that ended the reading of stdin, or 0 */
    bool has_typist;
    bool has_follower;

    ew_responder *responder; /* or NULL */
    ew_op *answers[MOST_PENDING_ANSWERS];
    /* These three tell the typist whether a program may be waiting for an answer. */
    atomic_uint_fast64_t answer_count;
    atomic_uint_fast64_t bytes_seen;
    sem_t progress;
} session;

/* A signal handler and a forced exit have no argument to find these by. */
static struct termios original_mode;
static bool is_raw;
static sem_t window_changed;

static void enter_raw_mode(void)
{
    struct termios raw = original_mode;
    cfmakeraw(&raw);
    tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

static void restore_mode(void)
{
    /* Not TCSADRAIN: that would wait for ever on a terminal that nobody reads. */
    tcsetattr(STDIN_FILENO, TCSANOW, &original_mode);
}

static bool window_size(struct winsize *size)
{
    const int candidates[] = {STDOUT_FILENO, STDIN_FILENO};
    for (size_t i = 0; i < sizeof candidates / sizeof candidates[0]; i++) {
        if (ioctl(candidates[i], TIOCGWINSZ, size) == 0 && size->ws_row && size->ws_col)
            return true;
    }
    return false;
}

static ew_code finish(ew_op *op)
{
    ew_code code = ew_op_wait(op);
    ew_op_release(op);
    return code;
}

static void note_window_change(int signal)
{
    (void)signal;
    int saved = errno;
    sem_post(&window_changed);
    errno = saved;
}

/* While we were stopped, the shell that resumes us may have changed both size and mode. */
static void catch_window_changes(void)
{
    struct sigaction action = {.sa_handler = note_window_change, .sa_flags = SA_RESTART};
    sem_init(&window_changed, 0, 0);
    sigaction(SIGWINCH, &action, NULL);
    sigaction(SIGCONT, &action, NULL);
}

static void *follow_window(void *user)
{
    session *self = user;
    while (ew_cancel_reason(self->stop) == EW_OK) {
        struct winsize size;
        if (sem_wait(&window_changed) != 0)
            continue;
        if (is_raw)
            enter_raw_mode();
        if (window_size(&size))
            finish(ew_terminal_resize(self->terminal, size.ws_row, size.ws_col, self->stop));
    }
    return NULL;
}

/* A settled op whose state says that a program waits, or may be waiting; else a failed one. */
static ew_op *await_any_reader(session *self)
{
    for (;;) {
        ew_cancel *patience = ew_cancel_new(self->stop, UNSEEN_READER_MS);
        ew_op *op = patience ? ew_terminal_wait_input(self->terminal, NULL, patience) : NULL;
        ew_cancel_release(patience);
        if (ew_op_wait(op) != EW_TIMED_OUT && ew_op_code(op) != EW_UNSUPPORTED)
            return op;
        ew_op_release(op);

        op = ew_terminal_inspect(self->terminal, self->stop);
        if (ew_op_wait(op) != EW_OK || ew_op_terminal_state(op)->input_wait != EW_INPUT_NO)
            return op;
        ew_op_release(op);
    }
}

/* The same, but not for a program that only waits for the answer to a query. */
static ew_op *await_reader(session *self)
{
    for (;;) {
        uint64_t answers = self->answer_count;
        ew_op *op = await_any_reader(self);
        if (!self->responder || ew_op_code(op) != EW_OK)
            return op;
        while (self->bytes_seen < ew_op_terminal_state(op)->output_bytes &&
               ew_cancel_reason(self->stop) == EW_OK)
            sem_wait(&self->progress);
        if (self->answer_count == answers)
            return op;
        ew_op_release(op);
    }
}

/* Returns 0 or an errno. It never waits: the program may not read until its output is taken. */
static int answer_queries(session *self, const ew_chunk *chunk)
{
    if (!self->responder)
        return 0;
    const char *answer = ew_responder_feed(self->responder, chunk->data, chunk->length);
    ew_op **slot = &self->answers[self->answer_count % MOST_PENDING_ANSWERS];
    if (answer && *answer && (!*slot || ew_op_settled(*slot))) {
        ew_op_release(*slot);
        *slot = ew_terminal_write(self->terminal, answer, strlen(answer), self->stop);
        self->answer_count++;
    }
    self->bytes_seen += chunk->length;
    sem_trywait(&self->progress);
    sem_post(&self->progress);
    return answer ? 0 : ENOMEM;
}

/* A terminal has no lasting end of input, and a Ctrl-D typed ahead is lost on a program that then
 * turns to raw mode. So it is typed whenever a program waits; but in raw mode, where it may mean
 * something else, only once in a row. A line editor ignores it until its line has been entered. */
static void type_end_of_input(session *self, bool mid_line)
{
    int32_t told = 0;
    for (bool going = true; going; mid_line = false) {
        ew_op *reader = await_reader(self);
        const ew_terminal_state *state = ew_op_terminal_state(reader);
        going = ew_op_code(reader) == EW_OK && (state->canonical || state->group != told);
        if (going) {
            const char key = mid_line && !state->canonical ? '\r' : END_OF_FILE_KEY;
            told = state->canonical || mid_line ? 0 : state->group;
            going = finish(ew_terminal_write(self->terminal, &key, 1, self->stop)) == EW_OK;
        }
        ew_op_release(reader);
    }
}

static void *type_input(void *user)
{
    session *self = user;
    char data[16384];
    char last = '\n';
    ssize_t length;
    while ((length = cli_read(STDIN_FILENO, data, sizeof data, self->stop)) > 0) {
        if (finish(ew_terminal_write(self->terminal, data, (size_t)length, self->stop)) != EW_OK)
            break;
        last = data[length - 1];
    }
    /* A closed stdin (EBADF) and a terminal that has hung up (EIO) are plain ends. */
    if (length < 0 && errno != ECANCELED && errno != EBADF && !(is_raw && errno == EIO))
        self->input_error = errno;
    type_end_of_input(self, last != '\n' && last != '\r');
    return NULL;
}

/* Returns 0 or an errno. */
static int begin_session(session *self, const ew_spawn_args *args)
{
    sem_init(&self->progress, 0, 0);
    if ((!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) &&
        ew_responder_new(args->rows, args->columns, &self->responder) == EW_NO_MEMORY)
        return ENOMEM;
    self->stop = ew_cancel_new(NULL, 0);
    if (!self->stop)
        return ENOMEM;
    is_raw = tcgetattr(STDIN_FILENO, &original_mode) == 0;
    if (is_raw) {
        cli_on_forced_exit(restore_mode);
        enter_raw_mode();
    }
    int error = pthread_create(&self->typist, NULL, type_input, self);
    self->has_typist = !error;
    if (!error)
        error = pthread_create(&self->follower, NULL, follow_window, self);
    self->has_follower = !error;
    return error;
}

static void end_session(session *self)
{
    ew_cancel_request(self->stop);
    sem_post(&self->progress);
    if (self->has_follower) {
        sem_post(&window_changed);
        pthread_join(self->follower, NULL);
    }
    if (self->has_typist)
        cli_join(self->typist);
    if (is_raw) {
        restore_mode();
        cli_on_forced_exit(NULL);
    }
    for (size_t i = 0; i < MOST_PENDING_ANSWERS; i++)
        ew_op_release(self->answers[i]);
    ew_responder_close(self->responder);
    sem_destroy(&self->progress);
    ew_cancel_release(self->stop);
}

/* Returns the errno of stdout, or 0. `failure` is the read that failed, if one did. After a signal
 * it goes on to the end, which is near: a program's last words often put the screen back. */
static int show_output(cli_context *cli, session *self, ew_op **failure)
{
    ew_process *terminal = self->terminal;
    ew_stream *output = ew_process_take_stream(terminal, EW_STDOUT);
    ew_cancel *cancel = cli->cancel;
    int error = 0;
    for (bool more = true; more;) {
        ew_op *read = ew_stream_read(output, 0, cancel);
        if (ew_op_wait(read) == EW_OK) {
            const ew_chunk *chunk = ew_op_chunk(read);
            error = answer_queries(self, chunk);
            error =
                error ? error : cli_write(STDOUT_FILENO, chunk->data, chunk->length, cli->cancel);
            more = !error && !chunk->eof;
        } else if (ew_op_code(read) == EW_CANCELLED && cancel) {
            ew_op_release(ew_process_terminate(terminal, NULL));
            cancel = NULL;
        } else {
            *failure = ew_op_retain(read);
            error = read ? 0 : ENOMEM;
            more = false;
        }
        ew_op_release(read);
    }
    ew_stream_close(output);
    return error;
}

static int attend(cli_context *cli, ew_process *terminal, const ew_spawn_args *args)
{
    session self = {.terminal = terminal};
    ew_op *failure = NULL;
    int setup_error = begin_session(&self, args);
    int output_error = setup_error ? 0 : show_output(cli, &self, &failure);
    if (setup_error || output_error || failure)
        ew_op_release(ew_process_terminate(terminal, NULL));
    ew_op *end = cli_await_process(cli, terminal);
    end_session(&self);

    int status;
    if (setup_error)
        status = cli_fail_errno(cli, setup_error, "start a thread");
    else if (failure)
        status = cli_fail_op(cli, failure);
    else if (output_error == EPIPE)
        status = CLI_SIGNALLED + SIGPIPE;
    else if (output_error && output_error != ECANCELED)
        status = cli_fail_errno(cli, output_error, "stdout");
    else if (self.input_error)
        status = cli_fail_errno(cli, self.input_error, "stdin");
    else
        status = cli_exit_status(cli, end);
    ew_op_release(failure);
    ew_op_release(end);
    return status;
}

int cli_run_on_terminal(cli_context *cli, ew_spawn_args *args)
{
    catch_window_changes();
    struct winsize size;
    if (window_size(&size)) {
        args->rows = size.ws_row;
        args->columns = size.ws_col;
    }
    /* It is our own terminal that will interpret the output. */
    const char *term = getenv("TERM");
    if (term && *term && isatty(STDOUT_FILENO))
        args->term = term;

    ew_op *opened = ew_terminal_open(cli->world, args, cli->cancel);
    int status;
    if (ew_op_wait(opened) == EW_OK) {
        ew_process *terminal = ew_op_take_process(opened);
        status = attend(cli, terminal, args);
        ew_process_close(terminal);
    } else {
        status = cli_fail_spawn(cli, opened);
    }
    ew_op_release(opened);
    return status;
}
