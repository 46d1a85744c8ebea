#ifndef EXECWORLD_REMOTE_H
#define EXECWORLD_REMOTE_H

#include <execworld/base.h>

#endif
