/* A language server's whole life. */
#include "replay.h"

static bool follow_a_change(play *p, ew_lsp *lsp)
{
    const ew_lsp_document_args *file = EW_ARGS(ew_lsp_document_args, .path = "file");
    const ew_write_args *change =
        EW_ARGS(ew_write_args, .path = "file", .text = "new", .no_sync = 1);
    if (!step(p, ew_lsp_open_document(lsp, file, NULL)) ||
        !step(p, ew_fs_write(p->world, change, NULL)))
        return false;
    const ew_lsp_reply *reply =
        ew_op_lsp_reply(step(p, ew_lsp_request(lsp, "test/transcript", NULL, NULL)));
    if (!reply)
        return false;
    ewt_assert_contains(reply->result, "\"text\":\"new\"");
    return step(p, ew_lsp_close_document(lsp, file, NULL));
}

static bool diagnose_unsaved_text(play *p, ew_lsp *lsp)
{
    const ew_lsp_document_args *file = EW_ARGS(ew_lsp_document_args, .path = "new", .text = "x");
    if (!step(p, ew_lsp_open_document(lsp, file, NULL)))
        return false;
    const ew_lsp_diagnosis *diagnosis = ew_op_lsp_diagnosis(
        step(p, ew_lsp_diagnostics(lsp, EW_ARGS(ew_lsp_diagnostics_args, .path = "new"), NULL)));
    if (diagnosis)
        assert_string_equal(diagnosis->diagnostics, "[1]");
    return diagnosis;
}

static bool apply_an_edit(play *p, ew_lsp *lsp)
{
    const char *edits = "[{\"range\":{\"start\":{\"line\":0,\"character\":0},"
                        "\"end\":{\"line\":0,\"character\":1}},\"newText\":\"x\"}]";
    const ew_lsp_apply_args *args = EW_ARGS(ew_lsp_apply_args, .edit = edits, .path = "file",
                                            .id = "1", .no_sync = 1, .no_diff = 1);
    return step(p, ew_lsp_apply(lsp, args, NULL));
}

static void talk(play *p)
{
    const ew_spawn_args *spawn =
        EW_ARGS(ew_spawn_args,
                .env = EWT_LIST("FAKE_INITIALIZE={\"capabilities\":{\"diagnosticProvider\":{}}}",
                                "FAKE_RESULT={\"items\":[1]}"));
    const ew_lsp_args *args = EW_ARGS(ew_lsp_args, .argv = EWT_LIST(FAKE_SERVER, "noisy"),
                                      .spawn = spawn, .handled = EWT_LIST("workspace/applyEdit"));
    const char *question = "{\"id\":1,\"method\":\"workspace/configuration\"}";
    const char *registration =
        "{\"id\":2,\"method\":\"client/registerCapability\",\"params\":{\"registrations\":["
        "{\"id\":\"a\",\"method\":\"workspace/didChangeWatchedFiles\",\"registerOptions\":"
        "{\"watchers\":[{\"globPattern\":\"{file,b}\"}]}}]}}";
    ew_lsp *lsp = ew_op_take_lsp(step(p, ew_lsp_open(p->world, args, NULL)));
    if (lsp && step(p, ew_lsp_request(lsp, "test/emit", registration, NULL)) &&
        follow_a_change(p, lsp) && diagnose_unsaved_text(p, lsp) && apply_an_edit(p, lsp) &&
        step(p, ew_lsp_request(lsp, "test/emit", question, NULL)) &&
        step(p, ew_lsp_notify(lsp, "test/note", "[]", NULL)) && step(p, ew_lsp_next(lsp, NULL)))
        step(p, ew_lsp_shutdown(lsp, NULL));
    ew_lsp_close(lsp);
}

const scenario lsp_scenario = {.open = open_local, .act = talk};
