/* The files that ignore rules come from: reading one, and finding those of a repository. */
#ifndef EWI_MACHINE_WALK_GIT_H
#define EWI_MACHINE_WALK_GIT_H

#include "machine/walk/filter.h"

enum {
    EWI_RULES_MOST_BYTES = 16 << 20
};

/* Reads a regular file into an empty buffer. `path` is absolute. With a `dir` other than -1, the
 * file is the last component in there, and is no symlink. What is absent, concealed or of another
 * type counts as empty. Returns 0 or an errno: EILSEQ for UTF-16, which git does not read. */
int ewi_git_read(const ewi_filter *filter, int dir, const char *path, bool through_link,
                 ewi_buffer *text);

/* For the working tree at `root`, whose path has no slash at its end: the paths of info/exclude and
 * of the user's global file, which may be left empty. Returns 0, or an errno that ends a walk. */
int ewi_git_locate(const ewi_filter *filter, const char *root, ewi_buffer *exclude,
                   ewi_buffer *global);

/* Takes the next setting from the text of a git config file, which it rewrites in place. `*section`
 * starts as "", and is kept from call to call. False at the end. */
bool ewi_git_next_setting(char **text, const char **section, const char **key, const char **value);

#endif
