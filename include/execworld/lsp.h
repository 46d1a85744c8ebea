#ifndef EXECWORLD_LSP_H
#define EXECWORLD_LSP_H

#include <execworld/base.h>

#endif
