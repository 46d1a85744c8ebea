/* The descriptors of a world's info and policy, which the core and the catalogue both use. */
#ifndef EWI_CORE_WORLD_INFO_H
#define EWI_CORE_WORLD_INFO_H

#include <execworld/provider.h>

extern const ew_type ewi_info_type;
extern const ew_type ewi_policy_type;

#endif
