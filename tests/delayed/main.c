#include "harness.h"

extern const ewt_group ewt_group_manual, ewt_group_order, ewt_group_faults, ewt_group_timed;

int main(int argc, char **argv)
{
    const ewt_group *const groups[] = {&ewt_group_manual, &ewt_group_order, &ewt_group_faults,
                                       &ewt_group_timed, NULL};
    return ewt_main(argc, argv, groups);
}
