#include "machine/waiter.h"

static void on_stop(ew_op *op, void *user)
{
    ew_op_check_stop(op);
    ewi_waiter_settle(user);
}

ewi_waiter *ewi_waiter_add(ewi_list *list, ew_op *op)
{
    ewi_waiter *waiter = ew_op_alloc(op, sizeof *waiter);
    if (!waiter) {
        ew_op_settle(op);
        return NULL;
    }
    *waiter = (ewi_waiter){.op = op};
    ewi_list_append(list, &waiter->link);
    ew_op_on_stop(op, on_stop, waiter);
    return waiter;
}

ewi_waiter *ewi_waiter_first(ewi_list *list)
{
    return ewi_list_empty(list) ? NULL : EWI_OWNER(list->next, ewi_waiter, link);
}

void ewi_waiter_settle(ewi_waiter *waiter)
{
    ewi_list_remove(&waiter->link);
    ew_op_settle(waiter->op);
}

void ewi_waiter_review(ewi_list *list, bool (*answer)(void *self, ew_op *op), void *self)
{
    EWI_LIST_EACH (link, list) {
        ewi_waiter *waiter = EWI_OWNER(link, ewi_waiter, link);
        if (answer(self, waiter->op))
            ewi_waiter_settle(waiter);
    }
}
