/* Drives the model test: from the test's thread, from callbacks and from other threads.
 *
 * MODEL_SEED is the first round's seed (default 1) and MODEL_ROUNDS their number (default 2). A
 * seed fixes the choices that are drawn; how they interleave with the world is up to the machine.
 */
#include "model.h"
#include "fixture.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_PENDING = 24,
    OTHER_THREADS = 2
};

/* No callback may run while this is set. */
static _Thread_local bool inside_call;

static const kind place_kinds[MODEL_PLACES] = {
    KIND_PIPED, KIND_PIPED, KIND_TERMINAL, KIND_TERMINAL, KIND_SHELL,
    KIND_SHELL, KIND_WATCH, KIND_WRITER,   KIND_LSP,      KIND_FORWARD};

static uint64_t round_seed;
static const action *actions[64];
static size_t action_count;

static void add_actions(const action *list)
{
    for (; list->start; list++) {
        assert_in_range(action_count, 0, sizeof actions / sizeof *actions - 1);
        actions[action_count++] = list;
    }
}

static uint64_t draw(model *m, uint64_t bound)
{
    uint64_t value = (m->seed * 0x100000001b3U + ++m->draws) * 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    return (value ^ value >> 32) % bound;
}

void model_violation(model *m, const char *format, ...)
{
    if (atomic_flag_test_and_set(&m->violated))
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(m->violation, sizeof m->violation, format, arguments);
    va_end(arguments);
}

static bool is_explained(const record *r, ew_code code)
{
    if (code == EW_CANCELLED)
        return r->cancelled || r->m->ending;
    if (code == EW_TIMED_OUT)
        return r->has_deadline;
    if (code == EW_CLOSED && (r->what->needs != KIND_NONE || r->m->ending))
        return true;
    return code == EW_OK || code == r->what->also[0] || code == r->what->also[1] ||
           code == r->what->also[2];
}

static void check_settlement(record *r, ew_op *op)
{
    ew_code code = ew_op_code(op);
    const char *name = ew_op_name(op);
    if (inside_call)
        model_violation(r->m, "the callback of %s ran inside a call", name);
    if (!is_explained(r, code) || (code != EW_OK) != (*ew_op_message(op) != '\0'))
        model_violation(r->m, "%s gave %s: \"%s\"", name, ew_code_name(code), ew_op_message(op));
    if (r->what->check)
        r->what->check(r, op);
}

static place *lock_place(place *at)
{
    pthread_mutex_lock(&at->lock);
    inside_call = true;
    return at;
}

static void unlock_place(place *at)
{
    inside_call = false;
    pthread_mutex_unlock(&at->lock);
}

static void act(model *m);

static void on_settled(ew_op *op, void *user)
{
    record *r = user;
    model *m = r->m;
    r->settlements++;
    check_settlement(r, op);
    if (r->what->makes != KIND_NONE && ew_op_code(op) == EW_OK) {
        place *at = lock_place(r->at);
        model_close_place(at);
        model_take_handle(r, op, at);
        unlock_place(at);
    }
    if (draw(m, 2))
        act(m);
    m->pending--;
}

static const action *choose(model *m, const place *at)
{
    kind needs = draw(m, 4) ? at->kind : KIND_NONE;
    for (;;) {
        const action *what = actions[draw(m, action_count)];
        bool fits = what->makes == KIND_NONE || what->makes == at->meant_for;
        bool rare = what->rare || (what->makes != KIND_NONE && at->kind != KIND_NONE);
        if (what->needs == needs && fits && (!rare || !draw(m, 16)))
            return what;
    }
}

static void start_op(model *m, place *at)
{
    size_t index = m->claimed++;
    if (index >= MODEL_OPS)
        return;
    record *r = &m->records[index];
    r->m = m;
    r->what = choose(m, at);
    r->random = draw(m, UINT64_MAX);
    r->at = at;
    r->bytes = at->bytes;
    r->spared = r->what->needs == KIND_NONE && draw(m, 2);
    r->has_deadline = !draw(m, 8);
    r->token = ew_cancel_new(NULL, r->has_deadline ? 1 + draw(m, 5) : 0);
    m->pending++;
    ew_op *op = r->what->start(r, at);
    r->op = ew_op_retain(op);
    if (ew_op_then(op, on_settled, r) != EW_OK) {
        model_violation(m, "%s took no callback", ew_op_name(op));
        m->pending--;
    }
}

/* The first pending op from a random place on, so that those which would wait for ever get a turn.
 */
static void cancel_one(model *m, bool by_token)
{
    size_t first = draw(m, MODEL_OPS);
    for (size_t i = 0; i < MODEL_OPS; i++) {
        record *r = &m->records[(first + i) % MODEL_OPS];
        if (!r->op || r->spared || r->settlements || atomic_exchange(&r->cancelled, true))
            continue;
        if (by_token)
            ew_cancel_request(r->token);
        else
            ew_op_cancel(r->op);
        return;
    }
}

static bool is_spent(const model *m)
{
    return m->claimed >= MODEL_OPS;
}

static void act(model *m)
{
    place *at = lock_place(&m->places[draw(m, MODEL_PLACES)]);
    uint64_t choice = draw(m, 40);
    if (choice == 0 && !is_spent(m))
        model_close_place(at);
    else if (choice < 6)
        cancel_one(m, choice & 1);
    else if (m->pending < MOST_PENDING)
        start_op(m, at);
    unlock_place(at);
}

static bool is_idle(void *user)
{
    const model *m = user;
    return m->pending == 0;
}

static void *act_until_spent(void *user)
{
    model *m = user;
    while (!is_spent(m)) {
        act(m);
        /* Now and then it lets the world catch up, or a round would be over before bash started. */
        bool rests = m->pending >= MOST_PENDING || !draw(m, 4);
        if (!m->t->loop)
            ew_runtime_dispatch(m->t->runtime, rests ? 2 : 0);
        else if (rests)
            ewt_drive(m->t, is_idle, m, 1);
        else
            uv_run(m->t->loop, UV_RUN_NOWAIT);
    }
    return NULL;
}

/* On an attached runtime, tokens are all that another thread may touch. */
static void *cancel_until_spent(void *user)
{
    model *m = user;
    while (!is_spent(m)) {
        cancel_one(m, true);
        uv_sleep(5);
    }
    return NULL;
}

static void act_on_all_threads(model *m)
{
    pthread_t threads[OTHER_THREADS];
    void *(*work)(void *) = m->t->loop ? cancel_until_spent : act_until_spent;
    for (size_t i = 0; i < OTHER_THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, m), 0);
    act_until_spent(m);
    for (size_t i = 0; i < OTHER_THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void await_idle(model *m)
{
    if (ewt_drive(m->t, is_idle, m, EWT_WATCHDOG_MS))
        return;
    for (const record *r = m->records; r < m->records + MODEL_OPS; r++)
        if (!r->settlements)
            fail_msg("%s never settled", ew_op_name(r->op));
}

/* All that the round started began in the scratch directory. */
static const char *survivors(ewt *t)
{
    const char *line = "ls -l /proc/[0-9]*/cwd 2>/dev/null | grep -F \"$0\"";
    const ew_spawn_args *args =
        EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sh", "-c", line, t->dir), .cwd = "/");
    return ewt_output(t, ewt_spawn(t, args, NULL), EW_STDOUT);
}

/* Half the rounds end in good order, and half with a shutdown in the midst of things. */
static void end_round(model *m)
{
    if (m->seed % 2) {
        for (size_t left = m->pending; left; left--)
            cancel_one(m, left & 1);
        await_idle(m);
        model_check_ledgers(m);
    }
    m->ending = true;
    ewt_ok(m->t, ew_world_shutdown(m->world, NULL));
    assert_string_equal(survivors(m->t), "");
    await_idle(m);
}

static void play_round(void **state)
{
    ewt *t = *state;
    model *m = ewt_alloc(t, sizeof *m);
    m->t = t;
    m->seed = round_seed;
    m->world = ewt_open(t, NULL);
    m->caller = ew_caller_new(t->runtime, m->world);
    model_make_tree(m);
    model_listen(m);
    for (size_t i = 0; i < MODEL_PLACES; i++) {
        pthread_mutex_init(&m->places[i].lock, NULL);
        m->places[i].meant_for = place_kinds[i];
    }

    act_on_all_threads(m);
    end_round(m);
    assert_string_equal(m->violation, "");
    model_check_files(m);
    model_check_trees(m);
    ew_caller_close(m->caller);
    close(m->listener);
    for (size_t i = 0; i < MODEL_PLACES; i++)
        model_close_place(&m->places[i]);
    for (record *r = m->records; r < m->records + MODEL_OPS; r++) {
        assert_int_equal(r->settlements, 1);
        ew_op_release(r->op);
        ew_cancel_release(r->token);
    }
}

static uint64_t setting(const char *name, uint64_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : fallback;
}

static void random_ops_each_settle_once_and_leave_nothing(void **state)
{
    (void)state;
    add_actions(model_actions);
    add_actions(model_tool_actions);
    add_actions(model_port_actions);
    round_seed = setting("MODEL_SEED", 1);
    for (uint64_t left = setting("MODEL_ROUNDS", 2); left; left--, round_seed++) {
        print_message("MODEL_SEED=%" PRIu64 "\n", round_seed);
        ewt_assert_no_leak(play_round);
    }
}

EWT_MAIN(cmocka_unit_test(random_ops_each_settle_once_and_leave_nothing))
