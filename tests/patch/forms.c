/* The two forms of a patch, as tools and as models write them. */
#include "patching.h"

#include <stdio.h>

#define HEADER "--- a/f\n+++ b/f\n"
#define BEGIN "*** Begin Patch\n"
#define END "*** End Patch\n"

static void each_way_of_writing_a_change_gives_the_same_file(void **state)
{
    ewt *t = *state;
    const char *const patches[] = {
        HEADER "@@ -1,4 +1,4 @@\n a\n \n-b\n+x\n -- c\n",
        HEADER "@@ -70,2 +80,9 @@ a section\n a\n\n-b\n+x\n -- c",
        HEADER "@@ -3 +3 @@\n-b\n+x\n",
        HEADER "@@ -3,2 +3,2 @@\n-b\n+x\n -- c\n   \n",
        HEADER "@@\n-b\n+x\n\n\n",
        HEADER "\n@@ ... @@\n a\n\n@@ -X,Y +X,Y @@\n-b\n+x\n",
        "Here it is:\n\n```diff\n" HEADER "@@ -1,1 +1,1 @@\n-b\n+x\n```\n\n- b is now x\n",
        "\xef\xbb\xbf--- a/f\r\n+++ b/f\r\n@@ -1,3 +1,3 @@\r\n a\r\n\r\n-b\r\n+x\r\n",
        "--- f\n+++ f\n@@ -3 +3 @@\n-b\n+x\n",
        "--- f.orig\t2026-01-01 10:00:00 +0000\n+++ f\t2026-01-02 10:00:00 +0000\n@@ -3 +3 "
        "@@\n-b\n+x\n",
        "--- f\n+++ f.new\n@@ -3 +3 @@\n-b\n+x\n",
        "diff -ru old/f new/f\n--- old/f\n+++ new/f\n@@ -3 +3 @@\n-b\n+x\n",
        "diff --git i/f w/f\nindex 1234567..89abcde 100644\n--- i/f\n+++ w/f\n@@ -3 +3 "
        "@@\n-b\n+x\n",
        "diff --git a/f b/f\n@@ -3 +3 @@\n-b\n+x\n",
        "From 0123456789abcdef Mon Sep 17 00:00:00 2001\nSubject: x\n\n- why\n---\n f | 2 +-\n\n"
        "diff --git a/f b/f\n" HEADER "@@ -3 +3 @@\n-b\n+x\n-- \n2.39.5\n\n",
        HEADER "@@ -3 +3 @@\n-b\n+y\n" HEADER "@@ -3 +3 @@\n-y\n+x\n",
        BEGIN "*** Update File: f\n-b\n+x\n" END,
        BEGIN "*** Update File: f\n@@ a\n\n-b\n+x\n -- c\n*** End of File\n\n*** End Patch",
        "apply_patch <<'EOF'\n" BEGIN "*** Update File: ./f \n*** Move to: f\n@@\n-b\n+x\n" END
        "EOF\n",
        "*** Begin Patch\r\n*** Update File: f\r\n@@\r\n a\r\n\r\n-b\r\n+x\r\n*** End Patch\r\n",
    };
    for (size_t i = 0; i < sizeof patches / sizeof *patches; i++) {
        ewt_put(t, "f", "a\n\nb\n-- c\n");
        ewt_ok(t, PATCH(t, .text = patches[i]));
        ASSERT_FILE(t, "f", "a\n\nx\n-- c\n");
        ewt_ok(t, PATCH(t, .text = patches[i], .reverse = 1));
        ASSERT_FILE(t, "f", "a\n\nb\n-- c\n");
        ewt_put(t, "f", "a\r\n\r\nb\r\n-- c\r\n");
        ewt_ok(t, PATCH(t, .text = patches[i]));
        ASSERT_FILE(t, "f", "a\r\n\r\nx\r\n-- c\r\n");
    }
}

static void lines_that_look_like_headers_are_told_from_headers(void **state)
{
    ewt *t = *state;
    ewt_put(t, "f", "-- c\n- \nz\n");
    ewt_put(t, "g", "1\n");
    ewt_ok(t, PATCH(t, .text = HEADER "@@ -1 +1 @@\n--- c\n+++ d\n@@ -2,9 +2,9 @@\n-- \n z\n"
                                      "--- g\n+++ g\n@@ -1 +1 @@\n-1\n+2\n"));
    assert_string_equal(ewt_sh(t, "cat f g"), "++ d\nz\n2\n");
}

static void the_begin_patch_form_adds_deletes_moves_and_updates(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "echo x > gone; printf 'class A:\\n  def f():\\n    pass\\nclass B:\\n  def f():\\n"
              "    pass\\n' > m.py; chmod 755 m.py");
    const char *before = ewt_tree(t);
    const ew_applied *applied =
        APPLIED(t, PATCH(t, .text = BEGIN
                            "*** Add File: d/new file\n+one\n\n+two\n\n*** Add File: empty\n"
                            "*** Delete File: gone\n*** Update File: m.py\n*** Move to: d/n.py\n"
                            "@@ class B:\n@@   def f():\n-    pass\n+    return 1\n" END));
    assert_int_equal(applied->count, 4);
    assert_string_equal(ewt_names(t, "."), "d empty ");
    ASSERT_FILE(t, "d/new file", "one\n\ntwo\n");
    ASSERT_FILE(t, "d/n.py",
                "class A:\n  def f():\n    pass\nclass B:\n  def f():\n    return 1\n");
    assert_int_equal(ewt_lstat(t, "d/n.py")->mode, 0755);
    ewt_ok(t, PATCH(t, .data = applied->diff, .length = applied->diff_length, .reverse = 1));
    assert_string_equal(ewt_tree(t), before);
}

static void a_diff_of_two_directories_creates_and_removes_files(void **state)
{
    ewt *t = *state;
    const char *patch =
        ewt_sh(t, "mkdir -p old/'~' new/sub; echo 1 > old/'~'/gone; echo 2 > new/sub/'a b'; "
                  "echo 3 > old/same; echo 4 > new/same; diff -ruN old new; test $? = 1");
    ewt_ok(t, ew_patch(t->world, EW_ARGS(ew_patch_args, .text = patch, .cwd = ewt_path(t, "old")),
                       NULL));
    ewt_sh(t, "diff -r old new");
    ewt_ok(t, PATCH(t, .text = "--- x/y/old/same\n+++ x/y/old/same\n@@\n-4\n+5\n", .strip = 2));
    ewt_put(t, "b/f", "1\n");
    ewt_ok(t, PATCH(t, .text = "--- a/f\n+++ b/f\n@@\n-1\n+6\n", .strip = EW_NONE));
    assert_string_equal(ewt_sh(t, "cat old/same b/f"), "5\n6\n");
}

static void a_mode_change_gives_no_one_new_access(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "touch f; chmod 640 f");
    const char *patch = "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n";
    ewt_ok(t, PATCH(t, .text = patch));
    assert_int_equal(ewt_lstat(t, "f")->mode, 0750);
    ewt_ok(t, PATCH(t, .text = patch, .reverse = 1));
    assert_int_equal(ewt_lstat(t, "f")->mode, 0640);
}

static void a_patch_that_cannot_apply_names_the_cause_and_changes_nothing(void **state)
{
    ewt *t = *state;
    const struct {
        const char *patch;
        ew_code code;
        const char *cause;
    } cases[] = {
        {"", EW_INVALID, "it is empty"},
        {"hello\n", EW_INVALID, "not a patch"},
        {"\xff\xfe-", EW_INVALID, "UTF-16"},
        {"--- a/f\r+++ b/f\r@@\r-a\r", EW_INVALID, "end in CR"},
        {"@@ -1 +1 @@\n-a\n+b\n", EW_INVALID, "name its file"},
        {HEADER "-a\n+b\n", EW_INVALID, "f has no hunks"},
        {HEADER "@@ -1,3 +1,3 @@\n-a\nb\n+c\n", EW_INVALID,
         "line 5 of the patch: each line of a hunk"},
        {HEADER "@@\n-a\n\\section\n+c\n", EW_INVALID, "line 5 of the patch"},
        {"--- \"a/f\n+++ b/f\n@@\n-a\n", EW_INVALID, "closing quote"},
        {"--- /dev/null\n+++ b/n\n@@\n a\n+b\n", EW_INVALID, "n is a new file"},
        {"--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+b\n", EW_EXISTS, "f"},
        {"--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", EW_NO_MATCH, "more lines"},
        {"diff --git a/f b/f\ndeleted file mode 100644\nindex e69de29..0000000\n", EW_NO_MATCH,
         "more lines"},
        {"diff --git a/f b/g\nrename from f\nrename to g\n", EW_EXISTS, "f to g"},
        {"diff --git a/p.png b/p.png\nindex 1..2 100644\nGIT binary patch\nliteral 0\n",
         EW_UNSUPPORTED, "p.png: a binary patch"},
        {"Binary files old/p.png and new/p.png differ\n", EW_UNSUPPORTED, "p.png"},
        {"diff --git a/s b/s\nindex 1..2 160000\n--- a/s\n+++ b/s\n@@\n-x\n+y\n", EW_UNSUPPORTED,
         "submodule"},
        {"diff --cc f\n" HEADER "@@@ -1 -1 +1 @@@\n", EW_UNSUPPORTED, "merge"},
        {BEGIN END, EW_INVALID, "names no file"},
        {BEGIN "*** Update File: f\n-a\n+b\n", EW_INVALID, "cut short"},
        {BEGIN "*** Update File: f\n" END, EW_INVALID, "f has no hunks"},
        {BEGIN "*** Add File: n\nbare\n" END, EW_INVALID, "line 3 of the patch"},
        {BEGIN "*** Add File: f\n+x\n" END, EW_EXISTS, "f"},
        {BEGIN "*** Update File: f\n*** Move to: g\n" END, EW_EXISTS, "f to g"},
        {BEGIN "*** Delete File: f\n*** Update File: g\n-x\n+y\n" END, EW_AMBIGUOUS, "g: hunk 1"},
    };
    ewt_put(t, "f", "a\nb\n");
    ewt_put(t, "g", "x\nx\n");
    const char *before = ewt_tree(t);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_REFUSED(t, PATCH(t, .text = cases[i].patch), cases[i].code, cases[i].cause);
    ASSERT_REFUSED(t, PATCH(t, .text = BEGIN "*** Delete File: n\n" END, .reverse = 1), EW_INVALID,
                   "cannot be reversed");
    ewt_fails(t,
              PATCH(t, .text = HEADER "@@\n-a\n",
                    .policy = EW_ARGS(ew_policy, .mode = EW_SANDBOX_READ_ONLY)),
              EW_POLICY_DENIED);
    assert_string_equal(ewt_tree(t), before);
}

static void a_patch_past_64_mib_and_a_set_past_200000_paths_are_refused(void **state)
{
    ewt *t = *state;
    const size_t size = (size_t)64 << 20;
    char *text = ewt_alloc(t, size + 1);
    ASSERT_REFUSED(t, PATCH(t, .data = text, .length = size + 1), EW_TOO_LARGE, "the patch");
    /* Each path goes down 750 missing directories, and back up. */
    const char *rest = ewt_format(t, "%s%s", ewt_repeat(t, "d/", 1500), ewt_repeat(t, "../", 2250));
    char *end = stpcpy(text, BEGIN);
    for (int i = 0; i < 270; i++)
        end += sprintf(end, "*** Add File: %d/%sf\n", i, rest);
    stpcpy(end, END);
    ASSERT_REFUSED(t, PATCH(t, .text = text), EW_LIMIT, "200000 paths");
}

static void a_deep_tree_can_be_made_moved_and_put_back(void **state)
{
    ewt *t = *state;
    const char *deep = ewt_format(t, "%sf", ewt_repeat(t, "d/", 600));
    const ew_applied *made = APPLIED(t, APPLY(t, CHANGE(CREATE, deep, .text = "x")));
    const ew_applied *moved = APPLIED(t, APPLY(t, CHANGE(RENAME, "d", .to = "e")));
    assert_string_equal(ewt_get(t, ewt_format(t, "e%s", deep + 1), NULL), "x");
    ewt_ok(t, FS_APPLY(t, .changes = moved->undo));
    ewt_ok(t, FS_APPLY(t, .changes = made->undo));
    assert_string_equal(ewt_names(t, "."), "");
}

static void a_patch_that_is_cancelled_before_its_set_begins_changes_nothing(void **state)
{
    ewt *t = *state;
    ew_world *world = ewt_open_delayed(t, NULL);
    ew_delayed_hold(world, "fs.apply", EW_HOLD_BEFORE);
    ew_op *op =
        ew_patch(world, EW_ARGS(ew_patch_args, .text = BEGIN "*** Add File: n\n" END), NULL);
    ewt_held(t, world, "fs.apply", EW_HOLD_BEFORE);
    ew_op_cancel(op);
    assert_int_equal(ew_op_effect(ewt_fails(t, op, EW_CANCELLED)), EW_EFFECT_NONE);
    assert_false(ewt_exists(t, "n"));
}

EWT_MAIN(EWT_TEST(a_patch_past_64_mib_and_a_set_past_200000_paths_are_refused),
         EWT_TEST(a_deep_tree_can_be_made_moved_and_put_back),
         EWT_TEST(each_way_of_writing_a_change_gives_the_same_file),
         EWT_TEST(lines_that_look_like_headers_are_told_from_headers),
         EWT_TEST(the_begin_patch_form_adds_deletes_moves_and_updates),
         EWT_TEST(a_diff_of_two_directories_creates_and_removes_files),
         EWT_TEST(a_mode_change_gives_no_one_new_access),
         EWT_TEST(a_patch_that_cannot_apply_names_the_cause_and_changes_nothing),
         EWT_TEST(a_patch_that_is_cancelled_before_its_set_begins_changes_nothing))
