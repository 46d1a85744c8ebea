/* What we tell a server that we can do, and what we take from its own list. */
#include "state.h"

static const char watched_files[] =
    ",\"didChangeWatchedFiles\":{\"dynamicRegistration\":true,\"relativePatternSupport\":true}";

static const char workspace_edits[] =
    ",\"applyEdit\":true,\"workspaceEdit\":{\"documentChanges\":true,"
    "\"resourceOperations\":[\"create\",\"rename\",\"delete\"],"
    "\"failureHandling\":\"transactional\"}";

static const char document_edits[] =
    ",\"rename\":{},\"formatting\":{},\"rangeFormatting\":{},"
    "\"codeAction\":{\"codeActionLiteralSupport\":{\"codeActionKind\":{\"valueSet\":"
    "[\"quickfix\",\"refactor\",\"source\"]}}}";

/* With nulls for its settings the VS Code CSS server finds nothing wrong with any file, so settings
 * are offered only where the host has some to give. */
bool ewi_lsp_write_capabilities(const ewi_lsp *lsp, const ew_lsp_args *args, ewi_buffer *out)
{
    if (args->capabilities)
        return ewi_buffer_append_text(out, args->capabilities);
    const char *settings =
        ewi_lsp_is_handled(lsp, "workspace/configuration") ? ",\"configuration\":true" : "";
    /* A server that is promised these stops watching by itself. */
    bool watches = lsp->tree.watch || lsp->tree.state == EWI_LSP_TREE_ARMING;
    return ewi_buffer_printf(
        out,
        "{\"general\":{\"positionEncodings\":[\"utf-8\",\"utf-32\",\"utf-16\"]},"
        "\"workspace\":{\"workspaceFolders\":true,\"diagnostics\":{\"refreshSupport\":true}%s%s%s},"
        "\"window\":{\"workDoneProgress\":true},"
        "\"textDocument\":{\"synchronization\":{\"didSave\":true},"
        "\"hover\":{\"contentFormat\":[\"plaintext\",\"markdown\"]},"
        "\"publishDiagnostics\":{\"versionSupport\":true},\"diagnostic\":{}%s}}",
        settings, watches ? watched_files : "", args->edits ? workspace_edits : "",
        args->edits ? document_edits : "");
}

void ewi_lsp_read_capabilities(ewi_lsp *lsp, const ew_lsp_args *args, ewi_jtext capabilities)
{
    ewi_jtext sync = ewi_jtext_get(capabilities, "textDocumentSync");
    ewi_jtext save = ewi_jtext_get(sync, "save");
    int64_t kind = 0;
    lsp->wants_saves = ewi_jtext_kind(save) == 't' || ewi_jtext_kind(save) == '{' ||
                       (ewi_jtext_integer(sync, &kind) && kind);
    lsp->wants_saved_text = ewi_jtext_kind(ewi_jtext_get(save, "includeText")) == 't';
    if (ewi_jtext_kind(ewi_jtext_get(capabilities, "diagnosticProvider")) == '{')
        lsp->pull = EWI_LSP_PULL_STANDARD;
    else if (ewi_lsp_typescript_can_pull(capabilities))
        lsp->pull = EWI_LSP_PULL_TYPESCRIPT;
    lsp->relays_pulls = lsp->pull == EWI_LSP_PULL_STANDARD && !args->capabilities;
}
