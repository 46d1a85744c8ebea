/* The order of file changes, for a provider that passes ops on and could otherwise swap them. */
#ifndef EWI_CATALOG_ORDER_H
#define EWI_CATALOG_ORDER_H

#include "util/turns.h"

/* Joins the queue of each path that the turn's pending op changes, or takes content from; of none
 * if it is no change to files. False, recorded in the op, without memory. */
bool ewi_turn_join_changed_paths(ewi_turn *turn);

#endif
