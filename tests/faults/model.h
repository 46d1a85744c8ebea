/* A seeded test that throws random operations, cancels and closes at a world. */
#ifndef FAULTS_MODEL_H
#define FAULTS_MODEL_H

#include "harness.h"

#include <execworld/call.h>

#include <pthread.h>
#include <stdatomic.h>

enum {
    MODEL_OPS = 600, /* in one round */
    MODEL_PLACES = 10
};

typedef enum kind {
    KIND_NONE, /* the world itself */
    KIND_PIPED,
    KIND_TERMINAL,
    KIND_WATCH,
    KIND_WRITER,
    KIND_SHELL,
    KIND_LSP,
    KIND_FORWARD
} kind;

/* The bytes that went through one `cat`, as its ops reported them. */
typedef struct ledger {
    atomic_ullong written;
    atomic_ullong read;
    atomic_bool spoiled; /* it was told to end, so bytes may be lost */
} ledger;

/* Room for one handle. The lock stands for the handle's one owner. */
typedef struct place {
    pthread_mutex_t lock;
    kind meant_for;
    kind kind; /* that, or none while it is empty */
    ew_process *process;
    ew_stream *in;
    ew_stream *out;
    ew_watch *watch;
    ew_shell *shell;
    ew_lsp *lsp;
    ew_forward *forward;
    uint32_t forward_port; /* 0 once it is given up */
    ledger *bytes;
} place;

typedef struct model model;
typedef struct record record;

typedef struct action {
    kind needs;
    kind makes;
    ew_op *(*start)(record *r, place *at);
    void (*check)(record *r, ew_op *op); /* may be NULL */
    ew_code also[3];                     /* failures besides a stop that it may meet */
    bool rare;                           /* it ends what others would use */
} action;

/* One op. */
struct record {
    model *m;
    const action *what;
    place *at;
    uint64_t random;
    ew_cancel *token;
    ledger *bytes;     /* of the handle that it is on */
    ledger made;       /* of the handle that it makes */
    ew_op *_Atomic op; /* retained until the round ends */
    bool has_deadline;
    bool spared; /* from cancels, or slow ops would never get to succeed */
    atomic_bool cancelled;
    atomic_uint settlements;
};

struct model {
    ewt *t;
    ew_world *world;
    ew_caller *caller;
    int listener;
    uint32_t port;
    uint64_t seed;
    atomic_ullong draws;
    atomic_size_t claimed; /* records; it may pass MODEL_OPS */
    atomic_size_t pending;
    atomic_bool ending; /* the world is being shut down */
    atomic_flag violated;
    char violation[512];
    place places[MODEL_PLACES];
    record records[MODEL_OPS];
};

/* Each ends in {0}. */
extern const action model_actions[], model_tool_actions[], model_port_actions[];

/* Records the first broken promise. Safe on any thread. */
void model_violation(model *m, const char *format, ...) EWT_PRINTF(2);

const char *model_shared_file(const record *r);
void model_check_ran(record *r, ew_op *op);
void model_make_tree(model *m);
void model_listen(model *m);

void model_take_handle(record *r, ew_op *op, place *at);
void model_close_place(place *at);

/* After the round, with nothing pending. */
void model_check_ledgers(model *m);
void model_check_files(model *m);
void model_check_trees(model *m);

#endif
