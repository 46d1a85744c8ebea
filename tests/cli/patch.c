/* execworld patch. */
#include "support.h"

#include <stdlib.h>

#define DIFF "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n \ta\n-b\n+c\n"

static void put_files(ewt *t)
{
    ewt_put(t, "f", "\ta\nb\n");
    ewt_put(t, "p", "--- a/f\n+++ b/f\n@@\n   a\n-b\n+c\n");
}

static void patch_applies_its_input_and_takes_it_back(void **state)
{
    ewt *t = *state;
    put_files(t);
    expect(t, "ew patch < p && cat f", 0,
           "modified f (matched ignoring surrounding white space)\n\ta\nc\n");
    expect_error(t, "ew patch < p", 1, "there already");
    json_t *result = expect_json(t, "ew --json patch --reverse < p", 0);
    assert_members(t, json_array_get(json_object_get(result, "files"), 0),
                   "{'path':'f','change':'modified'}");
    ewt_assert_contains(text_of(result, "diff"), "-c\n+b\n");
    expect_json_error(t, "echo prose | ew --json patch", 1, "invalid");
    expect(t, "mkdir d && mv f d && ew patch -d d -p 1 < p > /dev/null && cat d/f", 0, "\ta\nc\n");
}

static void a_dry_run_prints_the_diff_and_a_version_that_guards_it(void **state)
{
    ewt *t = *state;
    put_files(t);
    outcome shown = shell(t, "ew patch --dry-run < p");
    assert_string_equal(shown.out, DIFF);
    const char *version = text_of(expect_json(t, "ew --json patch -n < p", 0), "version");
    ewt_assert_contains(shown.err, version);
    const char *line = ewt_format(t, "ew --json patch --if-version %s < p", version);
    ewt_put(t, "f", "\ta\nb\nmore\n");
    expect_json_error(t, line, 1, "stale_version");
    put_files(t);
    assert_string_equal(text_of(expect_json(t, line, 0), "diff"), DIFF);
}

static json_t *call(ewt *t, const char *method, json_t *params)
{
    json_t *request =
        json_pack("{sssissso}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    char *line = ewt_defer(t, json_dumps(request, JSON_COMPACT), free);
    json_decref(request);
    ewt_put(t, "request", ewt_format(t, "%s\n", line));
    /* Closing its input would cancel the call, so that stays open until the answer is in. */
    json_t *reply = expect_json(
        t, "mkfifo gate && cat request gate | ew rpc | { head -n 1; : > gate; }; rm gate", 0);
    assert_null(json_object_get(reply, "error"));
    return json_object_get(reply, "result");
}

static void an_undo_of_any_bytes_goes_back_through_json_as_it_came(void **state)
{
    ewt *t = *state;
    ewt_sh(t, "mkdir -p d/empty && printf '\\0\\377%%%%' > \"d/$(printf 'caf\\351')\" && : > "
              "d/none && ln -s none d/link && cp -a d copy");
    json_t *result = call(
        t, "fs.apply",
        json_pack("{s[{sssssb}]}", "changes", "action", "remove", "path", "d", "recursive", 1));
    assert_false(ewt_exists(t, "d"));
    call(t, "fs.apply", json_pack("{sO}", "changes", json_object_get(result, "undo")));
    ewt_sh(t, "diff -r --no-dereference copy d");
}

EWT_GROUP(world_patch, EWT_TEST(an_undo_of_any_bytes_goes_back_through_json_as_it_came),
          EWT_TEST(patch_applies_its_input_and_takes_it_back),
          EWT_TEST(a_dry_run_prints_the_diff_and_a_version_that_guards_it));
