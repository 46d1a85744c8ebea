/* The methods of the tools. Each tool keeps its descriptors in its own api.c. */
#ifndef EWI_TOOLS_METHODS_H
#define EWI_TOOLS_METHODS_H

#include "catalog/tables.h"

extern const ewi_method *const ewi_forward_methods[];
extern const ewi_method *const ewi_frames_methods[];
extern const ewi_method *const ewi_lsp_methods[];
extern const ewi_method *const ewi_patch_methods[];
extern const ewi_method *const ewi_run_methods[];
extern const ewi_method *const ewi_shell_methods[];

#endif
