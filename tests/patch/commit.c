/* A commit that is disturbed at each of its system calls in turn. The linker sends them here. */
#include "patching.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum trouble {
    NO_TROUBLE,
    ONE_FAILS,
    ALL_FAIL, /* from that call on */
    CANCEL,
    MEDDLE, /* another program appends to a file */
    INSPECT /* see what a kill at that moment would leave */
} trouble;

static struct {
    _Atomic trouble kind;
    atomic_int countdown;
    atomic_bool no_exchange;
    atomic_bool file_lost;
    ew_cancel *token;
    int dir;
} plan;

static bool holds(const char *name, const char *text)
{
    char content[16] = "";
    int fd = openat(plan.dir, name, O_RDONLY | O_CLOEXEC);
    bool same = read(fd, content, sizeof content - 1) >= 0 && strcmp(content, text) == 0;
    close(fd);
    return same;
}

static bool fails(void)
{
    if (plan.kind == INSPECT)
        plan.file_lost |= !(holds("edited", "old\n") || holds("edited", "new\n")) ||
                          !(holds("moved", "m\n") || holds("to/moved", "m\n")) ||
                          !(holds("both", "old\n") || holds("to/both", "new\n"));
    int left = plan.kind == NO_TROUBLE ? 1 : plan.countdown--;
    if (!left && plan.kind == CANCEL)
        ew_cancel_request(plan.token);
    if (!left && plan.kind == MEDDLE) {
        int fd = openat(plan.dir, "edited", O_WRONLY | O_APPEND | O_CLOEXEC);
        dprintf(fd, "mine\n");
        close(fd);
    }
    errno = EIO;
    return (plan.kind == ONE_FAILS && !left) || (plan.kind == ALL_FAIL && left <= 0);
}

#define WRAP(name, parameters, ...)                                                                \
    int __real_##name parameters;                                                                  \
    int __wrap_##name parameters;                                                                  \
    int __wrap_##name parameters                                                                   \
    {                                                                                              \
        return fails() ? -1 : __real_##name(__VA_ARGS__);                                          \
    }

WRAP(renameat, (int a, const char *b, int c, const char *d), a, b, c, d)
WRAP(mkdirat, (int a, const char *b, mode_t c), a, b, c)
WRAP(fchmodat, (int a, const char *b, mode_t c, int d), a, b, c, d)
WRAP(symlinkat, (const char *a, int b, const char *c), a, b, c)

/* Nothing here waits for a disk. */
int __wrap_fsync(int fd);
int __wrap_fsync(int fd)
{
    (void)fd;
    return fails() ? -1 : 0;
}

int __real_renameat2(int a, const char *b, int c, const char *d, unsigned flags);
int __wrap_renameat2(int a, const char *b, int c, const char *d, unsigned flags);
int __wrap_renameat2(int a, const char *b, int c, const char *d, unsigned flags)
{
    if (fails())
        return -1;
    errno = EINVAL;
    return plan.no_exchange ? -1 : __real_renameat2(a, b, c, d, flags);
}

static const char *reset(ewt *t)
{
    ewt_sh(t, "rm -rf ./* ./.execworld-*; mkdir -p tree/sub; echo old | tee edited both mode swap "
              "> tree/sub/x; "
              "echo m > moved; chmod 750 tree/sub");
    return ewt_tree(t);
}

/* Sets `*reached` to whether the set made as many calls as that. */
static ew_op *apply_with(ewt *t, trouble kind, int call, bool *reached)
{
    const ew_file_change *const *changes =
        CHANGES(CHANGE(EDIT, "edited", REPLACING("old", "new")),
                CHANGE(RENAME, "moved", .to = "to/moved"), CHANGE(RENAME, "both", .to = "to/both"),
                CHANGE(WRITE, "to/both", .text = "new\n"), CHANGE(REMOVE, "tree", .recursive = 1),
                CHANGE(SYMLINK, "tree", .to = "edited"), CHANGE(REMOVE, "swap", .prune = 0),
                CHANGE(MKDIR, "swap/in", .mode = 0500), CHANGE(CHMOD, "mode", .mode = 0600));
    plan.dir = open(t->dir, O_PATH | O_CLOEXEC);
    plan.token = ewt_token(t, 0);
    plan.countdown = call;
    plan.kind = kind;
    ew_op *op = ew_fs_apply(t->world, EW_ARGS(ew_apply_args, .changes = changes, .cwd = t->dir),
                            plan.token);
    ewt_wait(t, ewt_keep(t, op));
    plan.kind = NO_TROUBLE;
    *reached = plan.countdown < 0;
    close(plan.dir);
    return op;
}

static void a_failure_at_any_step_is_rolled_back(void **state)
{
    ewt *t = *state;
    for (int pass = 0; pass < 2; pass++) {
        plan.no_exchange = pass;
        const char *before = reset(t);
        bool reached;
        ew_op *op;
        int call = 0;
        for (; op = apply_with(t, ONE_FAILS, call, &reached), reached; call++) {
            assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_IO)), EW_EFFECT_NONE);
            assert_string_equal(ewt_tree(t), before);
        }
        ewt_ok(t, op);
        assert_in_range(call, 15, 40);
        assert_string_equal(ewt_names(t, "."), "edited mode swap to tree ");
    }
    plan.no_exchange = false;
}

static void a_rollback_that_fails_says_what_is_left_and_where_the_old_content_is(void **state)
{
    ewt *t = *state;
    int partial = 0;
    bool reached = true;
    for (int call = 0; reached; call++) {
        const char *before = reset(t);
        ew_op *op = apply_with(t, ALL_FAIL, call, &reached);
        const char *message = ew_op_message(op);
        if (ew_op_effect(op) == EW_EFFECT_NONE)
            assert_string_equal(ewt_tree(t), before);
        if (ew_op_effect(op) != EW_EFFECT_PARTIAL)
            continue;
        partial++;
        const char *said = strstr(message, "; edited is replaced");
        assert_string_equal(ewt_get(t, "edited", NULL), said ? "new\n" : "old\n");
        assert_int_equal(ewt_exists(t, "moved"),
                         !strstr(message, "to/moved is renamed from moved"));
        if (said) {
            const char *path = strchr(said, '/');
            assert_string_equal(
                ewt_get(t, ewt_format(t, "%.*s", (int)strcspn(path, ";"), path), NULL), "old\n");
        }
    }
    assert_true(partial > 5);
}

static void a_cancel_at_any_step_leaves_all_or_nothing(void **state)
{
    ewt *t = *state;
    const char *before = reset(t);
    bool reached;
    ew_op *op;
    int call = 0;
    for (; ew_op_code(op = apply_with(t, CANCEL, call, &reached)) == EW_CANCELLED; call++)
        assert_string_equal(ewt_tree(t), before);
    assert_true(call > 0 && reached);
    ewt_ok(t, FS_APPLY(t, .changes = APPLIED(t, op)->undo));
    assert_string_equal(ewt_tree(t), before);
}

static void a_write_by_another_program_at_any_step_is_not_lost(void **state)
{
    ewt *t = *state;
    bool reached;
    for (int call = 0; reset(t), true; call++) {
        ew_code code = ew_op_code(apply_with(t, MEDDLE, call, &reached));
        if (!reached)
            break;
        assert_true(code == EW_OK || code == EW_STALE_VERSION);
        assert_string_equal(ewt_get(t, "edited", NULL), code ? "old\nmine\n" : "new\nmine\n");
    }
}

static void at_every_step_each_file_is_whole_under_one_of_its_names(void **state)
{
    ewt *t = *state;
    bool reached;
    reset(t);
    ewt_ok(t, apply_with(t, INSPECT, 0, &reached));
    assert_true(reached);
    assert_false(plan.file_lost);
}

static void a_set_may_have_more_files_and_directories_than_there_are_descriptors(void **state)
{
    ewt *t = *state;
    enum {
        COUNT = 600
    };
    const ew_file_change **changes = ewt_alloc(t, (COUNT + 1) * sizeof *changes);
    ew_file_change *each = ewt_alloc(t, COUNT * sizeof *each);
    for (int i = 0; i < COUNT; i++) {
        each[i] = *CHANGE(CREATE, ewt_format(t, "%d/f", i), .text = "");
        changes[i] = each + i;
    }
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){400, limit.rlim_max}), 0);
    const ew_applied *applied = APPLIED(t, FS_APPLY(t, .changes = changes));
    assert_int_equal(APPLIED(t, FS_APPLY(t, .changes = applied->undo))->count, COUNT);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_string_equal(ewt_names(t, "."), "");
}

EWT_MAIN(EWT_TEST(a_failure_at_any_step_is_rolled_back),
         EWT_TEST(a_rollback_that_fails_says_what_is_left_and_where_the_old_content_is),
         EWT_TEST(a_cancel_at_any_step_leaves_all_or_nothing),
         EWT_TEST(a_write_by_another_program_at_any_step_is_not_lost),
         EWT_TEST(at_every_step_each_file_is_whole_under_one_of_its_names),
         EWT_TEST(a_set_may_have_more_files_and_directories_than_there_are_descriptors))
