/* The far systems that an upload meets: their mounts, their machines and their login shells. */
#include "bare.h"

#include <string.h>

/* A shell for which no directory will do, each for another reason, until `then` has run. */
static const char *with_bad_directories(ewt *t, const char *then)
{
    ewt_put(
        t, "mounts",
        ewt_format(
            t,
            "set -e; here=$PWD; mkdir -p full noexec shared/execworld; chmod 777 shared/execworld\n"
            "mount --bind \"$here\" \"$here\"\n"
            "for each in /tmp /var/tmp /dev/shm; do\n"
            "    mount --rbind $each $each; mount -o remount,bind,ro $each\n"
            "done; cd \"$here\"\n"
            "mount -t tmpfs -o size=16k none full; mount -t tmpfs -o ro none home\n"
            "mount -t tmpfs -o noexec,mode=700 none noexec\n"
            "%s\n"
            "exec " BARE_ENV
            "XDG_CACHE_HOME=$PWD/full XDG_RUNTIME_DIR=$PWD/shared TMPDIR=$PWD/noexec sh\n",
            then));
    return "exec unshare -rm sh mounts";
}

static void a_read_only_home_and_a_noexec_temp_directory_are_passed_over(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 100000);
    ew_world *world =
        rig_world(t, bare_open(t, with_bad_directories(t, "mount -t tmpfs none /dev/shm"), NULL));
    assert_string_equal(
        rig_run(t, world, "find full home shared noexec /dev/shm -type f | /usr/bin/cut -c-28"),
        "/dev/shm/execworld-0/server-\n");
}

static void without_a_usable_directory_the_error_says_why_each_failed(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 100000);
    const char *message = bare_fails(t, with_bad_directories(t, ""), EW_DISCONNECTED);
    ewt_assert_contains(message, "full/execworld has no room");
    ewt_assert_contains(message, "home/.cache/execworld cannot be made");
    ewt_assert_contains(message, "shared/execworld can be changed by other users");
    ewt_assert_contains(message, "noexec/execworld-0 does not let programs run");
    ewt_assert_contains(message, "set XDG_CACHE_HOME");
}

static void a_directory_that_others_could_swap_is_used_only_when_named(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    ewt_sh(t, "mkdir -m 777 home/.cache && mkdir -m 700 linked elsewhere spare && ln -s "
              "../elsewhere linked/execworld");
    assert_true(bare_works(t, BARE_ENV "XDG_RUNTIME_DIR=$PWD/linked TMPDIR=$PWD/spare sh"));
    assert_string_equal(ewt_sh(t, "find home elsewhere spare -type f | cut -d/ -f1"), "spare\n");
    assert_true(bare_works(t, BARE_ENV "XDG_CACHE_HOME=$PWD/home/.cache sh"));
    ewt_sh(t, "ls " BARE_CACHE "/server-*");
}

static void without_proc_the_error_says_to_mount_it(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    const char *line = "exec unshare -rm sh -c 'mount -t tmpfs none /proc && exec " BARE_SH "'";
    ewt_assert_contains(bare_fails(t, line, EW_DISCONNECTED), "mount -t proc proc /proc");
}

static void a_system_that_no_file_fits_is_named_with_the_remedy(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, 0);
    ewt_put(t, file, "\177ELF for some other machine");
    ewt_assert_contains(bare_fails(t, BARE_SH, EW_DISCONNECTED), "does not run here");
    bare_replace(t, "uname", "echo Linux s390x");
    const char *message = bare_fails(t, BARE_SH, EW_UNSUPPORTED);
    ewt_assert_contains(message, "servers/execworld-linux-s390x");
    ewt_assert_contains(message, "--upload-from");
    bare_replace(t, "uname", "echo Darwin arm64");
    ewt_assert_contains(bare_fails(t, BARE_SH, EW_UNSUPPORTED), "Darwin arm64");
}

static void the_far_side_cannot_choose_a_path_here(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    ewt_mkdir(t, "servers/execworld-linux-x");
    ewt_put(t, "secret", "not a secret");
    bare_replace(t, "uname", "echo Linux x/../../secret");
    ewt_assert_contains(bare_fails(t, BARE_SH, EW_UNSUPPORTED), "uname");
}

/* Returns the command's status and stderr, after the key's options have been set. */
static const char *through_ssh(ewt *t, const sshd *server, const char *forced, const char *options)
{
    ewt_put(t, "forced", ewt_format(t, "cd '%s' && %s\n", t->dir, forced));
    ewt_sh(t, "sed -i 's|.*ssh-ed25519|command=\"sh %s/forced\" ssh-ed25519|' %s/user.pub", t->dir,
           server->directory);
    return ewt_sh(
        t, "'%s' --ssh " SSHD_HOST " --ssh-config %s %s run -- sh -c 'echo ok' 2>&1; echo $?",
        rig_command(), server->config, options);
}

static const char *as_login_shell(ewt *t, const char *shell)
{
    return ewt_format(t, "exec " BARE_ENV "$(command -v %s) -c \"$SSH_ORIGINAL_COMMAND\" 2>>noise",
                      shell);
}

static void ssh_uploads_whatever_the_login_shell_is(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    bare_prepare(t, 3 << 20);
    for (const char *const *shell = EWT_LIST("bash", "fish", "tcsh"); *shell; shell++) {
        assert_string_equal(
            through_ssh(t, server, as_login_shell(t, *shell), "--upload-from servers"), "ok\n0\n");
        ewt_sh(t, "rm " BARE_CACHE "/server-*");
    }
}

static void ssh_uploads_nothing_when_told_not_to_or_when_a_server_answers(void **state)
{
    ewt *t = *state;
    const sshd *server = rig_sshd(t);
    bare_prepare(t, 0);
    const char *sh = as_login_shell(t, "sh");
    ewt_assert_contains(through_ssh(t, server, sh, "--no-upload"), "status 127");
    ewt_assert_contains(through_ssh(t, server, sh, "--remote-command missing"), "status 127");
    const char *forced = ewt_format(t, "exec " BARE_ENV "'%s' serve", rig_command());
    assert_string_equal(through_ssh(t, server, forced, "--upload-from servers"), "ok\n0\n");
    ewt_sh(t, "ln -s '%s' bin/execworld", rig_command());
    assert_string_equal(through_ssh(t, server, sh, "--upload-from servers"), "ok\n0\n");
    assert_false(ewt_exists(t, "home/.cache"));
}

static void the_command_finds_the_servers_beside_itself(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    const char *said = ewt_sh(t,
                              "cp '%s' servers/execworld && ln -s servers/execworld link && "
                              "./link --via-sh '" BARE_SH "' run -- sh -c 'echo ok' 2>&1",
                              rig_command());
    assert_string_equal(said, "ok\n");
}

static void upload_options_that_make_no_sense_together_are_refused(void **state)
{
    ewt *t = *state;
    const char *const *misuse =
        EWT_LIST("--no-upload", "--via-sh sh --no-upload", "--via-sh sh --via x",
                 "--via x --upload-from .", "--ssh x --no-upload --upload-from .");
    for (; *misuse; misuse++)
        assert_int_equal(ewt_sh_status(t, "'%s' %s info", rig_command(), *misuse), 2);
    ewt_fails(t, rig_via(t, "exit", EW_ARGS(ew_remote_args, .upload_from = ".")), EW_INVALID);
}

EWT_GROUP(far_systems, EWT_TEST(a_read_only_home_and_a_noexec_temp_directory_are_passed_over),
          EWT_TEST(without_a_usable_directory_the_error_says_why_each_failed),
          EWT_TEST(a_directory_that_others_could_swap_is_used_only_when_named),
          EWT_TEST(without_proc_the_error_says_to_mount_it),
          EWT_TEST(a_system_that_no_file_fits_is_named_with_the_remedy),
          EWT_TEST(the_far_side_cannot_choose_a_path_here),
          EWT_TEST(ssh_uploads_whatever_the_login_shell_is),
          EWT_TEST(ssh_uploads_nothing_when_told_not_to_or_when_a_server_answers),
          EWT_TEST(the_command_finds_the_servers_beside_itself),
          EWT_TEST(upload_options_that_make_no_sense_together_are_refused));
