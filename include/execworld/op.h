/* An op is a promise: every call that could wait, on any provider, returns one.
 *
 * It settles exactly once. Every failure arrives through it, bad arguments included. A NULL op
 * means that memory ran out, and every function here takes NULL and reports EW_NO_MEMORY. (A call
 * on a NULL world or handle has no runtime to report to, so it gives a shared op that has already
 * failed with EW_INVALID.)
 *
 * The caller owns one reference. Either pass it to ew_op_then, or wait and ew_op_release it.
 * Arguments are copied at the call. Results belong to the op and last until its last release. Each
 * kind of result has an accessor, such as ew_op_content, which gives NULL while the op is pending
 * or when it is of another kind. After a failure the result is zero unless its call says otherwise.
 */
#ifndef EXECWORLD_OP_H
#define EXECWORLD_OP_H

#include <execworld/base.h>

/* What became of the work. Only EW_EFFECT_NONE is safe to retry. */
typedef enum ew_effect {
    EW_EFFECT_NONE = 0,
    EW_EFFECT_PARTIAL = 1,
    EW_EFFECT_DONE = 2,
    EW_EFFECT_UNKNOWN = 3
} ew_effect;

/* `op` is lent for the call; retain it to keep it. */
typedef void (*ew_callback)(ew_op *op, void *user);

/* Has `callback` run once, after the op settles, and never inside the call that started, cancelled
 * or closed anything. Consumes the caller's reference, whatever it returns.
 *
 * If this returns EW_OK the callback will run, unless a threaded runtime is closed before it is
 * dispatched. Otherwise it never runs: EW_NO_MEMORY (NULL op),
 * EW_INVALID (NULL callback, or a call on a NULL handle), EW_BUSY (the op has had a callback),
 * EW_CLOSED (the runtime is gone). */
EW_API ew_code ew_op_then(ew_op *op, ew_callback callback, void *user);

/* Blocks until the op settles, and returns its code. On an attached runtime, and in provider code,
 * a pending op cannot be waited for: that returns EW_INVALID and leaves it pending. */
EW_API ew_code ew_op_wait(ew_op *op);

/* The same, but gives up after `timeout_ms` (negative: never) with EW_BUSY, and leaves it pending.
 * An op can also fail with EW_BUSY: ew_op_settled tells which. To end the work itself after a time,
 * use a token with a deadline. */
EW_API ew_code ew_op_wait_for(ew_op *op, int64_t timeout_ms);

/* Asks this one op to stop, as its token would. It still settles, with its true outcome. */
EW_API void ew_op_cancel(ew_op *op);

EW_API ew_op *ew_op_retain(ew_op *op);

/* Drops a reference. That does not cancel the op. Handles that nobody took close with the last. */
EW_API void ew_op_release(ew_op *op);

/* Whether it has settled. Until then its code is EW_BUSY and its effect EW_EFFECT_UNKNOWN. */
EW_API int ew_op_settled(const ew_op *op);

EW_API ew_code ew_op_code(const ew_op *op);

EW_API ew_effect ew_op_effect(const ew_op *op);

/* The path or stage, and the cause; "" on success. Never NULL. It may quote names byte for byte, so
 * escape it before you print it to a terminal. */
EW_API const char *ew_op_message(const ew_op *op);

/* The system error behind a failure, such as "ENOSPC", for diagnosis only; else "". */
EW_API const char *ew_op_errno_name(const ew_op *op);

/* What kind of op it is, such as "fs.read" or "terminal.write". Static and stable. */
EW_API const char *ew_op_name(const ew_op *op);

/* The result as a JSON object on one line, with the result struct's field names, owned by the op.
 * It is always valid UTF-8: where a field `x` is not, `x` shows U+FFFD and `x_bytes` holds the
 * exact bytes, percent-encoded. NULL while pending, or out of memory. */
EW_API const char *ew_op_json(ew_op *op);

#endif
