/* The handles that the client holds. Their numbers are never used again, so a late request cannot
 * reach a stranger. */
#include "serve/server.h"

#include <stdlib.h>

static ewi_list *bucket_of(ewi_server *server, uint64_t id)
{
    return &server->handles[id % EWI_HANDLE_BUCKETS];
}

ewi_lent *ewi_lent_find(ewi_server *server, uint64_t id)
{
    if (id == 0)
        return NULL;
    EWI_LIST_EACH (link, bucket_of(server, id)) {
        ewi_lent *lent = EWI_OWNER(link, ewi_lent, link);
        if (lent->id == id)
            return lent;
    }
    return NULL;
}

bool ewi_lend(ewi_wire_request *request, ew_op *op, ewi_handle_ids *ids)
{
    ewi_server *server = request->server;
    for (ew_slot slot = 0; slot < EW_SLOT_OBJECT; slot++) {
        ew_handle *handle = ew_op_take(op, slot);
        if (!handle)
            continue;
        ewi_lent *lent = malloc(sizeof *lent);
        if (!lent) {
            ew_handle_close(handle);
            ewi_lent_close_from(server, request->id);
            return false;
        }
        *lent = (ewi_lent){.id = ++server->last_handle, .origin = request->id, .handle = handle};
        ewi_list_init(&lent->turns);
        ewi_list_append(bucket_of(server, lent->id), &lent->link);
        ids->ids[slot] = lent->id;
    }
    return true;
}

/* A write's loss counts only for what comes after it, so it waits for those ahead to start. */
void ewi_lent_skip(const ewi_wire_request *request)
{
    ewi_lent *lent = ewi_lent_find(request->server, request->handle);
    bool writes = request->method && request->method->writes == EWI_WRITES_PART;
    if (!lent || !(writes || request->gap_follows))
        return;
    if (ewi_list_empty(&request->turn) || request->turn.prev == &lent->turns)
        ewi_handle_lose_write(lent->handle);
    else
        EWI_OWNER(request->turn.prev, ewi_wire_request, turn)->gap_follows = true;
}

/* Starting a request can send, and so close other streams, and so close this handle. */
void ewi_lent_advance(ewi_server *server, uint64_t id)
{
    for (ewi_lent *lent; (lent = ewi_lent_find(server, id)) && !ewi_list_empty(&lent->turns);) {
        ewi_wire_request *first = EWI_OWNER(lent->turns.next, ewi_wire_request, turn);
        if (!first->whole)
            return;
        ewi_list_remove(&first->turn);
        bool gap_follows = first->gap_follows;
        ewi_request_start(first);
        if (gap_follows && (lent = ewi_lent_find(server, id)))
            ewi_handle_lose_write(lent->handle);
    }
}

void ewi_lent_close(ewi_lent *lent)
{
    ewi_list_remove(&lent->link);
    ew_handle_close(lent->handle);
    for (ewi_list *link; (link = ewi_list_shift(&lent->turns));) {
        ewi_wire_request *request = EWI_OWNER(link, ewi_wire_request, turn);
        if (request->whole)
            ewi_request_start(request);
    }
    free(lent);
}

void ewi_lent_close_from(ewi_server *server, int32_t origin)
{
    ewi_list doomed;
    ewi_list_init(&doomed);
    for (size_t i = 0; i < EWI_HANDLE_BUCKETS; i++) {
        EWI_LIST_EACH (link, &server->handles[i]) {
            if (origin == 0 || EWI_OWNER(link, ewi_lent, link)->origin == origin) {
                ewi_list_remove(link);
                ewi_list_append(&doomed, link);
            }
        }
    }
    for (ewi_list *link; (link = ewi_list_shift(&doomed));)
        ewi_lent_close(EWI_OWNER(link, ewi_lent, link));
}
