/* What the descriptors of a change set share with the tools that make one. */
#ifndef EWI_CATALOG_CHANGE_SET_H
#define EWI_CATALOG_CHANGE_SET_H

#include "catalog/tables.h"

extern const ew_type ewi_applied_type;
extern const ew_type ewi_replacement_type;

#define EWI_DRY_RUN(owner)                                                                         \
    EWI_FLAG(owner, dry_run, "Check everything and give the result, but change nothing.")

/* From `if_version` to `no_sync`. */
#define EWI_APPLY_OPTIONS(owner)                                                                   \
    EWI_STRING(                                                                                    \
        owner, if_version,                                                                         \
        "The version from a dry run: do exactly what it showed, or fail as stale_version."),       \
        EWI_NUMBER(owner, max_bytes, "The most that the files to edit or copy may hold together.", \
                   .default_value = 256 << 20),                                                    \
        EWI_NUMBER(owner, max_undo_bytes, "The most old content that the undo may hold.",          \
                   .default_value = 16 << 20),                                                     \
        EWI_NUMBER(owner, max_diff_bytes, "A longer diff is left out.",                            \
                   .default_value = 16 << 20),                                                     \
        EWI_ENUM(owner, undo_mode, EW_NAMES("if_small", "required", "none"),                       \
                 "Whether to give an undo. If one is required and would be too large, nothing "    \
                 "changes."),                                                                      \
        EWI_FLAG(owner, no_diff, "Leave out the diff, and the counts of lines."),                  \
        EWI_FLAG(owner, no_sync,                                                                   \
                 "Do not wait for the disk: a power cut may then damage the files.")

#endif
