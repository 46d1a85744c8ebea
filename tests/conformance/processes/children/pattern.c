/* pattern COUNT: writes COUNT bytes, of which the one at offset i is i % 251. */
#include <stdlib.h>
#include <unistd.h>

enum {
    PERIOD = 251
};

int main(int argc, char **argv)
{
    static unsigned char block[PERIOD * 256];
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = (unsigned char)(i % PERIOD);
    size_t total = argc > 1 ? strtoull(argv[1], NULL, 10) : 0;
    for (size_t done = 0; done < total;) {
        size_t at = done % sizeof block;
        size_t length = sizeof block - at < total - done ? sizeof block - at : total - done;
        ssize_t count = write(STDOUT_FILENO, block + at, length);
        if (count < 0)
            return 1;
        done += (size_t)count;
    }
    return 0;
}
