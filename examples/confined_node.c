/* Runs an untrusted Node program read-only, without network and with an empty environment. The
 * program calls the functions declared here over descriptor 7, so its stdout and stderr stay its
 * own.
 *
 *     echo 'console.log(await host.add(2, 3))' > sum.js
 *     confined_node sum.js
 *     confined_node sum.js ssh HOST execworld serve
 *
 * A call is the frame {"id":1,"call":"add","args":[2,3]}, and its reply {"id":1,"result":5} or
 * {"id":1,"error":"..."}. Any other frame ends the run. confined_node.js is the other side.
 */
#include <execworld/execworld.h>

#include <jansson.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FRAME_BYTES = 256 * 1024,
    MAX_UNREAD_REPLIES = 64,
    MAX_CALLS = 1000,
    TIMEOUT_MS = 60 * 1000,
    RUN_FAILED = 125
};

/* ---- The host's functions. Each returns a new value, or NULL if the arguments are wrong ---- */

static json_t *add(json_t *args)
{
    double a, b;
    return json_unpack(args, "[FF!]", &a, &b) == 0 ? json_real(a + b) : NULL;
}

static json_t *echo(json_t *args)
{
    return json_array_size(args) == 1 ? json_incref(json_array_get(args, 0)) : NULL;
}

static const struct function {
    const char *name;
    json_t *(*run)(json_t *args);
    const char *usage;
} functions[] = {
    {"add", add, "add takes two numbers"},
    {"echo", echo, "echo takes one value"},
    {0},
};

/* ---- Serving one program ---- */

typedef struct session {
    ew_frames *frames;
    unsigned calls;
    bool failed;
} session;

/* Only the first failure is reported. The text is always ours, never the program's. */
static bool fail(session *run, const char *why)
{
    if (!run->failed)
        fprintf(stderr, "confined_node: %s\n", why);
    run->failed = true;
    return false;
}

static bool await(session *run, ew_op *op)
{
    return ew_op_wait(op) == EW_OK || fail(run, ew_op_message(op));
}

static void on_sent(ew_op *op, void *user)
{
    ew_code code = ew_op_code(op);
    if (code == EW_LIMIT)
        fail(user, "too many calls: the program does not read its replies");
    else if (code != EW_OK && code != EW_CLOSED) /* it may exit without waiting for a reply */
        fail(user, ew_op_message(op));
}

/* Takes over `message`. It does not wait, or a program that never reads would hold the host. */
static void send_message(session *run, json_t *message)
{
    char *text = message ? json_dumps(message, JSON_COMPACT) : NULL;
    ew_op *op = text ? ew_frames_write(run->frames, text, strlen(text), NULL) : NULL;
    if (ew_op_then(op, on_sent, run) != EW_OK)
        fail(run, "out of memory");
    free(text);
    json_decref(message);
}

static void send_program(session *run, const char *source)
{
    json_t *names = json_array();
    for (const struct function *function = functions; function->name; function++)
        json_array_append_new(names, json_string(function->name));
    send_message(run, json_pack("{so ss}", "functions", names, "source", source));
}

static const struct function *find_function(const char *name, size_t length)
{
    for (const struct function *function = functions; function->name; function++) {
        if (strlen(function->name) == length && memcmp(function->name, name, length) == 0)
            return function;
    }
    return NULL;
}

static bool answer(session *run, json_t *call)
{
    json_int_t id;
    const char *name;
    size_t length;
    json_t *args;
    if (!call)
        return fail(run, "the program sent a frame that is not valid JSON");
    if (json_unpack(call, "{sI ss% so !}", "id", &id, "call", &name, &length, "args", &args) != 0 ||
        !json_is_array(args))
        return fail(run, "the program sent a frame that is not a call");
    const struct function *function = find_function(name, length);
    if (!function)
        return fail(run, "the program called a function that was not declared");
    if (++run->calls > MAX_CALLS)
        return fail(run, "too many calls");
    json_t *result = function->run(args);
    send_message(run, result ? json_pack("{sI so}", "id", id, "result", result)
                             : json_pack("{sI ss}", "id", id, "error", function->usage));
    return true;
}

/* False at the end of the channel, and after a failure. */
static bool serve_call(session *run)
{
    ew_op *read = ew_frames_read(run->frames, NULL);
    bool more = await(run, read) && !ew_op_frame(read)->eof;
    if (more) {
        const ew_frame *frame = ew_op_frame(read);
        json_t *call = json_loadb(frame->data, frame->length,
                                  JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
        more = answer(run, call);
        json_decref(call);
    }
    ew_op_release(read);
    return more;
}

static void serve(session *run, ew_runtime *runtime, ew_process *node, const char *source)
{
    const ew_frames_args *limits =
        EW_ARGS(ew_frames_args, .max_bytes = MAX_FRAME_BYTES, .max_queued = MAX_UNREAD_REPLIES);
    ew_op *open = ew_frames_open(node, limits, NULL);
    if (await(run, open)) {
        run->frames = ew_op_take_frames(open);
        send_program(run, source);
        do
            ew_runtime_dispatch(runtime, 0);
        while (!run->failed && serve_call(run));
    }
    ew_op_release(open);
}

static ew_process *start_node(session *run, ew_world *world, const char *node_side)
{
    /* The child will have no PATH, so look node up in the world's own. */
    ew_op *which = ew_which(world, EW_ARGS(ew_which_args, .program = "node"), NULL);
    ew_process *node = NULL;
    if (await(run, which)) {
        const char *argv[] = {ew_op_path(which)->path, "-e", node_side, NULL};
        const ew_policy *policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY, .no_network = 1);
        ew_op *spawn =
            ew_spawn(world,
                     EW_ARGS(ew_spawn_args, .argv = argv, .policy = policy,
                             .env_base = EW_ENV_EMPTY, .control = 1, .timeout_ms = TIMEOUT_MS),
                     NULL);
        if (await(run, spawn))
            node = ew_op_take_process(spawn);
        ew_op_release(spawn);
    }
    ew_op_release(which);
    return node;
}

/* Output was collected, so however much there was, only its head and its tail are held. */
static void show_output(session *run, ew_process *node, ew_channel channel, FILE *to)
{
    ew_op *op = ew_process_output(node, EW_ARGS(ew_output_args, .channel = channel), NULL);
    if (await(run, op)) {
        const ew_output *output = ew_op_output(op);
        size_t head = output->dropped ? output->gap : output->length;
        fwrite(output->data, 1, head, to);
        if (output->dropped)
            fprintf(to, "\n[%llu bytes left out]\n", (unsigned long long)output->dropped);
        fwrite(output->data + head, 1, output->length - head, to);
    }
    ew_op_release(op);
}

static int finish(session *run, ew_process *node)
{
    int exit_status = RUN_FAILED;
    ew_op *end = run->failed ? ew_process_terminate(node, NULL)
                             : ew_process_wait(node, EW_EVENT_QUIESCENT, NULL);
    if (await(run, end)) {
        const ew_status *status = ew_op_status(end);
        show_output(run, node, EW_STDOUT, stdout);
        show_output(run, node, EW_STDERR, stderr);
        if (status->timed_out)
            fail(run, "the program ran out of time");
        exit_status = status->signal ? 128 + status->signal : status->exit_code;
    }
    ew_op_release(end);
    return run->failed ? RUN_FAILED : exit_status;
}

/* Nothing from here on knows what kind of world it has. */
static int run_program(session *run, ew_world *world, const char *node_side, const char *source)
{
    ew_process *node = start_node(run, world, node_side);
    if (!node)
        return RUN_FAILED;
    serve(run, ew_world_runtime(world), node, source);
    int status = finish(run, node);
    ew_frames_close(run->frames);
    ew_process_close(node);
    return status;
}

/* ---- Choosing the world ---- */

static ew_world *take_world(session *run, ew_op *open)
{
    ew_world *world = await(run, open) ? ew_op_take_world(open) : NULL;
    ew_op_release(open);
    return world;
}

/* Both scripts are files of this machine, wherever they are to run. */
static int run_file(ew_runtime *runtime, const char *path, const char *const *carrier)
{
    session run = {0};
    int status = RUN_FAILED;
    ew_world *here = take_world(&run, ew_local_open(runtime, NULL, NULL));
    ew_op *node_side = ew_fs_read(here, EW_ARGS(ew_read_args, .path = NODE_SIDE_PATH), NULL);
    ew_op *program = ew_fs_read(here, EW_ARGS(ew_read_args, .path = path), NULL);
    ew_world *there = NULL;
    if (await(&run, node_side) && await(&run, program) && carrier[0])
        there = take_world(
            &run, ew_remote_open(runtime, EW_ARGS(ew_remote_args, .carrier = carrier), NULL));
    if (!run.failed)
        status = run_program(&run, there ? there : here, ew_op_content(node_side)->data,
                             ew_op_content(program)->data);
    ew_op_release(node_side);
    ew_op_release(program);
    ew_world_close(there);
    ew_world_close(here);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: confined_node PROGRAM.js [CARRIER...]\n");
        return 2;
    }
    ew_runtime *runtime;
    ew_code code = ew_runtime_new(NULL, &runtime);
    if (code != EW_OK) {
        fprintf(stderr, "confined_node: no runtime: %s\n", ew_code_name(code));
        return RUN_FAILED;
    }
    int status = run_file(runtime, argv[1], (const char *const *)argv + 2);
    ew_runtime_close(runtime);
    return status;
}
