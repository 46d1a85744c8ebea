#include "fs/bookmarks.h"

#include <string.h>

enum {
    NS_PER_MS = 1000000,
    /* How long a file can go on changing with the same ctime: two of the kernel's slowest ticks, or
     * on a filesystem that keeps no fractions, two seconds. */
    FINE_TICK_MS = 20,
    COARSE_TICK_MS = 2020
};

static uint64_t key_of(const ewi_reader *reader)
{
    char version[EWI_STAT_VERSION_SIZE];
    ewi_stat_version(&reader->status, version);
    const ewi_codec *codec = &reader->codec;
    return ewi_hash_key(codec->name, strlen(codec->name),
                        ewi_hash_key(version, sizeof version, codec->named));
}

bool ewi_bookmark_find(ewi_fs *fs, const ewi_reader *reader, uint64_t first, ewi_bookmark *mark)
{
    uint64_t key = key_of(reader);
    bool found = false;
    pthread_mutex_lock(&fs->mutex);
    for (const ewi_bookmark *at = fs->bookmarks; at < fs->bookmarks + EWI_FS_BOOKMARKS; at++) {
        /* It may lie inside the line that follows those it counts. */
        if (at->key == key && at->lines + 1 < first && (!found || at->offset > mark->offset)) {
            *mark = *at;
            found = true;
        }
    }
    pthread_mutex_unlock(&fs->mutex);
    return found;
}

/* Whether any change since `opened` would have given the file a new version. */
static bool has_rested(const struct stat *status, struct timespec opened)
{
    int64_t age_ms = (opened.tv_sec - status->st_ctim.tv_sec) * 1000 +
                     (opened.tv_nsec - status->st_ctim.tv_nsec) / NS_PER_MS;
    return age_ms > (status->st_ctim.tv_nsec ? FINE_TICK_MS : COARSE_TICK_MS);
}

void ewi_bookmark_keep(ewi_fs *fs, ewi_reader *reader, ewi_bookmark mark, struct timespec opened)
{
    /* A file in /proc is longer than it says, and changes without a new version. */
    if (!mark.lines || mark.offset >= (uint64_t)reader->status.st_size ||
        !has_rested(&reader->status, opened) || !ewi_codec_is_stateless(&reader->codec))
        return;
    mark.key = key_of(reader);
    pthread_mutex_lock(&fs->mutex);
    fs->bookmarks[fs->bookmarks_kept++ % EWI_FS_BOOKMARKS] = mark;
    pthread_mutex_unlock(&fs->mutex);
}
