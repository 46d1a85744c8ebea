/* Files and programs in a world. */
#include "children.h"
#include "fixture.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *ewt_path(ewt *t, const char *name)
{
    return name[0] == '/' ? name : ewt_format(t, "%s/%s", t->dir, name);
}

static const char *put(ewt *t, const char *name, const void *data, size_t length, uint32_t mode)
{
    const ew_write_args *args = EW_ARGS(ew_write_args, .path = ewt_path(t, name), .data = data,
                                        .length = length, .mode = mode, .no_sync = 1);
    ewt_drop(t, ewt_ok(t, ew_fs_write(t->world, args, NULL)));
    return args->path;
}

const char *ewt_put_bytes(ewt *t, const char *name, const void *data, size_t length)
{
    return put(t, name, data, length, 0);
}

const char *ewt_put(ewt *t, const char *name, const char *text)
{
    return put(t, name, text, strlen(text), 0);
}

const char *ewt_mkdir(ewt *t, const char *name)
{
    const char *path = ewt_path(t, name);
    ewt_ok(t, ew_fs_mkdir(t->world, EW_ARGS(ew_mkdir_args, .path = path), NULL));
    return path;
}

const char *ewt_get(ewt *t, const char *name, size_t *length)
{
    const ew_read_args *args = EW_ARGS(ew_read_args, .path = ewt_path(t, name), .binary = 1);
    const ew_content *content = ew_op_content(ewt_ok(t, ew_fs_read(t->world, args, NULL)));
    if (length)
        *length = content->length;
    return content->data;
}

bool ewt_exists(ewt *t, const char *name)
{
    const ew_path_args *args = EW_ARGS(ew_path_args, .path = ewt_path(t, name), .no_follow = 1);
    return ew_op_stat(ewt_ok(t, ew_fs_stat(t->world, args, NULL)))->type != EW_FILE_ABSENT;
}

static const char *install(ewt *t, const char *name, const void *image, size_t length)
{
    const char *path = ewt_format(t, "%s/bin/%s", ewt_fixture_of(t)->root, name);
    return ewt_exists(t, path) ? path : put(t, path, image, length, 0755);
}

const char *ewt_child(ewt *t, const char *name)
{
    for (const ewt_image *child = ewt_children; child->name; child++)
        if (strcmp(child->name, name) == 0)
            return install(t, name, child->data, child->length);
    ewt_fail_at(EWT_HERE, "\"%s\" is not among the conformance_children", name);
}

const char *ewt_program(ewt *t, const char *host_path)
{
    struct stat status;
    if (stat(host_path, &status) != 0)
        ewt_fail_at(EWT_HERE, "cannot find %s", host_path);
    void *image = ewt_alloc(t, (size_t)status.st_size);
    FILE *file = fopen(host_path, "rbe");
    if (!file)
        ewt_fail_at(EWT_HERE, "cannot open %s", host_path);
    size_t length = fread(image, 1, (size_t)status.st_size, file);
    fclose(file);
    assert_int_equal(length, status.st_size);
    return install(t, basename(host_path), image, length);
}
