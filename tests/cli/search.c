/* The commands find and search. */
#include "support.h"

#define TREE                                                                                       \
    "mkdir d; printf 'one\\n--x two\\n3\\n4\\n5\\nTwo\\n' > d/a.c; echo two > b.txt;"              \
    "echo two | tee .hidden c.log > /dev/null; echo '*.log' > .gitignore;"

static void find_prints_paths_from_the_worlds_directory(void **state)
{
    ewt *t = *state;
    expect(t, TREE "ew find", 0, "b.txt\nd/a.c\n");
    expect(t, "ew find --hidden --no-ignore -g '!d' -g '!.g*'", 0, ".hidden\nb.txt\nc.log\n");
    expect(t, "ew find -0 --type directory . | tr '\\0' :", 0, "./d:");
    const json_t *json =
        expect_json(t, "touch -d 2001-01-01 b.txt; ew --json find --sort mtime --max 1", 0);
    assert_members(t, json, "{'truncated':true}");
    assert_members(t, json_array_get(json_object_get(json, "entries"), 0),
                   "{'path':'d/a.c','size':22}");
    json = expect_json(
        t, ewt_format(t, "ew --json find --sort mtime --cursor '%s'", text_of(json, "cursor")), 0);
    assert_members(t, json, "{'truncated':false}");
    assert_members(t, json_array_get(json_object_get(json, "entries"), 0), "{'path':'b.txt'}");
    expect_error(t, "ew find --sort size", 2, "--sort needs path or mtime");
    expect_error(t, "ew find missing", 1, "missing");
}

static void search_prints_as_ripgrep_does(void **state)
{
    ewt *t = *state;
    expect(t,
           TREE
           "for line in two '-i -C1 two' '-l two' '-ic two' '-c two b.txt' '-- --x d'"
           " '-A1 one d/a.c' '-w two c.log b.txt' '-U o.3\\n4|3\\n4' '-F -B9 5' nothing; do"
           " ew search $line > .ours; echo $? >> .ours;"
           " rg --no-config --no-require-git --sort path -n --no-heading $line < /dev/null > .rg;"
           " echo $? >> .rg; diff .ours .rg; done",
           0, "");
}

static void only_json_has_a_default_cap_and_a_cap_is_never_silent(void **state)
{
    ewt *t = *state;
    expect(t, "seq 1001 > f; ew search . | wc -l", 0, "1001\n");
    const json_t *json = expect_json(t, "ew --json search .", 0);
    assert_members(t, json, "{'truncated':true}");
    assert_members(t, json_array_get(json_object_get(json, "matches"), 999),
                   "{'path':'f','line':1000,'column':1,'text':'1000'}");
    outcome capped = shell(t, "ew search --max 2 .");
    assert_string_equal(capped.out, "f:1:1\nf:2:2\n");
    ewt_assert_contains(capped.err, "truncated");
    assert_members(t, expect_json(t, "ew --json search nothing", 0),
                   "{'matches':[],'truncated':false}");
}

static void a_failure_never_passes_for_no_match(void **state)
{
    ewt *t = *state;
    expect_error(t, "ew search 'a('", 2, "offset 2: missing closing parenthesis");
    expect_error(t, "echo a > f; ew search x f missing", 2, "missing: No such file");
    expect_error(t, "printf 'x\\0' > f; ew search x f", 2, "f: it is binary");
    expect_json_error(t, "ew --json search -g '[' x", 2, "invalid");
}

EWT_GROUP(world_search, EWT_TEST(find_prints_paths_from_the_worlds_directory),
          EWT_TEST(search_prints_as_ripgrep_does),
          EWT_TEST(only_json_has_a_default_cap_and_a_cap_is_never_silent),
          EWT_TEST(a_failure_never_passes_for_no_match));
