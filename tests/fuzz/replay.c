/* Feeds every file of a folder to a fuzz target, which aborts when it finds a fault. */
#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool replay(int folder, const char *name)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    size_t size = fstat(fd, &status) ? 0 : (size_t)status.st_size;
    uint8_t *data = malloc(size ? size : 1);
    bool whole = data && read(fd, data, size) == (ssize_t)size;
    close(fd);
    if (whole)
        LLVMFuzzerTestOneInput(data, size);
    free(data);
    return whole;
}

int main(int argc, char **argv)
{
    DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
    if (!folder) {
        fprintf(stderr, "usage: %s CORPUS_FOLDER\n", argv[0]);
        return 2;
    }
    size_t count = 0;
    bool ok = true;
    for (struct dirent *entry; ok && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        fprintf(stderr, "%s\n", entry->d_name);
        ok = replay(dirfd(folder), entry->d_name);
        count++;
    }
    closedir(folder);
    return !ok || count == 0;
}
