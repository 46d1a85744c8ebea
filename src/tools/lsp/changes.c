/* What a change to one file means for the documents that may depend on it. */
#include "document.h"

#include <string.h>

void ewi_lsp_note_change(ewi_lsp *lsp, const char *path, ewi_lsp_change change)
{
    if (path)
        ewi_lsp_log_change(lsp, path);
    const char *language = path ? ewi_lsp_language(path) : NULL;
    EWI_LIST_EACH (link, &lsp->documents) {
        ewi_lsp_document *doc = EWI_OWNER(link, ewi_lsp_document, link);
        if (path && !strcmp(doc->path, path))
            continue;
        bool source = change == EWI_LSP_CHANGE_OF_SOURCE &&
                      (!path || ewi_lsp_are_related(language, doc->language));
        ewi_lsp_doubt doubt = source ? EWI_LSP_SOURCE_CHANGED : EWI_LSP_SOMETHING_CHANGED;
        doc->doubt = doc->doubt > doubt ? doc->doubt : doubt;
        doc->needs_check |= source;
        lsp->checks_due |= source;
    }
}

void ewi_lsp_prompt_checks(ewi_lsp *lsp)
{
    lsp->checks_due = false;
    EWI_LIST_EACH (link, &lsp->documents) {
        ewi_lsp_document *doc = EWI_OWNER(link, ewi_lsp_document, link);
        if (doc->needs_check && doc->on_server && !ewi_lsp_prompt(doc))
            ewi_lsp_fail_memory(lsp);
    }
}

void ewi_lsp_prepare_answer(ewi_lsp *lsp, const char *params)
{
    /* A server that registered watchers has been told what changed, and answers accordingly. */
    if (!params || !lsp->names_versions || !ewi_list_empty(&lsp->watchers))
        return;
    ewi_jtext about = ewi_jtext_get(ewi_jtext_parse(params, strlen(params)), "textDocument");
    ewi_lsp_document *doc = ewi_lsp_find_uri(lsp, ewi_jtext_get(about, "uri"));
    if (doc && doc->on_server && doc->doubt == EWI_LSP_SOURCE_CHANGED && !ewi_lsp_check_afresh(doc))
        ewi_lsp_fail_memory(lsp);
}
