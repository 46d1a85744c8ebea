/* File operations beside the bare system calls. Both sides get their memory afresh in each run, and
 * give it back within the time measured. */
#include "bench.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MIB = 1024 * 1024
};

typedef struct subject {
    char path[PATH_MAX];
    size_t size;     /* bytes, or entries */
    bool huge_pages; /* the baseline asks for them, as the library does */
    bool edited;
} subject;

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    bench_require(memory != NULL, "memory");
    return memory;
}

static void name(subject *s, const char *file, size_t size)
{
    snprintf(s->path, sizeof s->path, "%s/%s", bench_directory(), file);
    s->size = size * bench_scale();
}

/* ---- Listing ---- */

typedef struct entry {
    char *name;
    mode_t mode;
    off_t size;
} entry;

static int by_name(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->name, ((const entry *)b)->name);
}

static double bare_list(void *state)
{
    const subject *s = state;
    double start = bench_now();
    entry *entries = allocate(s->size * sizeof *entries);
    size_t count = 0;
    DIR *dir = opendir(s->path);
    bench_require(dir != NULL, "opendir");
    for (struct dirent *found; dir && (found = readdir(dir));) {
        struct stat status;
        if (found->d_name[0] != '.' &&
            fstatat(dirfd(dir), found->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
            entries[count++] = (entry){strdup(found->d_name), status.st_mode, status.st_size};
    }
    if (dir)
        closedir(dir);
    qsort(entries, count, sizeof *entries, by_name);
    bench_require(count == s->size, "every entry");
    while (count)
        free(entries[--count].name);
    free(entries);
    return bench_now() - start;
}

/* In pages of the default size, so that a larger scale shows the cost of the cursor too. */
static double our_list(void *state)
{
    const subject *s = state;
    double start = bench_now();
    size_t count = 0;
    ew_op *page = NULL;
    do {
        const char *cursor = page ? ew_op_listing(page)->cursor : NULL;
        ew_op *next = ew_fs_list(bench_world(),
                                 EW_ARGS(ew_list_args, .path = s->path, .cursor = cursor), NULL);
        ew_op_release(page);
        page = bench_wait(next);
        count += ew_op_listing(page)->count;
    } while (ew_op_listing(page)->cursor);
    ew_op_release(page);
    bench_require(count == s->size, "every entry");
    return bench_now() - start;
}

static void measure_list(void)
{
    subject s;
    name(&s, "entries", 10000);
    bench_require(mkdir(s.path, 0700) == 0, "mkdir");
    int dir = open(s.path, O_PATH | O_CLOEXEC);
    for (size_t i = 0; i < s.size; i++) {
        char file[40];
        snprintf(file, sizeof file, "source-%zu.c", i);
        bench_require(mknodat(dir, file, S_IFREG | 0600, 0) == 0, "mknodat");
    }
    close(dir);
    bench_measure(&(bench_row){"list 10,000 entries", "readdir+fstatat+sort", "s", our_list,
                               bare_list, &s, .at_most = 1.3, .runs = 21});
}

/* ---- Reading and editing ---- */

static void store(const char *path, const char *data, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    bench_require(write(fd, data, size) == (ssize_t)size && fsync(fd) == 0, "write");
    close(fd);
}

/* Whole copies of `line`, with one `marker` among them in the middle. */
static void fill(const subject *s, const char *line, const char *marker)
{
    char *text = memset(allocate(s->size), '\n', s->size);
    size_t length = strlen(line);
    for (size_t at = 0; at < s->size / length * length; at++)
        text[at] = *(at < length ? line + at : text + at - length);
    memcpy(text + s->size / 2 / length * length, marker, strnlen(marker, length));
    store(s->path, text, s->size);
    free(text);
}

static char *load(const subject *s)
{
    char *data = allocate(s->size);
    size_t skip = -(uintptr_t)data % (size_t)getpagesize();
    if (s->huge_pages)
        madvise(data + skip, s->size - skip, MADV_HUGEPAGE);
    int fd = open(s->path, O_RDONLY | O_CLOEXEC);
    bench_require(read(fd, data, s->size) == (ssize_t)s->size, "read");
    close(fd);
    return data;
}

static double bare_read(void *state)
{
    double start = bench_now();
    free(load(state));
    return bench_now() - start;
}

static double our_read(void *state)
{
    const subject *s = state;
    double start = bench_now();
    bench_finish(ew_fs_read(bench_world(),
                            EW_ARGS(ew_read_args, .path = s->path, .max_bytes = s->size), NULL));
    return bench_now() - start;
}

static void measure_read(const char *row, subject *s, double at_most)
{
    bench_measure(&(bench_row){row, "read", "s", our_read, bare_read, s, .at_most = at_most});
    /* Without the page faults, this shows what validating and hashing cost. */
    s->huge_pages = true;
    bench_measure(&(bench_row){row, "read into huge pages", "s", our_read, bare_read, .state = s});
}

static double read_second(void *pair)
{
    return our_read((subject *)pair + 1);
}

static void measure_reads(const char *code)
{
    const char *row = "read 64 MiB of mixed scripts as text";
    subject pair[2] = {0};
    name(&pair[0], "mixed", (size_t)64 * MIB);
    name(&pair[1], "ascii", (size_t)64 * MIB);
    fill(&pair[0], "Grüße, привет, 日本語のテキスト 😀\n", "");
    fill(&pair[1], code, "");
    measure_read("read 64 MiB of ASCII as text", &pair[1], 1.5);
    measure_read(row, &pair[0], 0);
    bench_measure(&(bench_row){row, "as much ASCII", "s", our_read, read_second, pair,
                               .at_most = 1.3, .runs = 21});
    unlink(pair[0].path);
    unlink(pair[1].path);
}

static double bare_edit(void *state)
{
    const subject *s = state;
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.new", s->path);
    double start = bench_now();
    char *data = load(s);
    store(draft, data, s->size);
    bench_require(rename(draft, s->path) == 0, "rename");
    free(data);
    return bench_now() - start;
}

static double our_edit(void *state)
{
    static const char *const texts[] = {"    limit = 1000;", "    limit = 2000;"};
    subject *s = state;
    double start = bench_now();
    bench_finish(ew_fs_edit(bench_world(),
                            EW_ARGS(ew_edit_args, .path = s->path, .old_text = texts[s->edited],
                                    .new_text = texts[!s->edited]),
                            NULL));
    s->edited = !s->edited;
    return bench_now() - start;
}

void bench_files(void)
{
    const char *code = "    total = total + limit * weight(item); /* a line of source */\n";
    measure_list();
    measure_reads(code);
    subject s = {0};
    name(&s, "source", (size_t)10 * MIB);
    fill(&s, code, "    limit = 1000;");
    bench_measure(&(bench_row){"one edit in 10 MiB", "read+write+fsync+rename", "s", our_edit,
                               bare_edit, &s, .at_most = 1.5, .runs = 21});
    unlink(s.path);
    bench_growth();
}
