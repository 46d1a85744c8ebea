/* What any descriptor may use: the shorthand, and the tables and fields that several share. */
#ifndef EWI_CATALOG_TABLES_H
#define EWI_CATALOG_TABLES_H

#include "core/describe.h"
#include "core/world_info.h"

extern const ew_type ewi_change_type;
extern const ew_type ewi_denial_type;
extern const ew_type ewi_member_type;
extern const ew_type ewi_output_type;
extern const ew_type ewi_path_type;
extern const ew_type ewi_ports_args_type;
extern const ew_type ewi_ports_type;
extern const ew_type ewi_spawn_args_type;
extern const ew_type ewi_spawn_options_type; /* the same, for a tool that adds the argv itself */
extern const ew_type ewi_spawned_type;
extern const ew_type ewi_status_type;
extern const ew_type ewi_write_data_type;
extern const ew_type ewi_written_type;

extern const char *const ewi_env_base_names[];
extern const char *const ewi_evidence_names[];
extern const char *const ewi_file_type_names[];

bool ewi_check_change(void *result, const void *args);
bool ewi_check_written(void *result, const void *args);

#define EWI_CWD(owner)                                                                             \
    EWI_STRING(owner, cwd, "Where relative paths start. By default the world's cwd.")
#define EWI_POLICY(owner)                                                                          \
    EWI_STRUCT(owner, policy, &ewi_policy_type, "The policy for this call, within the world's.")
#define EWI_CONNECT_FIELDS(owner)                                                                  \
    EWI_NUMBER(owner, port, "A TCP port on the world's 127.0.0.1, or failing that on its ::1."),   \
        EWI_STRING(owner, path, "A Unix socket, in place of a port."), EWI_CWD(owner),             \
        EWI_POLICY(owner)
#define EWI_ENV(owner) EWI_STRINGS(owner, env, "Variables to set, each as NAME=value.")
#define EWI_UNSET(owner) EWI_STRINGS(owner, unset, "Names to take out of the base environment.")
#define EWI_ENV_BASE(owner)                                                                        \
    EWI_ENUM(owner, env_base, ewi_env_base_names,                                                  \
             "The environment to start from. Scrubbed is the world's without credentials.")
#define EWI_ENCODING(owner)                                                                        \
    EWI_STRING(owner, encoding,                                                                    \
               "The file's encoding, by its iconv name. By default UTF-8, or UTF-16 with a BOM.")

/* The settings that local and remote worlds share. */
#define EWI_ENV_DROP(owner)                                                                        \
    EWI_STRINGS(owner, env_drop, "More names to treat as credentials. * is a wildcard.")
#define EWI_ENV_KEEP(owner) EWI_STRINGS(owner, env_keep, "Names never to treat as credentials.")
#define EWI_PROXY(owner)                                                                           \
    EWI_STRING(owner, proxy, "A URL for children's HTTP_PROXY, HTTPS_PROXY and ALL_PROXY.")
#define EWI_SPILL_SPACE(owner)                                                                     \
    EWI_NUMBER(owner, spill_bytes, "The room for all spill files together.",                       \
               .default_value = 1 << 30)

#endif
