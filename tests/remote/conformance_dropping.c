/* The conformance suite over a link that keeps dropping, and is resumed.
 *
 *     conformance-dropping DROPPER [attached|threaded] [GROUP [TEST]]
 */
#include "../conformance/harness/remote.h"

#include <execworld/conformance.h>

#include <stdio.h>

static ew_op *open_through_dropper(ew_runtime *runtime, const ew_local_args *settings,
                                   void *dropper)
{
    return ewt_open_served(runtime, settings, NULL, dropper);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: %s DROPPER [attached|threaded] [GROUP [TEST]]\n", argv[0]);
        return 2;
    }
    return ew_conformance_main(argc - 1, argv + 1, open_through_dropper, argv[1]);
}
