#include "fs/publish.h"

#include "fs/account.h"
#include "fs/file.h"
#include "fs/metadata.h"
#include "machine/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* ---- Before ---- */

ew_code ewi_terms_of_write(ew_op *op, const ew_write_args *args, ewi_terms *terms)
{
    *terms = (ewi_terms){.if_version = args->if_version,
                         .if_absent = args->if_absent,
                         .in_place = args->in_place,
                         .no_sync = args->no_sync,
                         .with_diff = args->with_diff,
                         .with_old = args->with_old,
                         .mode = args->mode ? args->mode : DEFFILEMODE};
    if (!args->text && (args->encoding || args->bom))
        return ew_op_set_error(op, EW_INVALID, 0, "encoding and bom apply only to text");
    return ewi_file_check_mode(op, args->mode);
}

static ew_code stale(ew_op *op, const ewi_place *place, const char *what)
{
    return ew_op_set_error(op, EW_STALE_VERSION, 0, "%s %s", place->label, what);
}

static ew_code occupied(ew_op *op, const ewi_place *place)
{
    return ew_op_set_error(op, EW_EXISTS, EEXIST, "%s", place->label);
}

ew_code ewi_publish_open(ewi_job *job, ewi_place *place, const ewi_terms *terms)
{
    ew_op *op = job->op;
    if (terms->if_absent && terms->if_version)
        return ew_op_set_error(op, EW_INVALID, 0, "if_absent and if_version rule each other out");
    if (place->label[0] && ewi_path_means_directory(place->label))
        return ew_op_set_error(op, EW_NOT_REGULAR, 0, "%s names a directory", place->label);
    /* Even a symlink that leads nowhere is something that is there. */
    place->follow = !terms->if_absent;
    place->make_parents = !terms->if_version && !terms->derived;
    place->sync_parents = !terms->no_sync;
    ew_code code = ewi_place_open(place, job);
    if (code || !place->exists)
        return code;
    if (terms->if_absent)
        return EW_OK;
    code = ewi_file_require_regular(op, &place->status, place->label);
    if (!code && faccessat(place->dir, place->name, W_OK, AT_EACCESS) != 0 && errno != ENOENT)
        code = ew_op_set_error(op, EW_OK, errno, "cannot write %s", place->label);
    return code || !terms->in_place ? code : ewi_place_lock_file(place, job);
}

static ew_code hash_file(ew_op *op, const ewi_place *place, char *version)
{
    ewi_hash hash;
    ewi_hash_start(&hash);
    char *piece = malloc(EWI_FS_PIECE);
    if (!piece)
        return ewi_fs_no_memory(op);
    int fd = ewi_place_open_file(place, O_RDONLY);
    ssize_t count = fd < 0 ? -1 : EWI_FS_PIECE;
    for (uint64_t at = 0; count == EWI_FS_PIECE && !ew_op_stop_reason(op); at += EWI_FS_PIECE) {
        count = ewi_file_read(fd, piece, EWI_FS_PIECE, at);
        ewi_hash_add(&hash, piece, count > 0 ? (size_t)count : 0);
    }
    ew_code code = count < 0 ? ewi_place_unreadable(place, op, errno) : ew_op_check_stop(op);
    ewi_hash_version(&hash, version);
    ewi_fd_close(fd);
    free(piece);
    return code;
}

ew_code ewi_publish_check_version(ew_op *op, const ewi_place *place, const char *has,
                                  const char *wanted)
{
    if (strcmp(has, wanted) == 0)
        return EW_OK;
    return stale(op, place, "has changed since that version; read it again");
}

ew_code ewi_publish_check_guards(ew_op *op, const ewi_place *place, const ewi_terms *terms)
{
    if (terms->if_absent && place->exists)
        return occupied(op, place);
    if (!terms->if_version)
        return EW_OK;
    if (!place->exists)
        return stale(op, place, "no longer exists");
    char version[EWI_VERSION_SIZE];
    ewi_stat_version(&place->status, version);
    ew_code code = ewi_version_is_hash(terms->if_version) ? hash_file(op, place, version) : EW_OK;
    return code ? code : ewi_publish_check_version(op, place, version, terms->if_version);
}

/* Other programs do not take turns. Looking again just before the switch leaves them microseconds
 * in which to be overwritten, in place of all the time that writing and syncing took. */
static ew_code check_undisturbed(ew_op *op, const ewi_place *place, const ewi_terms *terms)
{
    const struct stat *old = &place->status;
    struct stat now;
    if ((!terms->if_version && !terms->derived) ||
        (fstatat(place->dir, place->name, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
         now.st_ino == old->st_ino && now.st_size == old->st_size &&
         now.st_mtim.tv_sec == old->st_mtim.tv_sec && now.st_mtim.tv_nsec == old->st_mtim.tv_nsec))
        return ew_op_check_stop(op);
    return stale(op, place, "was changed by another process meanwhile; try again");
}

/* ---- Moving the content ---- */

static ew_code write_failed(ew_op *op, const char *label, int error)
{
    return error ? ew_op_set_error(op, EW_OK, error, "cannot write %s", label) : EW_OK;
}

/* The real file, unlike a draft, must be written to the end once it is begun. */
typedef struct sink {
    ew_op *op;
    ewi_draft *draft;
    const char *label;
    bool may_stop;
    char *piece;
    size_t gathered;
} sink;

static ew_code put(const sink *to, const char *data, size_t length)
{
    ew_code code = EW_OK;
    for (size_t at = 0; !code && at < length; at += EWI_FS_PIECE) {
        size_t part = length - at < EWI_FS_PIECE ? length - at : EWI_FS_PIECE;
        code = to->may_stop ? ew_op_check_stop(to->op) : EW_OK;
        if (!code)
            code = write_failed(to->op, to->label, ewi_draft_append(to->draft, data + at, part));
    }
    return code;
}

ew_code ewi_publish_append(ew_op *op, ewi_draft *draft, const char *label, const char *data,
                           size_t length)
{
    return put(&(sink){.op = op, .draft = draft, .label = label, .may_stop = true}, data, length);
}

ew_code ewi_publish_flush(ew_op *op, ewi_draft *draft, const char *label)
{
    return write_failed(op, label, ewi_draft_flush(draft));
}

/* Writes whole pieces at aligned offsets, however the spans are cut. */
static ew_code put_span(sink *to, ewi_content_span span)
{
    size_t room = (EWI_FS_PIECE - to->gathered) % EWI_FS_PIECE;
    size_t head = span.length < room ? span.length : room;
    size_t tail = (span.length - head) % EWI_FS_PIECE;
    memcpy(to->piece + to->gathered, span.data, head);
    to->gathered += head;
    if (head < room)
        return EW_OK;
    ew_code code = put(to, to->piece, to->gathered);
    if (!code)
        code = put(to, span.data + head, span.length - head - tail);
    memcpy(to->piece, span.data + span.length - tail, tail);
    to->gathered = tail;
    return code;
}

static ew_code pour(sink *to, const ewi_source *source)
{
    ew_code code = EW_OK;
    if (source->spans) {
        for (size_t i = 0; !code && i < source->count; i++)
            code = source->spans[i].length ? put_span(to, source->spans[i]) : EW_OK;
        return code ? code : put(to, to->piece, to->gathered);
    }
    for (ssize_t count = EWI_FS_PIECE; !code && count == EWI_FS_PIECE;) {
        count = ewi_file_read(source->fd, to->piece, EWI_FS_PIECE, to->draft->size);
        if (count < 0)
            return ew_op_set_error(to->op, EW_OK, errno, "cannot read the content for %s",
                                   to->label);
        code = put(to, to->piece, (size_t)count);
    }
    return code;
}

/* Some filesystems have nothing to sync, and say so. */
static int sync_file(int fd, const ewi_terms *terms)
{
    return terms->no_sync || fd < 0 || fsync(fd) == 0 || errno == EINVAL ? 0 : errno;
}

/* ---- By replacement ---- */

static ew_code cannot_replace(ew_op *op, const ewi_place *place, int error)
{
    bool fixed = error == EACCES || error == EPERM || error == EROFS || error == EBUSY ||
                 error == EXDEV || error == ENOENT;
    if (place->exists && fixed)
        return ew_op_set_error(op, EW_OK, error, "cannot replace %s; " EWI_IN_PLACE_HINT,
                               place->label);
    return write_failed(op, place->label, error);
}

ew_code ewi_publish_begin(ewi_job *job, const ewi_place *place, const ewi_terms *terms,
                          ewi_draft *draft)
{
    /* A replacement is private until it has the old file's owner and ACL. */
    mode_t mode = place->exists && !terms->if_absent ? EWI_DRAFT_PRIVATE : terms->mode;
    int error = ewi_draft_open(draft, place->dir, mode, job->local->fs->has_proc);
    draft->will_sync = !terms->no_sync;
    return error ? cannot_replace(job->op, place, error) : EW_OK;
}

static ew_code switch_over(ew_op *op, const ewi_place *place, const ewi_terms *terms,
                           ewi_draft *draft, ew_change *change)
{
    ew_code code = write_failed(op, place->label, sync_file(draft->fd, terms));
    if (code || (code = check_undisturbed(op, place, terms)))
        return code;
    /* For a draft that has a name, being exclusive can cost an empty file for a moment. */
    bool exclusive = !place->exists && (terms->if_absent || !draft->name[0]);
    int error = exclusive ? ewi_draft_install(draft, place->dir, place->name, true) : EEXIST;
    change->created = exclusive ? !error : !place->exists;
    if (error == EEXIST && terms->if_absent)
        return occupied(op, place);
    if (error && !terms->if_absent)
        error = ewi_draft_install(draft, place->dir, place->name, false);
    return error ? cannot_replace(op, place, error) : EW_OK;
}

ew_code ewi_publish_finish(ew_op *op, const ewi_place *place, const ewi_terms *terms,
                           ewi_draft *draft)
{
    /* All that can fail for want of memory or a descriptor comes before the switch. */
    char *version = ew_op_alloc(op, EWI_VERSION_SIZE);
    const char *path = ew_op_copy(op, place->path, strlen(place->path));
    if (!version || !path)
        return EW_NO_MEMORY;
    if (ewi_publish_flush(op, draft, place->label))
        return EW_IO;
    ewi_hash_version(&draft->hash, version);
    ew_change change = {.size = sizeof change, .version = version, .path = path};
    if (place->exists) {
        bool owner_lost = false;
        ewi_metadata_advance(draft->fd, &place->status);
        if (ewi_metadata_inherit(op, place, draft->fd, &owner_lost))
            return EW_IO;
        change.owner_lost = owner_lost;
        change.link_split = place->status.st_nlink > 1;
    }
    int dir = terms->no_sync ? -1 : ewi_directory_open(place->dir);
    if (dir < 0 && !terms->no_sync && errno != EACCES)
        return write_failed(op, place->label, errno);
    ew_code code = switch_over(op, place, terms, draft, &change);
    int error = code ? 0 : sync_file(dir, terms);
    ewi_fd_close(dir);
    if (error) {
        ew_op_set_effect(op, EW_EFFECT_DONE);
        return ew_op_set_error(op, EW_OK, error, "%s is written, but not synced", place->label);
    }
    if (!code)
        *(ew_change *)ew_op_result(op) = change;
    return code;
}

/* ---- In place ---- */

static uint64_t size_of(const ewi_source *source)
{
    struct stat status;
    if (!source->spans)
        return fstat(source->fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    uint64_t size = 0;
    for (size_t i = 0; i < source->count; i++)
        size += source->spans[i].length;
    return size;
}

static int reserve(int fd, const struct stat *old, off_t size)
{
    int error = ewi_file_check_size((uint64_t)size);
    if (error || !size || ewi_reserve_space(fd, size) == 0)
        return error;
    error = errno;
    if (error == EOPNOTSUPP || error == ENODEV) {
        /* The stand-in writes zeros, which a file in /proc or /sys would take for a value. */
        bool grows = size > old->st_size && old->st_blocks > 0;
        error = grows ? posix_fallocate(fd, old->st_size, size - old->st_size) : 0;
    }
    /* Gives back whatever part of the space was found. */
    if (error && ftruncate(fd, old->st_size) != 0)
        return errno;
    return error;
}

static ew_code overwrite(sink *to, const ewi_place *place, const ewi_terms *terms,
                         const ewi_source *source)
{
    ew_op *op = to->op;
    if (check_undisturbed(op, place, terms))
        return EW_IO;
    int fd = to->draft->fd = ewi_place_open_file(place, O_WRONLY);
    if (fd < 0)
        return write_failed(op, place->label, errno);
    off_t size = (off_t)size_of(source);
    char *version = ew_op_alloc(op, EWI_VERSION_SIZE);
    const char *path = ew_op_copy(op, place->path, strlen(place->path));
    if (!version || !path || write_failed(op, place->label, reserve(fd, &place->status, size)))
        return EW_IO;
    ew_op_set_effect(op, EW_EFFECT_PARTIAL);
    ewi_hash_start(&to->draft->hash);
    if (pour(to, source))
        return EW_IO;
    if (size < place->status.st_size && ftruncate(fd, size) != 0)
        return write_failed(op, place->label, errno);
    ewi_metadata_advance(fd, &place->status);
    if (write_failed(op, place->label, sync_file(fd, terms)))
        return EW_IO;
    /* On overlayfs, opening a lower file for writing has made a copy of it. */
    struct stat now;
    bool copied = fstat(fd, &now) == 0 && now.st_ino != place->status.st_ino;
    to->draft->fd = -1;
    if (close(fd) != 0)
        return write_failed(op, place->label, errno);
    ew_op_set_effect(op, EW_EFFECT_DONE);
    ewi_hash_version(&to->draft->hash, version);
    ew_change *change = ew_op_result(op);
    change->version = version;
    change->path = path;
    change->link_split = copied && place->status.st_nlink > 1;
    return EW_OK;
}

ew_code ewi_publish(ewi_job *job, const ewi_place *place, const ewi_terms *terms,
                    const ewi_source *source)
{
    ew_change account = {0};
    if (source->spans && (terms->with_diff || terms->with_old) &&
        ewi_account(job, place, terms, source, &account))
        return EW_IO;
    ewi_draft draft = {0};
    sink to = {.op = job->op, .draft = &draft, .label = place->label};
    to.piece = malloc(EWI_FS_PIECE);
    if (!to.piece)
        return ewi_fs_no_memory(job->op);
    ew_code code;
    if (terms->in_place && place->exists) {
        draft = (ewi_draft){.open = true, .dir = -1, .fd = -1};
        code = overwrite(&to, place, terms, source);
    } else {
        to.may_stop = true;
        code = ewi_publish_begin(job, place, terms, &draft);
        if (!code && !(code = pour(&to, source)))
            code = ewi_publish_finish(job->op, place, terms, &draft);
    }
    ewi_draft_close(&draft);
    free(to.piece);
    if (code)
        return code;
    ew_change *change = ew_op_result(job->op);
    change->diff = account.diff;
    change->diff_length = account.diff_length;
    change->old_data = account.old_data;
    change->old_length = account.old_length;
    return EW_OK;
}
