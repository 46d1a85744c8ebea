/* Plays a scenario again and again while something runs out, a little later each time. */
#ifndef FAULTS_REPLAY_H
#define FAULTS_REPLAY_H

#include "harness.h"

/* One playing. The scenario itself must not allocate, or it would be what fails. */
typedef struct play {
    ewt *t;
    ew_world *world;
    ew_op *ops[32]; /* kept until the playing is over, with the handles left in them */
    size_t op_count;
    ew_op *failure; /* NULL also when the call had no memory for an op */
    bool failed;
    uint64_t patience_ms; /* the shortage's, while it lasts */
    ew_process *process;
    ew_stream *stream;
    ew_shell *shell;
    ew_op *server; /* of a remote world */
} play;

typedef struct scenario {
    void (*prepare)(play *p);   /* before each open, and before anything is short; may be NULL */
    ew_world *(*open)(play *p); /* NULL if a step failed */
    void (*act)(play *p);       /* asserts its results, and returns when a step fails */
    void (*check)(play *p);     /* what must hold even after a failure; may be NULL */
    bool may_lose_link;
} scenario;

extern const scenario run_scenario, burst_scenario, call_scenario, terminal_scenario, edit_scenario,
    patch_scenario, streams_scenario, confined_scenario, isolated_scenario, delayed_scenario,
    pipelined_scenario, shell_scenario, bash_tool_scenario, lsp_scenario, find_scenario,
    search_scenario, ports_scenario, forward_scenario, remote_scenario, upload_scenario,
    resume_scenario;

/* Waits for an op. Returns it if it succeeded; otherwise records the failure and returns NULL. */
ew_op *step(play *p, ew_op *op);

ew_world *open_local(play *p);

typedef struct shortage {
    void (*begin)(size_t allowance);
    /* Returns false if the allowance is known to have been enough. */
    bool (*end)(bool failed);
    ew_code code;
    uint64_t patience_ms; /* for bash to start, if it would retry for long; else 0 */
} shortage;

typedef struct replaying {
    const scenario *played;
    const shortage *lack;
} replaying;

/* For each allowance from none until it is enough: a step fails with the shortage's code or gives
 * the right result, the world works afterwards, and no memory or descriptor is left. */
#define REPLAY_TEST(name, lack)                                                                    \
    {                                                                                              \
#name "_survives_a_lack_of_" #lack, replay, NULL, replay_teardown, &(replaying)            \
        {                                                                                          \
            &name##_scenario, &(lack)                                                              \
        }                                                                                          \
    }
void replay(void **state);
int replay_teardown(void **state);

#endif
