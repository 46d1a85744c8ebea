/* Giving a file new content: the guards, and the switch from old to new. */
#ifndef EWI_FS_PUBLISH_H
#define EWI_FS_PUBLISH_H

#include "fs/draft.h"
#include "fs/place.h"

typedef struct ewi_terms {
    const char *if_version;
    bool if_absent;
    bool derived; /* the new content was made from the old, which must not change meanwhile */
    bool in_place;
    bool no_sync;
    bool with_diff; /* these two are for ewi_publish alone */
    bool with_old;
    mode_t mode; /* of a new file */
} ewi_terms;

ew_code ewi_terms_of_write(ew_op *op, const ew_write_args *args, ewi_terms *terms);

typedef struct ewi_content_span {
    const char *data;
    size_t length;
} ewi_content_span;

/* New content: the spans one after the other, or with NULL `spans` all that `fd` holds. */
typedef struct ewi_source {
    const ewi_content_span *spans;
    size_t count;
    int fd;
} ewi_source;

/* Opens `place`, of which label, cwd and policy are set, and checks that it is absent or a regular
 * file that the user may write. Returns as ewi_place_open does. */
ew_code ewi_publish_open(ewi_job *job, ewi_place *place, const ewi_terms *terms);

ew_code ewi_publish_check_guards(ew_op *op, const ewi_place *place, const ewi_terms *terms);

/* Records EW_STALE_VERSION unless the version that the file has is the one that is wanted. */
ew_code ewi_publish_check_version(ew_op *op, const ewi_place *place, const char *has,
                                  const char *wanted);

/* Makes `source` the content, and fills in the op's ew_change. */
ew_code ewi_publish(ewi_job *job, const ewi_place *place, const ewi_terms *terms,
                    const ewi_source *source);

/* The same in two halves, for content that arrives over time. Close the draft in any case. */
ew_code ewi_publish_begin(ewi_job *job, const ewi_place *place, const ewi_terms *terms,
                          ewi_draft *draft);
ew_code ewi_publish_finish(ew_op *op, const ewi_place *place, const ewi_terms *terms,
                           ewi_draft *draft);

/* Appends to a draft piece by piece, and gives up if the op should stop. */
ew_code ewi_publish_append(ew_op *op, ewi_draft *draft, const char *label, const char *data,
                           size_t length);

/* ewi_draft_flush, with a failure recorded. ewi_publish_finish does it for itself. */
ew_code ewi_publish_flush(ew_op *op, ewi_draft *draft, const char *label);

#endif
