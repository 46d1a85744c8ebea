#include "machine/walk/parallel.h"

#include "core/worker.h"
#include "machine/walk/directory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_AHEAD = 512, /* tasks */
    MOST_AHEAD_BYTES = 8 << 20,
    TASKS_ALONE = 4 /* a smaller tree is done before a thread would have started */
};

/* Some items of one directory. All tasks are in one list, in the order of their output. */
typedef struct task {
    ewi_list link;
    enum {
        WAITING, /* it stands for all the items from the directory's `next` on */
        RUNNING,
        DONE
    } state;
    ewi_directory *directory;
    size_t first;
    size_t end;
    ewi_walk_output output;
} task;

typedef struct shared {
    const ewi_walk_args *args;
    const ewi_visitor *visitor;
    int top;
    atomic_bool over;

    pthread_mutex_t lock; /* over the rest, and each directory's `next` */
    pthread_cond_t changed;
    ewi_list tasks;
    size_t undelivered; /* bytes */
    size_t taken;
    bool delivering;
    int error;
    size_t helper_count;
    pthread_t helpers[EWI_MOST_TREE_THREADS];
} shared;

typedef struct thread {
    shared *walk;
    ewi_walker walker;
    void *state;
} thread;

static task *new_task(ewi_directory *directory)
{
    task *made = malloc(sizeof *made);
    if (made)
        *made = (task){.state = WAITING, .directory = ewi_directory_retain(directory)};
    return made;
}

static void free_task(task *done)
{
    ewi_directory_release(done->directory);
    ewi_buffer_free(&done->output.data);
    free(done);
}

/* Under the lock. An error in work that was no longer wanted does not count. */
static void end_walk(shared *walk, int error)
{
    if (!atomic_exchange(&walk->over, true))
        walk->error = error;
    pthread_cond_broadcast(&walk->changed);
}

static int visit(thread *self, task *work)
{
    if (ew_op_stop_reason(self->walk->args->op))
        return ECANCELED;
    return self->walk->visitor->visit(self->state, &self->walker.entry, &work->output);
}

static int visit_problem(thread *self, task *work, const ewi_item *item, int error)
{
    if (ewi_walk_is_fatal(error) || !self->walker.at)
        return error;
    if (ewi_walk_has_vanished(error))
        return 0;
    if (ewi_walker_describe(&self->walker, EWI_WALK_PROBLEM, item, -1))
        return ENOMEM;
    self->walker.entry.error = error;
    return visit(self, work);
}

/* `*beneath` becomes the task for what the directory holds. */
static int enter(thread *self, task *work, const ewi_item *item, task **beneath)
{
    ewi_walker *walker = &self->walker;
    int error = ewi_walker_enter(walker, item);
    if (error)
        return visit_problem(self, work, item, error);
    if (walker->at->count && !(*beneath = new_task(walker->at)))
        return ENOMEM;
    if (!walker->fault.error)
        return 0;
    ewi_walker_describe_fault(walker);
    return visit(self, work);
}

static int run(thread *self, task *work, task **beneath)
{
    ewi_walker *walker = &self->walker;
    const ewi_directory *directory = work->directory;
    if (!directory)
        return enter(self, work, NULL, beneath);
    int dir = -1;
    int error = ewi_walker_move(walker, work->directory);
    if (!error && self->walk->visitor->needs_dir && (dir = ewi_trail_dir(&walker->trail)) < 0)
        return visit_problem(self, work, NULL, errno);
    for (size_t i = work->first; !error && i < work->end && !self->walk->over; i++) {
        const ewi_item *item = directory->items + i;
        if (!ewi_item_is_repeated(directory, item) &&
            !(error = ewi_walker_describe(walker, EWI_WALK_ENTRY, item, dir)))
            error = visit(self, work);
        /* A directory is a task by itself. */
        if (!error && ewi_item_is_entered(self->walk->args, directory, item))
            return enter(self, work, item, beneath);
    }
    return error;
}

/* Splits off a batch of files, or one directory, which leaves the rest to others meanwhile. */
static task *split(shared *walk, task *rest)
{
    ewi_directory *directory = rest->directory;
    if (!directory)
        return rest;
    size_t first = directory->next;
    size_t end = first + 1;
    while (end < directory->count && end - first < walk->visitor->batch &&
           directory->items[first].type != EW_FILE_DIRECTORY &&
           directory->items[end].type != EW_FILE_DIRECTORY)
        end++;
    task *front = end == directory->count ? rest : new_task(directory);
    if (!front) {
        end_walk(walk, ENOMEM);
        return NULL;
    }
    if (front != rest)
        ewi_list_append(&rest->link, &front->link);
    front->first = first;
    front->end = directory->next = end;
    return front;
}

/* The earliest task that waits, unless that is too far ahead. */
static task *first_waiting(shared *walk)
{
    size_t reach = walk->undelivered < MOST_AHEAD_BYTES ? MOST_AHEAD : 1;
    for (ewi_list *link = walk->tasks.next; link != &walk->tasks && reach--; link = link->next) {
        if (EWI_OWNER(link, task, link)->state == WAITING)
            return EWI_OWNER(link, task, link);
    }
    return NULL;
}

/* Under the lock, which it lets go of while the visitor has an output. */
static void deliver(shared *walk)
{
    if (walk->delivering)
        return;
    walk->delivering = true;
    while (!walk->over && !ewi_list_empty(&walk->tasks) &&
           EWI_OWNER(walk->tasks.next, task, link)->state == DONE) {
        task *done = EWI_OWNER(ewi_list_shift(&walk->tasks), task, link);
        walk->undelivered -= done->output.data.length;
        pthread_mutex_unlock(&walk->lock);
        bool more = walk->visitor->deliver(walk->visitor->user, &done->output);
        free_task(done);
        pthread_mutex_lock(&walk->lock);
        if (!more)
            end_walk(walk, 0);
    }
    walk->delivering = false;
    if (ewi_list_empty(&walk->tasks))
        end_walk(walk, 0);
}

static void finish(shared *walk, task *work, task *beneath, int error)
{
    if (error)
        end_walk(walk, error);
    if (beneath)
        ewi_list_append(work->link.next, &beneath->link);
    work->state = DONE;
    walk->undelivered += work->output.data.length;
    if (!work->output.data.length) {
        ewi_list_remove(&work->link);
        free_task(work);
    }
    deliver(walk);
}

static void *work_on(void *argument);

/* Under the lock, when there is a task that no thread is free for. */
static void add_helper(shared *walk)
{
    size_t most = walk->visitor->threads ? walk->visitor->threads : EWI_MOST_TREE_THREADS;
    if (walk->helper_count + 1 < most && walk->helper_count < EWI_MOST_TREE_THREADS &&
        ++walk->taken > TASKS_ALONE && first_waiting(walk))
        walk->helper_count += ewi_tree_helper_start(
            walk->args->op, walk->helpers + walk->helper_count, work_on, walk);
}

static void *work_on(void *argument)
{
    shared *walk = argument;
    const ewi_visitor *visitor = walk->visitor;
    thread self = {.walk = walk};
    self.state = visitor->begin ? visitor->begin(visitor->user, &walk->over) : visitor->user;
    int error = ewi_walker_open(&self.walker, walk->args, walk->top);
    pthread_mutex_lock(&walk->lock);
    if (error || !self.state)
        end_walk(walk, ENOMEM);
    while (!walk->over) {
        task *work = first_waiting(walk);
        if (!work) {
            pthread_cond_wait(&walk->changed, &walk->lock);
        } else if ((work = split(walk, work))) {
            task *beneath = NULL;
            work->state = RUNNING;
            add_helper(walk);
            pthread_cond_signal(&walk->changed);
            pthread_mutex_unlock(&walk->lock);
            error = run(&self, work, &beneath);
            pthread_mutex_lock(&walk->lock);
            finish(walk, work, beneath, error);
        }
    }
    pthread_mutex_unlock(&walk->lock);
    ewi_walker_close(&self.walker);
    if (self.state && visitor->end)
        visitor->end(self.state);
    return NULL;
}

int ewi_walk_parallel(const ewi_walk_args *args, const ewi_visitor *visitor)
{
    shared walk = {.args = args, .visitor = visitor};
    walk.top = openat(args->dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (walk.top < 0)
        return errno;
    task *first = new_task(NULL);
    if (!first) {
        close(walk.top);
        return ENOMEM;
    }
    pthread_mutex_init(&walk.lock, NULL);
    pthread_cond_init(&walk.changed, NULL);
    ewi_list_init(&walk.tasks);
    ewi_list_append(&walk.tasks, &first->link);
    work_on(&walk);
    for (size_t i = 0; i < walk.helper_count; i++)
        ewi_tree_helper_join(args->op, walk.helpers[i]);
    EWI_LIST_EACH (link, &walk.tasks)
        free_task(EWI_OWNER(link, task, link));
    pthread_cond_destroy(&walk.changed);
    pthread_mutex_destroy(&walk.lock);
    close(walk.top);
    return walk.error;
}
