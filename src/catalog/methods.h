/* The methods that providers carry out. docs/development.md says how to add one. */
#ifndef EWI_CATALOG_METHODS_H
#define EWI_CATALOG_METHODS_H

#include "catalog/tables.h"

extern const ewi_method *const ewi_fs_methods[];
extern const ewi_method *const ewi_fs_change_methods[];
extern const ewi_method *const ewi_fs_search_methods[];
extern const ewi_method *const ewi_change_set_methods[];
extern const ewi_method *const ewi_port_methods[];
extern const ewi_method *const ewi_process_methods[];
extern const ewi_method *const ewi_sandbox_methods[];
extern const ewi_method *const ewi_stream_methods[];
extern const ewi_method *const ewi_terminal_methods[];

/* By its op's name, such as "fs.read"; NULL if there is none. */
const ewi_method *ewi_method_find(const char *name);

/* Each in turn, and then NULL. */
const ewi_method *ewi_method_at(size_t index);

/* The same two for any lists of methods. `groups` and each list end in NULL. */
const ewi_method *ewi_groups_find(const ewi_method *const *const *groups, const char *name);
const ewi_method *ewi_groups_at(const ewi_method *const *const *groups, size_t index);

/* Whether an untrusted struct has all its `present` fields, at any depth. Such lists and bytes that
 * are absent are made empty, as the wire leaves out what is zero. */
bool ewi_result_complete(const ew_type *type, void *value);

#endif
