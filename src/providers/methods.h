/* The methods that open each kind of world, and those that only one kind has. */
#ifndef EWI_PROVIDERS_METHODS_H
#define EWI_PROVIDERS_METHODS_H

#include "catalog/tables.h"

#include <execworld/local.h>

extern const ewi_method *const ewi_delayed_methods[];
extern const ewi_method *const ewi_local_methods[];
extern const ewi_method *const ewi_remote_methods[];

/* As ew_local_open, but it returns at once, and so never holds the loop up. */
ew_op *ewi_local_open_later(ew_runtime *runtime, const ew_local_args *args, ew_cancel *cancel);

#endif
