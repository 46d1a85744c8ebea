#include "core/chore.h"
#include "core/world.h"

#include <stdlib.h>
#include <unistd.h>

static void finish(ewi_task *task)
{
    ewi_chore *chore = EWI_OWNER(task, ewi_chore, task);
    ew_world *world = chore->world;
    chore->done(chore);
    ewi_world_chore_done(world);
}

void ewi_chore_start(ewi_chore *chore, ew_world *world, ewi_chore_fn work, ewi_chore_fn done)
{
    EWI_ASSERT_ON_LOOP(world->runtime);
    *chore = (ewi_chore){.world = world, .work = work, .done = done};
    ewi_task_init(&chore->task, finish);
    world->chores++;
    if (!ewi_workers_take_chore(&world->runtime->workers, chore)) {
        work(chore);
        ewi_task_queue(world->runtime, &chore->task);
    }
}

typedef struct closing {
    ewi_chore chore;
    int fd;
} closing;

static void close_descriptor(ewi_chore *chore)
{
    close(EWI_OWNER(chore, closing, chore)->fd);
}

static void free_closing(ewi_chore *chore)
{
    free(EWI_OWNER(chore, closing, chore));
}

void ewi_close_later(ew_world *world, int fd)
{
    if (fd < 0)
        return;
    closing *self = malloc(sizeof *self);
    if (!self) {
        close(fd);
        return;
    }
    self->fd = fd;
    ewi_chore_start(&self->chore, world, close_descriptor, free_closing);
}
