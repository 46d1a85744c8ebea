/* States a rule where it holds. Only a build with -Dassertions=true checks it: the library that is
 * shipped never aborts. The static analyzer takes it as given. */
#ifndef EWI_UTIL_ASSERT_H
#define EWI_UTIL_ASSERT_H

#if defined(EWI_ASSERTIONS) || defined(__clang_analyzer__)
#undef NDEBUG
#include <assert.h>
#define EWI_ASSERT(condition) assert(condition)
#else
#define EWI_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
