#ifndef EXECWORLD_DELAYED_H
#define EXECWORLD_DELAYED_H

#include <execworld/base.h>

#endif
