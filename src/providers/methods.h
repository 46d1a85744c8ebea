/* The methods that open each kind of world, and those that only one kind has. */
#ifndef EWI_PROVIDERS_METHODS_H
#define EWI_PROVIDERS_METHODS_H

#include "catalog/tables.h"

extern const ewi_method *const ewi_delayed_methods[];
extern const ewi_method *const ewi_local_methods[];
extern const ewi_method *const ewi_remote_methods[];

#endif
