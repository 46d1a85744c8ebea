/* The commands on files. */
#include "support.h"

#include <signal.h>
#include <string.h>

#define ODD_NAME "\"$(printf -- '-a\\nb\\033[2J\\\\ \\303\\251\\302\\233\\377')\""

static void any_bytes_of_any_size_are_stored_and_read_back(void **state)
{
    ewt *t = *state;
    /* Around the sizes at which writing and reading change to streams. */
    expect(t,
           "head -c 5000000 /dev/urandom > all; for n in 0 1048575 1048576 4194305; do"
           " head -c $n all | tee in | ew write --no-sync d/f && ew read --bytes d/f | cmp - in"
           " || exit; done",
           0, "");
    expect(t, "printf 0123456789 > f; ew read --bytes --offset 3 --length 4 f", 0, "3456");
}

static void text_is_decoded_and_never_replaced(void **state)
{
    ewt *t = *state;
    const json_t *json =
        expect_json(t, "printf '\\377\\376h\\0\\351\\0\\r\\0\\n\\0' > f; ew --json read f", 0);
    assert_members(t, json, "{'text':'h\\u00e9\\r\\n','encoding':'UTF-16LE'}");
    assert_true(*text_of(json, "version"));
    expect_json_error(t, "printf 'gr\\374n' > f; ew --json read f", 1, "not_text");
    expect(t, "ew read --encoding latin1 f", 0, "gr\xc3\xbcn");
    assert_members(t, expect_json(t, "ew --json read --bytes f", 0),
                   "{'text':'gr\\ufffdn','text_bytes':'gr%FCn'}");
    expect_json_error(t, "ew --json read --bytes --max-bytes 3 f", 1, "too_large");
    expect(t, "ew read --bytes --max-bytes 4 f", 0, "gr\xfcn");
}

static void json_that_is_printed_in_parts_is_whole(void **state)
{
    ewt *t = *state;
    const json_t *json =
        expect_json(t, "yes '\xe6\x97\xa5\"' | head -n 30000 > f; ew --json read f", 0);
    assert_string_equal(text_of(json, "text"), ewt_get(t, "f", NULL));
    json = expect_json(t, "printf '\\377' >> f; ew --json read --bytes f", 0);
    assert_int_equal(strlen(text_of(json, "text")), 30000 * 5 + 3);
    assert_int_equal(strlen(text_of(json, "text_bytes")), 30000 * 15 + 3);
}

static void lines_are_inclusive_and_may_span_pages(void **state)
{
    ewt *t = *state;
    expect(t, "seq 120000 > f; for r in 2:3 :1 7 119999: 200000:; do ew read --lines $r f; done", 0,
           "2\n3\n1\n7\n119999\n120000\n");
    assert_members(t, expect_json(t, "ew --json read --lines 9:10 f", 0),
                   "{'text':'9\\n10\\n','encoding':'UTF-8','first':9,'count':2,'eof':false}");
    assert_members(t, expect_json(t, "ew --json read --lines 200000: f", 0),
                   "{'text':'','count':0,'eof':true}");
    expect(t, "ew read --lines 1: f | cmp - f", 0, "");
}

static void a_line_over_the_limit_is_refused_and_not_cut(void **state)
{
    ewt *t = *state;
    expect(t, "printf '%4194304s' x > f; ew read --lines 1 f | cmp - f", 0, "");
    expect_error(t, "printf y >> f; ew read --lines 1 f", 1, "line 1 is over");
}

static void guards_refuse_a_stale_write_or_edit(void **state)
{
    ewt *t = *state;
    const char *first =
        text_of(expect_json(t, "echo a a | ew --json write --if-absent f", 0), "version");
    expect_json_error(t, "echo b | ew --json write --if-absent f", 1, "exists");
    expect_json_error(t, "ew --json edit --old a --new b f", 1, "ambiguous");
    const char *edit =
        ewt_format(t, "ew --json edit --old a --new -b --all --if-version '%s' f", first);
    const json_t *json = expect_json(t, edit, 0);
    assert_members(t, json, "{'replacements':2}");
    assert_string_not_equal(text_of(json, "version"), first);
    expect_json_error(t, edit, 1, "stale_version");
    expect_json_error(t, ewt_format(t, "ew --json write --if-version '%s' f", first), 1,
                      "stale_version");
    assert_string_equal(ewt_get(t, "f", NULL), "-b -b\n");
}

static void several_replacements_apply_together_or_not_at_all(void **state)
{
    ewt *t = *state;
    expect_error(t, "echo a b > f; ew edit --old a --new b --old z --new a f", 1, "f");
    expect(t, "ew edit --old a --new b --old b --new '' f; cat f", 0, "b \n");
}

static void a_split_hard_link_is_mentioned_and_in_place_keeps_it(void **state)
{
    ewt *t = *state;
    expect(t, "echo a > f; ln f g; echo b | ew write --in-place f; cat g", 0, "b\n");
    expect(t, "ew edit --in-place --old b --new bb f >/dev/null; cat g", 0, "bb\n");
    expect(t, "echo b > f", 0, "");
    expect_error(t, "ew edit --old b --new c f", 0, "hard links");
}

static void input_that_fails_leaves_the_file_as_it_was(void **state)
{
    ewt *t = *state;
    expect_error(t, "echo old > f; ew write f <&-", 1, "stdin");
    expect_error(t, "ew write f < .", 1, "stdin");
    assert_string_equal(ewt_get(t, "f", NULL), "old\n");
}

static void ctrl_c_during_a_write_leaves_the_old_content_and_no_other_file(void **state)
{
    enum {
        BYTES = 3 << 20
    };
    ewt *t = *state;
    ewt_put(t, "f", "old");
    ew_process *process = start(t, "exec ew write f");
    ew_stream *in = ewt_stream(t, process, EW_STDIN);
    ewt_ok(t, ew_stream_write(in, ewt_alloc(t, BYTES), BYTES, NULL));
    /* In a pipeline the producer gets the signal too, and the input ends. */
    ewt_ok(t, ew_process_signal(process, SIGINT, EW_SIGNAL_ROOT, NULL));
    ewt_drop(t, in);
    assert_int_equal(ewt_finish(t, process)->exit_code, 130);
    assert_string_equal(ewt_sh(t, "ls -A; cat f"), "f\nold");
}

static void stdout_may_be_full_closed_or_left(void **state)
{
    ewt *t = *state;
    expect_error(t, "seq 100000 > f; ew read f > /dev/full", 1, "No space left");
    expect_error(t, "ew --json stat f >&-", 1, "stdout");
    expect_error(t, "ew --json read missing > /dev/full", 1, "missing");
    expect(t, "{ ew read f; echo $? > status; } | head -1; cat status", 0, "1\n141\n");
}

static void stat_describes_a_file_a_link_or_absence(void **state)
{
    ewt *t = *state;
    const json_t *json = expect_json(t, "printf abc > 'a b'; ln -s 'a b' l; ew --json stat l", 0);
    assert_members(
        t, json,
        ewt_format(t, "{'path':'%s/a b','uri':'file://%s/a%%20b','size':3}", t->dir, t->dir));
    expect(t, "touch -d 2001-02-03T04:05:06Z l; ew stat l | grep -E '^(type|size|modified)'", 0,
           ewt_format(t, "type: %s\nsize: 3\nmodified: 2001-02-03T04:05:06Z\n",
                      text_of(json, "type")));
    assert_true(*text_of(json, "version"));
    assert_members(t, expect_json(t, "ew --json stat --no-follow l", 0), "{'type':'symlink'}");
    assert_members(t, expect_json(t, "ew --json stat none", 0), "{'type':'absent'}");
    expect(t, "ew resolve --uri l", 0, ewt_format(t, "file://%s/a%%20b\n", t->dir));
}

static void odd_names_work_and_cannot_drive_a_terminal(void **state)
{
    static const char escaped[] = "-a\\nb\\x1b[2J\\\\ \xc3\xa9\\xc2\\x9b\\xff";
    ewt *t = *state;
    expect_error(t, "ew read -- " ODD_NAME, 1, escaped);
    expect_json_error(t, "ew --json read -- " ODD_NAME, 1, "not_found");
    expect(t, "printf x | ew write -- " ODD_NAME "; ew ls", 0, ewt_format(t, "%s\n", escaped));
    const json_t *entry =
        json_array_get(json_object_get(expect_json(t, "ew --json ls", 0), "entries"), 0);
    assert_members(t, entry, "{'name':'-a\\nb\\u001b[2J\\\\ \\u00e9\\u009b\\ufffd','size':1}");
    ewt_assert_contains(text_of(entry, "name_bytes"), "%FF");
    ewt_assert_contains(shell(t, "ew --json ls").out, "\\u009b");
}

static void ls_lists_every_entry_of_a_large_directory(void **state)
{
    ewt *t = *state;
    expect(t, "seq 10000 20001 > all; mkdir d e; (cd d; xargs touch < ../all); ew ls d | cmp - all",
           0, "");
    const json_t *entries = json_object_get(expect_json(t, "ew --json ls d", 0), "entries");
    assert_int_equal(json_array_size(entries), 10002);
    assert_members(t, json_array_get(entries, 10001), "{'name':'20001','size':0}");
    expect(t, "ew --json ls e", 0, "{\"entries\":[]}\n");
    expect(t, "ln -s abc e/l; ew ls -l e", 0, "symlink              3 l\n");
}

static void the_small_commands_do_as_their_names_say(void **state)
{
    ewt *t = *state;
    expect(
        t,
        "set -e; echo x > f; ew mkdir -p a/b c; ew cp f a; ew mv f c/; ew mv a/f a/g;"
        " ew chmod 751 a/g c/f; ew ln -s ../c/f a; cat a/f; stat -c %a a/g; find . | LC_ALL=C sort",
        0, "x\n751\n.\n./a\n./a/b\n./a/f\n./a/g\n./c\n./c/f\n");
    expect_json_error(t, "ew --json cp -n a/g c/f", 1, "exists");
    expect_json_error(t, "ew --json rm a", 1, "not_empty");
    expect_error(t, "ew rm -r missing a", 1, "missing");
    expect(t, "ls; ew --json rm -rf missing c", 0, "c\n{\"path\":\"missing\"}\n{\"path\":\"c\"}\n");
}

static void watch_prints_changes_as_they_come(void **state)
{
    ewt *t = *state;
    ew_process *process = start(t, "exec ew watch --ready .");
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    ewt_read_until(t, out, "ready\n");
    ewt_read_until(t, out, ewt_format(t, "%s\n", ewt_mkdir(t, "one")));
    ewt_read_until(t, out, ewt_format(t, "%s\n", ewt_mkdir(t, "two")));
    ewt_ok(t, ew_process_signal(process, SIGTERM, EW_SIGNAL_ROOT, NULL));
    assert_int_equal(ewt_finish(t, process)->exit_code, 143);
    assert_members(
        t, expect_json(t, "ew --json watch --ready --once f | { read r; touch f; cat; }", 0),
        "{'rescan':false}");
    expect_json_error(t, "ew --json watch --once --timeout 0.01 g", 1, "timed_out");
}

static void watch_r_says_what_happened_anywhere_in_a_tree(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a/old", "");
    ew_process *process = start(t, "exec ew watch -r --ready .");
    ew_stream *out = ewt_stream(t, process, EW_STDOUT);
    ewt_read_until(t, out, "ready\n");
    ewt_read_until(t, out, ewt_format(t, "created %s\n", ewt_put(t, "a/b/f", "")));
    ewt_sh(t, "rm a/old");
    ewt_read_until(t, out, ewt_format(t, "removed %s\n", ewt_path(t, "a/old")));
    expect_error(t, "ew watch --no-ignore .", 2, "-r");
}

static void cp_r_copies_a_tree_as_cp_would_name_it(void **state)
{
    ewt *t = *state;
    ewt_put(t, "a/sub/f", "abc");
    expect_error(t, "ew cp a b", 1, "-r");
    assert_members(t, expect_json(t, "ew --json cp -r a b", 0),
                   "{'path':'b','entries':3,'bytes':3}");
    expect(t, "mkdir c; ew cp -r a b && ew cp -r a/. c && find b c -type f | sort", 0,
           "b/a/sub/f\nb/sub/f\nc/sub/f\n");
    expect_json_error(t, "ew --json cp -rnT a b", 1, "exists");
}

static void removing_a_stray_tilde_does_not_remove_the_home_directory(void **state)
{
    ewt *t = *state;
    const char *at_home = "export HOME=\"$PWD/home\"; ew";
    ewt_put(t, "home/kept", "kept");
    ewt_sh(t, "mkdir ./~; touch ./~/stray");
    /* First, so that nothing below can reach a real home. */
    expect(t, ewt_format(t, "%s resolve '~'", at_home), 0, ewt_format(t, "%s/home\n", t->dir));
    expect_error(t, ewt_format(t, "%s rm -r '~'", at_home), 1, "./~");
    expect_error(t, ewt_format(t, "%s rm -r '~/'", at_home), 1, "home directory");
    expect_error(t, ewt_format(t, "%s mv '~' moved", at_home), 1, "home directory");
    expect(t, ewt_format(t, "%s rm -r './~' && ls . && ew read '~/kept'", at_home), 0,
           "home\nkept");
}

static void cp_says_when_it_splits_a_hard_link(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "echo old > a; ln a b; ln a c; echo new > n");
    assert_members(t, expect_json(t, "ew --json cp n a", 0), "{'path':'a','link_split':true}");
    ewt_assert_contains(shell(t, "ew cp n b").err, "other hard links keep the old content");
}

static void mv_between_mounts_keeps_everything_and_a_failure_loses_nothing(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p far twin d/sub; echo x > d/sub/f; chmod 604 d/sub/f; ln -s sub d/link;"
              "touch -d @1000 d/sub/f; echo 1 > one; head -c 200000 /dev/zero > big");
    ewt_put(t, "moves",
            "mount -t tmpfs -o size=64k tmpfs far && mount --bind d twin || exit\n"
            "code() { ew --json \"$@\" | cut -d '\"' -f 6; }\n"
            "code mv d/sub twin\n"
            "ln -s /bin/false twin/cp; PATH=$PWD/twin:$PATH ew mv d far && stat -c '%a %Y' "
            "far/d/sub/f && readlink far/d/link\n"
            "echo 2 > far/one; code mv -n one far; code mv big far/one; cat far/one\n"
            "ew mv one far; cat far/one; ls -A far; ls\n");
    expect(t, "unshare -rm sh moves", 0,
           "invalid\n604 1000\nsub\nexists\nno_space\n2\n1\nd\none\nbig\nfar\nmoves\ntwin\n");
}

EWT_GROUP(world_files, EWT_TEST(any_bytes_of_any_size_are_stored_and_read_back),
          EWT_TEST(text_is_decoded_and_never_replaced),
          EWT_TEST(json_that_is_printed_in_parts_is_whole),
          EWT_TEST(lines_are_inclusive_and_may_span_pages),
          EWT_TEST(a_line_over_the_limit_is_refused_and_not_cut),
          EWT_TEST(guards_refuse_a_stale_write_or_edit),
          EWT_TEST(several_replacements_apply_together_or_not_at_all),
          EWT_TEST(a_split_hard_link_is_mentioned_and_in_place_keeps_it),
          EWT_TEST(input_that_fails_leaves_the_file_as_it_was),
          EWT_TEST(ctrl_c_during_a_write_leaves_the_old_content_and_no_other_file),
          EWT_TEST(stdout_may_be_full_closed_or_left),
          EWT_TEST(stat_describes_a_file_a_link_or_absence),
          EWT_TEST(odd_names_work_and_cannot_drive_a_terminal),
          EWT_TEST(ls_lists_every_entry_of_a_large_directory),
          EWT_TEST(the_small_commands_do_as_their_names_say),
          EWT_TEST(watch_prints_changes_as_they_come),
          EWT_TEST(watch_r_says_what_happened_anywhere_in_a_tree),
          EWT_TEST(cp_r_copies_a_tree_as_cp_would_name_it),
          EWT_TEST(removing_a_stray_tilde_does_not_remove_the_home_directory),
          EWT_TEST(cp_says_when_it_splits_a_hard_link),
          EWT_TEST(mv_between_mounts_keeps_everything_and_a_failure_loses_nothing));
