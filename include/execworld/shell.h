#ifndef EXECWORLD_SHELL_H
#define EXECWORLD_SHELL_H

#include <execworld/base.h>

#endif
