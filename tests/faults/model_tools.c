/* What the model test does with the tools, and with the file operations on whole trees. */
#include "model.h"

#include <stdio.h>
#include <string.h>

/* ---- Trees. Each holds the files "a" and "b", and a new one appears whole or not at all ---- */

void model_make_tree(model *m)
{
    ewt_put(m->t, "tree/a", "x\n");
    ewt_put(m->t, "tree/b", "x\n");
}

static const char *own_tree(const record *r, char name[static 32])
{
    snprintf(name, 32, "tree-%td", r - r->m->records);
    return name;
}

static ew_op *copy_tree(record *r, place *at)
{
    (void)at;
    char name[32];
    const ew_copy_tree_args *args =
        EW_ARGS(ew_copy_tree_args, .from = "tree", .to = own_tree(r, name), .no_sync = 1);
    return ew_fs_copy_tree(r->m->world, args, r->token);
}

static ew_op *patch_in_tree(record *r, place *at)
{
    (void)at;
    char name[32];
    char text[200];
    own_tree(r, name);
    snprintf(text, sizeof text,
             "*** Begin Patch\n*** Add File: %s/a\n+x\n*** Add File: %s/b\n+x\n*** End Patch\n",
             name, name);
    return ew_patch(r->m->world, EW_ARGS(ew_patch_args, .text = text, .no_sync = 1), r->token);
}

void model_check_trees(model *m)
{
    ewt *t = m->t;
    for (const record *r = m->records; r < m->records + MODEL_OPS; r++) {
        char name[32];
        if (!r->op || (r->what->start != copy_tree && r->what->start != patch_in_tree))
            continue;
        bool there = ewt_exists(t, own_tree(r, name));
        if (ew_op_effect(r->op) != EW_EFFECT_UNKNOWN)
            assert_int_equal(ew_op_effect(r->op), there ? EW_EFFECT_DONE : EW_EFFECT_NONE);
        for (const char *file = "ab"; there && *file; file++)
            assert_string_equal(ewt_get(t, ewt_format(t, "%s/%c", name, *file), NULL), "x\n");
    }
    assert_string_equal(ewt_sh(t, "find tree* -type f ! -name '[ab]'"), "");
}

/* These go through the whole directory, which others are changing. */
static ew_op *find(record *r, place *at)
{
    (void)at;
    return ew_fs_find(r->m->world, EW_ARGS(ew_find_args, .globs = EWT_LIST("tree/*")), r->token);
}

static void check_found(record *r, ew_op *op)
{
    if (ew_op_code(op) == EW_OK && ew_op_found(op)->count != 2)
        model_violation(r->m, "find gave %zu files", ew_op_found(op)->count);
}

static ew_op *search(record *r, place *at)
{
    (void)at;
    const ew_search_args *args =
        EW_ARGS(ew_search_args, .pattern = "^x$", .globs = EWT_LIST("tree/*"));
    return ew_fs_search(r->m->world, args, r->token);
}

static void check_matches(record *r, ew_op *op)
{
    if (ew_op_code(op) == EW_OK && ew_op_matches(op)->count != 2)
        model_violation(r->m, "search gave %zu matches", ew_op_matches(op)->count);
}

/* ---- The sandbox ---- */

static ew_op *run_confined(record *r, place *at)
{
    (void)at;
    const ew_policy *policy =
        EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .loopback = r->random & 1,
                .hide = r->random & 2 ? EWT_LIST("tree") : NULL);
    const ew_run_args *args =
        EW_ARGS(ew_run_args, .command = "sleep 100 & true >escaped || printf ok",
                .spawn = EW_ARGS(ew_spawn_args, .grace_ms = 20, .policy = policy));
    return ew_run(r->m->world, args, r->token);
}

/* ---- Shells ---- */

static ew_op *steer_shell(record *r, place *at)
{
    switch (r->random % 4) {
    case 0:
        return ew_shell_kill(at->shell, NULL, r->token);
    case 1:
        return ew_shell_wait(at->shell, EW_ARGS(ew_shell_wait_args, .until = "ok", .preempt = 1),
                             r->token);
    case 2:
        return ew_shell_spawn(at->shell, EW_ARGS(ew_spawn_args, .argv = EWT_LIST("sleep", "100")),
                              r->token);
    default:
        return ew_shell_screen(at->shell, r->token);
    }
}

/* ---- Language servers ---- */

static ew_op *open_lsp(record *r, place *at)
{
    (void)at;
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args,
                .env = EWT_LIST("FAKE_INITIALIZE={\"capabilities\":{\"diagnosticProvider\":{}}}",
                                "FAKE_RESULT={\"items\":[1]}"));
    const ew_lsp_args *args = EW_ARGS(ew_lsp_args, .argv = EWT_LIST(FAKE_SERVER), .spawn = spawn);
    return ew_lsp_open(r->m->world, args, r->token);
}

static ew_op *use_lsp(record *r, place *at)
{
    const char *path = model_shared_file(r);
    switch ((r->random >> 8) % 5) {
    case 0:
        return ew_lsp_open_document(at->lsp, EW_ARGS(ew_lsp_document_args, .path = path), r->token);
    case 1:
        return ew_lsp_close_document(at->lsp, EW_ARGS(ew_lsp_document_args, .path = path),
                                     r->token);
    case 2:
        return ew_lsp_diagnostics(at->lsp, EW_ARGS(ew_lsp_diagnostics_args, .path = path),
                                  r->token);
    case 3:
        return ew_lsp_next(at->lsp, r->token);
    default:
        return ew_lsp_request(at->lsp, "textDocument/hover", "{}", r->token);
    }
}

static ew_op *end_lsp(record *r, place *at)
{
    return ew_lsp_shutdown(at->lsp, r->token);
}

/* ---- Calls by name ---- */

static ew_op *call_by_name(record *r, place *at)
{
    (void)at;
    static const char *const methods[] = {"process.members", "process.terminate", "handle.close"};
    char params[32];
    if (r->random & 1)
        return ew_call(r->m->caller, "process.spawn", "{\"argv\":[\"sleep\",\"100\"]}", r->token);
    snprintf(params, sizeof params, "{\"handle\":%u}", 1 + (unsigned)(r->random >> 8) % 4);
    return ew_call(r->m->caller, methods[(r->random >> 16) % 3], params, r->token);
}

static void take_answer(record *r, ew_op *op)
{
    const char *answer = ew_call_answer(r->m->caller, op);
    bool spawned = ew_op_code(op) == EW_OK && r->random & 1;
    if (!answer || spawned != (strstr(answer, "\"handles\"") != NULL))
        model_violation(r->m, "%s answered %s", ew_op_name(op), answer ? answer : "nothing");
}

const action model_tool_actions[] = {
    {.start = copy_tree},
    {.start = patch_in_tree},
    {.start = find, .check = check_found},
    {.start = search, .check = check_matches, .also = {EW_UNSUPPORTED}},
    {.start = run_confined, .check = model_check_ran},
    {.start = call_by_name, .check = take_answer, .also = {EW_CLOSED, EW_INVALID, EW_UNSUPPORTED}},
    {.start = open_lsp, .makes = KIND_LSP},
    {.needs = KIND_SHELL, .start = steer_shell, .also = {EW_BUSY}},
    {.needs = KIND_LSP, .start = use_lsp, .also = {EW_NOT_FOUND}},
    {.needs = KIND_LSP, .start = end_lsp, .rare = true},
    {0},
};
