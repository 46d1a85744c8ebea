#include "bare.h"

#include <string.h>
#include <sys/utsname.h>

const char *bare_prepare(ewt *t, size_t padding)
{
    struct utsname system;
    assert_int_equal(uname(&system), 0);
    const char *file = ewt_put(t, ewt_format(t, "servers/execworld-linux-%s", system.machine),
                               ewt_format(t, "#!/bin/sh\nexec '%s' \"$@\"\n", rig_command()));
    ewt_sh(t,
           "head -c %zu /dev/urandom >>'%s' && mkdir home bin && "
           "for name in sh chmod dd find id ls mkdir mv rm touch uname wc cksum sha256sum; do "
           "ln -s \"$(command -v $name)\" bin; done",
           padding, file);
    return file;
}

void bare_replace(ewt *t, const char *utility, const char *script)
{
    ewt_sh(t, "rm -f bin/%s", utility);
    const char *path =
        ewt_put(t, ewt_format(t, "bin/%s", utility), ewt_format(t, "#!/bin/sh\n%s\n", script));
    ewt_sh(t, "chmod +x '%s'", path);
}

ew_op *bare_open(ewt *t, const char *line, const ew_remote_args *args)
{
    ew_remote_args own = args ? *args : (ew_remote_args){.size = sizeof own};
    own.upload = 1;
    if (!own.upload_from)
        own.upload_from = ewt_path(t, "servers");
    return rig_via(t, ewt_format(t, "cd '%s' || exit\n%s", t->dir, line), &own);
}

/* An upload makes its file while the one that it replaces is still there, so the inode is new. */
bool bare_works(ewt *t, const char *line)
{
    const char *before = ewt_sh(t, "find . -name 'server-*' -exec ls -i {} +");
    assert_string_equal(rig_run(t, rig_world(t, bare_open(t, line, NULL)), "echo ok"), "ok\n");
    return strcmp(before, ewt_sh(t, "find . -name 'server-*' -exec ls -i {} +")) != 0;
}

const char *bare_fails(ewt *t, const char *line, ew_code code)
{
    return ew_op_message(ewt_fails(t, bare_open(t, line, NULL), code));
}
