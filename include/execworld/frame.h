#ifndef EXECWORLD_FRAME_H
#define EXECWORLD_FRAME_H

#include <execworld/base.h>

#endif
