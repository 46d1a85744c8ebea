/* The table of commands. Each is defined beside its code. */
#include "cli.h"

extern const cli_command cli_run_command;
extern const cli_command cli_which_command;
extern const cli_command cli_shell_command;
extern const cli_command cli_forward_command;
extern const cli_command cli_read_command;
extern const cli_command cli_stat_command;
extern const cli_command cli_ls_command;
extern const cli_command cli_find_command;
extern const cli_command cli_search_command;
extern const cli_command cli_resolve_command;
extern const cli_command cli_watch_command;
extern const cli_command cli_write_command;
extern const cli_command cli_edit_command;
extern const cli_command cli_patch_command;
extern const cli_command cli_mkdir_command;
extern const cli_command cli_rm_command;
extern const cli_command cli_mv_command;
extern const cli_command cli_cp_command;
extern const cli_command cli_chmod_command;
extern const cli_command cli_ln_command;
extern const cli_command cli_lsp_command;
extern const cli_command cli_info_command;
extern const cli_command cli_serve_command;
extern const cli_command cli_mcp_command;
extern const cli_command cli_rpc_command;
extern const cli_command cli_schema_command;
extern const cli_command cli_doctor_command;
extern const cli_command cli_completions_command;
extern const cli_command cli_manual_command;

// clang-format off
const cli_command *const cli_commands[] = {
    &cli_run_command,
    &cli_which_command,
    &cli_shell_command,
    &cli_forward_command,
    &cli_read_command,
    &cli_write_command,
    &cli_edit_command,
    &cli_patch_command,
    &cli_stat_command,
    &cli_ls_command,
    &cli_find_command,
    &cli_search_command,
    &cli_resolve_command,
    &cli_watch_command,
    &cli_mkdir_command,
    &cli_rm_command,
    &cli_mv_command,
    &cli_cp_command,
    &cli_chmod_command,
    &cli_ln_command,
    &cli_lsp_command,
    &cli_info_command,
    &cli_serve_command,
    &cli_mcp_command,
    &cli_rpc_command,
    &cli_schema_command,
    &cli_doctor_command,
    &cli_completions_command,
    &cli_manual_command,
    NULL,
};
// clang-format on
