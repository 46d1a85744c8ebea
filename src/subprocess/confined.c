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

ew_code ewi_confined_open(ewi_confined *self, const ewi_local *local,
                          const ewi_confinement *confinement, const char *cwd, ew_op *op)
{
    const ewi_rules *rules = &confinement->rules;
    self->placement.isolated = confinement->flags & EWI_CONFINE_MOUNTS;
    if (rules->guarded && !(self->record = ewi_launch_record_new(rules, cwd, op)))
        return EW_NO_MEMORY;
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
    self->denials.incomplete |= length && !text;
    if (!text)
        return;
    ewi_retained_copy(kept, start, end, text);
    ewi_denials_infer(&self->denials, &self->record->rules, self->record->cwd, text, length);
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

void ewi_confined_finish(ewi_confined *self, const ewi_channels *channels)
{
    ewi_network_leave(&self->user);
    if (!self->record)
        return;
    ewi_launch_record_review(self->record, &self->denials);
    for (size_t i = 0; i < sizeof channels->collectors / sizeof *channels->collectors; i++)
        infer_from_stream(self, &channels->collectors[i].kept);
}

void ewi_confined_free(ewi_confined *self)
{
    ewi_network_leave(&self->user);
    ewi_denials_free(&self->denials);
    free(self->record);
}
