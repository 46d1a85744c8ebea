/* Each scenario, failing at each allocation in turn: only there, and from there on. The linker
 * sends the library's calls here. */
#include "replay.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_bool armed;
static atomic_bool lasting;
static atomic_llong left;

static bool fails(void)
{
    if (!armed)
        return false;
    long long allowed = atomic_fetch_sub(&left, 1);
    if (allowed > 0 || (allowed < 0 && !lasting))
        return false;
    errno = ENOMEM;
    return true;
}

#define WRAP(type, name, failure, parameters, ...)                                                 \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return fails() ? (failure) : __real_##name(__VA_ARGS__);                                   \
    }

WRAP(void *, malloc, NULL, (size_t size), size)
WRAP(void *, calloc, NULL, (size_t count, size_t size), count, size)
WRAP(void *, realloc, NULL, (void *old, size_t size), old, size)
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t size), old, count, size)
WRAP(char *, strdup, NULL, (const char *text), text)
WRAP(char *, strndup, NULL, (const char *text, size_t length), text, length)
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list list), text, format, list)

int __wrap_asprintf(char **text, const char *format, ...);
int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int length = __wrap_vasprintf(text, format, list);
    va_end(list);
    return length;
}

static void fail_one(size_t allowance)
{
    lasting = false;
    left = (long long)allowance;
    armed = true;
}

static void fail_the_rest(size_t allowance)
{
    fail_one(allowance);
    lasting = true;
}

static bool end(bool failed)
{
    (void)failed;
    armed = false;
    return left < 0;
}

static const shortage one_allocation = {fail_one, end, EW_NO_MEMORY, 0};
static const shortage memory = {fail_the_rest, end, EW_NO_MEMORY, 0};

#define BOTH_WAYS(name) REPLAY_TEST(name, one_allocation), REPLAY_TEST(name, memory)

#ifdef HAVE_REMOTE
#define RESUME , REPLAY_TEST(resume, one_allocation)
#else
#define RESUME
#endif

EWT_MAIN(BOTH_WAYS(run), REPLAY_TEST(burst, one_allocation), BOTH_WAYS(terminal), BOTH_WAYS(edit),
         BOTH_WAYS(patch), BOTH_WAYS(streams), BOTH_WAYS(confined), BOTH_WAYS(isolated),
         BOTH_WAYS(delayed), BOTH_WAYS(pipelined), BOTH_WAYS(shell),
         REPLAY_TEST(bash_tool, one_allocation), BOTH_WAYS(lsp), BOTH_WAYS(find), BOTH_WAYS(search),
         BOTH_WAYS(ports), BOTH_WAYS(forward), BOTH_WAYS(call), BOTH_WAYS(remote),
         REPLAY_TEST(upload, one_allocation) RESUME)
