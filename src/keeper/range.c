#include "keeper/range.h"

#include "keeper/caps.h"
#include "keeper/leftover.h"
#include "keeper/members.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>

enum {
    LINGER_MS = 100,     /* for leftovers to finish the root's output */
    SECOND_LOOK_MS = 10, /* an orphan that moves during a walk is missed, and raises no signal */
    SETTLE_STEP_MS = 1,
    SETTLE_MS = 1000,        /* on a busy machine, a new process can wait that long to run */
    READERS_TERM_SHARE = 10, /* the last tenth of the grace */
    KILL_AGAIN_MS = 20,
    SAMPLE_MS = 20,
    SAMPLE_MAX_MS = 200,
    SAMPLE_COST_RATIO = 10, /* a large range is looked at for a tenth of the time */
    STUCK_MS = 5000,
    GIVE_UP_MS = 1000,
    OVERDUE_US = 100000, /* past a deadline, by when a keeper that runs has set the next */
    REAP_BATCH = 128     /* so that a stream of deaths cannot starve the timers */
};

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000 + (uint64_t)time.tv_nsec / 1000;
}

static uint64_t after(uint64_t ms)
{
    return ms > UINT64_MAX / 2000 ? UINT64_MAX : now() + ms * 1000;
}

/* A keeper that somebody stopped must still keep its deadline, so the kernel continues it then.
 * This comes before whatever may make a member send the stop. */
static void continue_at(uint64_t deadline)
{
    static timer_t timer;
    static bool made;
    static uint64_t armed;
    if (deadline == armed)
        return;
    armed = deadline;
    uint64_t due = deadline && deadline != UINT64_MAX ? deadline + OVERDUE_US : 0;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGCONT};
    struct itimerspec when = {
        .it_value = {.tv_sec = (time_t)(due / 1000000), .tv_nsec = (long)(due % 1000000 * 1000)}};
    made = made || timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    if (made)
        timer_settime(timer, TIMER_ABSTIME, &when, NULL);
}

static void enter(ewi_range *range, ewi_range_state state, uint64_t deadline, uint64_t timer)
{
    range->state = state;
    range->deadline = deadline;
    range->timer = timer;
    if (state == EWI_RANGE_IDLE || state >= EWI_RANGE_KILLING)
        range->sample = 0;
    continue_at(deadline);
}

static void become_stuck(ewi_range *range, int error)
{
    ewi_host_link_report(range->link, (ewi_report){.kind = EWI_REPORT_STUCK, .error = error});
    enter(range, EWI_RANGE_STUCK, 0, range->host_gone ? after(GIVE_UP_MS) : 0);
}

static void begin_killing(ewi_range *range)
{
    enter(range, EWI_RANGE_KILLING, after(STUCK_MS), after(KILL_AGAIN_MS));
    ewi_members_kill(range->root);
}

void ewi_range_launch(ewi_range *range, const ewi_child *child)
{
    ewi_report failure = {.kind = EWI_REPORT_FAILED};
    uint64_t deadline = child->launch.timeout_ms ? after(child->launch.timeout_ms) : 0;
    continue_at(deadline);
    pid_t listed;
    pid_t root = ewi_child_start(child, &failure, &listed);
    if (root < 0) {
        continue_at(0);
        ewi_host_link_report(range->link, failure);
        return;
    }
    *range = (ewi_range){.link = range->link,
                         .state = EWI_RANGE_RUNNING,
                         .flags = child->launch.flags,
                         .root = root,
                         .grace_ms = child->launch.grace_ms,
                         .deadline = deadline,
                         .max_processes = child->launch.max_processes,
                         .max_memory_bytes = child->launch.max_memory_bytes};
    if (range->max_processes || range->max_memory_bytes)
        range->sample = after(SAMPLE_MS);
    ewi_root_channels channels = {.input = ewi_leftover_channel(child->fds[EWI_FD_STDIN]),
                                  .output = ewi_leftover_channel(child->fds[EWI_FD_STDOUT]),
                                  .errors = ewi_leftover_channel(child->fds[EWI_FD_STDERR])};
    ewi_members_begin(listed, range->flags & EWI_LAUNCH_TERMINAL, channels);
    ewi_host_link_report(
        range->link,
        (ewi_report){.kind = EWI_REPORT_STARTED, .root = listed, .keeper = ewi_members_keeper()});
}

void ewi_range_terminate(ewi_range *range)
{
    ewi_range_state state = range->state;
    if (state == EWI_RANGE_IDLE || state >= EWI_RANGE_GRACE)
        return;
    if (range->grace_ms == 0) {
        begin_killing(range);
        return;
    }
    bool begun = state >= EWI_RANGE_SETTLING;
    enter(range, EWI_RANGE_GRACE, begun ? range->deadline : after(range->grace_ms), 0);
    if (state == EWI_RANGE_FINISHING)
        ewi_members_ask_readers();
    else
        ewi_members_ask_to_end(range->root);
    range->timer = after(SECOND_LOOK_MS);
}

static uint64_t earlier(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

/* When those that read have had their time, and are asked to end like the rest. */
static uint64_t readers_deadline(const ewi_range *range)
{
    if (range->deadline == UINT64_MAX)
        return UINT64_MAX;
    return range->deadline - range->grace_ms * 1000 / READERS_TERM_SHARE;
}

static void settle(ewi_range *range)
{
    if (now() < range->settled && ewi_members_unsettled()) {
        range->timer = after(SETTLE_STEP_MS);
        return;
    }
    range->state = EWI_RANGE_FINISHING;
    ewi_members_ask_all_but_readers();
    range->timer = earlier(after(SECOND_LOOK_MS), readers_deadline(range));
}

static void begin_settling(ewi_range *range)
{
    if (range->grace_ms == 0) {
        begin_killing(range);
        return;
    }
    enter(range, EWI_RANGE_SETTLING, after(range->grace_ms), 0);
    range->settled = after(earlier(SETTLE_MS, range->grace_ms / 2));
    settle(range);
}

static void go_on_finishing(ewi_range *range)
{
    if (now() >= readers_deadline(range)) {
        ewi_range_terminate(range);
        return;
    }
    ewi_members_ask_orphans();
    range->timer = readers_deadline(range);
}

void ewi_range_signal(ewi_range *range, const ewi_keeper_request *request)
{
    if (range->state == EWI_RANGE_IDLE)
        return;
    ewi_report answer = {.kind = EWI_REPORT_SIGNALLED, .error = ESRCH};
    if (request->kind == EWI_REQUEST_SIGNAL_RANGE)
        answer.error = ewi_members_signal(range->root, request->signal);
    else if (range->root)
        answer.error = kill(range->root, request->signal) < 0 ? errno : 0;
    ewi_host_link_report(range->link, answer);
}

/* A child's usage includes that of the descendants that it reaped. */
static void account(ewi_range *range, pid_t pid, int status, const struct rusage *usage)
{
    if (!WIFEXITED(status) && !WIFSIGNALED(status))
        return; /* a stop of a child that asked to be traced */
    range->cpu_us += (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000 +
                     (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec);
    uint64_t rss_bytes = (uint64_t)usage->ru_maxrss * 1024;
    if (rss_bytes > range->peak_rss_bytes)
        range->peak_rss_bytes = rss_bytes;
    if (pid != range->root)
        return;
    range->root = 0;
    range->outlived = range->state == EWI_RANGE_RUNNING;
    ewi_host_link_report(range->link,
                         (ewi_report){.kind = EWI_REPORT_EXITED,
                                      .exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                                      .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                                      .timed_out = range->timed_out,
                                      .cap = range->cap});
}

static void pursue_survivors(ewi_range *range)
{
    if (range->state == EWI_RANGE_RUNNING && !range->root) {
        if (range->flags & EWI_LAUNCH_KEEP_LEFTOVERS)
            enter(range, EWI_RANGE_LEFTOVERS, range->deadline, after(LINGER_MS));
        else
            begin_settling(range);
    } else if (range->state == EWI_RANGE_SETTLING) {
        settle(range);
    } else if (range->state == EWI_RANGE_FINISHING || range->state == EWI_RANGE_GRACE) {
        ewi_members_ask_orphans();
    } else if (range->state >= EWI_RANGE_KILLING) {
        ewi_members_kill(range->root);
    }
    if (range->state == EWI_RANGE_STUCK && range->host_gone)
        range->timer = after(GIVE_UP_MS);
}

void ewi_range_reap(ewi_range *range)
{
    if (range->state == EWI_RANGE_IDLE)
        return;
    pid_t pid = 1;
    for (int i = 0; i < REAP_BATCH && pid > 0; i++) {
        int status;
        struct rusage usage;
        pid = ewi_members_reap(range->state >= EWI_RANGE_KILLING, &status, &usage);
        if (pid > 0)
            account(range, pid, status, &usage);
    }
    range->more_to_reap = pid > 0;
    /* Every orphan becomes our child, so having none proves that no descendant is left. */
    if (pid < 0 && errno == ECHILD) {
        enter(range, EWI_RANGE_IDLE, 0, 0);
        ewi_host_link_report(range->link,
                             (ewi_report){.kind = EWI_REPORT_EMPTY,
                                          .cap = range->cap,
                                          .cpu_us = range->cpu_us,
                                          .peak_rss_bytes = range->peak_rss_bytes,
                                          .leftovers = range->outlived ? ewi_members_ended() : 0});
    } else {
        ewi_host_link_flush(range->link); /* news of an exit does not wait for a walk */
        pursue_survivors(range);
    }
}

void ewi_range_lose_host(ewi_range *range)
{
    range->host_gone = true;
    ewi_range_terminate(range);
    if (range->state == EWI_RANGE_STUCK)
        range->timer = after(GIVE_UP_MS);
}

int ewi_range_patience(const ewi_range *range)
{
    if (range->more_to_reap)
        return 0;
    uint64_t next = range->deadline;
    if (!next || (range->timer && range->timer < next))
        next = range->timer;
    if (!next || (range->sample && range->sample < next))
        next = range->sample;
    if (!next)
        return -1;
    uint64_t time = now();
    uint64_t ms = next > time ? (next - time - 1) / 1000 + 1 : 0;
    return ms > INT_MAX ? INT_MAX : (int)ms;
}

static void pass_deadline(ewi_range *range)
{
    if (range->state == EWI_RANGE_KILLING) {
        become_stuck(range, 0);
    } else if (range->state >= EWI_RANGE_SETTLING) {
        begin_killing(range);
    } else {
        range->timed_out = true;
        ewi_range_terminate(range);
    }
}

static void pass_timer(ewi_range *range)
{
    range->timer = 0;
    if (range->state == EWI_RANGE_LEFTOVERS)
        ewi_host_link_report(range->link, (ewi_report){.kind = EWI_REPORT_LINGERED});
    else if (range->state == EWI_RANGE_SETTLING)
        settle(range);
    else if (range->state == EWI_RANGE_FINISHING)
        go_on_finishing(range);
    else if (range->state == EWI_RANGE_GRACE)
        ewi_members_ask_orphans();
    else if (range->state == EWI_RANGE_STUCK)
        enter(range, EWI_RANGE_IDLE, 0, 0); /* nobody is left to tell */
    else if (ewi_members_kill(range->root) == EPERM)
        become_stuck(range, EPERM);
    else
        range->timer = after(KILL_AGAIN_MS);
}

static void sample(ewi_range *range)
{
    uint64_t began = now();
    range->cap = ewi_caps_exceeded(range->max_processes, range->max_memory_bytes);
    uint64_t rest_ms = (now() - began) * SAMPLE_COST_RATIO / 1000;
    range->sample = after(rest_ms < SAMPLE_MS ? SAMPLE_MS : earlier(rest_ms, SAMPLE_MAX_MS));
    if (range->cap)
        begin_killing(range);
}

void ewi_range_tick(ewi_range *range)
{
    if (range->more_to_reap)
        ewi_range_reap(range);
    if (range->sample && now() >= range->sample)
        sample(range);
    if (range->deadline && now() >= range->deadline)
        pass_deadline(range);
    else if (range->timer && now() >= range->timer)
        pass_timer(range);
}
