#include "subprocess/survey.h"

#include "util/buffer.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    BLAMED_MAX = 16,
    SALVAGE_PASSES = 3
};

int ewi_survey_walk(pid_t top, ewi_tree_visit visit, void *user)
{
    ewi_tree_slot *slots = malloc(EWI_TREE_MAX * sizeof *slots);
    int error = slots ? ewi_tree_walk(top, slots, EWI_TREE_MAX, visit, user) : ENOMEM;
    free(slots);
    return error;
}

typedef struct listing {
    ew_op *op;
    ewi_buffer pointers;
    bool failed;
} listing;

static ewi_tree_step list_member(const ewi_tree_member *found, void *user)
{
    listing *self = user;
    ew_member *member = ew_op_alloc(self->op, sizeof *member);
    const char *name = ew_op_copy(self->op, found->name, strlen(found->name));
    self->failed = !member || !name || !ewi_buffer_append(&self->pointers, &member, sizeof member);
    if (self->failed)
        return EWI_TREE_STOP;
    *member = (ew_member){.size = sizeof *member, .pid = found->pid, .name = name};
    return EWI_TREE_DESCEND;
}

void ewi_survey_list(ew_op *op, pid_t keeper)
{
    listing self = {.op = op};
    const ew_member *end = NULL;
    int error = keeper ? ewi_survey_walk(keeper, list_member, &self) : 0;
    if (self.failed || !ewi_buffer_append(&self.pointers, &end, sizeof end))
        error = ENOMEM;
    if (error) {
        ewi_buffer_free(&self.pointers);
        ew_op_set_error(op, error == E2BIG ? EW_LIMIT : EW_OK, error, "cannot list the members");
        return;
    }
    ew_members *result = ew_op_result(op);
    result->members = ew_op_adopt(op, self.pointers.data);
    result->count = result->members ? self.pointers.length / sizeof end - 1 : 0;
}

typedef struct blame {
    ewi_buffer text;
    size_t count;
} blame;

static ewi_tree_step blame_member(const ewi_tree_member *member, void *user)
{
    blame *self = user;
    if (self->count++ == BLAMED_MAX) {
        ewi_buffer_append_text(&self->text, " and more");
        return EWI_TREE_STOP;
    }
    ewi_buffer_printf(&self->text, "%s%d (%s)", self->count > 1 ? ", " : "", member->pid,
                      member->name);
    return EWI_TREE_DESCEND;
}

void ewi_survey_blame(ew_op *op, pid_t keeper, int error)
{
    blame self = {0};
    ewi_survey_walk(keeper, blame_member, &self);
    ew_op_set_error(op, error ? EW_OK : EW_IO, error, "cannot kill %s",
                    self.text.length ? self.text.data : "members that /proc does not show");
    ewi_buffer_free(&self.text);
}

uint64_t ewi_survey_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    uint64_t rate = (uint64_t)sysconf(_SC_CLK_TCK);
    return (uint64_t)now.tv_sec * rate + (uint64_t)now.tv_nsec * rate / 1000000000;
}

typedef struct salvage {
    pid_t root;
    uint64_t started;
    bool recycled;
    bool found;
} salvage;

static ewi_tree_step check_root(const ewi_tree_member *member, void *user)
{
    salvage *self = user;
    self->recycled = member->pid == self->root && member->started > self->started;
    return member->pid == self->root ? EWI_TREE_STOP : EWI_TREE_DESCEND;
}

static ewi_tree_step kill_member(const ewi_tree_member *member, void *user)
{
    (void)user;
    ewi_tree_signal(member, SIGKILL);
    return EWI_TREE_DESCEND;
}

static ewi_tree_step kill_if_in_session(const ewi_tree_member *member, void *user)
{
    salvage *self = user;
    if (member->session == self->root && ewi_tree_signal(member, SIGSTOP) == 0) {
        self->found = true;
        ewi_survey_walk(member->pid, kill_member, NULL);
        ewi_tree_signal(member, SIGKILL);
    }
    return EWI_TREE_DESCEND;
}

/* A /proc of an outer pid namespace has other numbers than the root's pid is given in. */
static bool proc_is_ours(void)
{
    char text[16] = "";
    return readlink("/proc/self", text, sizeof text - 1) > 0 && strtol(text, NULL, 10) == getpid();
}

/* The keeper held the root's pid until a moment ago, and the session holds it while it has members.
 * So the number is still ours, unless a younger process has it now. */
void ewi_survey_salvage(pid_t root, uint64_t started)
{
    salvage self = {.root = root, .started = started, .found = proc_is_ours()};
    ewi_tree_scan(check_root, &self);
    for (int pass = 0; pass < SALVAGE_PASSES && self.found && !self.recycled; pass++) {
        self.found = false;
        ewi_tree_scan(kill_if_in_session, &self);
    }
}
