/* examples/harness.c, as its reader would run it. */
#include "harness.h"

static void the_harness_writes_compiles_runs_and_reads_back(void **state)
{
    assert_string_equal(ewt_sh(*state, "'%s' .", EXAMPLE_PROGRAM), "answer.txt: 42\n");
}

static void the_harness_says_which_step_failed(void **state)
{
    ewt_assert_contains(ewt_sh(*state, "! PATH=/none '%s' . 2>&1", EXAMPLE_PROGRAM),
                        "lookup of cc");
}

EWT_MAIN(EWT_TEST(the_harness_writes_compiles_runs_and_reads_back),
         EWT_TEST(the_harness_says_which_step_failed))
