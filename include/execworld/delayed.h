/* The delayed provider wraps any world and makes it slow, steppable or faulty, for tests.
 *
 * Every op on the world and on its handles passes two points: before it takes effect, and before
 * its result is delivered. At each it waits for a time, or, if ew_delayed_hold names it, until the
 * test releases it. Ops overtake each other except where stream.h and terminal.h promise an order:
 * there a released op still waits for those ahead of it. Terminate is the exception: it overtakes
 * what is held by hand, and once it has succeeded, every op on its process is let go and settles.
 * Changes that share a path keep their order too, unless they are held by hand.
 *
 * An op that is cancelled before its effect never reaches the inner world. One cancelled after it
 * delivers its true result at once, except that a handle is cleaned up and the op is cancelled.
 *
 * A `name` is an ew_op_name such as "terminal.write", a prefix such as "fs.*", or NULL for all ops.
 * Calls that return a code act at once, on any thread that may call the API. They give EW_INVALID
 * for a world that is not a delayed one.
 */
#ifndef EXECWORLD_DELAYED_H
#define EXECWORLD_DELAYED_H

#include <execworld/base.h>

typedef struct ew_delayed_args {
    uint32_t size;
    uint32_t before_ms; /* the wait before each effect */
    uint32_t after_ms;  /* the wait before each result */
    uint32_t jitter_ms; /* each wait is longer by a random time, up to this */
    uint64_t seed;      /* the same seed gives the nth op the same waits */
    uint64_t max_read;  /* a stream read gives at most this many bytes; default no limit */
    uint64_t max_write; /* stream and terminal writes go in as pieces of this size; default whole */
} ew_delayed_args;

/* Opens a world around `inner`, for ew_op_take_world. It owns `inner` from here on, also if it
 * fails; until it is closed, a test may still look at `inner` directly. `args` may be NULL. */
EW_API ew_op *ew_delayed_open(ew_world *inner, const ew_delayed_args *args, ew_cancel *cancel);

typedef enum ew_hold {
    EW_HOLD_BEFORE = 1, /* the inner world has not seen the op */
    EW_HOLD_AFTER = 2,  /* the inner world has settled it */
    /* With EW_HOLD_AFTER: a cancel does not end that hold, as if the answer were still on its way.
     * Nor does a close that follows the cancel; a shutdown of the world does. */
    EW_HOLD_PAST_CANCEL = 4
} ew_hold;

/* Manual mode: from now on, ops called `name` that reach one of `points` (ew_hold values, or'ed)
 * stay there. 0 holds them no more, but releases none. The latest call that matches an op counts.
 */
EW_API ew_code ew_delayed_hold(ew_world *world, const char *name, uint32_t points);

typedef struct ew_held_args {
    uint32_t size;
    uint32_t point; /* EW_HOLD_BEFORE or EW_HOLD_AFTER; default either */
    const char *name;
    uint64_t at_least; /* wait until so many match; default answer at once */
} ew_held_args;

typedef struct ew_held {
    uint32_t size;
    uint32_t point; /* EW_HOLD_BEFORE or EW_HOLD_AFTER */
    uint64_t id;    /* the op's number on this world, from 1, in the order issued */
    const char *name;
} ew_held;

typedef struct ew_held_list {
    uint32_t size;
    uint32_t reserved;
    const ew_held *const *held; /* in the order issued */
    size_t count;
} ew_held_list;

/* Lists the ops that are held by hand. `args` may be NULL. Result: ew_op_held. */
EW_API ew_op *ew_delayed_held(ew_world *world, const ew_held_args *args, ew_cancel *cancel);
EW_API const ew_held_list *ew_op_held(const ew_op *op);

/* Lets a held op go on from its point; id 0 lets all go. EW_NOT_FOUND if it is not held. */
EW_API ew_code ew_delayed_release(ew_world *world, uint64_t id);

/* Fails a held op with `code`. Held before, its effect is EW_EFFECT_NONE. Held after, the effect
 * stands and is reported, but the result is lost and a handle in it is cleaned up. */
EW_API ew_code ew_delayed_fail(ew_world *world, uint64_t id, ew_code code);

/* Has the `nth` op called `name` from now on (1 is the next) fail when it reaches `point`, as
 * ew_delayed_fail would fail it there. */
EW_API ew_code ew_delayed_inject(ew_world *world, const char *name, uint64_t nth, ew_hold point,
                                 ew_code code);

/* Loses the connection, for good. Ops that the inner world has seen fail with EW_OUTCOME_UNKNOWN,
 * all others with EW_DISCONNECTED, and the inner world ends its processes. */
EW_API ew_code ew_delayed_disconnect(ew_world *world);

#endif
