/* The tests of what only a remote world has. The fixture's own world is a local one. */
#include "harness.h"

extern const ewt_group ewt_group_start, ewt_group_ssh, ewt_group_coordinates, ewt_group_ceiling,
    ewt_group_retention, ewt_group_progress, ewt_group_closure, ewt_group_publication,
    ewt_group_loss, ewt_group_untrusted, ewt_group_limits, ewt_group_gaps, ewt_group_parsing,
    ewt_group_ports, ewt_group_upload, ewt_group_far_systems, ewt_group_resuming,
    ewt_group_resume_limits;

int main(int argc, char **argv)
{
    static const ewt_group *const groups[] = {&ewt_group_start,
                                              &ewt_group_ssh,
                                              &ewt_group_coordinates,
                                              &ewt_group_ceiling,
                                              &ewt_group_retention,
                                              &ewt_group_progress,
                                              &ewt_group_closure,
                                              &ewt_group_publication,
                                              &ewt_group_loss,
                                              &ewt_group_untrusted,
                                              &ewt_group_limits,
                                              &ewt_group_gaps,
                                              &ewt_group_parsing,
                                              &ewt_group_ports,
                                              &ewt_group_upload,
                                              &ewt_group_far_systems,
                                              &ewt_group_resuming,
                                              &ewt_group_resume_limits,
                                              NULL};
    return ewt_main(argc, argv, groups);
}
