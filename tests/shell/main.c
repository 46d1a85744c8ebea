#include "harness.h"

extern const ewt_group ewt_group_commands;
extern const ewt_group ewt_group_lifetime;
extern const ewt_group ewt_group_input;
extern const ewt_group ewt_group_programs;
extern const ewt_group ewt_group_ordering;
extern const ewt_group ewt_group_stress;
extern const ewt_group ewt_group_settings;
extern const ewt_group ewt_group_kill;
extern const ewt_group ewt_group_carried;
extern const ewt_group ewt_group_output;

int main(int argc, char **argv)
{
    static const ewt_group *const groups[] = {&ewt_group_commands,
                                              &ewt_group_lifetime,
                                              &ewt_group_input,
                                              &ewt_group_programs,
                                              &ewt_group_ordering,
                                              &ewt_group_stress,
                                              &ewt_group_settings,
                                              &ewt_group_kill,
                                              &ewt_group_carried,
                                              &ewt_group_output,
                                              NULL};
    return ewt_main(argc, argv, groups);
}
