/* swap_names A B: keeps exchanging two directory entries, for 20 seconds at most. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    alarm(20);
    puts("swapping");
    fflush(stdout);
    while (renameat2(AT_FDCWD, argv[1], AT_FDCWD, argv[2], RENAME_EXCHANGE) == 0)
        continue;
    perror("renameat2");
    return 1;
}
