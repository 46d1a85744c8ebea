/* Runs the conformance suite on the local and delayed providers. */
#include "suite.h"

int main(int argc, char **argv)
{
    return ewt_main(argc, argv, ewt_suite);
}
