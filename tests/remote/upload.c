/* Starting a server where only a shell is installed: the file, its copy, and the ways there. */
#include "bare.h"

#include "providers/remote/client/checksum.h"

#include <inttypes.h>
#include <string.h>

enum {
    PADDING = 600 << 10
};

static void assert_cached_alone(ewt *t, const char *file)
{
    assert_string_equal(ewt_sh(t, "ls -A " BARE_CACHE),
                        ewt_sh(t, "echo server-$(sha256sum <'%s' | cut -c-64)", file));
    ewt_sh(t, "cmp '%s' " BARE_CACHE "/*", file);
}

static void the_sums_are_those_of_sha256sum_and_cksum(void **state)
{
    ewt *t = *state;
    static const size_t lengths[] = {0, 1, 55, 56, 63, 64, 65, 119, 120, 256, 65536, 70001};
    uint8_t *data = ewt_alloc(t, 70001);
    for (size_t i = 0; i < 70001; i++)
        data[i] = (uint8_t)(i * 167 + i / 251);
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        char sha256[EWI_SHA256_TEXT];
        ewi_sha256(data, lengths[i], sha256);
        ewt_put_bytes(t, "data", data, lengths[i]);
        assert_string_equal(ewt_sh(t, "sha256sum <data; cksum <data"),
                            ewt_format(t, "%s  -\n%" PRIu32 " %zu\n", sha256,
                                       ewi_cksum(data, lengths[i]), lengths[i]));
    }
}

static void the_server_is_uploaded_once_into_a_private_directory(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, PADDING);
    assert_true(bare_works(t, "umask 0; " BARE_SH));
    assert_cached_alone(t, file);
    assert_string_equal(ewt_sh(t, "stat -c %%a " BARE_CACHE " " BARE_CACHE "/*"), "700\n700\n");
    assert_false(bare_works(t, BARE_SH));
}

static void a_cached_start_answers_one_question_ahead_of_the_greeting(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    bare_works(t, BARE_SH);
    ew_world *world = rig_world(t, bare_open(t, BARE_SH " | tee said", NULL));
    ewt_ok(t, ew_world_shutdown(world, NULL));
    assert_string_equal(ewt_sh(t, "grep -ao '^execworld-[a-z]*' said"),
                        "execworld-sh\nexecworld-wire\n");
}

static void the_server_inherits_the_shells_directory_umask_and_environment(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    ew_world *world = rig_world(t, bare_open(t, "umask 027; " BARE_SH, NULL));
    assert_string_equal(rig_run(t, world, "pwd; umask; export -p | /bin/grep ' ew_'; :"),
                        ewt_format(t, "%s\n0027\n", t->dir));
}

static void busybox_bash_and_a_system_without_sha256sum_all_do(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, PADDING);
    const char *const lines[] = {
        "mkdir box; busybox --install -s box; env -i HOME=$PWD/home PATH=$PWD/box sh",
        BARE_ENV "$(command -v bash) --posix", "rm -f bin/sha256sum; " BARE_SH};
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        assert_true(bare_works(t, lines[i]));
        assert_cached_alone(t, file);
        ewt_sh(t, "rm -r box home/.cache -f");
    }
    ewt_assert_contains(bare_fails(t, "rm bin/cksum; " BARE_SH, EW_DISCONNECTED),
                        "neither sha256sum nor cksum");
}

static void an_execworld_that_is_there_is_used_as_it_is(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    ewt_sh(t, "ln -s '%s' bin/execworld; rm servers/*", rig_command());
    assert_false(bare_works(t, BARE_SH));
    assert_false(ewt_exists(t, "home/.cache"));
}

static void a_program_uploads_itself_only_if_it_is_static_and_fits(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    ewt_put(t, "own.c",
            ewt_format(
                t, "#include <unistd.h>\nint main(int n, char **argv) { execv(\"%s\", argv); }\n",
                rig_command()));
    ewt_sh(t, "cc -static own.c -o static && cc own.c -o dynamic");
    const ew_remote_args *own = EW_ARGS(ew_remote_args, .upload_from = ewt_path(t, "static"));
    ewt_fails(t,
              bare_open(t, BARE_SH, EW_ARGS(ew_remote_args, .upload_from = ewt_path(t, "dynamic"))),
              EW_UNSUPPORTED);
    assert_string_equal(rig_run(t, rig_world(t, bare_open(t, BARE_SH, own)), "echo ok"), "ok\n");
    assert_cached_alone(t, "static");
    bare_replace(t, "uname", "echo Linux riscv64");
    ewt_fails(t, bare_open(t, BARE_SH, own), EW_UNSUPPORTED);
}

static void the_three_copies_used_last_are_kept_for_a_month(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, 0);
    const char *list = "cd " BARE_CACHE " && ls | grep -v '.\\{64\\}' | xargs";
    ewt_sh(
        t,
        "mkdir -pm 700 " BARE_CACHE " && cd " BARE_CACHE " && touch part-live && "
        "touch -d -3days part-dead other && for n in 1 2 3; do touch -d -${n}days server-$n; done");
    bare_works(t, BARE_SH);
    assert_string_equal(ewt_sh(t, "%s", list), "other part-live server-1 server-2\n");
    ewt_sh(t, "echo >>'%s'; touch -d -40days " BARE_CACHE "/server-*", file);
    bare_works(t, BARE_SH);
    ewt_sh(t, "rm " BARE_CACHE "/other " BARE_CACHE "/part-live");
    assert_cached_alone(t, file);
}

static void a_damaged_copy_is_replaced_and_never_run(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, 100);
    bare_works(t, BARE_SH);
    const char *const damages[] = {"sed -i '2s/^/: >ran; /' $copy", ": >$copy", "chmod -x $copy",
                                   "rm bin/sha256sum; sed -i '2s/^exec/>ran/' $copy"};
    for (size_t i = 0; i < sizeof damages / sizeof *damages; i++) {
        ewt_sh(t, "copy=$(echo " BARE_CACHE "/*); %s", damages[i]);
        assert_true(bare_works(t, BARE_SH));
        assert_cached_alone(t, file);
    }
    assert_false(ewt_exists(t, "ran"));
}

static void an_upload_that_is_cut_or_changed_leaves_nothing(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, PADDING);
    const char *cut = "mkfifo in; " BARE_SH " <in & dd bs=1 count=9000 >in 2>/dev/null; wait";
    ewt_assert_contains(bare_fails(t, cut, EW_DISCONNECTED), "ended after");
    assert_string_equal(ewt_sh(t, "ls -A " BARE_CACHE), "");
    bare_replace(t, "dd", "exec /bin/dd conv=ucase \"$@\"");
    ewt_assert_contains(bare_fails(t, BARE_SH, EW_DISCONNECTED), "damaged on its way");
    assert_string_equal(ewt_sh(t, "ls -A " BARE_CACHE), "");
    bare_replace(t, "dd", "exec /bin/dd \"$@\"");
    assert_true(bare_works(t, BARE_SH));
    assert_cached_alone(t, file);
}

static void a_cancelled_upload_leaves_nothing(void **state)
{
    ewt *t = *state;
    bare_prepare(t, PADDING);
    bare_replace(t, "wc", "echo $$ >pid; exec /bin/sleep 20");
    ew_op *op = bare_open(t, "exec " BARE_SH, NULL);
    int32_t stalled = rig_await_pid(t, "pid");
    ew_op_cancel(op);
    ewt_fails(t, op, EW_CANCELLED);
    assert_true(ewt_gone(t, stalled));
    assert_string_equal(ewt_sh(t, "ls -A " BARE_CACHE), "");
}

static void four_clients_can_upload_at_once(void **state)
{
    ewt *t = *state;
    const char *file = bare_prepare(t, PADDING);
    /* None gets past its first bytes until all four have some. */
    bare_replace(t, "wc",
                 "until set -- " BARE_CACHE
                 "/part-*; [ $# = 4 ] || [ -e met ]; do /bin/sleep 0.01; done\n"
                 ": >met; exec /usr/bin/wc -c");
    ew_op *ops[4];
    for (size_t i = 0; i < 4; i++)
        ops[i] = bare_open(t, BARE_SH, NULL);
    for (size_t i = 0; i < 4; i++)
        assert_string_equal(rig_run(t, rig_world(t, ops[i]), "echo ok"), "ok\n");
    assert_cached_alone(t, file);
}

static void banners_and_odd_paths_stay_text(void **state)
{
    ewt *t = *state;
    bare_prepare(t, 0);
    const char *home = "it's a $(: >ran) \"home\" `: >ran`; *";
    ewt_put(t, "name", home);
    ewt_put(t, "banner", "$(: >ran)\r\nexecworld-sh has 0\nexecworld-sh what\n\377no newline");
    assert_true(bare_works(t, "cat banner; " BARE_ENV "HOME=\"$PWD/$(cat name)\" sh"));
    assert_true(ewt_exists(t, ewt_format(t, "%s/.cache/execworld", home)));
    assert_false(ewt_exists(t, "ran"));
}

static void an_upload_that_advances_does_not_time_out_and_shows_progress(void **state)
{
    ewt *t = *state;
    bare_prepare(t, PADDING);
    bare_replace(t, "dd", "/bin/sleep 0.1; exec /bin/dd \"$@\" bs=24576");
    ew_op *opening =
        bare_open(t, BARE_ENV "HOME=$PWD/other sh", EW_ARGS(ew_remote_args, .connect_ms = 2000));
    const char *const *argv =
        EWT_LIST(rig_command(), "--via-sh", (BARE_SH), "--upload-from", "servers", "resolve", "/");
    ew_process *command = ewt_terminal(t, EW_ARGS(ew_spawn_args, .argv = argv), NULL);
    ewt_ok(t, opening);
    const char *shown = ewt_read_all(t, ewt_stream(t, command, EW_STDOUT), NULL);
    ewt_assert_contains(shown, "\rexecworld: uploading the server: 9");
    ewt_assert_contains(shown, "\r\033[K/\r\n");
}

EWT_GROUP(upload, EWT_TEST(the_sums_are_those_of_sha256sum_and_cksum),
          EWT_TEST(the_server_is_uploaded_once_into_a_private_directory),
          EWT_TEST(a_cached_start_answers_one_question_ahead_of_the_greeting),
          EWT_TEST(the_server_inherits_the_shells_directory_umask_and_environment),
          EWT_TEST(busybox_bash_and_a_system_without_sha256sum_all_do),
          EWT_TEST(an_execworld_that_is_there_is_used_as_it_is),
          EWT_TEST(a_program_uploads_itself_only_if_it_is_static_and_fits),
          EWT_TEST(the_three_copies_used_last_are_kept_for_a_month),
          EWT_TEST(a_damaged_copy_is_replaced_and_never_run),
          EWT_TEST(an_upload_that_is_cut_or_changed_leaves_nothing),
          EWT_TEST(a_cancelled_upload_leaves_nothing), EWT_TEST(four_clients_can_upload_at_once),
          EWT_TEST(banners_and_odd_paths_stay_text),
          EWT_TEST(an_upload_that_advances_does_not_time_out_and_shows_progress));
