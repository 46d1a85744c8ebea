/* A carrier that keeps dropping: it passes bytes to and from a server, and exits after a seeded
 * number of them. It lets each handshake through. EWT_SEED chooses other numbers.
 *
 *     dropper PROGRAM [ARGUMENT...]
 */
#include <pthread.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PIECE = 64 << 10
};

static int server;
static atomic_uint seed;
static atomic_uint attempt;
static atomic_bool counting;
static atomic_llong budget;

static void pass(int to, const char *data, size_t length)
{
    long long left = counting ? atomic_fetch_sub(&budget, (long long)length) : (long long)length;
    size_t allowed = left < (long long)length ? (size_t)(left > 0 ? left : 0) : length;
    if (write(to, data, allowed) != (ssize_t)length)
        _exit(0);
}

static size_t take(int from, char *data)
{
    ssize_t length = read(from, data, PIECE);
    if (length <= 0)
        _exit(0);
    data[length] = '\0';
    return (size_t)length;
}

/* The length of the hello goes into the seed, so that worlds are cut in different places. */
static void *carry_up(void *unused)
{
    static char data[PIECE + 1];
    for (size_t length; (length = take(STDIN_FILENO, data));) {
        const char *number = counting ? NULL : strstr(data, "\"attempt\":");
        if (number)
            attempt = (unsigned)strtoul(number + strlen("\"attempt\":"), NULL, 10);
        if (!counting)
            seed += (unsigned)length;
        pass(server, data, length);
    }
    return unused;
}

/* Later carriers may last longer, so that a large transfer does not take thousands. */
static void start_counting(void)
{
    unsigned state = seed + 7919 * attempt;
    unsigned most_bits = attempt < 32 ? 3 + attempt / 2 : 19;
    rand_r(&state);
    long long most = 256LL << ((unsigned)rand_r(&state) % most_bits);
    budget = 1 + rand_r(&state) % most;
    counting = true;
}

static void carry_down(void)
{
    static char data[PIECE + 1];
    for (;;) {
        size_t length = take(server, data);
        const char *end = NULL;
        if (!counting && !(end = memmem(data, length, "\"proof\":", 8)))
            end = memmem(data, length, "execworld-resume ok", 19);
        end = end ? memchr(end, '\n', length - (size_t)(end - data)) : NULL;
        size_t handshake = end ? (size_t)(end + 1 - data) : 0;
        pass(STDOUT_FILENO, data, handshake);
        if (end)
            start_counting();
        pass(STDOUT_FILENO, data + handshake, length - handshake);
    }
}

int main(int argc, char **argv)
{
    const char *given = getenv("EWT_SEED");
    int ends[2];
    pid_t child;
    pthread_t thread;
    posix_spawn_file_actions_t actions;
    seed = given ? (unsigned)strtoul(given, NULL, 10) << 16 : 0;
    if (argc < 2 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return 2;
    server = ends[0];
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (posix_spawnp(&child, argv[1], &actions, NULL, argv + 1, environ) != 0 ||
        close(ends[1]) != 0 || pthread_create(&thread, NULL, carry_up, NULL) != 0)
        return 2;
    carry_down();
}
