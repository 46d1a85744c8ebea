/* What we tell a server that we can do, and what we take from its own list. */
#include "state.h"

/* With nulls for its settings the VS Code CSS server finds nothing wrong with any file, so settings
 * are offered only where the host has some to give. */
bool ewi_lsp_write_capabilities(const ewi_lsp *lsp, const ew_lsp_args *args, ewi_buffer *out)
{
    if (args->capabilities)
        return ewi_buffer_append_text(out, args->capabilities);
    const char *settings =
        ewi_lsp_is_handled(lsp, "workspace/configuration") ? ",\"configuration\":true" : "";
    return ewi_buffer_printf(
        out,
        "{\"general\":{\"positionEncodings\":[\"utf-8\",\"utf-32\",\"utf-16\"]},"
        "\"workspace\":{\"workspaceFolders\":true,\"diagnostics\":{\"refreshSupport\":true}%s},"
        "\"window\":{\"workDoneProgress\":true},"
        "\"textDocument\":{\"synchronization\":{\"didSave\":true},"
        "\"hover\":{\"contentFormat\":[\"plaintext\",\"markdown\"]},"
        "\"publishDiagnostics\":{\"versionSupport\":true},\"diagnostic\":{}}}",
        settings);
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
