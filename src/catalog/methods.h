/* The catalogue of provider methods. To add one: declare it in its public header and its vtable,
 * describe it and its structs in this folder, and implement it in the local provider. */
#ifndef EWI_CATALOG_METHODS_H
#define EWI_CATALOG_METHODS_H

#include "catalog/tables.h"
#include "core/method.h"
#include "core/world.h"

enum {
    EWI_STREAMS = 1 << EW_SLOT_STDIN | 1 << EW_SLOT_STDOUT | 1 << EW_SLOT_STDERR |
                  1 << EW_SLOT_CONTROL | 1 << EW_SLOT_STREAM,
    EWI_PROCESSES = 1 << EW_SLOT_PROCESS,
    EWI_WATCHES = 1 << EW_SLOT_WATCH
};

// clang-format off
#define EWI_FS_METHOD(name, member, args, result) \
    {EW_OP_TYPE(name, args, result), EWI_TARGET_FS, offsetof(ew_fs_vtable, member), 0}
#define EWI_SUBPROCESS_METHOD(name, member, args, result) \
    {EW_OP_TYPE(name, args, result), EWI_TARGET_SUBPROCESS, offsetof(ew_subprocess_vtable, member), 0}
#define EWI_HANDLE_METHOD(name, member, args, result, slots) \
    {EW_OP_TYPE(name, args, result), EWI_TARGET_HANDLE, offsetof(ew_handle_vtable, member), (slots)}
// clang-format on

extern const ewi_method *const ewi_fs_methods[];
extern const ewi_method *const ewi_fs_change_methods[];
extern const ewi_method *const ewi_process_methods[];
extern const ewi_method *const ewi_stream_methods[];
extern const ewi_method *const ewi_terminal_methods[];

/* By its op's name, such as "fs.read"; NULL if there is none. */
const ewi_method *ewi_method_find(const char *name);

/* Each in turn, and then NULL. */
const ewi_method *ewi_method_at(size_t index);

#endif
