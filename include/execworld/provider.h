/* For writing a provider, or a consumer with ops and handles of its own. A host needs none of it.
 *
 * Threads. Methods, hooks, timers, continuations and the callbacks of libuv handles on
 * ew_runtime_loop all run "on the loop": one thread at a time, though not always the same thread.
 * They may call the whole API but ew_runtime_close, and must not block. Everything in this header
 * is for use on the loop unless it says otherwise.
 *
 * No re-entry. Settling, cancelling and starting ops never run a hook or a continuation inside the
 * call. Starting an op does run its method at once, and closing an idle handle runs its `close`.
 */
#ifndef EXECWORLD_PROVIDER_H
#define EXECWORLD_PROVIDER_H

#include <execworld/op.h>
#include <execworld/runtime.h>
#include <execworld/schema.h>
#include <execworld/world.h>

/* Any handle but a world. Cast ew_stream *, ew_process * and ew_watch * to it and back. */
typedef struct ew_handle ew_handle;

/* Every method has this shape. The core has validated and copied the arguments, and has seen that
 * the op is not cancelled and its target is open. The method must see to it that the op is settled,
 * now or later, and promptly once it is cancelled. It needs no reference: the op is valid until it
 * is settled and control is back in the loop. A NULL method is EW_UNSUPPORTED, unless there is a
 * `pass_on`. */
typedef void (*ew_method)(void *self, ew_op *op);

/* ---- Methods: each comment gives the arguments and the result ---- */

typedef struct ew_fs_vtable {
    uint32_t size;
    uint32_t reserved;
    ew_method resolve;    /* ew_path_args, ew_path */
    ew_method stat;       /* ew_path_args, ew_stat */
    ew_method read;       /* ew_read_args, ew_content */
    ew_method open_read;  /* ew_read_args, ew_content and EW_SLOT_STREAM */
    ew_method read_lines; /* ew_lines_args, ew_page */
    ew_method list;       /* ew_list_args, ew_listing */
    ew_method watch;      /* ew_watch_args, EW_SLOT_WATCH */
    ew_method write;      /* ew_write_args, ew_change */
    ew_method open_write; /* ew_write_args, EW_SLOT_STREAM */
    ew_method edit;       /* ew_edit_args, ew_change */
    ew_method mkdir;      /* ew_mkdir_args */
    ew_method remove;     /* ew_remove_args */
    ew_method rename;     /* ew_move_args */
    ew_method copy;       /* ew_move_args, ew_change */
    ew_method chmod;      /* ew_chmod_args */
    ew_method symlink;    /* ew_symlink_args */
    ew_method apply;      /* ew_apply_args, ew_applied */
    ew_method find;       /* ew_find_args, ew_found */
    ew_method search;     /* ew_search_args, ew_matches */
    ew_method copy_tree;  /* ew_copy_tree_args, ew_copied */
} ew_fs_vtable;

typedef struct ew_subprocess_vtable {
    uint32_t size;
    uint32_t reserved;
    ew_method which;         /* ew_which_args, ew_path */
    ew_method spawn;         /* ew_spawn_args, ew_spawned, EW_SLOT_PROCESS and its streams */
    ew_method terminal_open; /* the same */
    ew_method denied_hosts;  /* ew_denied_hosts_args, ew_denials */
    ew_method allow_host;    /* ew_allow_host_args */
    ew_method infer_denials; /* ew_infer_denials_args, ew_denials */
    ew_method port_connect;  /* ew_connect_args, EW_SLOT_STREAM */
    ew_method port_check;    /* ew_connect_args */
} ew_subprocess_vtable;

/* The arguments of the calls that take plain parameters. Each sets only the fields it has. */
typedef struct ew_handle_args {
    uint32_t size;
    int32_t signal;
    const void *data;
    size_t length;
    uint64_t max_bytes; /* never 0 in a read */
    uint32_t event;     /* ew_event */
    uint32_t target;    /* ew_signal_target */
    uint32_t rows;
    uint32_t columns;
} ew_handle_args;

/* One table serves every kind of handle; fill in what applies. */
typedef struct ew_handle_vtable {
    uint32_t size;
    uint32_t reserved;
    /* The last call on `self`, made once the handle is closed and all its ops have settled. */
    void (*close)(void *self);
    ew_method read;                /* ew_handle_args, ew_chunk */
    ew_method write;               /* ew_handle_args, ew_written */
    ew_method end;                 /* none, ew_change */
    ew_method next;                /* none, ew_watch_events */
    ew_method wait;                /* ew_handle_args, ew_status */
    ew_method terminate;           /* none, ew_status */
    ew_method signal;              /* ew_handle_args */
    ew_method members;             /* none, ew_members */
    ew_method output;              /* ew_output_args, ew_output */
    ew_method terminal_write;      /* ew_handle_args, ew_written */
    ew_method terminal_resize;     /* ew_handle_args */
    ew_method terminal_inspect;    /* none, ew_terminal_state */
    ew_method terminal_wait_input; /* ew_wait_input_args, ew_terminal_state */
    ew_method terminal_signal;     /* ew_handle_args, ew_signalled */
    ew_method pass_on;             /* as in ew_provider, with ew_handle_forward */
    ew_method terminal_kill;       /* ew_terminal_kill_args */
    ew_method poll;                /* none, ew_watch_events */
    ew_method ports;               /* ew_ports_args, ew_ports */
} ew_handle_vtable;

typedef struct ew_provider {
    uint32_t size;
    uint32_t api_level; /* EW_API_LEVEL: arguments from later levels never reach this provider */
    const ew_fs_vtable *fs;
    const ew_subprocess_vtable *subprocess;
    /* Called once, after the world's ops were cancelled and its handles told to close; some of
     * those may still be pending. Settle when all that the world started is seen to be gone. */
    ew_method shutdown;
    /* The last call on `self`: after shutdown, every op and every handle's `close`. */
    void (*close)(void *self);
    /* For a provider that wraps another: gets each method that the vtables lack, those of later
     * releases too, to hand to ew_world_forward. The vtables may then be NULL. */
    ew_method pass_on;
    /* Answers ew_world_has where the vtables would overstate it; with `pass_on`, ask the inner
     * world. Any thread. NULL: the vtables tell. */
    int (*has)(void *self, const char *method);
} ew_provider;

/* ---- Starting ops of your own. Any thread that may call the API may call these ---- */

/* Each validates and copies `args` (NULL is all defaults), then runs `method` on the loop. */
EW_API ew_op *ew_runtime_call(ew_runtime *runtime, const ew_op_type *type, ew_method method,
                              void *self, const void *args, ew_cancel *cancel);

/* The op counts as the world's: shutdown cancels it and waits for it. `self` is the world. */
EW_API ew_op *ew_world_call(ew_world *world, const ew_op_type *type, ew_method method,
                            const void *args, ew_cancel *cancel);

/* The op counts as the handle's. `self` is what the handle was published with. */
EW_API ew_op *ew_handle_call(ew_handle *handle, const ew_op_type *type, ew_method method,
                             const void *args, ew_cancel *cancel);

/* The result of a settled op whose result is described by `type`; else NULL. For accessors. */
EW_API const void *ew_op_result_as(const ew_op *op, const ew_type *type);

/* Brackets code that must run as if on the loop, such as a call that answers at once. They nest. */
EW_API void ew_runtime_lock(ew_runtime *runtime);
EW_API void ew_runtime_unlock(ew_runtime *runtime);

/* ---- Carrying out an op. Those marked "worker" may also be called by the op's work function, or
 * by another thread that the op was handed to ---- */

/* The arguments, with every field of the provider's API level, whatever the caller's was. Worker.
 */
EW_API const void *ew_op_args(const ew_op *op);

/* The zeroed result to fill in, with its size set. Worker. */
EW_API void *ew_op_result(ew_op *op);

/* Uninitialised memory that lasts as long as the op. On failure each of these three records
 * EW_NO_MEMORY and returns NULL. Worker. */
EW_API void *ew_op_alloc(ew_op *op, size_t size);

/* A copy that lasts as long as the op, with a NUL added. Worker. */
EW_API char *ew_op_copy(ew_op *op, const void *data, size_t length);

/* Has free(memory) called when the op goes, or at once on failure. Returns `memory`. Worker. */
EW_API void *ew_op_adopt(ew_op *op, void *memory);

/* Records a failure; the first one recorded stands. A non-zero `errnum` adds its text to the
 * message. With EW_OK for `code`, the code is derived from `errnum`. Returns the code that stands.
 * Worker. */
EW_API ew_code ew_op_set_error(ew_op *op, ew_code code, int errnum, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Adds a copy of `denial` to an EW_POLICY_DENIED that was just recorded. Takes NULL. Worker. */
EW_API void ew_op_set_denial(ew_op *op, const ew_denial *denial);

/* Without this, success is EW_EFFECT_DONE and failure EW_EFFECT_NONE. Worker. */
EW_API void ew_op_set_effect(ew_op *op, ew_effect effect);

/* Settles with what was recorded: success if nothing was. It needs no memory. Hook and timer are
 * dropped, and after a failure published handles are closed. A second call is ignored. */
EW_API void ew_op_settle(ew_op *op);

/* ew_op_set_error, then ew_op_settle. */
EW_API void ew_op_fail(ew_op *op, ew_code code, int errnum, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Records the code, message and effect of settled `source`; also its result, without a copy, if the
 * two have the same type of result. Handles are not moved. A NULL source is EW_NO_MEMORY. */
EW_API void ew_op_set_outcome(ew_op *op, ew_op *source);

/* EW_OK, or why the op should stop: EW_CANCELLED, EW_TIMED_OUT or EW_CLOSED. It turns before the
 * hook runs, so ask just before an effect that cannot be undone. Worker. */
EW_API ew_code ew_op_stop_reason(const ew_op *op);

/* If the op should stop, records that as its failure and returns the reason; else EW_OK. Worker. */
EW_API ew_code ew_op_check_stop(ew_op *op);

/* Has `hook` run once when the op should stop, also if it already should. It replaces any earlier
 * hook; NULL removes it. An op without a hook simply runs to its end. */
EW_API void ew_op_on_stop(ew_op *op, ew_callback hook, void *user);

/* Has `callback` run after `delay_ms`, in place of any earlier timer of this op; NULL removes it.
 */
EW_API void ew_op_set_timer(ew_op *op, uint64_t delay_ms, ew_callback callback, void *user);

/* Runs `work` on a worker thread, and then `done` on the loop; with a NULL `done` the op is
 * settled. If the op is stopped while it waits for a worker, or no thread can start, that is
 * recorded as its failure and `work` is skipped. It takes the place of the hook. Do not settle in
 * between. */
EW_API void ew_op_work(ew_op *op, ew_callback work, ew_callback done, void *user);

/* From any thread that a pending op was handed to: has `callback` run on the loop. One at a time.
 */
EW_API void ew_op_post(ew_op *op, ew_callback callback, void *user);

EW_API ew_runtime *ew_op_runtime(const ew_op *op);

/* The libuv loop. Close your handles on it by the time your provider's `close` returns. */
EW_API struct uv_loop_s *ew_runtime_loop(ew_runtime *runtime);

/* Passes a message to the host's log callback, if it has one. Any thread. */
EW_API void ew_runtime_log(ew_runtime *runtime, ew_log_level level, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* ---- Building on other ops ---- */

/* As ew_op_then, but the callback runs on the loop, however slow the host is. `op` stays valid
 * until the callback has returned or ew_op_abandon is called. */
EW_API ew_code ew_op_continue(ew_op *op, ew_callback callback, void *user);

/* Takes back ew_op_continue before its callback has begun: it will not run, and the op is
 * cancelled and released. Takes NULL. */
EW_API void ew_op_abandon(ew_op *op);

/* ew_op_cancel with a reason, for passing on an ew_op_stop_reason. */
EW_API void ew_op_stop(ew_op *op, ew_code reason);

/* Starts the same method with the same arguments on another world or handle. */
EW_API ew_op *ew_world_forward(ew_world *world, const ew_op *op);
EW_API ew_op *ew_handle_forward(ew_handle *handle, const ew_op *op);

/* ---- Publishing handles ---- */

typedef enum ew_slot {
    EW_SLOT_STDIN = 0, /* the four streams of a process, numbered as ew_channel */
    EW_SLOT_STDOUT = 1,
    EW_SLOT_STDERR = 2,
    EW_SLOT_CONTROL = 3,
    EW_SLOT_PROCESS = 4,
    EW_SLOT_STREAM = 5,
    EW_SLOT_WATCH = 6,
    EW_SLOT_OBJECT = 7, /* any consumer's own handle: check the op's kind before taking it */
    EW_SLOT_LIMIT = 8   /* no provider of this API level sees a slot from here on */
} ew_slot;

/* Puts a handle in the result of a pending op on a world or a handle. `vtable` must outlive it.
 * The handle owns `self` from here on, whatever happens: on failure that is recorded in the op,
 * `close` is called at once, and the code is returned. */
EW_API ew_code ew_op_publish(ew_op *op, ew_slot slot, const ew_handle_vtable *vtable, void *self);

/* The same for a world, in an op from ew_runtime_call. `info` is copied. On failure, which is
 * recorded in the op, `self` is still the caller's. After success the world owns it: if the op then
 * fails, the world is shut down and closed in the usual way. */
EW_API ew_code ew_op_publish_world(ew_op *op, const ew_provider *provider, void *self,
                                   const ew_info *info);

/* Moves one handle out of a settled op. Unlike ew_op_take_process, it leaves a process's streams in
 * their slots. Any thread that may call the API may call this and the next. */
EW_API ew_handle *ew_op_take(ew_op *op, ew_slot slot);
EW_API void ew_handle_close(ew_handle *handle);

/* What a world was published with, if `provider` published it and it is not yet closed; else NULL.
 */
EW_API void *ew_world_self(const ew_world *world, const ew_provider *provider);

#endif
