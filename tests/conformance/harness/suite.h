#ifndef EWT_SUITE_H
#define EWT_SUITE_H

#include "harness.h"

/* Every group of the conformance suite, and then NULL. */
extern const ewt_group *const ewt_suite[];

#endif
