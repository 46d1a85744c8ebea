#include "harness.h"

extern const ewt_group ewt_group_usage;
extern const ewt_group ewt_group_signals;
extern const ewt_group ewt_group_world_run;
extern const ewt_group ewt_group_world_files;
extern const ewt_group ewt_group_world_forward;
extern const ewt_group ewt_group_world_search;
extern const ewt_group ewt_group_world_patch;
extern const ewt_group ewt_group_world_lsp;
extern const ewt_group ewt_group_world_shell;

/* The groups called world_ run again for each kind of world. */
int main(int argc, char **argv)
{
    return ewt_main(argc, argv,
                    (const ewt_group *const[]){&ewt_group_usage, &ewt_group_signals,
                                               &ewt_group_world_run, &ewt_group_world_files,
                                               &ewt_group_world_forward, &ewt_group_world_search,
                                               &ewt_group_world_patch, &ewt_group_world_lsp,
                                               &ewt_group_world_shell, NULL});
}
