/* Chooses groups and tests by a program's arguments, and runs them. */
#include "fixture.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ewt_plan ewt_the_plan;

typedef struct choice {
    bool attached;
    bool threaded;
    const char *group;
    const char *test;
} choice;

typedef struct tally {
    size_t run;
    int failed;
} tally;

static bool parse(char **arguments, choice *chosen)
{
    *chosen = (choice){true, true, "", "*"};
    if (*arguments && strcmp(*arguments, "attached") == 0)
        chosen->threaded = false;
    if (*arguments && strcmp(*arguments, "threaded") == 0)
        chosen->attached = false;
    if (chosen->attached != chosen->threaded)
        arguments++;
    if (*arguments)
        chosen->group = *arguments++;
    if (*arguments)
        chosen->test = *arguments++;
    return !*arguments;
}

static void run_group(const ewt_group *group, const char *pattern, tally *total)
{
    struct CMUnitTest *tests = calloc(group->count, sizeof *tests);
    if (!tests) {
        total->failed++;
        return;
    }
    size_t count = 0;
    bool except = pattern[0] == '!';
    for (size_t i = 0; i < group->count; i++)
        if ((fnmatch(pattern + except, group->tests[i].name, 0) == 0) != except)
            tests[count++] = group->tests[i];
    if (count) {
        print_message("%s, %s\n", group->name, ewt_the_plan.threaded ? "threaded" : "attached");
        total->failed += _cmocka_run_group_tests(group->name, tests, count, NULL, NULL);
    }
    total->run += count;
    free(tests);
}

static void run_groups(const ewt_group *const *groups, const choice *chosen, bool threaded,
                       tally *total)
{
    ewt_the_plan.threaded = threaded;
    for (; *groups; groups++)
        if (strncmp((*groups)->name, chosen->group, strlen(chosen->group)) == 0)
            run_group(*groups, chosen->test, total);
}

/* libuv's first loop opens a pipe for good, which no test is to be blamed for. */
static void warm_up(void)
{
    uv_loop_t loop;
    if (uv_loop_init(&loop) == 0)
        uv_loop_close(&loop);
}

static int usage(const ewt_group *const *groups)
{
    fputs("No test matches. The arguments are [attached|threaded] [GROUP [[!]TEST]]; the groups:\n",
          stderr);
    for (; *groups; groups++)
        fprintf(stderr, "  %s\n", (*groups)->name);
    return 2;
}

int ewt_run(int argc, char **argv, const ewt_group *const *groups, ew_world_factory factory,
            void *user)
{
    choice chosen;
    if (argc < 1 || !parse(argv + 1, &chosen))
        return usage(groups);
    ewt_the_plan = (ewt_plan){.factory = factory, .user = user};
    warm_up();
    tally total = {0};
    if (chosen.attached)
        run_groups(groups, &chosen, false, &total);
    if (chosen.threaded)
        run_groups(groups, &chosen, true, &total);
    if (total.failed)
        return 1;
    return total.run ? 0 : usage(groups);
}
