#include "subprocess/confined.h"

#include "keeper/confine.h"
#include "keeper/sockets.h"
#include "subprocess/subprocess.h"

#include <errno.h>
#include <stdlib.h>

enum {
    READ_BYTES = 32 * 1024 /* of each end of each stream, for error messages */
};

static bool make_network(void *program, ew_op *op, int fds[EWI_NETWORK_FD_COUNT])
{
    return ewi_namespaces_make_network(program, op, fds);
}

ew_code ewi_confined_record(ewi_confined *self, const ewi_rules *rules, const char *cwd, ew_op *op)
{
    free(self->record);
    self->record = rules->guarded ? ewi_launch_record_new(rules, cwd, op) : NULL;
    return rules->guarded && !self->record ? EW_NO_MEMORY : EW_OK;
}

ew_code ewi_confined_open(ewi_confined *self, const ewi_local *local,
                          const ewi_confinement *confinement, ew_op *op)
{
    const ewi_rules *rules = &confinement->rules;
    self->placement.isolated = confinement->flags & EWI_CONFINE_MOUNTS;
    self->review.world = local->world;
    if (!rules->loopback)
        return EW_OK;
    self->user.denials = &self->denials;
    if (!ewi_network_join(local, rules, make_network, &local->subprocess->pool.program, op,
                          &self->user))
        return EW_IO;
    self->placement.unix_sockets = confinement->unix_sockets;
    self->placement.network = ewi_network_serial(self->user.network);
    self->placement.network_fds = ewi_network_fds(self->user.network);
    return EW_OK;
}

bool ewi_confined_sockets(const ewi_local *local, const ewi_rules *rules, ew_op *op,
                          int fds[EWI_NETWORK_FD_COUNT])
{
    if (!rules->loopback) {
        if (!ewi_sockets_make(fds))
            ew_op_set_error(op, EW_OK, errno, "cannot make a socket");
        return fds[0] >= 0;
    }
    ewi_program *program = &local->subprocess->pool.program;
    ewi_network_user user = {0};
    bool made = ewi_network_join(local, rules, make_network, program, op, &user) &&
                ewi_namespaces_make_sockets(program, ewi_network_fds(user.network), op, fds);
    ewi_network_leave(&user);
    return made;
}

static void infer_from(ewi_confined *self, const ewi_retained *kept, uint64_t start, uint64_t end)
{
    size_t length = (size_t)(end - start);
    char *text = length ? malloc(length) : NULL;
    self->review.found.incomplete |= length && !text;
    if (!text)
        return;
    ewi_retained_copy(kept, start, end, text);
    ewi_denials_infer(&self->review.found, &self->record->rules, self->record->cwd, text, length);
    free(text);
}

static void infer_from_stream(ewi_confined *self, const ewi_retained *kept)
{
    uint64_t total = kept->total;
    if (total <= kept->head + kept->tail && total <= 2ULL * READ_BYTES) {
        infer_from(self, kept, 0, total);
        return;
    }
    infer_from(self, kept, 0, kept->head < READ_BYTES ? kept->head : READ_BYTES);
    infer_from(self, kept, total - (kept->tail < READ_BYTES ? kept->tail : READ_BYTES), total);
}

static void find_denials(ewi_chore *chore)
{
    ewi_confined *self = EWI_OWNER(chore, ewi_confined, review.chore);
    const ewi_channels *channels = self->review.channels;
    ewi_launch_record_review(self->record, &self->review.found);
    for (size_t i = 0; i < sizeof channels->collectors / sizeof *channels->collectors; i++)
        infer_from_stream(self, &channels->collectors[i].kept);
}

static void add_denials(ewi_chore *chore)
{
    ewi_confined *self = EWI_OWNER(chore, ewi_confined, review.chore);
    ewi_denials *found = &self->review.found;
    for (size_t i = 0; i < found->count; i++) {
        const ew_denial *item = &found->items[i];
        ewi_denials_add(&self->denials, (ew_denial_kind)item->kind, item->target, item->inferred);
    }
    self->denials.incomplete |= found->incomplete;
    ewi_denials_free(found);
    self->reviewing = false;
    self->review.done(self->review.user);
}

void ewi_confined_leave(ewi_confined *self)
{
    ewi_network_leave(&self->user);
}

void ewi_confined_review(ewi_confined *self, const ewi_channels *channels, ewi_port_fn done,
                         void *user)
{
    bool has_output = channels->collectors[0].kept.total || channels->collectors[1].kept.total;
    self->reviewing = self->record && (has_output || *self->record->missing);
    if (!self->reviewing)
        return;
    self->review.channels = channels;
    self->review.done = done;
    self->review.user = user;
    ewi_chore_start(&self->review.chore, self->review.world, find_denials, add_denials);
}

void ewi_confined_free(ewi_confined *self)
{
    ewi_network_leave(&self->user);
    ewi_denials_free(&self->denials);
    free(self->record);
}
