/* Everything that a host uses. provider.h and schema.h are apart, for those who extend the library.
 */
#ifndef EXECWORLD_EXECWORLD_H
#define EXECWORLD_EXECWORLD_H

#include <execworld/base.h>
#include <execworld/call.h>
#include <execworld/cancel.h>
#include <execworld/change_set.h>
#include <execworld/delayed.h>
#include <execworld/frame.h>
#include <execworld/fs.h>
#include <execworld/fs_change.h>
#include <execworld/fs_search.h>
#include <execworld/local.h>
#include <execworld/lsp.h>
#include <execworld/op.h>
#include <execworld/patch.h>
#include <execworld/policy.h>
#include <execworld/port.h>
#include <execworld/process.h>
#include <execworld/remote.h>
#include <execworld/run.h>
#include <execworld/runtime.h>
#include <execworld/sandbox.h>
#include <execworld/shell.h>
#include <execworld/stream.h>
#include <execworld/terminal.h>
#include <execworld/world.h>

#endif
