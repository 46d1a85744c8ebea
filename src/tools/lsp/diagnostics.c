/* ew_lsp_diagnostics: a document's current diagnostics, and what shows that they are current.
 *
 * Once the document is up to date, the call leaves the queue. From then on its op's timer drives
 * it: whatever may have a bearing sets the timer, and `review` looks at how things stand. */
#include "document.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_QUIET_MS = 2000,
    DEFAULT_TIMEOUT_MS = 60000,
    /* A server may announce work just after a publish, or publish just after the end of work. */
    AFTERMATH_MS = 200,
    RETRY_MS = 50,
    /* Some servers announce work for the pull itself, however often they are asked. */
    MOST_PULLS_DURING_WORK = 3
};

typedef struct ewi_lsp_inquiry {
    ew_lsp_document_args file;
    uint64_t began_at;
    bool doubts;          /* the document has to be checked afresh */
    bool no_pull;         /* it was tried, and the server does not know the method */
    unsigned pulls;       /* that were answered while work went on */
    unsigned part;        /* of an answer that takes several requests */
    int32_t text_version; /* that the pull is about */
    const char *items;    /* of the parts so far, as the inside of an array */
} inquiry;

static void review(ew_op *op, void *user);

static uint64_t timeout_of(const ewi_lsp_call *call)
{
    const ew_lsp_diagnostics_args *args = ew_op_args(call->op);
    return args->timeout_ms ? args->timeout_ms : DEFAULT_TIMEOUT_MS;
}

static uint64_t time_left(const ewi_lsp_call *call)
{
    uint64_t spent = ewi_lsp_now_ms() - call->inquiry->began_at;
    return spent < timeout_of(call) ? timeout_of(call) - spent : 0;
}

static void review_after(ewi_lsp_call *call, uint64_t delay_ms)
{
    uint64_t left = time_left(call);
    ew_op_set_timer(call->op, delay_ms < left ? delay_ms : left, review, call);
}

void ewi_lsp_wake_diagnostics(ewi_lsp *lsp)
{
    EWI_LIST_EACH (link, &lsp->inquiring)
        review_after(EWI_OWNER(link, ewi_lsp_call, link), 0);
}

static void conclude(ewi_lsp_call *call, const ewi_lsp_document *doc, ew_lsp_basis basis,
                     const char *set, size_t length)
{
    ew_lsp_diagnosis *result = ew_op_result(call->op);
    ew_lsp_document *document = ew_op_alloc(call->op, sizeof *document);
    if (document && ewi_lsp_describe(call, doc, document) &&
        (result->diagnostics = ew_op_copy(call->op, set, length))) {
        result->basis = basis;
        result->document = document;
    }
    ewi_lsp_settle(call);
}

static void fail(ewi_lsp_call *call, ew_code code, const char *why)
{
    ew_op_set_error(call->op, code, 0, "%s: diagnostics of %s: %s", call->lsp->name, call->path,
                    why);
    ewi_lsp_settle(call);
}

/* ---- Pulling ---- */

static void start_over(ewi_lsp_call *call, uint64_t delay_ms)
{
    call->inquiry->part = 0;
    review_after(call, delay_ms);
}

static void pull_failed(ewi_lsp_call *call, ewi_jtext error)
{
    ewi_buffer text = {0};
    ew_code code = ewi_lsp_read_error(error, &text);
    call->inquiry->no_pull = code == EW_UNSUPPORTED;
    if (code == EW_UNSUPPORTED || code == EW_CANCELLED || code == EW_STALE_VERSION)
        start_over(call, RETRY_MS);
    else
        fail(call, code, text.data ? text.data : "out of memory");
    ewi_buffer_free(&text);
}

/* `set` has all of the parts. */
static void pulled_whole(ewi_lsp_call *call, const char *set, size_t length)
{
    inquiry *self = call->inquiry;
    const ewi_lsp_document *doc = ewi_lsp_find(call->lsp, call->path);
    if (!doc || !doc->on_server || doc->text_version != self->text_version ||
        (call->lsp->work.length && ++self->pulls < MOST_PULLS_DURING_WORK))
        start_over(call, 0);
    else
        conclude(call, doc, EW_LSP_PULLED, set, length);
}

static void pulled_part(ewi_lsp_call *call, ewi_jtext items)
{
    inquiry *self = call->inquiry;
    ewi_json set = EWI_LSP_JSON;
    const char *so_far = self->part ? self->items : "[";
    ewi_json_raw(&set, NULL, so_far, strlen(so_far));
    ewi_lsp_typescript_convert(items, &set);
    self->items = set.failed ? NULL : ew_op_copy(call->op, set.text.data, set.text.length);
    ewi_json_close(&set, ']');
    if (set.failed || !self->items)
        fail(call, EW_NO_MEMORY, "out of memory");
    else if (++self->part < EWI_LSP_TYPESCRIPT_PARTS)
        review_after(call, 0);
    else
        pulled_whole(call, set.text.data, set.text.length);
    ewi_buffer_free(&set.text);
}

static void pull_answered(ewi_lsp_call *call, ewi_jtext result, ewi_jtext error)
{
    bool standard = call->lsp->pull == EWI_LSP_PULL_STANDARD;
    ewi_jtext items = ewi_jtext_get(result, standard ? "items" : "body");
    call->sent = false;
    ewi_lsp_move(call, &call->lsp->inquiring);
    if (error.data)
        pull_failed(call, error);
    else if (ewi_jtext_kind(items) != '[')
        fail(call, EW_IO, "its answer has no list of them");
    else if (standard)
        pulled_whole(call, items.data, items.length);
    else
        pulled_part(call, items);
}

static void pull(ewi_lsp_call *call, const ewi_lsp_document *doc)
{
    inquiry *self = call->inquiry;
    bool standard = call->lsp->pull == EWI_LSP_PULL_STANDARD;
    ewi_json params = standard ? ewi_lsp_document_params(doc->uri)
                               : ewi_lsp_typescript_request(doc->uri, self->part);
    if (standard)
        ewi_json_close(&params, '}');
    if (self->part == 0)
        self->text_version = doc->text_version;
    call->answered = pull_answered;
    call->number = ++call->lsp->issued;
    const char *method = standard ? "textDocument/diagnostic" : "workspace/executeCommand";
    if (!ewi_lsp_json_end(&params) || !ewi_lsp_ask(call, method, params.text.data))
        fail(call, EW_NO_MEMORY, "out of memory");
    ewi_buffer_free(&params.text);
}

/* ---- Waiting for a publish ---- */

static void await_publish(ewi_lsp_call *call, ewi_lsp_document *doc)
{
    const ew_lsp_diagnostics_args *args = ew_op_args(call->op);
    const ewi_lsp *lsp = call->lsp;
    /* How to have it checked depends on what publishes look like, so one has to be seen first. */
    if (call->inquiry->doubts && lsp->publishes) {
        call->inquiry->doubts = false;
        if (doc->doubt != EWI_LSP_NO_DOUBT && !ewi_lsp_check_afresh(doc)) {
            ewi_lsp_fail_memory(call->lsp);
            return;
        }
    }
    if (!doc->published.length || lsp->phase != EWI_LSP_SERVING)
        return;
    uint64_t quiet_ms = args->quiet_ms ? args->quiet_ms : DEFAULT_QUIET_MS;
    uint64_t needed = doc->by_version ? AFTERMATH_MS : quiet_ms;
    uint64_t latest = doc->published_at > lsp->worked_at ? doc->published_at : lsp->worked_at;
    uint64_t passed = ewi_lsp_now_ms() - latest;
    if (passed < needed)
        review_after(call, needed - passed);
    else
        conclude(call, doc, doc->by_version ? EW_LSP_VERSIONED : EW_LSP_QUIET, doc->published.data,
                 doc->published.length);
}

static const char *what_is_missing(const ewi_lsp_call *call)
{
    const ewi_lsp_document *doc = call->path ? ewi_lsp_find(call->lsp, call->path) : NULL;
    if (call->lsp->work.length)
        return "the work that it announced has not ended";
    if (!doc || call->answered)
        return "it has not answered";
    return doc->published.length ? "it has not been quiet for long enough"
                                 : "it has published none for the current text";
}

static void review(ew_op *op, void *user)
{
    ewi_lsp_call *call = user;
    ewi_lsp *lsp = call->lsp;
    if (!time_left(call)) {
        ew_op_set_error(op, EW_TIMED_OUT, 0, "%s: no diagnostics of %s within %" PRIu64 " ms: %s",
                        lsp->name, call->inquiry->file.path, timeout_of(call),
                        what_is_missing(call));
        ew_op_stop(op, EW_TIMED_OUT);
        return;
    }
    review_after(call, UINT64_MAX);
    if (call->step || call->sent || lsp->phase != EWI_LSP_SERVING || ew_op_stop_reason(op) != EW_OK)
        return;
    ewi_lsp_document *doc = ewi_lsp_find(lsp, call->path);
    if (!doc || !doc->on_server)
        fail(call, EW_NOT_FOUND, "it was closed, or can no longer be read");
    else if (lsp->work.length)
        return;
    else if (lsp->pull != EWI_LSP_PULL_NONE && !call->inquiry->no_pull)
        pull(call, doc);
    else
        await_publish(call, doc);
}

/* ---- In the queue ---- */

static void leave_queue(ewi_lsp_call *call, ewi_lsp_document *doc)
{
    call->step = NULL;
    call->sent = false;
    call->inquiry->doubts = doc->doubt != EWI_LSP_NO_DOUBT;
    ewi_lsp_move(call, &call->lsp->inquiring);
    review_after(call, 0);
}

static void first_step(ewi_lsp_call *call)
{
    if (!ewi_lsp_is_current(call))
        return;
    ewi_lsp_document *doc = ewi_lsp_find(call->lsp, call->path);
    const ew_lsp_diagnostics_args *args = ew_op_args(call->op);
    if (doc && args->recheck && doc->doubt == EWI_LSP_NO_DOUBT)
        doc->doubt = EWI_LSP_SOMETHING_CHANGED;
    call->opened = leave_queue;
    if (doc && doc->on_server)
        leave_queue(call, doc);
    else
        ewi_lsp_open_step(call);
}

void ewi_lsp_diagnostics(void *self, ew_op *op)
{
    const ew_lsp_diagnostics_args *args = ew_op_args(op);
    ewi_lsp_call *call = ewi_lsp_admit(self, op);
    if (!call)
        return;
    if (!(call->inquiry = ew_op_alloc(op, sizeof *call->inquiry))) {
        ewi_lsp_settle(call);
        return;
    }
    *call->inquiry = (inquiry){.began_at = ewi_lsp_now_ms(),
                               .file = {.path = args->path,
                                        .cwd = args->cwd,
                                        .language = args->language,
                                        .encoding = args->encoding}};
    review_after(call, UINT64_MAX);
    ewi_lsp_resolve(call, &call->inquiry->file, first_step);
}
