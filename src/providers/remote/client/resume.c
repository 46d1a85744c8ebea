/* Picking a dropped link up again. docs/decisions/resume.md has the states and events. */
#include "providers/remote/client/client.h"

#include "core/link_state.h"
#include "core/op.h"
#include "providers/methods.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REFUSED "the resume was refused"

enum {
    FIRST_PAUSE_MS = 10,
    LONGEST_PAUSE_MS = 5000,
    /* A carrier that has failed is about to exit, and to say why. */
    WORDS_PATIENCE_MS = 250
};

static ewi_timers *timers_of(const ewi_client *client)
{
    return &client->runtime->timers;
}

/* ---- Agreeing to it ---- */

static void settle(void *unused, ew_op *op)
{
    (void)unused;
    ew_op_settle(op);
}

/* The opening op cannot be kept for its arguments, since it would keep an untaken world open. */
bool ewi_resume_prepare(ewi_client *client)
{
    const ew_remote_args *args = ew_op_args(client->dialling);
    if (!args->resume_ms)
        return true;
    ew_op *settings =
        ew_runtime_call(client->runtime, &ewi_remote_methods[0]->type, settle, NULL, args, NULL);
    client->resume.settings = settings;
    if (ew_op_code(settings) == EW_OK && ewi_link_make_resumable(client->link))
        return true;
    ew_op_check_stop(client->dialling);
    ew_op_set_error(client->dialling, EW_NO_MEMORY, 0, "remote: out of memory");
    return false;
}

bool ewi_resume_agree(ewi_client *client, const ewi_welcome *welcome)
{
    const ew_remote_args *args = ew_op_args(client->dialling);
    ewi_resume *resume = &client->resume;
    if (!args->resume_ms)
        return true;
    if (!welcome->resume_ms || welcome->resume_ms > args->resume_ms ||
        !ewi_is_token(welcome->name) || !ewi_is_token(welcome->secret) ||
        !ewi_is_token(welcome->proof)) {
        ew_op_set_error(client->dialling, EW_PROTOCOL, 0,
                        "remote: the server's terms for a resume cannot be right");
        return false;
    }
    resume->limit_ms = welcome->resume_ms;
    memcpy(resume->tokens.name, welcome->name, sizeof resume->tokens.name);
    memcpy(resume->tokens.secret, welcome->secret, sizeof resume->tokens.secret);
    memcpy(resume->tokens.proof, welcome->proof, sizeof resume->tokens.proof);
    return true;
}

/* ---- Giving up ---- */

static void give_up(ewi_client *client, const char *why, const char *detail)
{
    char *verdict = client->resume.verdict;
    if (*verdict)
        return;
    snprintf(verdict, sizeof client->resume.verdict, REFUSED "%s", why);
    ewi_append_words(verdict, sizeof client->resume.verdict, detail, strlen(detail));
    ewi_link_fail(client->link, EW_DISCONNECTED, verdict);
}

static void on_deadline(ewi_timer *timer)
{
    ewi_client *client = EWI_OWNER(timer, ewi_client, resume.deadline);
    give_up(client,
            client->shutdown ? ": the link was not back in time for the shutdown"
                             : ": the link was not back in time",
            client->resume.failure);
}

/* A deadline only ever comes nearer. */
static void give_up_after(ewi_client *client, uint64_t delay_ms)
{
    ewi_timer *deadline = &client->resume.deadline;
    uint64_t due = ewi_deadline_after(delay_ms);
    if (!deadline->order || due < deadline->due)
        ewi_timer_set(timers_of(client), deadline, due, on_deadline);
}

/* ---- One attempt ---- */

static void end_attempt(ewi_client *client)
{
    ewi_upload_stop(&client->upload);
    if (client->dialling)
        ew_op_settle(client->dialling);
    client->dialling = NULL;
}

/* Only the runtime's close stops an attempt, and after that none can start. */
static void fail_attempt(ewi_client *client, ew_code code, const char *cause)
{
    (void)code;
    if (client->runtime->closing)
        give_up(client, ": the runtime is closed", "");
    else
        ewi_link_drop(client->link, cause);
}

static void ask_to_attach(ewi_client *client)
{
    ewi_resume *resume = &client->resume;
    const ewi_attach *attach =
        EW_ARGS(ewi_attach, .name = resume->tokens.name, .secret = resume->tokens.secret,
                .attempt = ++resume->attempts, .received = ewi_link_received(client->link));
    ewi_outgoing message = {0};
    if (ewi_outgoing_build(&message, NULL, &ewi_attach_type, attach, EWI_WIRE_LEAST_MESSAGE) ==
        EW_OK)
        ewi_link_say(client->link, message.line.data);
    else
        fail_attempt(client, EW_NO_MEMORY, "out of memory");
    ewi_outgoing_free(&message);
}

static void go_on(ewi_client *client, uint64_t offset)
{
    ewi_resume *resume = &client->resume;
    end_attempt(client);
    ewi_timer_clear(timers_of(client), &resume->deadline);
    resume->down = false;
    resume->failure[0] = '\0';
    ewi_world_set_link(client->world, EW_LINK_UP, "");
    ewi_link_resume(client->link, "", offset);
}

static void take_answer(ewi_client *client, const char *answer)
{
    static const char refusal[] = "refused ";
    char proof[EWI_WIRE_TOKEN_LENGTH + 1];
    char number[21];
    if (strncmp(answer, refusal, strlen(refusal)) == 0) {
        give_up(client, "", answer + strlen(refusal));
        return;
    }
    if (sscanf(answer, "ok %32s %20[0-9]", proof, number) != 2 ||
        !ewi_token_matches(client->resume.tokens.proof, proof)) {
        give_up(client, ": the server that answered is not this world's", "");
        return;
    }
    uint64_t offset = strtoull(number, NULL, 10);
    if (ewi_link_can_resume(client->link, offset))
        go_on(client, offset);
    else
        give_up(client, ": the server's count of bytes cannot be right", "");
}

static void dial_again(void *self, ew_op *op)
{
    static const ewi_dial_kind kind = {
        .greeted = ask_to_attach, .answered = take_answer, .failed = fail_attempt};
    ewi_client *client = self;
    client->carrier = &client->later_carrier;
    ewi_client_prepare_dial(client, op, &kind);
    ewi_client_dial(client);
}

static void attempt(ewi_timer *timer)
{
    ewi_client *client = EWI_OWNER(timer, ewi_client, resume.retry);
    ew_op *op = ew_runtime_call(client->runtime, &ewi_remote_methods[0]->type, dial_again, client,
                                ew_op_args(client->resume.settings), NULL);
    if (!client->dialling)
        fail_attempt(client, ew_op_code(op), "out of memory");
    ew_op_release(op);
}

/* ---- Between attempts ---- */

static void pause_then_attempt(void *self)
{
    ewi_client *client = self;
    ewi_resume *resume = &client->resume;
    client->later_carrier.words[0] = '\0';
    ewi_timer_set(timers_of(client), &resume->retry, ewi_deadline_after(resume->pause_ms), attempt);
    resume->pause_ms = resume->pause_ms ? 2 * resume->pause_ms : FIRST_PAUSE_MS;
    if (resume->pause_ms > LONGEST_PAUSE_MS)
        resume->pause_ms = LONGEST_PAUSE_MS;
}

static void note_words(void *self)
{
    ewi_client *client = self;
    if (*client->resume.failure)
        ewi_client_append_words(client, client->resume.failure, sizeof client->resume.failure);
}

/* A link that had carried something is tried again at once. */
static void go_down(ewi_client *client, const char *cause)
{
    ewi_resume *resume = &client->resume;
    uint64_t carried = ewi_link_received(client->link) + ewi_link_receipts(client->link);
    if (carried != resume->carried)
        resume->pause_ms = 0;
    resume->carried = carried;
    resume->down = true;
    give_up_after(client, resume->limit_ms);
    if (client->shutdown)
        give_up_after(client, EWI_WIRE_LAST_CHANCE_MS);
    ewi_world_set_link(client->world, EW_LINK_RECONNECTING, cause);
}

void ewi_resume_dropped(void *self, const char *cause)
{
    ewi_client *client = self;
    ewi_resume *resume = &client->resume;
    if (!client->world) {
        ewi_link_fail(client->link, EW_DISCONNECTED, cause);
        return;
    }
    bool failed = resume->down;
    ew_op *failure = ew_op_retain(client->dialling);
    end_attempt(client);
    if (failed && !client->greeted)
        cause = "no server answered";
    if (failed)
        snprintf(resume->failure, sizeof resume->failure, "%s",
                 failure && ew_op_code(failure) != EW_OK ? ew_op_message(failure) : cause);
    else
        go_down(client, cause);
    ew_op_release(failure);
    ewi_carrier_end(&client->later_carrier, failed ? WORDS_PATIENCE_MS : 0, note_words,
                    pause_then_attempt, client);
}

void ewi_resume_hurry(ewi_client *client)
{
    ewi_resume *resume = &client->resume;
    if (!resume->down || !client->link)
        return;
    give_up_after(client, EWI_WIRE_LAST_CHANCE_MS);
    resume->pause_ms = 0;
    if (resume->retry.order)
        pause_then_attempt(client);
}

void ewi_resume_stop(ewi_client *client)
{
    end_attempt(client);
    ewi_timer_clear(timers_of(client), &client->resume.retry);
    ewi_timer_clear(timers_of(client), &client->resume.deadline);
}
