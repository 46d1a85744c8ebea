/* change_all allowed|denied DIRECTORY: tries each way of changing DIRECTORY, which holds the file
 * "victim" and the directory "empty", and fails if one has the other outcome. The cwd holds "mine".
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool allowed;
static bool wrong;

static void check(const char *what, int result)
{
    bool denied = result < 0 && (errno == EACCES || errno == EROFS || errno == EXDEV);
    if (allowed ? result >= 0 : denied)
        return;
    fprintf(stderr, "%s: %s\n", what, result < 0 ? strerror(errno) : "was allowed");
    wrong = true;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    char victim[PATH_MAX];
    char reopened[32];
    int directory = open(argv[2], O_PATH);
    allowed = strcmp(argv[1], "allowed") == 0;
    snprintf(victim, sizeof victim, "%s/victim", argv[2]);
    snprintf(reopened, sizeof reopened, "/proc/self/fd/%d", open(victim, O_RDONLY));
    check("write", open(victim, O_WRONLY));
    check("append", open(victim, O_WRONLY | O_APPEND));
    check("reopen", open(reopened, O_RDWR));
    check("truncate", truncate(victim, 0));
    check("truncate on open", open(victim, O_RDONLY | O_TRUNC));
    check("create", openat(directory, "created", O_RDONLY | O_CREAT, 0600));
    check("mkdir", mkdirat(directory, "made", 0700));
    check("mkfifo", mkfifoat(directory, "fifo", 0600));
    check("symlink", symlinkat("victim", directory, "symlink"));
    check("link from", link(victim, "linked"));
    check("link into", linkat(AT_FDCWD, "mine", directory, "linked", 0));
    check("exchange", renameat2(AT_FDCWD, "mine", AT_FDCWD, victim, RENAME_EXCHANGE));
    check("rename from", rename(victim, "taken"));
    check("rename into", rename("mine", victim));
    check("remove", unlink(victim));
    check("rmdir", unlinkat(directory, "empty", AT_REMOVEDIR));
    return wrong;
}
