#include "harness.h"

extern const ewt_group ewt_group_messages;
extern const ewt_group ewt_group_documents;
extern const ewt_group ewt_group_lifecycle;
extern const ewt_group ewt_group_diagnostics;
extern const ewt_group ewt_group_edits;
extern const ewt_group ewt_group_watched;
extern const ewt_group ewt_group_clangd;

int main(int argc, char **argv)
{
    return ewt_main(argc, argv,
                    (const ewt_group *const[]){&ewt_group_messages, &ewt_group_documents,
                                               &ewt_group_lifecycle, &ewt_group_diagnostics,
                                               &ewt_group_edits, &ewt_group_watched,
                                               &ewt_group_clangd, NULL});
}
