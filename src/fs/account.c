#include "fs/account.h"

#include "fs/change/diff.h"
#include "fs/file.h"
#include "fs/store.h"

#include <errno.h>
#include <string.h>

enum {
    /* The diff of a larger file can still be short, but no edit reads one by default. */
    COMPARED_MAX = 256 * 1024 * 1024
};

static ew_code add_diff(ewi_job *job, const ewi_place *place, const ewi_buffer *old,
                        const ewi_source *source, mode_t new_mode, ew_change *change)
{
    char base[PATH_MAX];
    if (ewi_path_resolve(job->op, job->local, place->cwd, ".", true, base))
        return EW_IO;
    const char *name = place->path;
    if (ew_path_contains(base, name))
        name += strlen(base) + (base[1] != '\0');
    ewi_buffer new = {0};
    if (!ewi_source_join(source, &new))
        return ewi_fs_no_memory(job->op);
    mode_t mode = place->exists ? place->status.st_mode : 0;
    const ewi_diff_side sides[2] = {{name, mode, old->data, old->length},
                                    {name, mode ? mode : S_IFREG | new_mode, new.data, new.length}};
    ewi_diff diff = {.op = job->op, .max_bytes = EWI_DIFF_DEFAULT_MAX};
    ew_code code = ewi_diff_add(&diff, sides, false, false);
    if (!code && !diff.too_large && !(change->diff = ewi_diff_take(&diff, &change->diff_length)))
        code = EW_NO_MEMORY;
    ewi_buffer_free(&diff.text);
    ewi_buffer_free(&new);
    return code;
}

ew_code ewi_account(ewi_job *job, const ewi_place *place, const ewi_terms *terms,
                    const ewi_source *source, ew_change *change)
{
    ewi_buffer old = {0};
    off_t most = terms->with_diff ? COMPARED_MAX : EWI_DIFF_DEFAULT_MAX;
    int error = place->exists && place->status.st_size <= most ? ewi_place_read(place, &old) : 0;
    if (error && error != EACCES)
        return ewi_place_unreadable(place, job->op, error);
    ew_code code =
        terms->with_diff ? add_diff(job, place, &old, source, terms->mode, change) : EW_OK;
    if (code || !terms->with_old || !old.data || old.length > EWI_DIFF_DEFAULT_MAX) {
        ewi_buffer_free(&old);
        return code;
    }
    change->old_data = ew_op_adopt(job->op, old.data);
    change->old_length = old.length;
    return change->old_data ? EW_OK : EW_NO_MEMORY;
}
