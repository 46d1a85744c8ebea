/* Starting servers and talking to them, for the launcher's tests. The fixture owns everything. */
#ifndef TESTS_LSP_SUPPORT_H
#define TESTS_LSP_SUPPORT_H

#include "harness.h"

/* `args` may be NULL. Its root defaults to the scratch directory. */
ew_op *start_fake(ewt *t, const char *mode, const ew_lsp_args *args, ew_cancel *cancel);
ew_lsp *open_fake(ewt *t, const char *mode, const ew_lsp_args *args);
ew_lsp *take_server(ewt *t, ew_op *opening);
bool fake_is_gone(ewt *t);

/* The result of a request that must succeed. */
const char *ask(ewt *t, ew_lsp *lsp, const char *method, const char *params);

/* All that the fake server has received since the last transcript. */
const char *transcript(ewt *t, ew_lsp *lsp);

const ew_lsp_event *next_event(ewt *t, ew_lsp *lsp);

/* The parameters of the next notification in which `part` occurs. */
const char *await_notification(ewt *t, ew_lsp *lsp, const char *method, const char *part);

const ew_lsp_document *open_document(ewt *t, ew_lsp *lsp, const char *name);

/* These start and await ew_lsp_diagnostics. `args` may be NULL, and needs no path. */
ew_op *start_diagnosing(ewt *t, ew_lsp *lsp, const char *name, const ew_lsp_diagnostics_args *args);
const ew_lsp_diagnosis *diagnose(ewt *t, ew_lsp *lsp, const char *name);

const ew_lsp_document *give_text(ewt *t, ew_lsp *lsp, const char *name, const char *text);

/* JSON from a format that has ' for ". */
const char *json(ewt *t, const char *format, ...) EWT_PRINTF(2);

/* Has the fake server send a message, and returns once that has been read. */
void emit(ewt *t, ew_lsp *lsp, const char *message);

#define assert_lacks(text, part) assert_null(strstr(text, part))

#endif
