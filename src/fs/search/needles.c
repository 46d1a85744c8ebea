/* Choosing needles from an outline.
 *
 * A needle is a run of bytes that a match must hold if it is all ASCII there. Where something else
 * could stand in the run, one more needle looks for that. */
#include "fs/search/outline.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MOST_STEPS = 20000,
    LOOK_COST = 10 /* of running PCRE2 on a line, where comparing a needle costs 1 */
};

typedef struct run {
    size_t length;
    const ewi_node *bytes[EWI_NEEDLE_BYTES];
} run;

/* Every match holds one of these. */
typedef struct option {
    double cost;
    ewi_beyond beyond;
    size_t count;
    run runs[EWI_MOST_NEEDLES - 1];
} option;

typedef struct chooser {
    const ewi_node *nodes;
    size_t steps;
    int error;
} chooser;

/* One alternative of the pattern, as far as it has been read. */
typedef struct branch {
    run current;
    option best;
} branch;

static const double no_option = 1e9;
static const double beyond_cost[] = {[EWI_BEYOND_FOLDS] = 0.0005, [EWI_BEYOND_ANY] = 0.003};

static bool is_better(const option *best, double cost, ewi_beyond beyond)
{
    return cost + beyond_cost[beyond] < best->cost + beyond_cost[best->beyond];
}

/* Ends the current run, and keeps its best part if that is the best so far. */
static void end_run(branch *b)
{
    double frequencies[EWI_NEEDLE_BYTES];
    for (size_t i = 0; i < b->current.length; i++)
        frequencies[i] = ewi_set_frequency(&b->current.bytes[i]->set);
    for (size_t first = 0; first < b->current.length; first++) {
        run part = {0};
        ewi_beyond beyond = EWI_BEYOND_NOTHING;
        double whole = 1;
        double probed = 1;
        for (size_t i = first; i < b->current.length; i++) {
            const ewi_node *byte = part.bytes[part.length++] = b->current.bytes[i];
            beyond = byte->beyond > beyond ? byte->beyond : beyond;
            /* Neighbours in real text go together more often than chance would have it. */
            whole *= i == first || frequencies[i] > 0.25 ? frequencies[i] : 4 * frequencies[i];
            double last = part.length < EWI_PROBES
                              ? whole
                              : frequencies[i] * frequencies[i - 1] * frequencies[i - 2];
            probed = last < probed ? last : probed;
            if (is_better(&b->best, probed + LOOK_COST * whole, beyond)) {
                b->best.cost = probed + LOOK_COST * whole;
                b->best.beyond = beyond;
                b->best.count = 1;
                b->best.runs[0] = part;
            }
        }
    }
    b->current.length = 0;
}

static void read_node(chooser *c, const ewi_node *node, branch *b);

static void read_branch(chooser *c, const ewi_node *node, branch *b)
{
    b->current.length = 0;
    b->best.cost = no_option;
    b->best.beyond = EWI_BEYOND_NOTHING;
    b->best.count = 0;
    read_node(c, node, b);
    end_run(b);
}

static void read_choice(chooser *c, const ewi_node *node, branch *b)
{
    struct {
        branch each;
        option all;
    } *work = calloc(1, sizeof *work);
    if (!work) {
        c->error = ENOMEM;
        return;
    }
    option *all = &work->all;
    const option *each = &work->each.best;
    for (uint32_t i = node->child; i && all->cost < no_option; i = c->nodes[i].next) {
        read_branch(c, c->nodes + i, &work->each);
        all->cost += all->count + each->count < EWI_MOST_NEEDLES ? each->cost : no_option;
        all->beyond = each->beyond > all->beyond ? each->beyond : all->beyond;
        for (size_t k = 0; all->cost < no_option && k < each->count; k++)
            all->runs[all->count++] = each->runs[k];
    }
    /* Several needles are slower to look for than one. */
    all->cost += beyond_cost[EWI_BEYOND_FOLDS];
    if (is_better(&b->best, all->cost, all->beyond))
        b->best = *all;
    free(work);
}

static void read_times(chooser *c, const ewi_node *node, uint32_t times, branch *b)
{
    for (uint32_t i = 0; i < times && !c->error; i++)
        read_node(c, node, b);
}

static void read_node(chooser *c, const ewi_node *node, branch *b)
{
    if (++c->steps > MOST_STEPS) {
        c->error = ENOTSUP;
    } else if (node->kind == EWI_NODE_BYTE) {
        if (b->current.length == EWI_NEEDLE_BYTES)
            end_run(b);
        b->current.bytes[b->current.length++] = node;
    } else if (node->kind == EWI_NODE_SEQUENCE) {
        for (uint32_t i = node->child; i && !c->error; i = c->nodes[i].next)
            read_node(c, c->nodes + i, b);
    } else if (node->kind == EWI_NODE_CHOICE) {
        end_run(b);
        read_choice(c, node, b);
    } else if (node->kind == EWI_NODE_REPEAT) {
        /* The first repeats go on from what is before, and the last lead up to what follows. */
        uint32_t times = node->least < EWI_NEEDLE_BYTES ? node->least : EWI_NEEDLE_BYTES;
        read_times(c, c->nodes + node->child, times, b);
        if (times != node->most) {
            end_run(b);
            read_times(c, c->nodes + node->child, times, b);
        }
    }
}

static void add_needles(const option *best, ewi_finder *finder)
{
    for (const run *each = best->runs; each < best->runs + best->count; each++) {
        ewi_needle *needle = finder->needles + finder->count++;
        for (; needle->length < each->length; needle->length++)
            needle->sets[needle->length] = each->bytes[needle->length]->set;
    }
    ewi_needle *extra = finder->needles + finder->count;
    finder->count += best->beyond != EWI_BEYOND_NOTHING;
    if (best->beyond == EWI_BEYOND_ANY) {
        *extra = (ewi_needle){.length = 1, .sets = {{{0, 0, UINT64_MAX, UINT64_MAX}}}};
    } else if (best->beyond == EWI_BEYOND_FOLDS) {
        extra->length = 2;
        ewi_set_add(extra->sets, 0xC5);
        ewi_set_add(extra->sets + 1, 0xBF);
        ewi_set_add(extra->sets, 0x84);
        ewi_set_add(extra->sets + 1, 0xAA);
    }
}

int ewi_outline_needles(const ewi_node *nodes, ewi_finder *finder, double *cost)
{
    chooser c = {.nodes = nodes};
    branch *whole = malloc(sizeof *whole);
    if (!whole)
        return ENOMEM;
    read_branch(&c, nodes, whole);
    if (!c.error && !whole->best.count)
        c.error = ENOTSUP;
    if (!c.error) {
        *cost = whole->best.cost;
        add_needles(&whole->best, finder);
        ewi_finder_prepare(finder);
    }
    free(whole);
    return c.error;
}
