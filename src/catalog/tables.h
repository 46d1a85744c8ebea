/* The field tables that more than one file uses. */
#ifndef EWI_CATALOG_TABLES_H
#define EWI_CATALOG_TABLES_H

#include <execworld/schema.h>

extern const ew_type ewi_change_type;
extern const ew_type ewi_handle_args_type;
extern const ew_type ewi_output_type;
extern const ew_type ewi_path_type;
extern const ew_type ewi_spawn_args_type;
extern const ew_type ewi_spawned_type;
extern const ew_type ewi_status_type;
extern const ew_type ewi_written_type;

#endif
