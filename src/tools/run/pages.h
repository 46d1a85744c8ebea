/* Puts a collected stream together from pages, in a world that cannot send it in one piece. */
#ifndef EWI_TOOLS_RUN_PAGES_H
#define EWI_TOOLS_RUN_PAGES_H

#include "util/buffer.h"

#include <execworld/process.h>
#include <execworld/provider.h>

enum {
    /* It fits the least message limit that a world can have, with a spill file's path. */
    EWI_PAGE_BYTES = 48 << 10
};

/* Zeroed has no page. */
typedef struct ewi_pages {
    ewi_buffer bytes;
    ew_output whole; /* its `spill_path` is the last page's */
} ewi_pages;

/* Adds the page that starts at `whole.next_offset`. False with the failure recorded in `op`. */
bool ewi_pages_add(ewi_pages *pages, const ew_output *page, ew_op *op);

#endif
