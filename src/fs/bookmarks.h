/* Where the latest pages of lines ended, so that the next need not count from the file's start. */
#ifndef EWI_FS_BOOKMARKS_H
#define EWI_FS_BOOKMARKS_H

#include "fs/reader.h"

/* Finds the last known place before line `first` of the reader's file. Else it leaves `mark`. */
bool ewi_bookmark_find(ewi_fs *fs, const ewi_reader *reader, uint64_t first, ewi_bookmark *mark);

/* Remembers a place, unless it could be wrong by the time it is used. It spoils the reader's
 * decoder. `opened` is a time of day from before the file was opened. */
void ewi_bookmark_keep(ewi_fs *fs, ewi_reader *reader, ewi_bookmark mark, struct timespec opened);

#endif
