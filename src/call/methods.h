/* Every method that can be called by name: those of the providers, the tools and the library. */
#ifndef EWI_CALL_METHODS_H
#define EWI_CALL_METHODS_H

#include "catalog/methods.h"

extern const ewi_method *const ewi_builtin_methods[];

/* NULL if there is none of that name. */
const ewi_method *ewi_any_method_find(const char *name);

/* Each in turn, and then NULL. */
const ewi_method *ewi_any_method_at(size_t index);

#endif
