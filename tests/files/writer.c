/* A host that writes a file.
 *
 *     writer repeat PATH SIZE   prints a byte, then fills the file with one letter after another
 *     writer edit PATH COUNT    turns "|" into "x|" that often, in place if PATH has other names
 *     writer as PATH UID        becomes that user, writes once, and prints owner_lost
 */
#include <execworld/execworld.h>

#include <grp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int write_once(ew_world *world, const ew_write_args *args)
{
    ew_op *op = ew_fs_write(world, args, NULL);
    int owner_lost = ew_op_wait(op) ? -1 : (int)ew_op_change(op)->owner_lost;
    fputs(ew_op_message(op), stderr);
    ew_op_release(op);
    return owner_lost;
}

static void repeat(ew_world *world, const char *path, size_t size)
{
    char *data = malloc(size);
    alarm(20);
    for (unsigned round = 0; data; round++) {
        memset(data, 'a' + (int)(round % 26), size);
        if (write_once(world, EW_ARGS(ew_write_args, .path = path, .data = data, .length = size,
                                      .no_sync = round % 4 != 3)) < 0 ||
            (round == 0 && write(STDOUT_FILENO, "!", 1) != 1))
            break;
    }
    free(data);
}

static int edit(ew_world *world, const char *path, unsigned count)
{
    struct stat status;
    bool linked = stat(path, &status) == 0 && status.st_nlink > 1;
    ew_code code = EW_OK;
    while (!code && count--) {
        ew_op *op = ew_fs_edit(world,
                               EW_ARGS(ew_edit_args, .path = path, .old_text = "|",
                                       .new_text = "x|", .in_place = linked, .no_sync = 1),
                               NULL);
        code = ew_op_wait(op);
        fputs(ew_op_message(op), stderr);
        ew_op_release(op);
    }
    return code != EW_OK;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    unsigned number = (unsigned)strtoul(argv[3], NULL, 10);
    bool as_user = strcmp(argv[1], "as") == 0;
    ew_runtime *runtime;
    if ((as_user && (setgroups(0, NULL) || setgid(number) || setuid(number))) ||
        ew_runtime_new(NULL, &runtime))
        return 2;
    ew_op *op = ew_local_open(runtime, EW_ARGS(ew_local_args, .cwd = "/"), NULL);
    ew_op_wait(op);
    ew_world *world = ew_op_take_world(op);
    if (strcmp(argv[1], "edit") == 0)
        _exit(edit(world, argv[2], number));
    if (as_user)
        printf("%d", write_once(world, EW_ARGS(ew_write_args, .path = argv[2], .text = "new")));
    else
        repeat(world, argv[2], number);
    fflush(stdout);
    /* A leak check cannot stop the threads of a process that has changed its user. */
    _exit(0);
}
