/* The diff and the old content that a write or an edit can give with its result. */
#ifndef EWI_FS_ACCOUNT_H
#define EWI_FS_ACCOUNT_H

#include "fs/publish.h"

/* Sets those fields of `change` that `terms` asks for, before `source` is published. */
ew_code ewi_account(ewi_job *job, const ewi_place *place, const ewi_terms *terms,
                    const ewi_source *source, ew_change *change);

#endif
