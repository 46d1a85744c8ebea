/* Any method by name, with JSON arguments and numbered handles. A binding in another language needs
 * only this header's functions and a few from op.h and runtime.h, and no struct's layout.
 *
 *     ew_op *op = ew_call(caller, "run", "{\"command\":\"echo hi\"}", NULL);
 *     if (ew_op_wait(op) == EW_OK)
 *         puts(ew_call_answer(caller, op));
 *     ew_op_release(op);
 *
 * A method has its op's name, and its params and result are its structs' fields. docs/rpc.md gives
 * the spelling. These functions may be called wherever the runtime's may. In a build without
 * jansson every call is EW_UNSUPPORTED.
 */
#ifndef EXECWORLD_CALL_H
#define EXECWORLD_CALL_H

#include <execworld/base.h>

/* Holds the handles of calls by name, each under a number that is never used again. */
typedef struct ew_caller ew_caller;

/* A call without `handle` acts on `world`, which stays the host's and must outlive the caller. With
 * NULL, open worlds by the methods "local.open" and "remote.open". NULL when out of memory. */
EW_API ew_caller *ew_caller_new(ew_runtime *runtime, ew_world *world);

/* Closes every handle that it still holds, worlds too. Its ops stay valid. Takes NULL. */
EW_API void ew_caller_close(ew_caller *caller);

/* Starts a method. `params` is a JSON object, or NULL. An unknown method is EW_UNSUPPORTED, and its
 * op is named "call". A mistake in the params is EW_INVALID, and a stale handle EW_CLOSED. */
EW_API ew_op *ew_call(ew_caller *caller, const char *method, const char *params, ew_cancel *cancel);

/* The same, with the method's bulk field, such as the `data` of "stream.write", as exact bytes. */
EW_API ew_op *ew_call_raw(ew_caller *caller, const char *method, const char *params,
                          const void *content, size_t length, ew_cancel *cancel);

/* The result of a settled op as a JSON object, owned by the op. The first call also moves the op's
 * handles to the caller, and gives their numbers under "handles". After a failure it is "null",
 * unless the op still has something to tell, as a cancelled run has. NULL while the op is pending,
 * or out of memory; the handles then close with the op. */
EW_API const char *ew_call_answer(ew_caller *caller, ew_op *op);

/* The same, but the result's bulk field is left out, and lent until the op's last release.
 * `*content` is NULL if there is none. */
EW_API const char *ew_call_answer_raw(ew_caller *caller, ew_op *op, const void **content,
                                      size_t *length);

/* Every method with its params and result in JSON Schema, as `execworld schema` prints it. Owned by
 * the caller. NULL when out of memory. */
EW_API const char *ew_call_schema(ew_caller *caller);

#endif
